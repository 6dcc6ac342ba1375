from functools import partial

import numpy as np
import pytest
from filterpy.kalman import KalmanFilter as Reference
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import lfilter

from workbench.errors import InputError
from workbench.tracking.adaptive import adaptive_filter
from workbench.yaw import kalman as filters
from workbench.yaw.model import YawModel
from workbench.yaw.scores import lag

smoother = partial(filters.kalman_filter, causal=False)
seeds = st.integers(0, 10_000)


def problem(seed, n=40):
    rng = np.random.default_rng(seed)
    root = rng.normal(0, 0.02, (5, 9))
    return rng, rng.normal(0, 0.03, (n, 5)).cumsum(axis=0), root @ root.T


def reference(z, times, R, eta, P=1.0):
    kalman = Reference(10, 5)
    kalman.x, kalman.H, kalman.R = np.r_[z[0], np.zeros(5)], np.eye(5, 10), R
    kalman.P *= P
    steps = np.diff(times, prepend=times[0]) * 15
    Fs = [np.block([[np.eye(5), dt * np.eye(5)], [np.zeros((5, 5)), np.eye(5)]]) for dt in steps]
    Qs = [dt * eta * np.diag([0] * 5 + [1] * 5) for dt in steps]
    means, covariances, *_ = kalman.batch_filter(z, Fs, Qs)
    return means[:, :5], kalman.rts_smoother(means, covariances, Fs, Qs)[0][:, :5]


@given(seeds, st.floats(-8, -2))
def test_the_filter_agrees_with_filterpy_despite_gaps_and_uneven_times(seed, log_eta):
    rng, z, R = problem(seed)
    times = rng.choice([0, 0.02, 0.07, 0.5], len(z)).cumsum()
    z[rng.choice(np.arange(1, len(z)), 8)] = np.nan
    seen, expected = np.isfinite(z[:, 0]), z.copy()
    expected[seen] = reference(z[seen], times[seen], R, 10**log_eta)[0]
    ours = YawModel(R=R, eta=10**log_eta).smoothed(z, times)
    np.testing.assert_allclose(ours, expected, atol=1e-6, rtol=0)


@given(seeds, st.sampled_from([10, 15, 60]))
def test_the_smoother_agrees_with_filterpys_rts(seed, fps):
    _, z, R = problem(seed)
    times = np.arange(len(z)) / fps
    expected = reference(z, times, R, 1e-4, P=1e3)[1]
    np.testing.assert_allclose(smoother(z, times, R, 1e-4), expected, atol=1e-5)


@given(seeds)
def test_the_smoother_is_the_same_backwards_and_keeps_gaps_empty(seed):
    rng, z, R = problem(seed)
    times = rng.choice([0, 0.03, 0.1, 600], len(z)).cumsum()
    z[rng.choice(len(z), 8)] = np.nan
    model = YawModel(R=R, causal=False)
    smooth = model.smoothed(z, times)
    assert np.array_equal(np.isnan(smooth), np.isnan(z))
    backwards = model.smoothed(z[::-1], -times[::-1])
    np.testing.assert_allclose(smooth, backwards[::-1], atol=1e-5)


def test_a_head_that_returns_after_a_minute_is_not_dragged_to_its_old_pose():
    times = np.r_[np.arange(30), 1800 + np.arange(30)] / 30
    z = np.repeat([[0.9] * 5, [0.1] * 5], 30, axis=0)
    ours = [partial(adaptive_filter, eta=1e-3, causal=on) for on in (True, False)]
    for smooth in (filters.kalman_filter, smoother, *ours):
        np.testing.assert_allclose(smooth(z, times, 1e-3 * np.eye(5)), z, atol=0.005)


def test_the_running_average_is_equation_5_at_the_papers_rate():
    yaw = np.r_[0, np.random.default_rng(0).normal(size=50)]
    expected = lfilter([0.3], [1, -0.7], yaw)
    np.testing.assert_allclose(filters.running_average(yaw, np.arange(51) / 15), expected)


@pytest.mark.parametrize("fps", [15, 60])
def test_only_the_one_way_average_lags(fps):
    times = np.arange(20 * fps) / fps
    yaw = 60 * np.sin(times)
    assert 0.14 < lag(filters.running_average(yaw, times), yaw, times) < 0.19
    assert abs(lag(filters.running_average(yaw, times, causal=False), yaw, times)) < 0.01


@given(seeds, st.booleans())
def test_our_filter_is_steadier_than_its_input_on_a_head_at_rest(seed, causal):
    z = np.random.default_rng(seed).normal(0, 0.006, (90, 5))
    steady = adaptive_filter(z, np.arange(90) / 30, 3e-3 * np.eye(5), 1e-3, causal)
    assert np.diff(steady[10:], 2, axis=0).std() < 0.5 * np.diff(z, 2, axis=0).std()


@given(seeds, st.floats(0, 0.99), st.integers(1, 40))
def test_the_running_average_is_equation_5_at_any_steps(seed, beta, n):
    rng = np.random.default_rng(seed)
    times, yaw = rng.choice([0.02, 0.07, 0.5, 30], n).cumsum(), rng.normal(size=n)
    slow = [yaw[0]]
    for step, angle in zip(np.diff(times), yaw[1:], strict=True):
        keep = beta ** (15 * step)
        slow.append(keep * slow[-1] + (1 - keep) * angle)
    np.testing.assert_allclose(filters.running_average(yaw, times, beta), slow, atol=1e-12)


def test_an_eta_too_small_for_the_smoother_is_one_line():
    _, z, R = problem(0, 3000)
    with pytest.raises(InputError, match="eta=1e-30 is too small"):
        smoother(z, np.random.default_rng(0).random(3000).cumsum(), R, 1e-30)
