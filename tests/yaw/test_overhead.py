import cv2
import numpy as np

from workbench.yaw.overhead import overhead_yaw


def from_above(yaw, markers=(1, -1)):
    frame = np.full((120, 160, 3), 200, np.uint8)
    frame[0, 0] = 0, 255, 0
    nose = 35 * np.array([-np.sin(np.radians(yaw)), np.cos(np.radians(yaw))])
    for end in markers:
        centre = np.round(16 * ((80, 60) + end * nose)).astype(int).tolist()
        cv2.circle(frame, centre, 5 * 16, (30, 200, 40), -1, cv2.LINE_AA, shift=4)
    return frame


def test_a_turn_is_followed_past_both_profiles():
    yaw = np.linspace(100, -100, 41)
    np.testing.assert_allclose(overhead_yaw(map(from_above, yaw)), yaw, atol=0.5)


def test_a_hidden_marker_gives_no_angle():
    yaw = overhead_yaw([from_above(10), from_above(20, markers=[1]), from_above(30)], frontal=10)
    np.testing.assert_allclose(yaw, [0, np.nan, 20], atol=0.5)
