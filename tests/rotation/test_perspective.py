import numpy as np
import pytest

from tests.rotation.points import film, turns
from workbench.rotation.perspective import adjust


def test_the_lens_and_the_turn_are_recovered_from_a_rough_start_with_points_missing():
    yaw = np.linspace(0, 50, 8)
    points = film(turns(yaw), focal=700)
    partial = points.copy()
    partial[5:, :20] = partial[:3, 60:] = np.nan
    scene = adjust(partial, turns(1.15 * yaw))
    assert 1 / scene.k == pytest.approx(700, rel=0.05)
    assert pytest.approx(turns(yaw), abs=0.003) == scene.R @ scene.R[0].T
