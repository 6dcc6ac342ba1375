"""Tracking frames as they arrive, each from the past alone."""

from collections import defaultdict, deque
from dataclasses import replace
from functools import partial

import numpy as np

from workbench.errors import check_number
from workbench.media.pictures import as_rgb
from workbench.results import NOBODY, Estimate
from workbench.tracking.adaptive import AdaptiveFilter, adaptive_filter
from workbench.tracking.methods import Model, frame_model
from workbench.tracking.observing import (
    STILL,
    Observer,
    Point,
    check_point,
    combine,
    movement,
    reach,
)
from workbench.tracking.tracks import estimate_in, read_pose
from workbench.yaw.boxes import Head
from workbench.yaw.filtering import Filter
from workbench.yaw.kalman import KalmanFilter, kalman_filter, running_average

HISTORY = 60  # frames that are kept, to judge movement by and to give a filter of your own
STEPPING = {kalman_filter: KalmanFilter, adaptive_filter: AdaptiveFilter}  # a frame at a time
PATIENCE = 2.5  # seconds that a face may stay still before it is taken for a picture


class LiveTracker:
    """Follows the largest head that moves, or the one at `point` (x, y in pixels).

    When that person has left, a newcomer takes their place; someone who was beside them does not.
    """

    def __init__(
        self, method: str | None = None, *, model: Model = None, point: Point | None = None
    ) -> None:
        self.model = replace(frame_model(method, model), causal=True)
        check_point(point, self.model)
        self.point = point
        self.person: int | None = None
        self._observer = Observer(self.model)
        self._company: set[int] = set()  # who has been seen beside the person followed
        self._moved: set[int] = set()
        self._rotations: dict[int, deque] = defaultdict(lambda: deque(maxlen=HISTORY))
        self._time = self._since = -1e12  # of the last frame, and of the first of this person

    def update(self, frame: np.ndarray, time: float) -> Estimate:
        """Take the next RGB frame, at `time` seconds."""
        check_number("time", time, -1e12, 1e12)
        frame, model = as_rgb(frame), self.model
        if time < self._time:  # the clock has started again
            self._observer, self.person = Observer(model), None
        self._time = time
        head = self._choose(self._observer(frame, time))
        if head is None:
            return NOBODY
        readings = model.respond(np.array([model.sample_of(frame, head)]))
        poses = read_pose(
            model, combine(np.array, [head]), readings, np.array([time]), *self._filters
        )
        return NOBODY if np.isnan(poses.raw[0]) else estimate_in(poses, 0)

    def _choose(self, heads: dict[int, Head]) -> Head | None:
        """Pick our person from those in a frame."""
        for person in heads.keys() - self._moved:
            recent = self._rotations[person]
            recent.append(heads[person].rotation)
            if len(heads) > 1 and movement(np.array(recent)) > STILL:
                self._moved.add(person)

        waited = self._time - self._since > PATIENCE
        if self.point is not None and self.person is None:
            reaches = {who: reach(np.array([h.box]), self.point) for who, h in heads.items()}
            choices = sorted((who for who in heads if reaches[who] < 1), key=reaches.__getitem__)
        elif self.person not in heads:
            choices = [who for who in heads if who not in self._company]
        elif self.point is None and self.person not in self._moved and waited:
            choices = [who for who in heads if who in self._moved]
        else:
            choices = []
        if choices:
            self._follow(
                choices[0] if self.point else max(choices, key=lambda n: heads[n].box.size)
            )

        if self.person not in heads:
            return None
        self._company |= heads.keys() - {self.person}
        return heads[self.person]

    def _follow(self, person: int) -> None:
        """Start on a person with fresh filters, so that nobody is smoothed into anybody else."""
        model = self.model
        self.person, self._since = person, self._time
        first: Filter = _Replay(model.smoothed)
        if model.kalman and model.filter in STEPPING:
            first = partial(model.run, STEPPING[model.filter](model.R, model.eta))
        self._filters = first, _Replay(model.averaged, model.angle_filter is running_average)


class _Replay:
    """Runs a filter of whole recordings live, by giving it the recent frames again each time.

    A `recursive` one, such as the running average, needs only its own last answer.
    """

    def __init__(self, run: Filter, recursive: bool = False) -> None:
        self.run, self.recursive = run, recursive
        self.past: deque[tuple[np.ndarray, float]] = deque(maxlen=1 if recursive else HISTORY)

    def __call__(self, values: np.ndarray, times: np.ndarray) -> np.ndarray:
        recent = zip(*self.past, (values[0], times[0]), strict=True)
        answer = self.run(*map(np.array, recent))[-1:]
        if np.isfinite(answer[0, 0]):
            self.past.append((answer[0] if self.recursive else values[0], times[0]))
        return answer
