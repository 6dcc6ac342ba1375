"""Tracking frames as they arrive, each from the past alone."""

from collections import defaultdict, deque
from dataclasses import replace
from typing import Any

import numpy as np

from workbench.errors import check_number
from workbench.heads.boxes import Head
from workbench.media.pictures import as_rgb
from workbench.observing import STILL, Observer, Point, check_point, movement, reach
from workbench.results import (
    NOBODY,
    Estimate,
    confidence_of,
    for_vertical,
    own_part,
    pitch_and_roll,
)
from workbench.tracking import Model, yaw_model
from workbench.yaw import kalman
from workbench.yaw.model import YawModel
from workbench.yaw.stages import Filter
from workbench.yaw.templates import unit_length

HISTORY = 60  # frames that are kept, to judge movement by and to give a filter of your own
PATIENCE = 2.5  # seconds that a face may stay still before it is taken for a picture


class LiveTracker:
    """Follows the largest head that moves, or the one at `point` (x, y in pixels).

    When that person has left, a newcomer takes their place; someone who was beside them does not.
    """

    def __init__(
        self, method: str | None = None, *, model: Model = None, point: Point | None = None
    ) -> None:
        self.model = replace(yaw_model(method, model), causal=True)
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
        responses = model.respond(np.array([model.call(model.sample, frame, head)]))
        yaw = raw = model.read(responses).item()
        if np.isnan(raw):
            return NOBODY

        judged = own_part(model, head)
        vertical = judged.rotation[1]
        if model.kalman:
            yaw = model.predict(self._kalman.step(unit_length(responses[0]), time)[None]).item()
            vertical = self._vertical_kalman.step(vertical, time)
        if model.average:
            yaw = self._average.step(yaw, time)
            parts = zip(self._vertical_averages, vertical, strict=True)
            vertical = np.array([average.step(part, time) for average, part in parts])
        pitch, roll = pitch_and_roll(vertical)
        confidence = confidence_of(judged, responses).item()
        return Estimate(float(yaw), float(pitch), float(roll), raw, confidence, head)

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
        self._kalman = _live(model.filter, model)
        self._vertical_kalman = _live(model.filter, for_vertical(model))
        self._average = _live(model.angle_filter, model)
        self._vertical_averages = [_live(model.angle_filter, model) for _ in range(3)]


class _Replay:
    """Runs a filter of whole recordings live, by giving it the recent frames again each time."""

    def __init__(self, stage: Filter, model: YawModel) -> None:
        self.stage, self.model = stage, model
        self.values: deque = deque(maxlen=HISTORY)
        self.times: deque = deque(maxlen=HISTORY)

    def step(self, value: Any, time: float) -> Any:
        self.values.append(value)
        self.times.append(time)
        return self.model.run(self.stage, np.array(self.values), np.array(self.times))[-1]


def _live(stage: Filter, model: YawModel) -> Any:
    """An object whose `step` does to one frame what the stage does to a recording."""
    if stage is kalman.kalman_filter:
        return kalman.KalmanFilter(model.R, model.eta)
    if stage is kalman.adaptive_filter:
        return kalman.AdaptiveFilter(model.R, model.eta)
    if stage is kalman.running_average:
        return kalman.RunningAverage(model.beta)
    return _Replay(stage, model)
