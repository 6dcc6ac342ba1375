"""A recognition method's stages, and each take as the views that they make, one every 5 degrees."""

import warnings
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import cv2
import numpy as np
import pandas as pd

from workbench.errors import InputError
from workbench.errors.settings import Settings
from workbench.media.base import Clip
from workbench.media.clips import open_clip
from workbench.media.resources import shipped
from workbench.recognition.descriptor import default_recogniser
from workbench.recognition.views import CROP_PIXELS, upright_crop
from workbench.rotation import bluescreen, turn
from workbench.rotation.crops import cut, face_windows
from workbench.rotation.matching import Faces, colours, l1_distance, nearest
from workbench.tracking.methods import Model
from workbench.tracking.pipelines import track
from workbench.yaw.boxes import Box, crop

VIEW_ANGLES = np.arange(0, 76, 5)
LEAST_TURN = 25  # degrees; a video with less has too few angles to be compared at

Pictures = list[np.ndarray]
Take = int | str  # a take's number, or its file's name
People = dict[str, dict[Take, Faces]]  # by person, then by take


def screen_crops(frames: Pictures, heads: pd.DataFrame) -> Pictures:
    """The paper's crop. Where there is no blue screen, the head finder's boxes stand in."""
    if bluescreen.has_blue_screen(frames[0]):
        return list(map(cut, frames, face_windows(frames)))
    pairs = zip(frames, heads.itertuples(), strict=True)
    return [crop(frame, Box(head.x, head.y, head.size), 128) for frame, head in pairs]


def upright_crops(frames: Pictures, heads: pd.DataFrame) -> Pictures:
    """Ours: about the head finder's box, with the head's lean undone."""
    pairs = zip(frames, heads.itertuples(), strict=True)
    return [upright_crop(frame, Box(head.x, head.y, head.size), head.lean) for frame, head in pairs]


def fitted_descriptor(face: np.ndarray, angle: float) -> np.ndarray:
    """Ours: the built-in network, which a gallery uses too."""
    return default_recogniser().descriptor(face, angle)


def cosine_distance(first: np.ndarray, second: np.ndarray) -> float:
    """Ours: 1 less the cosine."""
    return float(1 - np.vdot(first, second) / (np.linalg.norm(first) * np.linalg.norm(second)))


@dataclass(frozen=True)
class Method(Settings):
    """One choice of the stages that recognise a face at equal angles."""

    LIMITS = {"pixels": (1, 4096)}

    model: Model  # gives the angles: whatever `track` takes as its model
    crop: Callable[[Pictures, pd.DataFrame], Iterable[np.ndarray]]  # of a take's chosen frames
    pixels: int  # on the side to which each crop is resized
    descriptor: Callable[[np.ndarray, float], np.ndarray]  # of a crop and its angle
    distance: Callable[[np.ndarray, np.ndarray], float]  # between two descriptors, as float32


PAPER = Method(turn.PAPER, screen_crops, 128, colours, l1_distance)
DEFAULT = Method(None, upright_crops, CROP_PIXELS, fitted_descriptor, cosine_distance)
METHODS = {"paper": PAPER, "default": DEFAULT}


class Takes(dict[str, People]):
    """Some people's takes as views: `faces[method][person][take]`. `faces_of` makes one.

    A take whose turn a method cannot measure is left out of that method, and named in `left_out`.
    """

    def __init__(self, people: Mapping[str, Mapping[Any, Any]]) -> None:
        self.people = people
        self.methods: dict[str, Method] = {}
        self.left_out: list[str] = []

    def __missing__(self, name: str) -> People:
        raise InputError(f"there is no method {name!r}; choose from {', '.join(self)}, or add it")

    def add(self, **methods: Method) -> None:
        """Take in methods by name. The videos are read again only for new angles or a new crop."""
        new = {}
        for name, method in methods.items():
            if not isinstance(method, Method):
                raise InputError(f"{name} is no method; give one such as PAPER.tuned(distance=...)")
            alike = [other for other in self if _same_views(method, self.methods[other])]
            if alike:
                self[name], self.methods[name] = self[alike[0]], method
            else:
                new[name] = method
        found: dict[str, People] = {name: {} for name in new}
        stored = pd.read_csv(shipped("data/bundled") / "faces.csv")
        for who, takes in self.people.items() if new else ():
            for number, take in takes.items():
                views = _views(take, new, stored)
                for name, faces in views.items():
                    found[name].setdefault(who, {})[number] = faces
                if failed := [name for name in new if name not in views]:
                    cause = f"no turn of {LEAST_TURN}° was measured by {' or '.join(failed)}"
                    self.left_out.append(f"{who}, take {number}: {cause}, so it is left out there")
                    warnings.warn(self.left_out[-1], stacklevel=3)
        self.update(found)
        self.methods.update(new)


