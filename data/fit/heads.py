"""Labelled pictures of heads, as the fit stores them."""

from dataclasses import dataclass

import numpy as np

SIDE = 112  # pixels of a stored picture
CONTEXT = 2.2  # a stored picture's side over its box's
COMMON = -1  # the `half` of what every fold may see


@dataclass
class Heads:
    pictures: np.ndarray  # (n, SIDE, SIDE, 2) uint8: grey times opacity, and opacity
    boxes: np.ndarray  # (n, 3)
    rotations: np.ndarray  # (n, 3, 3), with the columns ears, up and nose
    landmarks: np.ndarray  # (n, 5, 2) pixels
    halves: np.ndarray  # (n,) the fold that may see each, 0 or 1, or COMMON

    @classmethod
    def from_rows(cls, rows: list[tuple]) -> "Heads":
        return cls(*map(np.array, zip(*rows, strict=True)))

    def __len__(self) -> int:
        return len(self.boxes)

    def __getitem__(self, which: np.ndarray | slice) -> "Heads":
        return Heads(*(values[which] for values in vars(self).values()))

    def __add__(self, other: "Heads") -> "Heads":
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return Heads(*map(np.concatenate, pairs))

    def sample(self, rng: np.random.Generator, count: int) -> "Heads":
        return self[rng.integers(len(self), size=count)]
