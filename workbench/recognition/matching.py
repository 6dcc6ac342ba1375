"""Paper B's comparison of two videos at one angle (section 5)."""

import cv2
import numpy as np

from workbench.recognition.views import Faces, nearest


def l1_distance(first: np.ndarray, second: np.ndarray) -> float:
    """The sum of absolute differences over the R, G and B values of two uint8 crops."""
    return cv2.norm(first, second, cv2.NORM_L1)


def distance(test: Faces, train: Faces, angle: float) -> float:
    """D(V_test, V_train, angle): the L1 distance between each video's crop nearest the angle."""
    return l1_distance(*(faces.crops[nearest(faces.angles, angle)] for faces in (test, train)))
