"""A clip as a few cropped faces, indexed by angle."""

import numpy as np

from workbench.yaw.boxes import Box, crop

STEP = 15  # degrees between the angles that the default recogniser tells apart
PER_STEP = 3  # views kept at each of them
CROP_PIXELS = 112
CROP_MARGIN = 1.4  # a stored crop's side over the face box's


def upright_crop(picture: np.ndarray, box: Box, lean: float) -> np.ndarray:
    """The crop that a gallery stores, from a face's box and its lean in degrees."""
    return crop(picture, box.scaled(CROP_MARGIN), CROP_PIXELS, lean)


def steps(angles: np.ndarray) -> np.ndarray:
    """The number of the STEP that each angle is nearest to."""
    return np.round(angles / STEP).astype(int)


def choose_frames(yaw: np.ndarray, confidence: np.ndarray) -> np.ndarray:
    """The compact gallery: at each step of angle, the clearest frame of each third of its time."""
    seen = np.flatnonzero(np.isfinite(yaw))
    step = steps(yaw[seen])
    parts = [part for s in set(step) for part in np.array_split(seen[step == s], PER_STEP)]
    return np.array(sorted(part[confidence[part].argmax()] for part in parts if len(part)), int)
