import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.rotation.points import dome, film, turns
from workbench.rotation.depth import Body
from workbench.rotation.factorization import orthographic, plane_angle
from workbench.rotation.improvements import scaled_orthographic, signed_yaw

TURN = np.linspace(0, 40, 12)


def test_a_positive_yaw_moves_the_nose_to_image_left():
    assert film(turns([30]), np.array([[0, 0, -100]]))[0, 0, 0] == pytest.approx(-50)


def domed(points, factorize):
    body = Body.of(points, factorize(points))
    return body if body.bulge > 0 else body.mirrored()


@pytest.mark.parametrize(("factorize", "zoom"), [(orthographic, 0), (scaled_orthographic, 0.2)])
@given(st.floats(10, 60), st.sampled_from([-1, 1]), st.floats(-20, 20), st.integers(0, 99))
def test_motion_and_shape_are_recovered_whatever_the_shift(factorize, zoom, yaw, side, pitch, seed):
    shape, progress = dome(seed=seed), np.linspace(0, 1, 9)
    rotations = turns(side * yaw * progress, pitch * progress**2)
    along = progress[:, None, None]
    body = domed((film(rotations, shape) + 50 * along) * (1 + zoom * along), factorize)
    assert body.rotations == pytest.approx(rotations, abs=1e-6)
    assert body.shape == pytest.approx(shape - shape.mean(axis=0), abs=1e-4)
    assert body.residual < 1e-6


def test_the_papers_factorization_misreads_a_head_that_leans_in():
    points = film(turns(TURN)) * np.linspace(1, 1.1, len(TURN))[:, None, None]
    assert signed_yaw(domed(points, orthographic).rotations) != pytest.approx(TURN, abs=0.5)


def test_the_mirror_image_leaves_the_same_points_and_turns_the_other_way():
    body = domed(film(turns(TURN)), orthographic)
    twin = body.mirrored()
    assert film(twin.rotations, twin.shape) == pytest.approx(film(body.rotations, body.shape))
    assert signed_yaw(twin.rotations) == pytest.approx(-TURN, abs=1e-6)


def test_a_face_that_is_hollow_from_brow_to_chin_still_turns_the_right_way():
    x, y, _ = dome().T
    saddle = np.column_stack([x, y, x**2 / 200 - y**2 / 200 - 100])
    body = domed(film(turns(TURN), saddle), orthographic)
    assert signed_yaw(body.rotations) == pytest.approx(TURN, abs=1e-6)


def test_the_papers_angle_has_no_sign_and_reads_low_from_above():
    assert plane_angle(turns([-30, 30])) == pytest.approx([30, 30])
    above = turns([0, 45, 90], looking_down=30)
    assert plane_angle(above)[-1] == pytest.approx(np.degrees(np.arccos(0.25)))
    assert signed_yaw(above) == pytest.approx([0, 45, 90], abs=0.1)


def test_a_nod_is_no_yaw_and_a_whole_turn_does_not_wrap():
    assert signed_yaw(turns(0, TURN)) == pytest.approx(0 * TURN, abs=1e-6)
    assert signed_yaw(turns(np.arange(0, 400, 10))) == pytest.approx(np.arange(0, 400, 10))


def test_a_head_that_nods_and_turns_has_the_yaw_of_its_nose():
    rotations = turns(np.append(np.tile(TURN, 60), 60), np.append(np.tile(0 * TURN, 60), 40))
    nose = rotations[-1] @ [0, 0, -1]
    assert signed_yaw(rotations)[-1] == pytest.approx(np.degrees(np.arcsin(-nose[0])), abs=1)


@pytest.mark.parametrize("factorize", [orthographic, scaled_orthographic])
def test_points_that_fix_no_body_have_no_answer(factorize):
    assert factorize(film(turns(0 * TURN))) is None
    assert factorize(film(turns(TURN), dome() * [1, 1, 0])) is None
    assert factorize(film(turns(TURN), dome(3))) is None
    assert factorize(film(turns([0, 0, 30, 30]))) is None  # two angles leave the turn open
    t = np.linspace(0, 1, 8)
    i = np.column_stack([np.cosh(t), 0 * t, np.sinh(t)])  # unit length only for L = diag(1, 1, -1)
    assert factorize(dome() @ np.stack([i, np.tile([0, 1, 0], (8, 1))], axis=2)) is None
