import json

import numpy as np
import pytest
from scipy.interpolate import RBFInterpolator

from workbench.errors import InputError
from workbench.tracking import default_model
from workbench.tracking.saved import load_model
from workbench.yaw import tuning
from workbench.yaw.model import YawModel
from workbench.yaw.rbfn import RBFN
from workbench.yaw.scores import jitter, lag, mean_error

TIMES = np.arange(300) / 15
TRUTH = 85 * np.sin(TIMES)


def bumps(yaw, seed=0):
    """One-dimensional heads: a bright bump that moves with yaw."""
    clean = np.exp(-(((yaw[:, None] - np.linspace(-150, 150, 40)) / 50) ** 2))
    return clean + np.random.default_rng(seed).normal(0, 0.08, clean.shape)


@pytest.fixture(scope="module")
def model():
    yaw = np.repeat([-90, -45, 0, 45, 90], 100)
    return YawModel().fit(bumps(yaw), yaw)


@pytest.fixture(scope="module")
def responses(model):
    return model.respond(bumps(TRUTH, seed=1))


def test_one_basis_a_sample_is_scipys_gaussian_interpolator():
    rng = np.random.default_rng(0)
    x, new, y = rng.random((12, 5)), rng.random((30, 5)), rng.random(12)
    expected = RBFInterpolator(x, y, kernel="gaussian", epsilon=1 / 0.6 / 2**0.5, degree=-1)(new)
    np.testing.assert_allclose(RBFN(bases=12, ridge=0).fit(x, y).predict(new), expected, atol=1e-6)


def test_the_defaults_are_the_papers(model):
    assert (model.bases, model.spread, model.eta, model.beta) == (24, 0.6, 3.1e-6, 0.7)


def test_angles_between_the_five_views_are_interpolated(model, responses):
    nearest_view = 45 * np.round(TRUTH / 45)
    assert mean_error(model.read(responses), TRUTH) < 0.6 * mean_error(nearest_view, TRUTH)


def test_the_ridge_keeps_wide_bases_from_the_papers_wild_angles():
    junk = np.random.default_rng(0).normal(size=(1000, 5))
    wide = default_model("templates").tuned(bases=64, spread=1)
    assert np.abs(wide.predict(junk)).max() < 1000
    assert np.abs(wide.tuned(ridge=1e-15).predict(junk)).max() > 5000


def test_responses_like_no_heads_are_refused(model, responses):
    assert np.isfinite(model.predict(responses / 2)).all()
    assert np.isnan(model.read(responses / 2)).all()
    assert np.isnan(model.filtered(responses / 2, TIMES).yaw).all()


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"average": False, "beta": 0.7}, "beta would have no effect"),
        ({"kalman": False, "eta": 1e-3}, "eta would have no effect"),
        ({"kalman": False, "average": False, "causal": False}, "causal would have no effect"),
        ({"colour": 3}, "choose from"),
        ({"spread": 0}, "out of range"),
        ({"bases": 0}, "out of range"),
        ({"beta": 1}, "out of range"),
        ({"zero": np.nan}, "out of range"),
        ({"bases": 2.5}, "whole number"),
        ({"eta": "small"}, "give a number"),
        ({"kalman": "no"}, "True or False"),
        ({"filter": 3}, "give a function"),
        ({"regressor": len}, "fit and predict"),
        ({"resolution": 12}, "has not kept its pictures"),
    ],
)
def test_a_setting_that_cannot_work_is_refused(model, changes, cause):
    with pytest.raises(InputError, match=cause):
        model.tuned(**changes)


def test_tuning_leaves_the_first_model_as_it_was(model, responses):
    before = model.read(responses)
    assert not np.allclose(model.tuned(spread=0.1).read(responses), before)
    np.testing.assert_array_equal(model.read(responses), before)


def test_only_the_filters_that_are_on_are_tuned(model, responses):
    tuned = tuning.tune_filters(model.tuned(average=False), responses, TIMES, TRUTH)
    assert tuned.beta == model.beta and tuned.eta != model.eta
    with pytest.raises(InputError, match="switch a filter on"):
        tuning.tune_filters(model.tuned(average=False, kalman=False), responses, TIMES, TRUTH)


def test_each_filter_steadies_and_can_be_switched_off(model, responses):
    def yaw(kalman, average):
        return model.tuned(kalman=kalman, average=average).filtered(responses, TIMES).yaw

    np.testing.assert_allclose(yaw(False, False), model.read(responses), rtol=0, atol=1e-9)
    unfiltered = jitter(yaw(False, False), TRUTH)
    assert jitter(yaw(True, False), TRUTH) < unfiltered / 2
    assert jitter(yaw(False, True), TRUTH) < unfiltered / 2


def test_tuning_the_rbfn_mends_a_bad_spread(model, responses):
    bad = model.tuned(bases=4, spread=0.05)
    assert mean_error(bad.read(responses), TRUTH) > 10
    assert mean_error(tuning.tune_rbfn(bad, responses, TRUTH).read(responses), TRUTH) < 4


def test_tuning_the_filters_stops_short_of_infinite_smoothing(model, responses):
    tuned = tuning.tune_filters(model, responses, TIMES, TRUTH)
    before, after = (m.filtered(responses, TIMES).yaw for m in (model, tuned))
    assert tuning.instability(after, TRUTH) < tuning.instability(before, TRUTH)
    assert lag(after, TRUTH, TIMES) < 0.15
    assert np.ptp(after) > 150


def test_a_saved_model_gives_the_same_yaw(model, responses, tmp_path):
    tuned = model.tuned(bases=9, eta=np.float64(1e-4), average=False, zero=5)
    tuned.save(tmp_path / "mine.npz")
    loaded = load_model(tmp_path / "mine.npz")
    np.testing.assert_array_equal(*(m.filtered(responses, TIMES).yaw for m in (tuned, loaded)))


@pytest.mark.parametrize("keep", [0.01, 0.5, 0.99])
def test_a_cut_model_file_is_refused(model, tmp_path, keep):
    model.save(path := tmp_path / "m.npz")
    path.write_bytes(path.read_bytes()[: int(keep * path.stat().st_size)])
    with pytest.raises(InputError, match="m.npz: damaged"):
        load_model(path)


def test_any_changed_byte_is_refused_or_harmless(model, tmp_path):
    model.save(path := tmp_path / "m.npz")
    whole, refused = path.read_bytes(), 0
    for place in [*range(120), *range(len(whole) - 450, len(whole), 2)]:
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 0x55]) + whole[place + 1 :])
        try:
            np.testing.assert_array_equal(
                load_model(path).regressor.weights, model.regressor.weights
            )
        except InputError:
            refused += 1
    assert refused > 50


def test_a_newer_model_file_says_so(tmp_path):
    np.savez(tmp_path / "m.npz", settings=json.dumps({"format": 99}))
    with pytest.raises(InputError, match="newer release"):
        load_model(tmp_path / "m.npz")


def test_a_chosen_weakest_response_outlasts_a_refit():
    model = default_model("templates")
    assert model.tuned(weakest=-1).tuned(resolution=12).weakest == -1
    assert 0.5 < model.tuned(resolution=12).weakest != model.weakest


@pytest.mark.parametrize("name", ["bases", "spread", "angles", "similarity"])
def test_the_default_method_names_those_that_have_a_templates_setting(name):
    for ask in (lambda model: getattr(model, name), lambda model: model.tuned(**{name: 1})):
        with pytest.raises(InputError, match=f"no {name}; .* real-templates"):
            ask(default_model())