def faces_of(people: Mapping[str, Mapping[Any, Any]]) -> Takes:
    """The paper's views and the default's, of each person's numbered takes.

    `people` is what `datasets.takes` gives, or such as {"Ann": {1: "a1.mp4", 2: "a2.mp4"}, ...}.
    """
    if not isinstance(people, Mapping) or not all(isinstance(t, Mapping) for t in people.values()):
        raise InputError('give each person\'s takes by number, as in {"Ann": {1: "a1.mp4"}}')
    faces = Takes(people)
    faces.add(**METHODS)
    return faces


def measure_take(clip: Clip, models: Mapping[str, Model]) -> pd.DataFrame:
    """For each model, the frame nearest each of VIEW_ANGLES: its angle, and the head finder's head.

    Photos have no motion to factorize, so there the default tracker gives the angles. A model that
    finds no angle, or too small a turn in a video, has no rows.
    """
    found = track(clip)
    heads = pd.DataFrame(found.boxes, columns=["x", "y", "size"]).assign(lean=found.head.lean)
    tables = []
    for name, model in models.items():
        usual = model is None or (clip.files and isinstance(model, turn.TurnModel))
        yaw = found.yaw if usual else track(clip, model=model).yaw
        table = heads.assign(method=name, frame=heads.index, angle=yaw).dropna()
        turned = table["angle"].max() - table["angle"].min()
        if turned >= (0 if clip.files else LEAST_TURN):
            tables.append(
                table.iloc[np.unique(nearest(table["angle"].abs().to_numpy(), VIEW_ANGLES))]
            )
        else:
            tables.append(table.iloc[:0])
    return pd.concat(tables)[["method", "frame", "angle", *heads]].round(2)


def _same_views(one: Method, other: Method) -> bool:
    return replace(one, descriptor=other.descriptor, distance=other.distance) == other


def _views(take: Any, methods: dict[str, Method], stored: pd.DataFrame) -> dict[str, Faces]:
    """One take's views by each method, decoding it only once where its angles are stored."""
    source = getattr(take, "source", take)  # not `take.clip`, which would keep its decoder
    clip = open_clip(source)
    bundled = shipped("data/bundled") in getattr(source, "parents", ())
    stored = stored[stored["name"] == (source.stem if bundled else None)]
    known = {METHODS[n].model: stored[stored["method"] == n] for n in METHODS if len(stored)}
    models = {name: method.model for name, method in methods.items()}
    tables = {name: known[model] for name, model in models.items() if model in known}
    unknown = {name: model for name, model in models.items() if name not in tables}
    if unknown:
        with warnings.catch_warnings(action="ignore"):  # `add` names a take that is of no use
            tables |= dict(list(measure_take(clip, unknown).groupby("method")))
    wanted = {frame for heads in tables.values() for frame in heads["frame"]}
    frames = {frame: clip[frame] for frame in sorted(wanted)}
    return {
        name: _cut(methods[name], frames, heads) for name, heads in tables.items() if len(heads)
    }


def _cut(method: Method, frames: dict[int, np.ndarray], heads: pd.DataFrame) -> Faces:
    crops = list(method.crop([frames[frame] for frame in heads["frame"]], heads))
    if len(crops) != len(heads) or any(np.ndim(each) != 3 or not each.size for each in crops):
        raise InputError("a crop must return one RGB picture for each frame that it is given")
    size = method.pixels, method.pixels
    resized = [cv2.resize(each, size, interpolation=cv2.INTER_AREA) for each in crops]
    return Faces(heads["angle"].to_numpy(), np.array(resized), heads["frame"].to_numpy())
