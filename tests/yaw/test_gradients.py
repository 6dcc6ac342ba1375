import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench.errors import InputError
from workbench.yaw.gradients import gradient_histograms
from workbench.yaw.templates import within_views
from workbench.yaw.whitening import fit_whitening, whitened


@given(st.integers(0, 11))
def test_a_slope_votes_for_its_own_direction_in_every_inner_cell(direction):
    y, x = np.mgrid[:42, :42] - 20.5
    angle = np.radians(30 * direction)
    histograms = gradient_histograms(120 + 3 * (x * np.cos(angle) + y * np.sin(angle)))
    assert (histograms[1:-1, 1:-1].argmax(axis=2) == direction).all()


@given(st.integers(0, 1000))
def test_a_mirror_reverses_the_columns_and_the_directions(seed):
    picture = np.random.default_rng(seed).integers(256, size=(42, 42), dtype=np.uint8)
    expected = gradient_histograms(picture)[:, ::-1, (6 - np.arange(12)) % 12]
    np.testing.assert_allclose(gradient_histograms(picture[:, ::-1]), expected, atol=2e-3)


def test_a_flat_picture_gives_no_nan():
    assert not gradient_histograms(np.zeros((42, 42), np.uint8)).any()


@given(st.integers(0, 1000))
def test_whitened_samples_vary_alike_in_every_direction_within_an_angle(seed):
    rng = np.random.default_rng(seed)
    yaw = rng.choice([-40, 0, 40], 3000)
    mixing = np.linalg.qr(rng.normal(size=(4, 4)))[0] * [1, 2, 2, 3]
    samples = rng.normal(size=(3000, 4)) @ mixing.T + yaw[:, None]
    white = whitened(samples, *fit_whitening(samples, yaw))
    variances = np.linalg.eigvalsh(np.cov(within_views(white, yaw), rowvar=False))
    assert variances.min() > 0.75 and variances.max() < 1


def test_a_sample_too_long_to_whiten_is_refused():
    with pytest.raises(InputError, match="4096 values at most"):
        fit_whitening(np.zeros((3, 100, 100)), np.arange(3))
