import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.rotation.points import dome, film, turns
from workbench.rotation.factorization import factorize, metric_upgrade, plane_angle, signed_yaw

TURN = np.linspace(0, 40, 12)


def test_a_positive_yaw_moves_the_nose_to_image_left():
    assert film(turns([30]), np.array([[0, 0, -100]]))[0, 0, 0] == pytest.approx(-50)


@given(st.floats(10, 60), st.sampled_from([-1, 1]), st.floats(-20, 20), st.integers(0, 99))
def test_motion_and_shape_are_recovered_whatever_the_shift_and_zoom(yaw, side, pitch, seed):
    shape, progress = dome(seed=seed), np.linspace(0, 1, 9)
    rotations = turns(side * yaw * progress, pitch * progress**2)
    tracks = (film(rotations, shape) + 50 * progress[:, None, None]) * (1 + progress / 5)[
        :, None, None
    ]
    factors = factorize(tracks)
    assert factors.rotations == pytest.approx(rotations, abs=1e-6)
    assert factors.shape == pytest.approx(shape - shape.mean(axis=0), abs=1e-4)
    assert factors.residual < 1e-6


def test_the_mirror_image_leaves_the_same_tracks_and_turns_the_other_way():
    factors = factorize(film(turns(TURN)))
    twin = factors.mirrored()
    assert film(twin.rotations, twin.shape) == pytest.approx(film(factors.rotations, factors.shape))
    assert signed_yaw(twin.rotations) == pytest.approx(-TURN, abs=1e-6)


def test_the_papers_angle_has_no_sign_and_reads_low_from_above():
    assert plane_angle(turns([-30, 30])) == pytest.approx([30, 30])
    above = turns([0, 45, 90], looking_down=30)
    assert plane_angle(above)[-1] == pytest.approx(np.degrees(np.arccos(0.25)))
    assert signed_yaw(above) == pytest.approx([0, 45, 90], abs=0.01)


def test_a_nod_is_no_yaw_and_a_whole_turn_does_not_wrap():
    assert signed_yaw(turns(0, TURN)) == pytest.approx(0 * TURN, abs=1e-6)
    assert signed_yaw(turns(np.arange(0, 400, 10))) == pytest.approx(np.arange(0, 400, 10))


def test_tracks_that_fix_no_body_have_no_answer():
    assert factorize(film(turns(0 * TURN))) is None
    assert factorize(film(turns(TURN), dome() * [1, 1, 0])) is None
    assert factorize(film(turns(TURN), dome(3))) is None
    assert factorize(film(turns([0, 0, 30, 30]))) is None  # two views leave the angle open


def test_a_metric_matrix_that_is_not_positive_definite_is_refused():
    t = np.linspace(0, 1, 8)
    i = np.column_stack([np.cosh(t), 0 * t, np.sinh(t)])  # unit length only for L = diag(1, 1, -1)
    assert metric_upgrade(np.stack([i, np.tile([0, 1, 0], (8, 1))], axis=1)) is None
