"""Paper B's stages put together: from frames to an angle from the first frame."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation, Slerp

from workbench.errors import InputError, check_changes
from workbench.media.base import Clip
from workbench.rotation import outliers, saving
from workbench.rotation.factorization import (
    Factorization,
    orthographic,
    plane_angle,
    scaled_orthographic,
    signed_yaw,
)
from workbench.rotation.klt import WORKING_SIZE, Boxes, Trajectories, follow_points
from workbench.rotation.outliers import name_of, threshold_of
from workbench.rotation.perspective import adjust
from workbench.rotation.windows import (
    Cutter,
    Window,
    adaptive_windows,
    first_seen,
    fixed_windows,
    key_frames,
    still_until,
    turned,
    undo_mirrors,
)

TOGETHER = 4  # windows in one bundle adjustment, at most
KEY_FRAMES = 7  # from each of them
REACH = 0.5  # degrees for each pixel of the face at which confidence halves; set on BIWI 01 to 10


@dataclass(frozen=True)
class Turn:
    """A clip's rotation. Arrays have one value a frame; angles are degrees from the first frame."""

    yaw: np.ndarray  # the model's angle; NaN where it cannot be trusted
    confidence: np.ndarray  # 0 to 1
    raw: np.ndarray  # trusted or not; NaN only where nothing could be factorized
    unsigned: np.ndarray  # the paper's angle between image planes, from factorization alone
    windows: list[Window]
    time: np.ndarray = field(default_factory=lambda: np.empty(0))  # seconds, if from a clip


@dataclass(frozen=True)
class Chain:
    """A clip's windows, and each frame's rotation (F, 3, 3) from the first."""

    windows: list[Window]
    rough: np.ndarray  # from factorization alone
    rotations: np.ndarray  # after any correction for perspective


@dataclass(frozen=True)
class TurnModel:
    """One choice of paper B's stages. `PAPER` is the published one, and `OURS` the default.

    >>> def low(points):
    ...     return points[0, :, 1] > 1.2
    >>> len(PAPER.tuned(filters=[*PAPER.filters, low]).filters)
    4
    """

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
        thresholds = [name_of(rule) for rule in self.filters if threshold_of(rule)]
        return [*vars(self), *thresholds]

    def tuned(self, **changes: Any) -> "TurnModel":
        """A copy with some stages, settings or thresholds replaced, as in `tuned(jumps=0.02)`."""
        filters = changes.pop("filters", self.filters)
        filters = tuple(filters) if isinstance(filters, Iterable) else filters
        if not isinstance(filters, tuple) or not all(map(callable, filters)):
            raise InputError(f"filters={filters!r:.40} is not a list of functions; give one")
        names = replace(self, filters=filters).tunable
        thresholds = {name: (0.0, 1.0) for name in names if name not in vars(self)}
        limits = {"window": (3, 10**6), "least_confidence": (0.0, 1.0), **thresholds}
        check_changes({name: getattr(self, name, None) for name in names}, changes, limits)

        def limited(rule: outliers.OutlierFilter) -> outliers.OutlierFilter:
            if name_of(rule) in thresholds.keys() & changes.keys():
                return partial(rule, **{str(threshold_of(rule)): changes[name_of(rule)]})
            return rule

        own = {name: value for name, value in changes.items() if name not in thresholds}
        return replace(self, **own, filters=tuple(map(limited, filters)))

    @property
    def interval(self) -> int | None:
        """After how many frames KLT begins afresh, if it does."""
        return self.window if self.restart else None

    def measure(self, clip: Clip, boxes: Boxes | None = None, picked: bool = False) -> Turn:
        """The turn in a clip. With no blue screen, or if `picked`, the head is in `boxes()`."""
        turn = self.solve(follow_points(clip, boxes, picked, self.interval))
        return replace(turn, time=clip.times)

    def solve(self, trajectories: Trajectories) -> Turn:
        """The turn of points that have been followed: the quick part, which needs no frames."""
        return self.read(trajectories, self.chain(trajectories))

    def chain(self, trajectories: Trajectories) -> Chain:
        """Filter, factorize and chain the windows."""
        windows = []
        for window in self.cut(trajectories, self.window, partial(self._window, trajectories)):
            windows.append(window)
            if not window.body:  # each window starts from the one before
                break
        windows = undo_mirrors(trajectories, windows)
        solved = [window for window in windows if window.body]

        first = first_seen(trajectories)
        rough = np.full((len(trajectories), 3, 3), np.nan)
        rough[first : first + 1] = np.eye(3)
        rotations = rough.copy()
        for window in solved:
            _chain(rough, window.frames, window.rotations)
        if self.perspective and solved:
            _correct(rotations, rough, solved, trajectories)
        else:
            rotations = rough
        return Chain(windows, rough, rotations)

    def read(self, trajectories: Trajectories, chain: Chain) -> Turn:
        """The angles, and which to trust. Only this step uses `angle` and `least_confidence`."""
        windows, rough, rotations = chain.windows, chain.rough, chain.rotations
        solved = [window for window in windows if window.body]
        first = first_seen(trajectories)
        raw = _angles(self.angle, rotations)
        confidence = _trust(raw, _angles(self.angle, rough), solved, trajectories.size)
        yaw = np.where(confidence >= self.least_confidence, raw, np.nan)
        # It takes no factorization to know that a head which has not moved has not turned.
        resting = np.arange(first, still_until(trajectories, first, share=0.9) + 1)
        resting = resting[np.isnan(yaw[resting])]
        unsigned = plane_angle(rough)
        yaw[resting] = raw[resting] = unsigned[resting] = 0
        confidence[resting] = 1
        return Turn(yaw, confidence, raw, unsigned, windows)

    def save(self, path: str | Path) -> None:
        """Write the model to a .npz file. A stage of your own cannot be saved."""
        saving.write(path, vars(self))

    @staticmethod
    def load(path: str | Path) -> "TurnModel":
        """Read a file that `save` wrote."""
        try:
            return OURS.tuned(**saving.read(path))
        except InputError:
            raise
        except Exception as error:  # zip, NumPy and JSON each fail in their own ways
            raise InputError(f"{path}: missing or damaged; save the model again") from error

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
    filters=(outliers.darting, outliers.lagging, outliers.hidden, outliers.nonrigid),
    factorize=scaled_orthographic,
    perspective=True,
    angle=signed_yaw,
    least_confidence=0.3,
)


