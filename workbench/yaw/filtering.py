"""From what is read in each frame to a steady angle: filter, read the angle, filter again.

A stage is a plain function. Beside its usual arguments, it is given any of the model's settings
that it names, so `def my_filter(z, times, R, eta)` follows the eta slider.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from inspect import signature
from itertools import repeat
from typing import Any, NamedTuple, Self

import numpy as np

from workbench.errors import InputError
from workbench.errors.settings import Settings, written
from workbench.yaw.boxes import Box, Head
from workbench.yaw.edges import edge_crop
from workbench.yaw.kalman import BETA, ETA, kalman_filter, running_average

WIDEST = 120.0  # degrees; an answer beyond this is no head's angle

Filter = Callable[..., np.ndarray]  # (a row a frame, seconds) -> the rows, filtered


class Filtered(NamedTuple):
    """A recording at each stage of the filtering."""

    raw: np.ndarray  # (n,) the yaw with neither filter
    responses: np.ndarray  # (n, k) after the first filter
    predicted: np.ndarray  # (n,) the yaw for those
    yaw: np.ndarray  # (n,) after the second filter
    others: np.ndarray  # (n, c) whatever else the model filters with the yaw


@lru_cache(64)
def settings_of(stage: Callable) -> list[str]:
    """The names of the model's settings that a stage asks for."""
    settings = ("resolution", "R", "eta", "beta", "causal")
    return [name for name in signature(stage).parameters if name in settings]


