"""A descriptor, with what the door must know of it: how alike it finds different people."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from workbench import datasets
from workbench.errors import InputError
from workbench.media.clips import open_clip
from workbench.recognition.index import Described, Index
from workbench.recognition.networks import BUILT_IN, FaceNetwork, file_of, fingerprint
from workbench.recognition.views import upright_crop
from workbench.rotation.matching import Faces
from workbench.yaw.boxes import Box
from workbench.yaw.templates import unit_length

Descriptor = Callable[[np.ndarray, float], np.ndarray]  # of a crop and its angle


def describe(descriptor: Descriptor, faces: Faces) -> Described:
    views = zip(faces.crops, faces.angles, strict=True)
    vectors = [np.ravel(descriptor(crop.copy(), angle)) for crop, angle in views]
    return Described(faces.angles, unit_length(np.array(vectors, np.float32)))


class Strangers(NamedTuple):
    """The similarity of two different people who were filmed by one camera."""

    mean: float
    deviation: float

    @classmethod
    def among(cls, people: Iterable[Described]) -> "Strangers":
        """Measured between every two of some people."""
        everyone = {str(number): person for number, person in enumerate(people)}
        if len(everyone) < 3:
            raise InputError("a door with a new descriptor needs three people to set its threshold")
        index = Index(everyone)
        table = np.array([index.similarity(everyone[name]) for name in index.names])
        others = table[~np.eye(len(table), dtype=bool)]
        if not others.std() > 1e-9:
            raise InputError("this descriptor tells nobody apart; check what it returns")
        return cls(float(others.mean()), float(others.std()))


@dataclass(frozen=True, eq=False)
class Recogniser:
    descriptor: Any  # a Descriptor; a gallery's is a FaceNetwork
    strangers: Strangers

    @classmethod
    def of(cls, descriptor: Descriptor) -> "Recogniser":
        """For any descriptor. Its strangers are measured on rendered people."""
        return cls(descriptor, Strangers.among(describe(descriptor, one) for one in _cohort()))

    @property
    def name(self) -> str:
        """A FaceNetwork's, under which a gallery stores what it describes."""
        return self.descriptor.name

    def describe(self, faces: Faces) -> Described:
        return describe(self.descriptor, faces)


@cache
def default_recogniser(folder: Path | None = None) -> Recogniser:
    """The built-in network, from `folder` or as shipped. Its strangers were real people."""
    file = folder / "describer.onnx" if folder else file_of(BUILT_IN)
    strangers = Strangers(**json.loads(file.with_suffix(".json").read_bytes()))
    return Recogniser(FaceNetwork(file), strangers)


def recogniser_of(network: str) -> Recogniser:
    """The recogniser of a `networks.reference`."""
    if network == BUILT_IN:
        return default_recogniser()
    file = file_of(network)
    return _calibrated(file, fingerprint(file))


@lru_cache(maxsize=2)
def _calibrated(file: Path, contents: str) -> Recogniser:
    """A file does not say which range of input it wants. In the wrong one, all faces look alike."""

    def variety(network: FaceNetwork) -> float:
        return np.var([network(one.crops[0], 0) for one in _cohort()], axis=0).sum()

    return Recogniser.of(max(FaceNetwork(file), FaceNetwork(file, centred=True), key=variety))


@cache
def _cohort() -> list[Faces]:
    """Three views each of the bundled people of paper B who have no look-alike."""
    people, frames, cohort = datasets.takes() | datasets.takes(True), np.array([0, 30, 60]), []
    for who in datasets.people().query("lookalike.isna()").index.intersection(list(people)):
        take = people[who][1]
        clip = open_clip(take.source)
        crops = [upright_crop(clip[frame], Box(*take.boxes[frame]), 0) for frame in frames]
        cohort.append(Faces(take.yaw[frames], np.array(crops), frames))
    return cohort
