"""What is wrong with the views that someone is enrolled with."""

from itertools import product

import numpy as np

from workbench.recognition.descriptor import Strangers
from workbench.recognition.index import Described, stretch
from workbench.recognition.views import STEP

WANTED = 0, 30, 60  # degrees, to either side
FRONTAL = 45  # degrees; a profile is too unlike any other photo to show that it is someone else
UNLIKE = 1.8  # standard errors by which two groups must be less alike than strangers are


def lacking(angles: np.ndarray) -> list[int]:
    """The WANTED angles that have no view within a STEP.

    >>> lacking(np.array([3, -20]))
    [60]
    """
    return [wanted for wanted in WANTED if np.abs(np.abs(angles) - wanted).min() > STEP]


def odd_ones(photos: Described, strangers: Strangers) -> np.ndarray:
    """The places of the photos that are clearly not of the person in the others.

    For each frontal photo, the ones most like it are tried as a group against the rest. One poor
    photo proves little, so the smaller the groups are, the more unlike they must be.
    """
    frontal = np.flatnonzero(np.abs(photos.angles) < FRONTAL)
    alike = stretch(photos.descriptors[frontal] @ photos.descriptors[frontal].T)
    odd, strongest = frontal[:0], UNLIKE
    for order, size in product(np.argsort(-alike), range(1, len(frontal) // 2 + 1)):
        group, rest = order[:size], order[size:]
        below = (strangers.mean - alike[np.ix_(group, rest)].mean()) / strangers.deviation
        evidence = below / np.sqrt(1 / len(group) + 1 / len(rest))
        if evidence > strongest:
            odd, strongest = np.sort(frontal[group]), evidence
    return odd
