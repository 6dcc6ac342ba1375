"""The default method: the network's rotation, a calibration curve, and a filter."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from workbench.errors import InputError, MissingError
from workbench.heads.finder import head_finder
from workbench.results import yaw_of
from workbench.tracking.adaptive import adaptive_filter
from workbench.yaw.boxes import Box, Head
from workbench.yaw.filtering import WIDEST, Filter, FrameModel
from workbench.yaw.model import REMAKING, SHAPE

DEGREES = np.arange(-125.0, 126.0)  # the network's yaws at which the curve is given
NOISE = np.diag([3.3e-3, 6e-3, 6e-3, 6e-3])  # R
# The filter sees GAIN * arctan(yaw / NOISY), so that it trusts the noisier yaw near profile less.
GAIN, NOISY = 2.1, 70.0
OF_TEMPLATES = {"responses", "templates", "regressor", *SHAPE, *REMAKING, "weakest"}


def templates_only(name: str) -> MissingError:
    return MissingError(
        f"this method has no {name}; the methods templates, real-templates and "
        "gradient-templates have"
    )


@dataclass(frozen=True, eq=False, repr=False)
class NetworkModel(FrameModel):
    """Its readings (n, 4) are the network's yaw, and the head's *vertical*.

    The vertical is the middle row of the rotation, which fixes pitch and roll. It is filtered as
    one vector, so that a roll through 180 degrees needs no care.
    """

    crop: Callable = head_finder
    filter: Filter = adaptive_filter
    eta: float = 1e-3
    average: bool = False
    causal: bool = False
    R: np.ndarray = field(default_factory=NOISE.copy)
    # The answer for each of the network's DEGREES. `train` fits it to a user's labels.
    curve: np.ndarray = field(default_factory=lambda: DEGREES.clip(-WIDEST, WIDEST))

    def __getattr__(self, name: str) -> Any:
        raise templates_only(name) if name in OF_TEMPLATES else AttributeError(name)

    def no_such(self, name: str) -> InputError:
        return templates_only(name) if name in OF_TEMPLATES else super().no_such(name)

    def head_at(self, image: np.ndarray, box: Box) -> Head:
        """The network looks at a box that it did not find."""
        return replace(head_finder.inspect(image, box), box=box)

    def sample_of(self, image: np.ndarray, head: Head) -> np.ndarray:
        return head.rotation

    def respond(self, samples: np.ndarray) -> np.ndarray:
        return np.column_stack([yaw_of(samples[:, :, 2]), samples[:, 1]])

    def predict(self, readings: np.ndarray) -> np.ndarray:
        return np.interp(readings[:, 0], DEGREES, self.curve, np.nan, np.nan) - self.zero

    def filter_input(self, readings: np.ndarray) -> np.ndarray:
        squeezed = GAIN * np.arctan((self.predict(readings) + self.zero) / NOISY)
        return np.column_stack([squeezed, readings[:, 1:]])

    def filter_output(self, smooth: np.ndarray) -> np.ndarray:
        return np.column_stack([NOISY * np.tan(smooth[:, 0] / GAIN) - self.zero, smooth[:, 1:]])

    def confidence(self, head: Head, readings: np.ndarray) -> Any:
        return head.confidence

    def typical(self, yaw: np.ndarray) -> np.ndarray:
        return np.column_stack([yaw, 0 * yaw, 1 + 0 * yaw, 0 * yaw])

    def recalibrated(self, correct: Callable[[np.ndarray], np.ndarray]) -> "NetworkModel":
        return replace(self, curve=correct(self.curve))
