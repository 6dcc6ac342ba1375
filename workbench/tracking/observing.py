"""Who is in each frame, and whom to follow."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, fields
from itertools import islice
from typing import Any

import cv2
import numpy as np
import pandas as pd
from tqdm.auto import tqdm

from workbench.errors import InputError, check_number
from workbench.errors.settings import name_of
from workbench.heads.finder import HeadFinder
from workbench.heads.follow import Follower
from workbench.media.base import Clip
from workbench.recognition.descriptor import default_recogniser
from workbench.recognition.views import upright_crop
from workbench.tracking.saved import OWN
from workbench.yaw.boxes import Head, to_grey
from workbench.yaw.filtering import FrameModel

Point = tuple[float, float]

STILL = 0.05  # radians, or 3 degrees; a face on a poster seems to turn less than this
STEADY = 10  # frames


def describe(picture: np.ndarray, head: Head) -> np.ndarray:
    """The descriptor by which the follower knows a face again. Most clips are decoded as grey."""
    face = cv2.cvtColor(to_grey(upright_crop(picture, head.box, head.lean)), cv2.COLOR_GRAY2RGB)
    return default_recogniser().descriptor(face, 0)


class Observer:
    """Finds the heads in a frame, by person. In a video a person keeps their number."""

    def __init__(self, model: FrameModel, photos: bool = False) -> None:
        self.model = model
        self.finder = model.crop if isinstance(model.crop, HeadFinder) else None
        self.follower = Follower(self.finder, describe) if self.finder and not photos else None

    def __call__(self, frame: np.ndarray, time: float) -> dict[int, Head]:
        if self.follower:
            return self.follower.update(frame, time)
        if self.finder:
            return dict(enumerate(self.finder.find(frame)))
        head = self.model.find(frame)
        return {0: head} if head else {}


@dataclass(frozen=True, eq=False)
class Observations:
    """Every head in a clip, with a row for each time that one is seen."""

    times: np.ndarray  # of all the clip's frames
    frame: np.ndarray
    person: np.ndarray
    head: Head
    readings: np.ndarray

    @property
    def people(self) -> list[int]:
        return np.unique(self.person).tolist()

    @property
    def boxes(self) -> np.ndarray:
        return np.reshape(self.head.box, (-1, 3))

    def main_person(self) -> int:
        """Whoever is mostly there and largest, among those who move if any do."""

        def claim(person: int) -> tuple[bool, float]:
            rows = self.person == person
            return movement(self.head.rotation[rows]) > STILL, self.boxes[rows, 2].sum()

        return max(self.people, key=claim, default=0)

    def at(self, point: Point) -> np.ndarray:
        """The row of the head at a point, for each frame that has one there."""
        distance = reach(self.boxes, point)
        near = np.flatnonzero(distance < 1)
        near = near[np.lexsort((distance[near], self.frame[near]))]
        _, nearest = np.unique(self.frame[near], return_index=True)
        return near[nearest]


def observe(clip: Clip, model: FrameModel, progress: bool = False) -> Observations:
    """Decode a clip once, and read every head in it."""
    observer = Observer(model, photos=clip.files is not None)
    stages = model.crop, getattr(model, "sample", model.crop)
    grey = all(name_of(stage) in OWN for stage in stages)  # A user's own may need colour.
    times: list[float] = []

    def rows() -> Iterator[tuple]:
        frames = clip.stream(grey)
        if progress:  # Even a hidden bar takes a lock, which a batch's worker would leave behind.
            frames = iter(tqdm(frames, clip.name, clip.expected, leave=False, unit="frame"))
        for time, frame in frames:
            for person, head in observer(frame, time).items():
                yield len(times), person, head, model.sample_of(frame, head)
            times.append(time)

    # The first part is nobody's. It gives the arrays their shapes, even if they have no other row.
    parts, remaining = (
        [((-1,), (-1,), combine(np.array, [Head()]), model.typical(np.zeros(1)))],
        rows(),
    )
    while batch := list(islice(remaining, 512)):  # so that samples do not pile up
        frames, people, heads, samples = zip(*batch, strict=True)
        parts.append((frames, people, combine(np.array, heads), model.respond(np.array(samples))))
    frames, people, heads, readings = zip(*parts, strict=True)
    # Someone who was recognised late had another number until then.
    aliases = observer.follower.aliases if observer.follower else {}
    return Observations(
        times=np.array(times),
        frame=np.concatenate(frames)[1:],
        person=pd.Series(np.concatenate(people)[1:]).replace(aliases).factorize()[0],
        head=combine(lambda values: np.concatenate(values)[1:], heads),
        readings=np.concatenate(readings)[1:],
    )


def combine(how: Callable[[list], Any], heads: Sequence[Head]) -> Head:
    """Make one Head from several, value by value. `combine(np.array, heads)` stacks them."""
    values = {f.name: how([getattr(head, f.name) for head in heads]) for f in fields(Head)}
    return Head(**values)


def movement(rotations: np.ndarray) -> float:
    """About how many radians a face with these rotations (n, 3, 3) turns through.

    Each STEADY frames are averaged first, or a camera's noise would make a poster move.
    """
    if len(rotations) < 2 * STEADY:
        return 0.0
    means = [part.mean(axis=0) for part in np.array_split(rotations, len(rotations) // STEADY)]
    low, high = np.quantile(means, [0.02, 0.98], axis=0)
    return float((high - low).max())


def reach(boxes: np.ndarray, point: Point) -> np.ndarray:
    """The distance from each box (n, 3) to a point, in box sides. Under 1, it is on that head."""
    return np.linalg.norm(boxes[:, :2] - point, axis=1) / boxes[:, 2]


def check_point(point: Point | None, model: FrameModel) -> None:
    """Refuse a point that is none, or that this model's crop cannot choose a head by."""
    if point is None:
        return
    if not isinstance(point, tuple | list | np.ndarray) or len(point) != 2:
        raise InputError(
            f"point={point!r:.40} is no point; give x and y in pixels, as in (320, 240)"
        )
    for name, value in zip("xy", point, strict=True):
        check_number(f"the point's {name}", value, 0.0, 1e6)
    if not isinstance(model.crop, HeadFinder):
        raise InputError("a point would have no effect: this crop finds one head; leave it out")
