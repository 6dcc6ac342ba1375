import numpy as np
import pytest

from tests.rotation.points import film, turns
from workbench.rotation.perspective import adjust, locate


def test_the_lens_and_the_turn_are_recovered_from_a_rough_start_with_points_missing():
    yaw = np.linspace(0, 50, 8)
    tracks = film(turns(yaw), focal=700)
    partial = tracks.copy()
    partial[5:, :20] = partial[:3, 60:] = np.nan
    near, shape, k = adjust(partial, turns(1.15 * yaw))
    assert 1 / k == pytest.approx(700, rel=0.05)
    rotations = locate(tracks, turns(0.1 * yaw) @ near, shape, k)
    assert rotations @ rotations[0].T == pytest.approx(turns(yaw), abs=0.003)