def solve_turn(trajectories: Trajectories, **changes: Any) -> Turn:
    """Our method on points that have been followed, with any changes that `tuned` takes."""
    return OURS.tuned(**changes).solve(trajectories)


def _chain(rotations: np.ndarray, frames: range, local: np.ndarray) -> None:
    """Carry `rotations` on through a window, from the last of its frames that is known."""
    link = np.flatnonzero(np.isfinite(rotations[frames, 0, 0]))[-1]
    rotations[frames[link + 1 :]] = local[link + 1 :] @ local[link].T @ rotations[frames[link]]


def _correct(
    rotations: np.ndarray, rough: np.ndarray, windows: list[Window], trajectories: Trajectories
) -> None:
    """Carry `rotations` on through the windows, with one shape and one lens for every few."""
    for numbers in np.array_split(range(len(windows)), math.ceil(len(windows) / TOGETHER)):
        group = [windows[number] for number in numbers]
        ids = np.unique(np.concatenate([w.ids[w.removed_by == ""] for w in group]))
        keys = np.unique([w.frames[key] for w in group for key in key_frames(w.kept, KEY_FRAMES)])
        scene = adjust(trajectories.sightings(ids, keys) - trajectories.centre, rough[keys])
        # Between the key frames, the correction goes evenly from one's to the next one's.
        correction = Slerp(keys, Rotation.from_matrix(rough[keys].mT @ scene.R))
        frames = range(keys[0], keys[-1] + 1)
        _chain(rotations, frames, rough[frames] @ correction(frames).as_matrix())


def _trust(angles: np.ndarray, rough: np.ndarray, windows: list[Window], size: float) -> np.ndarray:
    """Each frame's confidence: no more than that of the weakest window on the way to it.

    It also falls as the angle widens and as the windows' errors add up, and does so sooner on a
    face of few pixels. The `rough` angles are those before the correction for perspective.
    """
    weakest = np.isfinite(angles).astype(float)
    drift = np.zeros(len(angles))
    link = int(weakest.argmax()) if windows else 0
    for window in windows:
        new = slice(link + 1, window.frames.stop)
        weakest[new] = min(weakest[link], window.confidence)
        doubt = np.sqrt(1 / max(window.confidence, 1e-3) - 1)
        travel = turned(window.rotations[window.frames.index(link) :])[1:]
        drift[new] = np.hypot(drift[link], doubt * travel)
        link = window.frames[-1]
    strain = np.hypot(np.abs(angles).clip(0, 90), drift) / (REACH * np.clip(size, 1, WORKING_SIZE))
    confidence = np.fmin(weakest, 1 / (1 + strain**2))
    # Perspective is a correction. If it changes the story, neither story can be trusted.
    travelled = np.nancumsum(np.abs(np.diff(rough, prepend=0)))
    confidence[np.logical_or.accumulate(np.abs(angles - rough) > 3 + 0.5 * travelled)] = 0
    return confidence


def _angles(angle: Callable[[np.ndarray], np.ndarray], rotations: np.ndarray) -> np.ndarray:
    degrees = np.full(len(rotations), np.nan)
    known = np.isfinite(rotations[:, 0, 0])
    if known.any():
        degrees[known] = angle(rotations[known])
    return degrees
