import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from data.render.geometry import angles, facing, normals, rotation, sheets


def test_signs_follow_the_conventions():
    np.testing.assert_allclose(rotation(90)[:, 2], [-1, 0, 0], atol=1e-12)  # nose to image-left
    np.testing.assert_allclose(rotation(0, 90)[:, 2], [0, 1, 0], atol=1e-12)  # nose up
    np.testing.assert_allclose(rotation(0, 0, 90)[:, 1], [-1, 0, 0], atol=1e-12)  # crown left


@given(st.floats(-170, 170), st.floats(-80, 80), st.floats(-80, 80))
def test_yaw_is_the_azimuth_of_the_nose(yaw, pitch, roll):
    matrix = rotation(yaw, pitch, roll)
    assert abs(np.degrees(np.arctan2(-matrix[0, 2], matrix[2, 2])) - yaw) < 1e-6
    np.testing.assert_allclose(angles(matrix), [yaw, pitch, roll], atol=1e-5)
    np.testing.assert_allclose(facing(matrix[:, 2]), rotation(yaw, pitch), atol=1e-4)


def test_a_flat_sheet_has_one_normal():
    grid = np.dstack([*np.mgrid[:3, :4], np.zeros((3, 4))])
    np.testing.assert_allclose(normals(*sheets(grid)), [[0, 0, 1]] * 12, atol=1e-9)
