"""Recognising a face by its views at equal angles (section 5)."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import ArrayLike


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


def view_at(faces: Faces, angle: float) -> int:
    """Which of a take's views is nearest to an angle, to whichever side the head turned."""
    return int(nearest(np.abs(faces.angles), angle))


def colours(face: np.ndarray, angle: float) -> np.ndarray:
    """The paper's descriptor: the R, G and B values as they are."""
    return face


def l1_distance(first: np.ndarray, second: np.ndarray) -> float:
    """The paper's distance: the sum of the absolute differences."""
    return cv2.norm(first, second, cv2.NORM_L1)
