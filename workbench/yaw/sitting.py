"""One person's five views, gathered as they turn their head, and paper A fitted to them."""

from collections import deque
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from workbench.heads.boxes import Head
from workbench.yaw.model import YawModel
from workbench.yaw.stages import head_finder
from workbench.yaw.templates import WIDTH
from workbench.yaw.tuning import tune_filters

KEPT = 900  # frames: the last half minute, or more
LEAST_TURN = 40.0  # degrees to each side; few people turn to the paper's 90 with shoulders still
FEWEST, MOST = 3, 20  # pictures in a view; the paper has 20 of each person
WIDEST_CROP = 1.9  # face boxes; a head with its hair is about 1.6, so a wider crop has shoulders
MOSTLY = 0.95  # the share of the frames in which a crop must work
LIKE = 0.7  # a correlation; under it, a person's own templates err by over 10 degrees


class Shot(NamedTuple):
    """What is kept of one frame."""

    time: float
    yaw: float
    in_box: np.ndarray  # the sample in the head finder's box
    in_crop: np.ndarray  # that in the model's own crop; NaN if the crop missed the head


class Sitting:
    """Collects labelled frames of one head, until `model` can be fitted to five views of it.

    The views are the front, the furthest turn to each side, and half of each.
    """

    def __init__(self, model: YawModel) -> None:
        self.model = model
        self.shots: deque[Shot] = deque(maxlen=KEPT)

    def add(self, frame: np.ndarray, time: float, head: Head, yaw: float) -> None:
        """Take an RGB frame, the head that the head finder saw in it, and its yaw in degrees."""
        if self.shots and time < self.shots[-1].time:  # the clock has started again
            self.shots.clear()
        model = self.model
        in_box = model.call(model.sample, frame, head)
        cropped = model.find(frame)
        if cropped and cropped.box.size < WIDEST_CROP * head.box.size:
            in_crop = model.call(model.sample, frame, cropped)
        else:
            in_crop = np.full(in_box.shape, np.nan)
        self.shots.append(Shot(time, yaw, in_box, in_crop))

    @property
    def yaw(self) -> np.ndarray:
        return np.array([shot.yaw for shot in self.shots])

    @property
    def angles(self) -> np.ndarray:
        """The five views' yaw, in rising order. A stray frame or two does not widen them."""
        ordered = np.sort([*self.yaw, *[-LEAST_TURN, LEAST_TURN] * FEWEST])
        low, high = ordered[FEWEST - 1], ordered[-FEWEST]
        return np.array([low, low / 2, 0, high / 2, high]).round()

    @property
    def views(self) -> list[list[int]]:
        """For each of the five angles, the numbers of its nearest shots; none if too few."""
        yaw, views = self.yaw, []
        for angle in self.angles:
            gap = np.abs(yaw - angle)
            nearest = [int(number) for number in gap.argsort()[:MOST] if gap[number] < WIDTH]
            views.append(nearest if len(nearest) >= FEWEST else [])
        return views

    def fit(self) -> YawModel:
        """Follow the paper: fit to the five views alone, and tune the filters on the whole turn.

        Where the model's own crop has missed the head, the head finder takes its place.
        """
        model = replace(self.model, angles=self.angles, zero=0.0, causal=True)
        samples = np.array([shot.in_crop for shot in self.shots], float)
        chosen = np.concatenate(self.views)
        found = np.array([np.isfinite(sample).all() for sample in samples])
        if min(found.mean(), found[chosen].mean()) < MOSTLY:
            model = replace(model, crop=head_finder)
            samples = np.array([shot.in_box for shot in self.shots], float)
        model = model.fit(samples[chosen], self.yaw[chosen])

        responses = model.respond(samples)
        between_views = np.nanmin(responses.max(axis=1))  # such a head must not be refused
        model = replace(model, weakest=min(model.weakest, LIKE, 0.9 * float(between_views)))
        if {"eta", "beta"}.isdisjoint(model.tunable):
            return model
        times = np.array([shot.time for shot in self.shots])
        return tune_filters(model, responses, times, self.yaw)
