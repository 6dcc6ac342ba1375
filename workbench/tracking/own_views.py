"""One person's five views, gathered as they turn their head, and paper A fitted to them."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from workbench.heads.finder import head_finder
from workbench.yaw.boxes import Head
from workbench.yaw.model import YawModel
from workbench.yaw.templates import WIDTH

LEAST_TURN = 40.0  # degrees to each side; few people turn to the paper's 90 with shoulders still
RETURN = 10.0  # degrees by which a head must have come back for its turn to be over
FEWEST, MOST = 3, 20  # pictures in a view; the paper has 20 of each person
WIDEST_CROP = 1.9  # face boxes; a head with its hair is about 1.6, so a wider crop has shoulders
MOSTLY = 0.95  # the share of the frames in which a crop must work
LIKE = 0.7  # a correlation; under it, a person's own templates err by over 10 degrees


class Shot(NamedTuple):
    """What is kept of one frame."""

    yaw: float
    in_box: np.ndarray  # the sample in the head finder's box
    in_crop: np.ndarray  # that in the model's own crop; NaN if the crop missed the head


class ViewCollector:
    """Collects labelled frames of one head, until `model` can be fitted to five views of it.

    The views are the front, the furthest turn to each side, and half of each.
    """

    def __init__(self, model: YawModel) -> None:
        self.model = model
        self.shots: list[Shot] = []
        self.finished: dict[int, float] = {}  # for each side, 1 or -1, the end of its turn

    def add(self, frame: np.ndarray, head: Head, yaw: float) -> None:
        """Take an RGB frame, the head that the head finder saw in it, and its yaw in degrees."""
        if np.sum(np.abs(self.yaw - yaw) < WIDTH / 3) < MOST:  # so a long pause adds nothing
            self.shots.append(self._shot(frame, head, yaw))
        views = self.views
        for side, own in (1, views[3:]), (-1, views[:2]):
            if all(own) and side * yaw < self.reached(side) - RETURN:
                self.finished[side] = self.reached(side)

    def _shot(self, frame: np.ndarray, head: Head, yaw: float) -> Shot:
        model = self.model
        in_box = model.sample_of(frame, head)
        cropped = model.find(frame)
        if cropped and cropped.box.size < WIDEST_CROP * head.box.size:
            in_crop = model.sample_of(frame, cropped)
        else:
            in_crop = np.full(in_box.shape, np.nan)
        return Shot(yaw, in_box, in_crop)

    @property
    def yaw(self) -> np.ndarray:
        return np.array([shot.yaw for shot in self.shots])

    def reached(self, side: int) -> float:
        """The degrees turned to a side, 1 or -1. A stray frame or two does not add to them."""
        return self.finished.get(side) or np.sort([*side * self.yaw, *[0] * FEWEST])[-FEWEST]

    @property
    def angles(self) -> np.ndarray:
        """The five views' yaw, in rising order."""
        low, high = (side * max(self.reached(side), LEAST_TURN) for side in (-1, 1))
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
        """Follow the paper, and fit to the five views alone.

        Where the model's own crop has missed the head, the head finder takes its place.
        """
        model = replace(self.model, angles=self.angles, zero=0.0)
        samples = np.array([shot.in_crop for shot in self.shots], float)
        chosen = np.concatenate(self.views)
        found = np.array([np.isfinite(sample).all() for sample in samples])
        if min(found.mean(), found[chosen].mean()) < MOSTLY:
            model = replace(model, crop=head_finder)
            samples = np.array([shot.in_box for shot in self.shots], float)
        model = model.fit(samples[chosen], self.yaw[chosen])

        responses = model.respond(samples)
        between_views = np.nanmin(responses.max(axis=1))  # such a head must not be refused
        return replace(model, weakest=min(model.weakest, LIKE, 0.9 * float(between_views)))
