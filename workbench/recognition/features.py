"""A stored crop as numbers that light changes little: where its edges and lines run."""

from functools import cache

import cv2
import numpy as np

from workbench.heads.boxes import to_grey
from workbench.recognition.views import CROP_MARGIN

PIXELS = 64
CELLS = 9  # on a side
DIRECTIONS = 12
SETTINGS = (PIXELS, CELLS, DIRECTIONS, CROP_MARGIN)  # a stored descriptor's name depends on them
AS_IT_IS = np.zeros(4)


def straighten(picture: np.ndarray, yaw: float, correction: np.ndarray = AS_IT_IS) -> np.ndarray:
    """The face box of a stored crop, (PIXELS, PIXELS) grey, mirrored so that it faces image-left.

    `correction` is the face's shift in x and y (in box sides), the logarithm of its size, and how
    far it nods towards the camera (radians). The nod is undone as if the head were an ellipsoid.
    """
    grey = cv2.GaussianBlur(to_grey(picture), (3, 3), 0.55)
    grey = cv2.flip(grey, 1) if yaw < 0 else grey
    shift_x, shift_y, log_size, nod = correction.clip(-0.6, 0.6).tolist()
    sin, cos = float(np.sin(np.radians(abs(yaw)))), float(np.cos(np.radians(yaw)))
    x = ((np.arange(PIXELS, dtype=np.float32) + 0.5) / PIXELS - 0.5)[None]
    y = x.T
    # The head's centre lies a third of a box behind the face.
    inside = 1 - ((x - sin / 3) / (0.46 + 0.12 * sin)) ** 2 - ((y + 0.05) / 0.8) ** 2
    z = (0.45 + 0.1 * cos) * np.sqrt(np.maximum(inside, 0.02)) - cos / 3
    side, middle = len(grey) / CROP_MARGIN, (len(grey) - 1) / 2
    columns = middle + side * (shift_x + np.exp(log_size) * (x + 0 * y))
    rows = middle + side * (shift_y + np.exp(log_size) * (y * np.cos(nod) + z * np.sin(nod)))
    columns, rows = columns.astype(np.float32), rows.astype(np.float32)
    face = cv2.remap(grey, columns, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return np.sqrt((face + np.float32(1)) / np.float32(face.mean() + 1) + 0.02)


def features(face: np.ndarray) -> np.ndarray:
    """Both kinds of histogram of a straightened face, in one vector."""
    return np.concatenate([edges(face), lines(face)])


def edges(face: np.ndarray) -> np.ndarray:
    """For each direction and cell, how much the brightness rises that way."""
    strength, direction = cv2.cartToPolar(
        cv2.Sobel(face, -1, 1, 0, ksize=1), cv2.Sobel(face, -1, 0, 1, ksize=1)
    )
    bins = np.arange(DIRECTIONS, dtype=np.float32)[:, None, None]
    apart = np.abs(direction * (DIRECTIONS / (2 * np.pi)) - bins)
    votes = np.maximum(1 - np.minimum(apart, DIRECTIONS - apart), 0)
    return _pool(votes * (strength / _contrast(strength)))


def lines(face: np.ndarray) -> np.ndarray:
    """For each direction and cell, how much thin dark lines run that way, and how much light."""
    smooth = cv2.GaussianBlur(face, (0, 0), 1.2)
    second = np.array([cv2.Sobel(smooth, -1, dx, 2 - dx) for dx in (2, 1, 0)])
    turns = np.linspace(0, np.pi, DIRECTIONS // 2, endpoint=False, dtype=np.float32)
    steer = np.column_stack([np.cos(turns) ** 2, np.sin(2 * turns), np.sin(turns) ** 2])
    bends = np.tensordot(steer, second, 1)
    bends /= _contrast(np.abs(bends).mean(axis=0))
    return _pool(np.maximum(np.concatenate([bends, -bends]) - 0.3, 0) / 6)


def _contrast(strength: np.ndarray) -> np.ndarray:
    """What to divide by, so that a cheek in shadow counts as much as one in the light."""
    return cv2.GaussianBlur(strength, (0, 0), PIXELS / 14) + 0.3 * strength.mean() + 1e-6


def _pool(maps: np.ndarray) -> np.ndarray:
    return np.sqrt(_shares() @ maps @ _shares().T).ravel()


@cache
def _shares() -> np.ndarray:
    """(CELLS, PIXELS): each cell's share of each row or column, falling to 0 at the next cell."""
    places = (np.arange(PIXELS) + 0.5) * CELLS / PIXELS - 0.5
    shares = np.maximum(1 - np.abs(places - np.arange(CELLS)[:, None]), 0)
    return (shares / shares.sum(axis=1, keepdims=True)).astype(np.float32)
