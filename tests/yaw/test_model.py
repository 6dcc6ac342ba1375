import json

import numpy as np
import pytest
from scipy.interpolate import RBFInterpolator

from workbench.errors import InputError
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
    return YawModel.fit(bumps(yaw), yaw)


@pytest.fixture(scope="module")
def responses(model):
    return model.respond(bumps(TRUTH, seed=1))


def test_one_basis_a_sample_is_scipys_gaussian_interpolator():
    rng = np.random.default_rng(0)
    x, new, y = rng.random((12, 5)), rng.random((30, 5)), rng.random(12)
    expected = RBFInterpolator(x, y, kernel="gaussian", epsilon=1 / 0.6 / 2**0.5, degree=-1)(new)
    np.testing.assert_allclose(RBFN.fit(x, y, x, ridge=0).predict(new), expected, atol=1e-6)


def test_the_defaults_are_the_papers(model):
    assert (model.bases, model.spread, model.eta, model.beta) == (24, 0.6, 3.1e-6, 0.7)


def test_angles_between_the_five_views_are_interpolated(model, responses):
    nearest_view = 45 * np.round(TRUTH / 45)
    assert mean_error(model.read(responses), TRUTH) < 0.6 * mean_error(nearest_view, TRUTH)


def test_wide_bases_never_give_wild_angles(model):
    junk = np.random.default_rng(0).normal(size=(1000, 5))
    assert np.abs(model.tuned(bases=64, spread=2).rbfn.weights).max() < 1000
    assert np.nanmax(np.abs(model.read(junk))) <= 120


def test_each_filter_steadies_and_can_be_switched_off(model, responses):
    def yaw(kalman, average):
        return model.tuned(kalman=kalman, average=average).filter(responses, TIMES).yaw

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
    before, after = (m.filter(responses, TIMES).yaw for m in (model, tuned))
    assert tuning.instability(after, TRUTH) < tuning.instability(before, TRUTH)
    assert lag(after, TRUTH, TIMES) < 0.15
    assert np.ptp(after) > 150


def test_a_saved_model_gives_the_same_yaw(model, responses, tmp_path):
    tuned = model.tuned(bases=9, eta=np.float64(1e-4), average=False, zero=5)
    tuned.save(tmp_path / "mine.npz")
    loaded = YawModel.load(tmp_path / "mine.npz")
    np.testing.assert_array_equal(*(m.filter(responses, TIMES).yaw for m in (tuned, loaded)))


@pytest.mark.parametrize("keep", [0, 0.01, 0.5, 0.99])
def test_a_cut_model_file_is_refused(model, tmp_path, keep):
    model.save(path := tmp_path / "m.npz")
    path.write_bytes(path.read_bytes()[: int(keep * path.stat().st_size)])
    with pytest.raises(InputError, match="m.npz: damaged"):
        YawModel.load(path)


def test_any_changed_byte_is_refused_or_harmless(model, tmp_path):
    model.save(path := tmp_path / "m.npz")
    whole, refused = path.read_bytes(), 0
    for place in [*range(120), *range(len(whole) - 450, len(whole), 2)]:
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 0x55]) + whole[place + 1 :])
        try:
            np.testing.assert_array_equal(YawModel.load(path).rbfn.weights, model.rbfn.weights)
        except InputError:
            refused += 1
    assert refused > 50


def test_a_newer_model_file_says_so(tmp_path):
    np.savez(tmp_path / "m.npz", settings=json.dumps({"format": 99}))
    with pytest.raises(InputError, match="newer release"):
        YawModel.load(tmp_path / "m.npz")
