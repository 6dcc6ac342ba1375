"""Ours: a sample made of the directions of edges, which light and skin colour hardly change."""

import cv2
import numpy as np

CELLS = 7  # across and down
DIRECTIONS = 12  # around the whole circle, so that dark-to-pale differs from pale-to-dark
DARK = 10  # grey levels added before the logarithm, or the noise in a shadow would count as edges


def gradient_histograms(grey: np.ndarray) -> np.ndarray:
    """How much edge each cell of a square picture has in each direction: (7, 7, 12).

    Direction 0 gets paler to the right, and direction 3 downwards. A pixel shares its gradient's
    length between the nearest two directions and the nearest four cells, so that a small movement
    makes a small change. Light multiplies a brightness, so the gradient is of its logarithm. The
    cube root keeps a few strong edges from outweighing the rest, and the whole has length 1.

    >>> ramp = np.tile(np.arange(42, dtype=np.uint8), (42, 1))
    >>> [int(gradient_histograms(each)[3, 3].argmax()) for each in (ramp, ramp.T)]
    [0, 3]
    """
    side = len(grey)
    brightness = np.log(grey.astype(np.float32) + DARK)
    across = cv2.Sobel(brightness, cv2.CV_32F, 1, 0, ksize=1)
    down = cv2.Sobel(brightness, cv2.CV_32F, 0, 1, ksize=1)
    length, radians = cv2.cartToPolar(across, down)

    direction = radians[..., None] * (DIRECTIONS / (2 * np.pi))
    apart = np.abs(direction - np.arange(DIRECTIONS, dtype=np.float32))
    votes = length[..., None] * _share(np.minimum(apart, DIRECTIONS - apart))

    place = (np.arange(side, dtype=np.float32) + 0.5) * CELLS / side - 0.5  # in cells
    pooling = _share(np.abs(place - np.arange(CELLS, dtype=np.float32)[:, None]))
    rows = (pooling @ votes.reshape(side, -1)).reshape(CELLS, side, DIRECTIONS)
    histograms = np.cbrt(pooling @ rows)
    return histograms / (np.linalg.norm(histograms) + 1e-9)


def _share(distance: np.ndarray) -> np.ndarray:
    """All of a vote at distance 0, and none of it from distance 1."""
    return np.maximum(1 - distance, 0)
