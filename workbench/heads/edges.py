"""Paper A's crop: the tightest square about the Sobel edges of a head on a plain background."""

import cv2
import numpy as np

from workbench.heads.boxes import Box, crop, to_grey

PIXELS = 24


def edge_strength(image: np.ndarray) -> np.ndarray:
    """The length of the Sobel gradient at each pixel, (h, w)."""
    return cv2.magnitude(*(d.astype(np.float32) for d in cv2.spatialGradient(to_grey(image))))


def edge_threshold(strength: np.ndarray) -> float:
    """Twice the root mean square: the automatic threshold of the paper's Matlab toolbox."""
    return 2 * float(np.sqrt(np.mean(strength**2)))


def square_about(edges: np.ndarray) -> Box | None:
    """The tightest square about the true pixels of a mask (h, w), or None if there are none."""
    left, top, width, height = cv2.boundingRect(edges.view(np.uint8))
    return Box(left + width / 2, top + height / 2, max(width, height)) if width else None


def edge_box(image: np.ndarray) -> Box | None:
    """The tightest square about the extreme edges, or None if the picture has no edges."""
    strength = edge_strength(image)
    return square_about(strength > edge_threshold(strength))


def edge_crop(image: np.ndarray, pixels: int = PIXELS) -> np.ndarray:
    """The grey square about the edges, (pixels, pixels); all NaN if there are none."""
    box = edge_box(image)
    if box is None:
        return np.full((pixels, pixels), np.nan)
    return crop(image, box, pixels, grey=True).astype(float)
