"""A clip as a few cropped faces, indexed by angle."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from workbench.heads.boxes import Box, crop

STEP = 15  # degrees between the angles that the default recogniser tells apart
PER_STEP = 3  # views kept at each of them
CROP_PIXELS = 112
CROP_MARGIN = 1.4  # a stored crop's side over the face box's


@dataclass(frozen=True, eq=False)
class Faces:
    """Views of one person."""

    angles: np.ndarray  # (n,) degrees
    crops: np.ndarray  # (n, side, side, 3) RGB uint8
    frames: np.ndarray  # (n,) where in the clip each is from
    files: Sequence[str] | None = None  # the names of the clip's photos, if it is no video

    def __len__(self) -> int:
        return len(self.angles)

    def __getitem__(self, which: np.ndarray | list[int] | slice) -> "Faces":
        return Faces(self.angles[which], self.crops[which], self.frames[which], self.files)


def nearest(angles: np.ndarray, targets: ArrayLike) -> np.ndarray:
    """For each target, the index of the closest angle: the paper's arg min. NaN is never chosen."""
    return np.nanargmin(np.abs(np.subtract.outer(targets, angles)), axis=-1)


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
