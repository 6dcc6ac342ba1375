"""Everybody's face at each angle, and how alike a visitor's views are to it."""

import math
from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np

from workbench.recognition.views import STEP, steps
from workbench.yaw.templates import unit_length

INDEX_ANGLES = np.arange(0, 91, STEP)
SAME_ANGLE = (
    20.0  # degrees: the width of the Gaussian within which views count as being at one angle
)
ELSEWHERE = 1.0  # a view's weight at any other angle, beside the Gaussian's 1
CROWD = 100  # people; so many are enough to say how common a face is


class Described(NamedTuple):
    """Views of one person, as vectors."""

    angles: np.ndarray  # (n,) degrees
    descriptors: np.ndarray  # (n, d) of unit length

    def at(self, angles: np.ndarray) -> np.ndarray:
        """The face at each of some angles (m,): a mean of its views (m, d), mostly the nearest.

        A turn to the left counts as the same turn to the right.
        """
        gaps = np.abs(self.angles) - angles[:, None]
        weights = ELSEWHERE + np.exp(-((gaps / SAME_ANGLE) ** 2) / 2)
        return unit_length(weights.astype(np.float32) @ self.descriptors)

    @property
    def turns(self) -> np.ndarray:
        """The numbers of the INDEX_ANGLES at which there is a view."""
        return np.unique(steps(np.abs(self.angles).clip(0, INDEX_ANGLES[-1])))


class Index:
    """`names` are the people, sorted. `faces` (INDEX_ANGLES, people, d) is each at each angle."""

    def __init__(self, people: Mapping[str, Described]) -> None:
        self.names = sorted(people)
        self.faces = np.stack([people[name].at(INDEX_ANGLES) for name in self.names], axis=1)

    @cached_property
    def mutual(self) -> np.ndarray:
        """For each person, how alike they are to a CROWD of the others, over all angles."""
        crowd = self.faces[:, :: math.ceil(len(self.names) / CROWD)]
        table = stretch(np.mean(self.faces @ crowd.mT, axis=0))
        return np.sort(table)[:, :-1]  # the best match is the person's own face

    def similarity(self, visitor: Described) -> np.ndarray:
        """How alike the visitor is to each person, at the angles that the visitor has shown."""
        turns = visitor.turns
        own = visitor.at(INDEX_ANGLES[turns])
        return stretch(np.mean([self.faces[t] @ v for t, v in zip(turns, own, strict=True)], 0))


def stretch(cosines: np.ndarray) -> np.ndarray:
    """Fisher's transformation. Cosines crowd together near 1, and this spreads them normally."""
    return np.arctanh(np.clip(cosines, -0.999999, 0.999999, dtype=float))
