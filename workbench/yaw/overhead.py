"""True yaw from a camera that looks down on two green markers (paper A, section 4.2)."""

from collections.abc import Iterable

import cv2
import numpy as np

GREENER = 40  # grey levels by which a marker's green exceeds its red and its blue


def green_mask(image: np.ndarray, greener: int = GREENER) -> np.ndarray:
    """Which pixels (h, w) of an RGB picture are marker green."""
    red, green, blue = np.moveaxis(image.astype(np.int16), 2, 0)
    return green - np.maximum(red, blue) > greener


def find_markers(image: np.ndarray, greener: int = GREENER) -> np.ndarray:
    """The centres (2, 2) as x, y of the two largest green blobs; NaN unless both show."""
    mask = green_mask(image, greener).astype(np.uint8)
    _, _, stats, centres = cv2.connectedComponentsWithStats(mask)
    areas = stats[1:, cv2.CC_STAT_AREA]
    largest = np.argsort(-areas)[:2]
    if len(largest) < 2 or areas[largest[1]] < areas[largest[0]] / 5:  # a speck is no marker
        return np.full((2, 2), np.nan)
    return centres[1:][largest]


def overhead_yaw(frames: Iterable[np.ndarray], frontal: float = 0.0) -> np.ndarray:
    """Yaw in degrees (n,) from overhead frames, NaN where a marker is hidden.

    The markers lie along the nose's direction, and the frontal camera is below the picture's
    bottom edge, so their line is upright at yaw 0. For another set-up, `frontal` is how many
    degrees clockwise from upright the line is at yaw 0. The markers look alike, so +90 and -90
    are told apart by following the turn from frame to frame.
    """
    dx, dy = np.array([np.subtract(*find_markers(frame)) for frame in frames]).T
    yaw = np.degrees(np.arctan2(-dx, dy)) - frontal
    seen = ~np.isnan(yaw)
    if seen.any():
        turn = np.unwrap(yaw[seen], period=180)
        yaw[seen] = turn - 180 * np.round((turn.min() + turn.max()) / 2 / 180)
    return yaw
