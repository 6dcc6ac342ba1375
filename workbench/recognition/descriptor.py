"""What the default recogniser compares: local gradients, less what is not the person's own."""

import zlib
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from workbench.errors import InputError
from workbench.heads.boxes import Box, crop, to_grey
from workbench.recognition.views import CROP_MARGIN, STEP, Faces
from workbench.resources import shipped

FORMAT = 1
PIXELS = 64
CELLS = 10  # on a side
DIRECTIONS = 12
ANGLES = np.arange(0, 91, STEP)  # at which the mean face is known


class Strangers(NamedTuple):
    """How alike two different people look, as cosines of their descriptors."""

    mean: float
    between_pairs: float  # deviation from one pair of people to the next
    between_views: float  # deviation from view to view of one pair

    def deviation(self, views: np.ndarray) -> np.ndarray:
        """Of a pair's mean over this many views."""
        return np.sqrt(self.between_pairs**2 + self.between_views**2 / views)


def features(picture: np.ndarray, yaw: float) -> np.ndarray:
    """Histograms of gradient direction in a stored crop, mirrored so that it faces image-left."""
    side = len(picture)
    face = crop(to_grey(picture), Box(side / 2, side / 2, side / CROP_MARGIN), PIXELS)
    face = (face[:, ::-1] if yaw < 0 else face).astype(np.float32) + 1
    face = np.sqrt(face / face.mean() + 0.02)
    strength, direction = cv2.cartToPolar(
        cv2.Sobel(face, -1, 1, 0, ksize=1), cv2.Sobel(face, -1, 0, 1, ksize=1)
    )
    strength /= cv2.GaussianBlur(strength, (0, 0), PIXELS / 14) + 0.3 * strength.mean() + 1e-6
    bins = np.arange(DIRECTIONS, dtype=np.float32)[:, None, None]
    apart = np.abs(direction * (DIRECTIONS / (2 * np.pi)) - bins)
    votes = np.maximum(1 - np.minimum(apart, DIRECTIONS - apart), 0) * strength
    return np.sqrt(_pooling() @ votes @ _pooling().T).ravel()


@cache
def _pooling() -> np.ndarray:
    """(CELLS, PIXELS): each cell's share of each row or column, falling to 0 at the next cell."""
    places = (np.arange(PIXELS) + 0.5) * CELLS / PIXELS - 0.5
    shares = np.maximum(1 - np.abs(places - np.arange(CELLS)[:, None]), 0)
    return (shares / shares.sum(axis=1, keepdims=True)).astype(np.float32)


def blend(yaw: np.ndarray) -> np.ndarray:
    """(n, ANGLES) weights that mix the mean faces into the mean face at each yaw."""
    weights = np.exp(-(((np.abs(yaw)[:, None].clip(0, 100) - ANGLES) / 12) ** 2) / 2)
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9)


def to_bytes(vectors: np.ndarray) -> np.ndarray:
    """The directions of vectors (n, d), as int8."""
    return np.round(127 * vectors / (np.abs(vectors).max(axis=1, keepdims=True) + 1e-9)).astype(
        "i1"
    )


@dataclass(frozen=True, eq=False)
class Recogniser:
    """The fitted part. `python -m data.fit.recogniser` makes the one that ships."""

    means: np.ndarray  # (ANGLES, d) the mean face's features
    nuisance: np.ndarray  # (k, d) int8: directions in which one person's features vary most
    damping: np.ndarray  # (k,) the share of each that is taken away
    strangers: Strangers

    def describe(self, faces: Faces) -> np.ndarray:
        """Descriptors (n, d) of unit length. Their dot product says how alike two views are."""
        raw = [features(*view) for view in zip(faces.crops, faces.angles, strict=True)]
        return self.whiten(np.array(raw), faces.angles)

    def whiten(self, raw: np.ndarray, yaw: np.ndarray) -> np.ndarray:
        """Take the angle's mean face from features (n, d), then damp light, pose and expression."""
        own = raw - blend(yaw) @ self.means
        return unit(own - (own @ self._directions.T * self.damping) @ self._directions)

    @cached_property
    def _directions(self) -> np.ndarray:
        return unit(self.nuisance.astype(np.float32))

    @cached_property
    def name(self) -> str:
        """Differs between any two recognisers whose descriptors must not be compared."""
        return f"{FORMAT}-{zlib.crc32(self.means.tobytes() + self.nuisance.tobytes()):08x}"

    def save(self, path: Path) -> None:
        np.savez_compressed(
            path, format=FORMAT, means=self.means, nuisance=self.nuisance, damping=self.damping,
            strangers=self.strangers,
        )  # fmt: skip

    @classmethod
    def load(cls, path: Path) -> "Recogniser":
        with np.load(path, allow_pickle=False) as file:
            if file["format"] != FORMAT:
                raise InputError(f"{path}: made for another release; fit the recogniser again")
            strangers = Strangers(*file["strangers"].tolist())
            return cls(file["means"], file["nuisance"], file["damping"], strangers)


@cache
def default_recogniser() -> Recogniser:
    return Recogniser.load(shipped("data/models") / "recogniser.npz")
