"""A stored crop as the aligned face that face networks take."""

import cv2
import numpy as np

from workbench.heads.finder import HeadFinder, Place
from workbench.recognition.views import CROP_MARGIN
from workbench.yaw.boxes import Box, to_grey

PIXELS = 112
# Where the eyes, the nose and the corners of the mouth belong. These are the places that ArcFace
# made usual, as OpenCV's FaceRecognizerSF has them, counted here from the picture's corner.
PLACES = 0.5 + np.array(
    [
        (38.2946, 51.6963),
        (73.5318, 51.5014),
        (56.0252, 71.7366),
        (41.5493, 92.3655),
        (70.7299, 92.2041),
    ]
)


def find_landmarks(crop: np.ndarray, margin: float = CROP_MARGIN) -> np.ndarray:
    """The five landmarks (5, 2) of the face in the middle of a crop, `margin` face boxes wide."""
    side = len(crop)
    middle = Place(Box(side / 2, side / 2, side / margin))
    return HeadFinder().study(to_grey(crop), middle, zooms=[1]).landmarks


def align(picture: np.ndarray, landmarks: np.ndarray, pixels: int = PIXELS) -> np.ndarray:
    """Turn, scale and shift a picture so that its landmarks come nearest to their PLACES."""
    # With points as complex numbers, such a move is z -> a z + b, and least squares gives a and b.
    found, wanted = (landmarks - 0.5) @ [1, 1j], (PLACES * pixels / PIXELS - 0.5) @ [1, 1j]
    spread = found - found.mean()
    a = np.vdot(spread, wanted) / np.vdot(spread, spread)
    b = wanted.mean() - a * found.mean()
    move = np.array([[a.real, -a.imag, b.real], [a.imag, a.real, b.imag]])
    return cv2.warpAffine(picture, move, (pixels, pixels), borderMode=cv2.BORDER_REPLICATE)
