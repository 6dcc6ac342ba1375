"""Everybody's descriptors, and how alike a visitor's views are to theirs at the same angle."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from workbench.recognition.views import STEP, Faces, steps
from workbench.yaw.templates import unit_length

REACH = 25.0  # degrees within which two views count as being at the same angle


class Index:
    """`names` are the people, sorted. A turn to the left matches the same turn to the right."""

    def __init__(self, names: Sequence[str], yaw: np.ndarray, descriptors: np.ndarray) -> None:
        """Take a name, a yaw and a descriptor (of any length, int8 will do) for each view."""
        self.names = sorted(set(names))
        number = {name: n for n, name in enumerate(self.names)}
        owners = np.array([number[name] for name in names])
        order = np.argsort(owners)
        self._owners = owners[order]
        self._turns = np.abs(yaw[order]).astype(np.float32)
        self._starts = np.searchsorted(self._owners, range(len(self.names)))
        # Descriptors lie in a block for each step of angle, so that a view can pass most blocks by.
        step = steps(self._turns)
        blocks = [np.flatnonzero(step == number) for number in np.unique(step)]
        self._blocks = [(b, unit_length(descriptors[order[b]].astype(np.float32))) for b in blocks]
        pairs = np.unique(np.column_stack([owners, steps(yaw)]), axis=0)
        self.angle_counts = np.bincount(pairs[:, 0])  # at how many angles each person is known

    @classmethod
    def of(cls, people: Mapping[str, Faces], describe: Callable[[Faces], np.ndarray]) -> "Index":
        """An index in memory, with no gallery file."""
        names = [name for name, faces in people.items() for _ in faces.angles]
        descriptors = np.concatenate([describe(faces) for faces in people.values()])
        return cls(names, np.concatenate([faces.angles for faces in people.values()]), descriptors)

    def compare(self, descriptors: np.ndarray, yaw: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Two (views, people) arrays: the similarity, and whether they are known at that angle.

        A view scores with the best of a person's views within a STEP of their nearest in angle.
        """
        gaps = np.abs(self._turns[:, None] - np.abs(yaw).astype(np.float32))
        least = np.minimum.reduceat(gaps, self._starts)
        near = gaps <= (least + STEP)[self._owners]
        cosines = np.empty_like(gaps)
        for rows, block in self._blocks:
            views = np.flatnonzero(near[rows].any(axis=0))
            cosines[np.ix_(rows, views)] = block @ descriptors[views].astype(np.float32).T
        best = np.maximum.reduceat(np.where(near, cosines, -1), self._starts)
        return best.T, least.T <= REACH

    def by_angle(self, descriptors: np.ndarray, yaw: np.ndarray) -> np.ndarray:
        """(angles, people): the mean similarity of the views at each STEP of angle."""
        similarity, _ = self.compare(descriptors, yaw)
        step = steps(yaw)
        return np.array([similarity[step == number].mean(axis=0) for number in set(step)])
