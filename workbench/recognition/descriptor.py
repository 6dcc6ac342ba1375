"""What the default recogniser compares: local features, less what is not the person's own."""

import hashlib
from dataclasses import dataclass, fields
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from workbench.errors import InputError
from workbench.recognition.features import SETTINGS, edges, features, straighten
from workbench.recognition.views import STEP, Faces
from workbench.resources import shipped
from workbench.yaw.templates import unit_length

# The version of the file, and of the arithmetic here and in `features` that it is fitted to.
FORMAT = 1
ANGLES = np.arange(0, 91, STEP)  # at which the mean face is known


class Strangers(NamedTuple):
    """How alike two different people look, as cosines of their descriptors."""

    mean: float
    between_pairs: float  # deviation from one pair of people to the next
    between_angles: float  # deviation from angle to angle of one pair

    @classmethod
    def of(cls, pairs: list[np.ndarray]) -> "Strangers":
        """From the cosines of some pairs of different people, each at several angles."""
        means = [cosines.mean() for cosines in pairs]
        between_angles = np.mean([cosines.var(ddof=1) for cosines in pairs])
        angles = np.mean([len(cosines) for cosines in pairs])
        between_pairs = max(np.var(means) - between_angles / angles, 0)
        return cls(np.mean(means), np.sqrt(between_pairs), np.sqrt(between_angles))

    def deviation(self, angles: np.ndarray) -> np.ndarray:
        """Of a pair's mean over this many angles."""
        return np.sqrt(self.between_pairs**2 + self.between_angles**2 / angles)


def blend(yaw: np.ndarray) -> np.ndarray:
    """(n, ANGLES) weights that mix the mean faces into the mean face at each yaw."""
    weights = np.exp(-(((np.abs(yaw)[:, None].clip(0, 100) - ANGLES) / 12) ** 2) / 2)
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)


def clues(picture: np.ndarray, yaw: float) -> np.ndarray:
    """What a crop's correction is read from: its edges, weighed as frontal and as profile."""
    seen = np.append(edges(straighten(picture, yaw)), [1.0])
    frontal = np.cos(np.radians(yaw))
    return np.outer([frontal, 1 - frontal], seen).astype(np.float32).ravel()


def aligned_features(picture: np.ndarray, yaw: float, aligner: np.ndarray) -> np.ndarray:
    return features(straighten(picture, yaw, clues(picture, yaw) @ aligner))


def to_bytes(vectors: np.ndarray) -> np.ndarray:
    """The directions of vectors (n, d), as int8."""
    largest = np.abs(vectors).max(axis=1, keepdims=True) + 1e-9
    return np.round(127 * vectors / largest).astype(np.int8)


@dataclass(frozen=True, eq=False)
class Recogniser:
    """The fitted part. `python -m data.fit.recogniser` makes the one that ships."""

    aligner: np.ndarray  # (clues, 4) gives `straighten` its correction
    means: np.ndarray  # (ANGLES, d) the mean face's features
    nuisance: np.ndarray  # (k, d) int8: directions in which one person's features vary most
    damping: np.ndarray  # (k,) the share of each that is taken away
    strangers: Strangers

    def describe(self, faces: Faces) -> np.ndarray:
        """Descriptors (n, d) of unit length. Their dot product says how alike two views are."""
        views = zip(faces.crops, faces.angles, strict=True)
        raw = [aligned_features(picture, yaw, self.aligner) for picture, yaw in views]
        return self.whiten(np.array(raw), faces.angles)

    def descriptor(self, picture: np.ndarray, yaw: float) -> np.ndarray:
        """The descriptor (d,) of one view."""
        raw = aligned_features(picture, yaw, self.aligner)
        return self.whiten(raw[None], np.array([yaw]))[0]

    def whiten(self, raw: np.ndarray, yaw: np.ndarray) -> np.ndarray:
        """Take the angle's mean face from features (n, d), then damp light, pose and expression."""
        own = raw - blend(yaw) @ self.means
        return unit_length(own - (own @ self._directions.T * self.damping) @ self._directions)

    @cached_property
    def _directions(self) -> np.ndarray:
        return unit_length(self.nuisance.astype(np.float32))

    @cached_property
    def name(self) -> str:
        """Differs between any two recognisers whose descriptors must not be compared."""
        digest = hashlib.sha256(repr((FORMAT, STEP, SETTINGS)).encode())
        for array in self.aligner, self.means, self.nuisance, self.damping:
            digest.update(array.tobytes())
        return digest.hexdigest()[:16]

    def save(self, path: Path) -> None:
        arrays = {field.name: getattr(self, field.name) for field in fields(self)}
        np.savez_compressed(path, format=FORMAT, **arrays)

    @classmethod
    def load(cls, path: Path) -> "Recogniser":
        with np.load(path, allow_pickle=False) as file:
            if file["format"] != FORMAT:
                raise InputError(f"{path}: made for another release; fit the recogniser again")
            strangers = Strangers(*file["strangers"].tolist())
            return cls(file["aligner"], file["means"], file["nuisance"], file["damping"], strangers)


@cache
def default_recogniser() -> Recogniser:
    return Recogniser.load(shipped("data/models") / "recogniser.npz")
