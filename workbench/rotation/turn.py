"""Chain the factorized windows of a clip into an angle from the first frame."""

from dataclasses import dataclass, field, fields, replace
from typing import Any

import numpy as np

from workbench.errors import InputError
from workbench.media.clips import Clip
from workbench.rotation.factorization import plane_angle, signed_yaw
from workbench.rotation.klt import Boxes, Tracks, follow_points
from workbench.rotation.outliers import Filters
from workbench.rotation.perspective import adjust, locate
from workbench.rotation.windows import Window, find_windows, key_frames

WINDOW = 50
ALL_FILTERS = Filters()
LEAST_CONFIDENCE = 0.3
TOGETHER = 4  # windows in one bundle adjustment, at most
KEY_FRAMES = 7  # from each of them


@dataclass(frozen=True)
class Turn:
    """A clip's rotation. Arrays have one value a frame; angles are degrees from the first frame."""

    yaw: np.ndarray  # signed; NaN where it cannot be trusted
    confidence: np.ndarray  # 0 to 1: that of the weakest window on the way from the first frame
    raw: np.ndarray  # signed, trusted or not; NaN only where nothing could be factorized
    unsigned: np.ndarray  # the paper's angle between image planes, from factorization alone
    windows: list[Window]
    tracks: Tracks
    time: np.ndarray = field(default_factory=lambda: np.empty(0))  # seconds


@dataclass(frozen=True)
class TurnModel:
    """One choice of paper B's stages, from frames to an angle."""

    window: int = WINDOW
    filters: Filters = ALL_FILTERS
    perspective: bool = True

    def tuned(self, **changes: Any) -> "TurnModel":
        """A copy with some stages or settings replaced."""
        known = [each.name for each in fields(self)]
        for name in changes.keys() - known:
            raise InputError(f"factorization has no setting {name!r}; choose from {known}")
        return replace(self, **changes)

    def measure(self, clip: Clip, boxes: Boxes | None = None, picked: bool = False) -> Turn:
        """The turn in a clip. With no blue screen, or if `picked`, the head is in `boxes()`."""
        tracks = follow_points(clip, boxes, picked)
        turn = solve_turn(tracks, self.window, self.filters, self.perspective)
        return replace(turn, time=clip.times)


OURS = TurnModel()
PAPER = TurnModel(filters=Filters(nonrigid=False), perspective=False)


def measure_turn(
    clip: Clip, boxes: Boxes | None = None, window: int = WINDOW, filters: Filters = ALL_FILTERS
) -> Turn:
    """Paper B from frames to angles. `boxes` finds the head if there is no blue screen."""
    return solve_turn(follow_points((frame for _, frame in clip.stream()), boxes), window, filters)


def solve_turn(
    tracks: Tracks, window: int = WINDOW, filters: Filters = ALL_FILTERS, perspective: bool = True
) -> Turn:
    """Filter, factorize, chain and correct for perspective: the quick part, needing no frames."""
    if window < 3:
        raise InputError(f"a window of {window} frames cannot be factorized; use 3 or more")
    resting, windows = find_windows(tracks, window, filters)
    solved = [each for each in windows if each.factors]
    rotations, confidence = np.full((len(tracks), 3, 3), np.nan), np.zeros(len(tracks))
    rotations[resting.start : resting.stop] = np.eye(3)  # that takes no factorization to know
    confidence[resting.start : resting.stop] = 1
    start = rotations.copy()
    for each in solved:
        assert each.factors
        new = _chain(rotations, each.frames, each.factors.rotations)
        confidence[new] = min(confidence[new.start - 1], each.confidence)
    unsigned, raw = plane_angle(rotations), _yaw(rotations)
    if perspective and solved:
        for group in np.array_split(np.arange(len(solved)), -(-len(solved) // TOGETHER)):
            _refine(start, [solved[number] for number in group], rotations, tracks)
        plain, raw = raw, _yaw(start)
        # Perspective is a correction. If it changes the story, neither story can be trusted.
        travelled = np.nancumsum(np.abs(np.diff(plain, prepend=0)))
        confidence[np.logical_or.accumulate(np.abs(raw - plain) > 3 + 0.5 * travelled)] = 0
    yaw = np.where(confidence >= LEAST_CONFIDENCE, raw, np.nan)
    return Turn(yaw, confidence, raw, unsigned, windows, tracks)


def _chain(rotations: np.ndarray, frames: range, local: np.ndarray) -> slice:
    """Carry `rotations` on through a window from its last known frame. Returns the new frames."""
    link = int(np.flatnonzero(np.isfinite(rotations[frames.start : frames.stop, 0, 0]))[-1])
    new = slice(frames[link] + 1, frames.stop)
    rotations[new] = local[link + 1 :] @ local[link].T @ rotations[frames[link]]
    return new


def _refine(refined: np.ndarray, windows: list[Window], rough: np.ndarray, tracks: Tracks) -> None:
    """Carry `refined` on through some windows, with one shape and one lens for all of them."""
    ids = np.unique(np.concatenate([each.ids[each.removed_by == ""] for each in windows]))
    keys = np.unique([w.frames[key] for w in windows for key in key_frames(w.kept, KEY_FRAMES)])
    better, shape, k = adjust(tracks.sightings(ids, keys) - tracks.centre, rough[keys])
    for each in windows:
        frames, seen = np.array(each.frames), np.isin(ids, each.ids)
        key = np.searchsorted(keys, frames)
        near = rough[frames] @ rough[keys[key]].mT @ better[key]
        points = tracks.sightings(ids[seen], frames) - tracks.centre
        _chain(refined, each.frames, locate(points, near, shape[seen], k))


def _yaw(rotations: np.ndarray) -> np.ndarray:
    yaw, known = np.full(len(rotations), np.nan), np.isfinite(rotations[:, 0, 0])
    if known.any():
        yaw[known] = signed_yaw(rotations[known])
    return yaw
