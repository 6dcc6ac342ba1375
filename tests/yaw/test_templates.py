import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench.yaw.templates import correlate, mean_templates, response_noise, unit_length

seeds = st.integers(0, 10_000)


@given(seeds)
def test_correlation_agrees_with_opencv(seed):
    image, template = np.random.default_rng(seed).random((2, 24, 24), np.float32)
    expected = cv2.matchTemplate(image, template, cv2.TM_CCOEFF_NORMED).item()
    assert correlate(image[None], template[None]).item() == pytest.approx(expected, abs=1e-4)


@given(seeds, st.floats(0.1, 10), st.floats(-100, 100))
def test_a_template_matches_itself_under_any_exposure(seed, gain, offset):
    template = np.random.default_rng(seed).random((1, 8, 8))
    assert correlate(template * gain + offset, template).item() == pytest.approx(1)


def test_a_flat_patch_responds_zero():
    responses = correlate(np.full((1, 4, 4), 7), np.eye(4)[None])
    assert responses.item() == 0
    assert unit_length(responses).item() == 0


def test_each_template_is_the_mean_of_its_own_view():
    samples = np.array([[0], [2], [10], [100], [250], [254]], np.uint8)
    yaw = np.array([-45, -44, 0, 15, 45, 45])
    assert mean_templates(samples, yaw, (-45, 0, 45)).ravel().tolist() == [1, 10, 252]


def test_R_is_the_noise_about_each_views_mean():
    rng = np.random.default_rng(0)
    R = np.array([[4.0, -1.0], [-1.0, 1.0]])
    yaw = np.repeat([-90, 0, 90], 5000)
    responses = yaw[:, None] + rng.multivariate_normal([0, 0], R, len(yaw))
    np.testing.assert_allclose(response_noise(responses, yaw), R, rtol=0.05)
