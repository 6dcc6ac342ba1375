"""Paper A's crop: the tightest square about the Sobel edges of a head on a plain background."""

import cv2
import numpy as np

from workbench.yaw.boxes import Box, to_grey

PLAIN = 0.25  # a plain background varies by less than this share of what the head does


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


def edge_crop(image: np.ndarray) -> Box | None:
    """`edge_box`, or None if what lies outside it is not the plain background that it needs."""
    grey = to_grey(image)
    box = edge_box(grey)
    if box is None:
        return None
    inside = np.zeros(grey.shape, np.uint8)
    corner = round(box.x - box.size / 2), round(box.y - box.size / 2)
    cv2.rectangle(inside, (*corner, int(box.size), int(box.size)), 1, cv2.FILLED)
    head_contrast = cv2.meanStdDev(grey, mask=inside)[1].item()
    wall_contrast = cv2.meanStdDev(grey, mask=1 - inside)[1].item()
    return box if wall_contrast < PLAIN * head_contrast else None
