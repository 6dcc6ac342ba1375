import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench.yaw.scores import jitter, lag, mean_error, share_answered

TIMES = np.arange(90) / 30


def slow_lag(yaw, truth):
    """The definition, one delay at a time."""
    both = np.isfinite(yaw + truth)
    known = np.isfinite(truth)

    def likeness(delay):
        return np.corrcoef(yaw[both], np.interp(TIMES[both] - delay, TIMES[known], truth[known]))[
            0, 1
        ]

    coarse = max(np.linspace(-1, 1, 21), key=likeness)
    return max(coarse + np.linspace(-0.06, 0.06, 25), key=likeness)


@given(st.integers(0, 10_000))
def test_a_stack_of_traces_with_gaps_is_scored_as_pandas_scores_each(seed):
    rng = np.random.default_rng(seed)
    truth = 40 * np.sin(2 * TIMES)
    traces = rng.normal(40 * np.sin(2 * (TIMES - rng.uniform(-0.5, 0.5, (5, 1)))), 2)
    truth[rng.choice(90, 5)] = traces[:2, 10:20] = traces[2, rng.choice(90, 9)] = np.nan
    errors = pd.DataFrame(traces - truth).T
    np.testing.assert_allclose(mean_error(traces, truth), errors.abs().mean())
    np.testing.assert_allclose(jitter(traces, truth), errors.diff().diff().abs().median())
    np.testing.assert_allclose(
        share_answered(traces, truth), errors.count() / np.isfinite(truth).sum()
    )
    slow = [slow_lag(trace, truth) for trace in traces]
    np.testing.assert_allclose(lag(traces, truth, TIMES), slow, atol=0.005)
    assert lag(traces[2], truth, TIMES) == pytest.approx(slow[2], abs=0.005)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("count", [0, 1, 2, 5])
def test_with_nothing_to_score_each_score_is_nan(count):
    yaw, truth = np.full(count, np.nan), np.arange(count, dtype=float)
    scores = mean_error(yaw, truth), jitter(yaw, truth), lag(yaw, truth, truth)
    assert all(isinstance(score, float) and np.isnan(score) for score in scores)
    assert share_answered(yaw, truth) == 0


def test_angles_wrap_and_a_constant_has_no_lag():
    assert mean_error(np.array([179.0]), np.array([-179.0])) == 2
    assert np.isnan([lag(TIMES * 0, TIMES, TIMES), lag(TIMES, TIMES * 0, TIMES)]).all()
