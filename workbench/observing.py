"""Who is in each frame, and whom to follow."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
import pandas as pd
from tqdm.auto import tqdm

from workbench.errors import InputError, check_number
from workbench.heads.boxes import Head, combine, to_grey
from workbench.heads.finder import HeadFinder
from workbench.heads.follow import Follower
from workbench.media.base import Clip, Pixels
from workbench.recognition.descriptor import default_recogniser
from workbench.recognition.views import upright_crop
from workbench.yaw import stages
from workbench.yaw.model import YawModel, groups

Point = tuple[float, float]

STILL = 0.05  # radians, or 3 degrees; a face on a poster seems to turn less than this
STEADY = 10  # sightings


def describe(picture: np.ndarray, head: Head) -> np.ndarray:
    """The descriptor by which the follower knows a face again. Most clips are decoded as grey."""
    face = cv2.cvtColor(to_grey(upright_crop(picture, head.box, head.lean)), cv2.COLOR_GRAY2RGB)
    yaw = np.degrees(np.arcsin(-head.rotation[0, 2]))
    return default_recogniser().descriptor(face, yaw)


class Observer:
    """Finds the heads in a frame, by person. In a video a person keeps their number."""

    def __init__(self, model: YawModel, photos: bool = False) -> None:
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
    """Every head in a clip, with a row for each time that one is seen.

    The last row is nobody's and holds NaN, so that row -1 stands for a frame without the head.
    """

    frame: np.ndarray
    person: np.ndarray
    head: Head
    responses: np.ndarray

    @property
    def people(self) -> list[int]:
        return np.unique(self.person[:-1]).tolist()

    @property
    def boxes(self) -> np.ndarray:
        return np.asarray(self.head.box)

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


def observe(clip: Clip, model: YawModel, progress: bool) -> tuple[np.ndarray, Observations]:
    """Decode a clip once. Returns each frame's time, and who was seen."""
    times, (seen,) = observe_each(clip, [model], progress)
    return times, seen


def observe_each(
    clip: Clip, models: Sequence[YawModel], progress: bool
) -> tuple[np.ndarray, list[Observations]]:
    """`observe` for several models, in one pass. Those with the same crop find the heads once."""
    logs = [_Log(model) for model in models]
    teams = [
        [logs[n] for n in team] for team in groups((id(log.model.crop), log.grey) for log in logs)
    ]
    observers = [Observer(team[0].model, photos=clip.files is not None) for team in teams]
    frames: Iterable[tuple[float, Pixels]] = clip.stream_either()
    if progress:
        frames = tqdm(frames, clip.name, clip.expected, unit="frame", leave=False)
    times: list[float] = []
    for time, pixels in frames:
        for observer, team in zip(observers, teams, strict=True):
            frame = pixels(team[0].grey)
            for person, head in observer(frame, time).items():
                for log in team:
                    log.add(len(times), person, head, log.model.call(log.model.sample, frame, head))
        times.append(time)
    seen = {
        log: log.finished(observer.follower.aliases if observer.follower else {})
        for observer, team in zip(observers, teams, strict=True)
        for log in team
    }
    return np.array(times), [seen[log] for log in logs]


class _Log:
    """Collects one model's Observations. Samples soon become responses, so that none pile up."""

    def __init__(self, model: YawModel) -> None:
        self.model = model
        self.grey = all(stage in stages.OWN.values() for stage in (model.crop, model.sample))
        self.rows: list[tuple[int, int, Head, np.ndarray]] = []
        self.parts: list[Observations] = []

    def add(self, frame: int, person: int, head: Head, sample: np.ndarray) -> None:
        if len(self.rows) == 512:
            self._stack()
        self.rows.append((frame, person, head, sample))

    def _stack(self) -> None:
        frames, people, heads, samples = zip(*self.rows, strict=True)
        head, responses = combine(np.array, heads), self.model.respond(np.array(samples))
        self.parts.append(Observations(np.array(frames), np.array(people), head, responses))
        self.rows = []

    def finished(self, aliases: dict[int, int]) -> Observations:
        """Someone who was recognised late had another number until then, which `aliases` maps."""
        self.add(-1, -1, Head(), np.nan * self.model.templates[0])
        self._stack()
        people = pd.Series(np.concatenate([part.person for part in self.parts])).replace(aliases)
        return Observations(
            frame=np.concatenate([part.frame for part in self.parts]),
            person=np.append(people[:-1].factorize()[0], -1),
            head=combine(np.concatenate, [part.head for part in self.parts]),
            responses=np.concatenate([part.responses for part in self.parts]),
        )


def movement(rotations: np.ndarray) -> float:
    """About how many radians a face with these rotations (n, 3, 3) turns through.

    Each STEADY sightings are averaged first, or a camera's noise would make a poster move.
    """
    if len(rotations) < 2 * STEADY:
        return 0.0
    means = [part.mean(axis=0) for part in np.array_split(rotations, len(rotations) // STEADY)]
    low, high = np.quantile(means, [0.02, 0.98], axis=0)
    return float((high - low).max())


def reach(boxes: np.ndarray, point: Point) -> np.ndarray:
    """The distance from each box (n, 3) to a point, in box sides. Under 1, it is on that head."""
    return np.linalg.norm(boxes[:, :2] - point, axis=1) / boxes[:, 2]


def check_point(point: Point | None, model: YawModel) -> None:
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
