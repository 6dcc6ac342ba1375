"""Drawing the tracker's answer into a frame's own pixels, as for a video to hand on."""

from typing import Any

import cv2
import numpy as np
from matplotlib.colors import to_rgb

from workbench.plots.pictures import corners
from workbench.plots.style import INK, ORANGE
from workbench.plots.yaw import degrees


def annotated(frame: np.ndarray, box: Any, yaw: float) -> np.ndarray:
    """A copy of an RGB frame with the head's box, a gauge below it, and the yaw in writing.

    `box` is x, y and size. The gauge runs from profile to profile, and its dot follows the nose.
    """
    picture, unit = frame.copy(), max(frame.shape[:2]) / 640
    orange, ink = (np.multiply(to_rgb(colour), 255).tolist() for colour in (ORANGE, INK))
    line = max(1, round(2 * unit))
    if np.isfinite(yaw):
        x, y, size = box
        outline = corners(box).T.round().astype(np.int32)
        cv2.polylines(picture, [outline], False, orange, line)
        middle, nose = np.array([[x, x - yaw / 90 * size / 2], [y + size / 2] * 2], int).T.tolist()
        cv2.line(picture, middle, nose, orange, 3 * line, cv2.LINE_AA)
        cv2.circle(picture, nose, 4 * line, orange, cv2.FILLED, cv2.LINE_AA)
    text = f"yaw {degrees(yaw)}" if np.isfinite(yaw) else "no answer"
    cv2.rectangle(picture, (0, 0), (round(160 * unit), round(40 * unit)), ink, cv2.FILLED)
    place = round(10 * unit), round(29 * unit)
    cv2.putText(picture, text, place, cv2.FONT_HERSHEY_SIMPLEX, unit, (255, 255, 255))
    return picture
