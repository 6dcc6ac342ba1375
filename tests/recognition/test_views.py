import numpy as np

from workbench.recognition.views import choose_frames
from workbench.rotation.matching import nearest


def test_nearest_passes_over_frames_with_no_angle():
    assert nearest(np.array([np.nan, 4, 11, np.nan, 30]), [0, 10, 90]).tolist() == [1, 2, 4]


def test_a_long_clip_keeps_three_clear_views_at_each_angle():
    yaw = np.repeat([0, np.nan, 31, -44], 300)
    confidence = np.full(1200, 0.5)
    clear = [5, 150, 299, 610, 777, 801, 900, 1000, 1100]
    confidence[[*clear, 400]] = 0.9
    assert choose_frames(yaw, confidence).tolist() == clear