@dataclass(frozen=True, eq=False, repr=False)
class FrameModel(Settings, ABC):
    """A method that crops a head, reads it in each frame alone, and filters those *readings*.

    Paper A's readings are its templates' responses.
    """

    LIMITS = {
        "resolution": (2, 512),
        "bases": (1, 10_000),
        "spread": (1e-6, 1e6),
        "ridge": (0.0, 1e6),
        "seed": (0, 2**32),
        "eta": (1e-30, 1e6),
        "beta": (0.0, 0.9999),
        "zero": (-180.0, 180.0),
        "weakest": (-np.inf, np.inf),
    }
    SWITCHES = {"filter": "kalman", "angle_filter": "average"}

    crop: Callable = edge_crop  # (RGB picture) -> the head's x, y and size, or None
    filter: Filter = kalman_filter
    angle_filter: Filter = running_average
    eta: float = ETA
    beta: float = BETA
    kalman: bool = True  # whether `filter` runs
    average: bool = True  # whether `angle_filter` runs
    causal: bool = True  # False also uses the future, and does not lag
    zero: float = 0.0  # degrees taken off every yaw, for a camera that stands to one side
    R: np.ndarray = field(default_factory=lambda: np.empty(0))  # (k, k), the noise in `filter`

    @abstractmethod
    def sample_of(self, image: np.ndarray, head: Head) -> np.ndarray:
        """The numbers that stand for one head."""

    @abstractmethod
    def respond(self, samples: np.ndarray) -> np.ndarray:
        """The readings (n, k) of samples (n, ...)."""

    @abstractmethod
    def predict(self, readings: np.ndarray) -> np.ndarray:
        """The yaw in degrees (n,) for readings (n, k), however wild."""

    @abstractmethod
    def filter_input(self, readings: np.ndarray) -> np.ndarray:
        """What the first filter is given, (n, k)."""

    @abstractmethod
    def filter_output(self, smooth: np.ndarray) -> np.ndarray:
        """What the second filter is given, (n, 1 + c), with the yaw first."""

    @abstractmethod
    def confidence(self, head: Head, readings: np.ndarray) -> np.ndarray:
        """From 0 to 1, for each of n heads."""

    @abstractmethod
    def typical(self, yaw: np.ndarray) -> np.ndarray:
        """The readings (n, k) of a usual head at these small angles (n,)."""

    @abstractmethod
    def recalibrated(self, correct: Callable[[np.ndarray], np.ndarray]) -> Self:
        """A copy that answers `correct(yaw)` where this one answers `yaw`."""

    def __repr__(self) -> str:
        stages = [written(value) for value in vars(self).values() if callable(value)]
        return f"<{type(self).__name__}: {', '.join(stages)}>"

    @property
    def tunable(self) -> list[str]:
        running = [self.filter] * self.kalman + [self.angle_filter] * self.average
        asked = {name: None for stage in running for name in settings_of(stage) if name != "R"}
        return ["crop", "filter", "angle_filter", "kalman", "average", *asked, "zero"]

    def responds_like(self, other: Settings) -> bool:
        """Whether the two give any picture the same readings."""
        return type(other) is type(self) and other.crop == self.crop

    def call(self, stage: Callable, *arguments: object) -> Any:
        """Call a stage, adding the settings that it names."""
        return stage(*arguments, **{name: getattr(self, name) for name in settings_of(stage)})

    def head_at(self, image: np.ndarray, box: Box) -> Head:
        """The head in a box."""
        return Head(box)

    def find(self, image: np.ndarray) -> Head | None:
        """The head that the crop finds in one picture."""
        found = self.crop(image)
        if found is None or isinstance(found, Head):
            return found
        if np.shape(found) != (3,):
            raise InputError(f"the crop gave {found!r:.60}; return the head's x, y, size, or None")
        return self.head_at(image, Box(*map(float, found))) if np.isfinite(found).all() else None

    def samples(self, images: Iterable[np.ndarray], boxes: Iterable | None = None) -> np.ndarray:
        """The sample (n, ...) of each picture, in its box (x, y, size) or in the crop's.

        It is NaN where the crop finds no head.
        """
        samples = []
        for image, box in zip(images, repeat(None) if boxes is None else boxes, strict=False):
            head = self.find(image) if box is None else self.head_at(image, Box(*box))
            samples.append(self.sample_of(image, head) if head else np.nan)
        return np.array(np.broadcast_arrays(*samples), float)

    def read(self, readings: np.ndarray) -> np.ndarray:
        """The unfiltered yaw (n,), and NaN where it cannot be trusted."""
        return self.possible(self.predict(readings))

    def possible(self, yaw: np.ndarray) -> np.ndarray:
        """The yaw, but NaN where no head could turn so far."""
        return np.where(np.abs(yaw + self.zero) <= WIDEST, yaw, np.nan)

    def filtered(
        self,
        readings: np.ndarray,
        times: np.ndarray,
        first: Filter | None = None,
        second: Filter | None = None,
    ) -> Filtered:
        """Run readings (n, k), at times (n,) in seconds, through both filters.

        `first` and `second` stand in for `smoothed` and `averaged`, as live filters do.
        """
        raw = self.read(readings)
        trusted = np.where(np.isnan(raw)[:, None], np.nan, self.filter_input(readings))
        smooth = (first or self.smoothed)(trusted, times)
        output = self.filter_output(smooth)
        output[:, 0] = self.possible(output[:, 0])
        final = (second or self.averaged)(output, times)
        return Filtered(raw, smooth, output[:, 0], final[:, 0], final[:, 1:])

    def smoothed(self, values: np.ndarray, times: np.ndarray) -> np.ndarray:
        """Values (n, k) after the first filter, if it is on."""
        return self.run(self.filter, values, times) if self.kalman else values

    def averaged(self, values: np.ndarray, times: np.ndarray) -> np.ndarray:
        """Each column of values (n, c) after the second filter, if it is on."""
        if not self.average:
            return values
        return np.array([self.run(self.angle_filter, column, times) for column in values.T]).T

    def run(self, stage: Filter, values: np.ndarray, times: np.ndarray) -> np.ndarray:
        """Pass a filter the frames that have values. The others stay NaN."""
        known = np.isfinite(values if values.ndim == 1 else values[:, 0])
        filtered, given = values.copy(), values[known]
        if len(given):
            answer = self.call(stage, given, times[known])
            if np.shape(answer) != given.shape:
                raise InputError(f"{written(stage)} must return the shape that it is given")
            filtered[known] = answer
        return filtered
