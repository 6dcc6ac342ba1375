from itertools import islice

import numpy as np
import pytest

from tests.media.resaving import WAYS, compare
from workbench.media.clips import open_clip
from workbench.tracking.pipelines import track


@pytest.fixture(scope="module")
def turn(outside):
    frames = list(islice(open_clip(outside / "vidtimit/fadg0-head.mp4"), 15, 65))
    original = track(frames, fps=25)
    assert np.ptp(original.yaw) > 30
    return frames, 25, original


@pytest.mark.parametrize("way", WAYS)
def test_a_real_turn_saved_again_gives_the_same_yaw(turn, way, tmp_path):
    difference, answered = compare(way, *turn, tmp_path)
    assert difference <= (4 if way.startswith("grey") else 2) and answered >= 0.97
