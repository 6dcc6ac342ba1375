"""Paper B's stages put together: from frames to an angle from the first frame."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from workbench.errors import InputError, check_number
from workbench.errors.settings import Settings, name_of
from workbench.rotation import outliers
from workbench.rotation.adaptive import adaptive_windows, correct_perspective, frame_confidence
from workbench.rotation.factorization import Factorization, orthographic, plane_angle
from workbench.rotation.improvements import (
    darting,
    lagging,
    nonrigid,
    scaled_orthographic,
    signed_yaw,
)
from workbench.rotation.klt import Boxes, Trajectories, follow_points
from workbench.rotation.outliers import threshold_of
from workbench.rotation.windows import (
    Cutter,
    Window,
    carry_on,
    first_seen,
    fixed_windows,
    still_until,
    undo_mirrors,
)


@dataclass(frozen=True)
class Turn:
    """A clip's rotation. Arrays have one value a frame; angles are degrees from the first frame."""

    yaw: np.ndarray  # the model's angle; NaN where it cannot be trusted
    confidence: np.ndarray  # 0 to 1
    raw: np.ndarray  # trusted or not; NaN only where nothing could be factorized
    unsigned: np.ndarray  # the paper's angle between image planes, from factorization alone
    windows: list[Window]


@dataclass(frozen=True)
class TurnModel(Settings):
    """One choice of paper B's stages. `PAPER` is the published one, and `OURS` the default.

    >>> def low(points):
    ...     return points[0, :, 1] > 1.2
    >>> len(PAPER.tuned(filters=[*PAPER.filters, low]).filters)
    4
    """

    LIMITS = {"window": (3, 10**6), "least_confidence": (0.0, 1.0)}

    window: int  # frames
    restart: bool  # plain KLT, begun afresh in each window, and not ours
    cut: Cutter
    filters: tuple[outliers.OutlierFilter, ...]
    factorize: Factorization
    perspective: bool  # correct the factorization for it
    angle: Callable[[np.ndarray], np.ndarray]  # degrees, of rotations (F, 3, 3) from the first
    least_confidence: float  # with less, there is no answer

    @property
    def tunable(self) -> list[str]:
        """The names that `tuned` takes. An outlier filter's name stands for its threshold."""
        return [*vars(self), *(name_of(rule) for rule in self.filters if threshold_of(rule))]

    def __post_init__(self) -> None:
        if not isinstance(self.filters, list | tuple) or not all(map(callable, self.filters)):
            raise InputError(f"filters={self.filters!r:.40} is not a list of functions; give one")

    def following(self, changes: dict) -> "TurnModel":
        """Give each filter its threshold, as in `tuned(jumps=0.02)`."""

        def limited(rule: outliers.OutlierFilter) -> outliers.OutlierFilter:
            if (name := name_of(rule)) not in changes:
                return rule
            check_number(name, changes[name], 0.0, 1.0)
            return partial(rule, **{str(threshold_of(rule)): changes[name]})

        return replace(self, filters=tuple(map(limited, self.filters)))

    @property
    def interval(self) -> int | None:
        """After how many frames KLT begins afresh, if it does."""
        return self.window if self.restart else None

    def measure(
        self, frames: Iterable[np.ndarray], boxes: Boxes | None = None, picked: bool = False
    ) -> Turn:
        """The turn in RGB frames. With no blue screen, or if `picked`, the head is in `boxes()`."""
        return self.solve(follow_points(frames, boxes, picked, self.interval))

    def solve(self, trajectories: Trajectories) -> Turn:
        """The turn of points that have been followed: the quick part, which needs no frames."""
        windows = []
        for window in self.cut(trajectories, self.window, partial(self._window, trajectories)):
            windows.append(window)
            if not window.body:  # each window starts from the one before
                break
        windows = undo_mirrors(trajectories, windows)
        solved = [window for window in windows if window.body]

        first = first_seen(trajectories)
        rough = np.full((len(trajectories), 3, 3), np.nan)  # rotations, from factorization alone
        rough[first : first + 1] = np.eye(3)
        rotations = rough.copy() if self.perspective and solved else rough
        for window in solved:
            carry_on(rough, window.frames, window.rotations)
        if rotations is not rough:
            correct_perspective(rotations, rough, solved, trajectories)

        raw, unsigned = _angles(self.angle, rotations), plane_angle(rough)
        confidence = frame_confidence(raw, _angles(self.angle, rough), solved, trajectories.size)
        yaw = np.where(confidence >= self.least_confidence, raw, np.nan)
        # It takes no factorization to know that a head which has not moved has not turned.
        resting = np.arange(first, still_until(trajectories, first, share=0.9) + 1)
        resting = resting[np.isnan(yaw[resting])]
        yaw[resting] = raw[resting] = unsigned[resting] = 0
        confidence[resting] = 1
        return Turn(yaw, confidence, raw, unsigned, windows)

    def _window(self, trajectories: Trajectories, frames: range) -> Window:
        ids, points = trajectories.through(frames)
        removed_by = outliers.apply_filters(self.filters, points / trajectories.size)
        return Window(frames, ids, points, removed_by).factorized(self.factorize)


PAPER = TurnModel(
    window=50,
    restart=True,
    cut=fixed_windows,
    filters=(outliers.jumps, outliers.stationary, outliers.hidden),
    factorize=orthographic,
    perspective=False,
    angle=plane_angle,
    least_confidence=0,
)
OURS = TurnModel(
    window=50,
    restart=False,
    cut=adaptive_windows,
    filters=(darting, lagging, outliers.hidden, nonrigid),
    factorize=scaled_orthographic,
    perspective=True,
    angle=signed_yaw,
    least_confidence=0.3,
)


def _angles(angle: Callable[[np.ndarray], np.ndarray], rotations: np.ndarray) -> np.ndarray:
    degrees = np.full(len(rotations), np.nan)
    known = np.isfinite(rotations[:, 0, 0])
    if known.any():
        degrees[known] = angle(rotations[known])
    return degrees
