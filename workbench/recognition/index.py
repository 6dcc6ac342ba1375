"""Everybody's descriptors, ordered by angle so that a view meets only views like it."""

from collections.abc import Mapping, Sequence

import numpy as np

from workbench.recognition.descriptor import Recogniser, unit
from workbench.recognition.views import STEP, Faces, steps

REACH = 25.0  # degrees within which two views count as being at the same angle


class Index:
    """`names` are the people, sorted. A turn to the left matches the same turn to the right."""

    def __init__(self, names: Sequence[str], yaw: np.ndarray, descriptors: np.ndarray) -> None:
        """Take a name, a yaw and a descriptor (of any length, int8 will do) for each view."""
        self.names = sorted(set(names))
        number = {name: n for n, name in enumerate(self.names)}
        order = np.argsort(np.abs(yaw))
        self._owners = np.array([number[name] for name in names], int)[order]
        self._turns = np.abs(yaw)[order]
        self._descriptors = unit(descriptors[order].astype(np.float32))
        pairs = np.unique(np.column_stack([self._owners, steps(yaw[order])]), axis=0)
        self.angle_counts = np.bincount(pairs[:, 0])  # at how many angles each person is known

    @classmethod
    def of(cls, people: Mapping[str, Faces], recogniser: Recogniser) -> "Index":
        """An index in memory, with no gallery file."""
        names = [name for name, faces in people.items() for _ in faces.angles]
        descriptors = np.concatenate([recogniser.describe(faces) for faces in people.values()])
        return cls(names, np.concatenate([faces.angles for faces in people.values()]), descriptors)

    def compare(self, descriptors: np.ndarray, yaw: float) -> tuple[np.ndarray, np.ndarray]:
        """Each person's similarity to some views at one yaw, and whether they are known there.

        A view scores with the best of the person's views within a STEP of their nearest in angle.
        """
        gaps = np.abs(self._turns - abs(yaw))
        least = np.full(len(self.names), np.inf)
        np.minimum.at(least, self._owners, gaps)
        near = np.flatnonzero(gaps <= least[self._owners] + STEP)
        between = self._descriptors[near[0] : near[-1] + 1]  # a slice, which needs no copy
        best = np.full((len(descriptors), len(self.names)), -1, np.float32)
        for row, cosines in zip(best, (between @ descriptors.T)[near - near[0]].T, strict=True):
            np.maximum.at(row, self._owners[near], cosines)
        return best.mean(axis=0), least <= REACH
