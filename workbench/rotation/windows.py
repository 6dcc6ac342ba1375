"""Cut a clip's tracks into windows that can be factorized, and judge each one."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.transform import Rotation

from workbench.rotation.factorization import (
    Factors,
    bulge,
    factorize,
    measurement_matrix,
    plane_angle,
)
from workbench.rotation.klt import Tracks
from workbench.rotation.outliers import LEAST_POINTS, Filters

STEP = 0.004  # a frame counts as moving once points have moved this share of the foreground
LEAST_TURN = 8.0  # degrees; in a smaller turn, depth and angle cannot be told apart
WIDEST_TURN = 55.0  # degrees; in a wider turn, too few points stay in view
GOOD_CONFIDENCE = 0.6
# Windows to try in turn: length as a share of the usual, and how much of it lies behind.
CHOICES = [(1, 0), (0.6, 0), (1, 0.5), (0.35, 0), (2, 0), (0.2, 0), (2, 0.5), (0.1, 0), (0.06, 0)]
CHOICES += [(4, 0), (4, 0.5), (10, 0), (10, 0.5), (40, 0)]


@dataclass(frozen=True)
class Window:
    """One stretch of frames, factorized."""

    frames: range
    ids: np.ndarray  # (P,) the points seen throughout
    tracks: np.ndarray  # (F, P, 2) pixels
    removed_by: np.ndarray  # (P,) the name of a filter, or "" for a point that was kept
    factors: Factors | None  # of the kept points; None if they fix no rigid body
    confidence: float  # 0 to 1

    @property
    def kept(self) -> np.ndarray:
        """The tracks that passed every filter."""
        return self.tracks[:, self.removed_by == ""]

    def mirrored(self) -> "Window":
        return replace(self, factors=self.factors and self.factors.mirrored())

    @property
    def singular_values(self) -> np.ndarray:
        """Those of the kept points' measurement matrix: a rigid turn has three large ones."""
        return np.linalg.svdvals(measurement_matrix(self.kept)) if self.kept.size else np.empty(0)


def find_windows(tracks: Tracks, length: int, filters: Filters) -> tuple[range, list[Window]]:
    """The first frames, in which the head is yet to move, and the windows that follow them.

    Each window holds the last frame of the one before. The list ends early if one has no answer.
    """
    moving = _moving_frames(tracks)
    if not moving:
        return range(0), []
    windows: list[Window] = []
    done = 0
    while done < len(moving) - 1 and (not windows or windows[-1].factors):
        found, done = _next_window(tracks, moving, done, length, filters)
        windows.append(found)
    resting = range(moving[0], moving[1] if windows else _last_seen(tracks, moving[0]) + 1)
    return resting, _undo_mirrors(tracks, windows)


def key_frames(tracks: np.ndarray, count: int) -> np.ndarray:
    """The first and last of tracks (F, P, 2), and some spread evenly over the points' travel."""
    path = tracks.mean(axis=1)
    travel = np.cumsum(np.abs(np.diff(path, axis=0, prepend=path[:1])).sum(axis=1))
    chosen = np.searchsorted(travel, np.linspace(0, travel[-1], count - 1, endpoint=False))
    return np.union1d(chosen, [len(tracks) - 1])


def _moving_frames(tracks: Tracks) -> list[int]:
    """The first frame with points, and each by which they have moved a step, until all are lost."""
    moving: list[int] = []
    seen = [frame for frame, ids in enumerate(tracks.ids) if len(ids) >= LEAST_POINTS]
    for frame in seen:
        if moving:
            _, (before, after) = tracks.through([moving[-1], frame])
            if len(before) < LEAST_POINTS:
                break
            if (np.abs(after - before).max(axis=1) > STEP * tracks.size).mean() < 0.2:
                continue
        moving.append(frame)
    return moving


def _last_seen(tracks: Tracks, start: int) -> int:
    """The last frame that still shows most of the points of frame `start`."""
    ids = tracks.ids
    return start + sum(np.isin(ids[start], later).mean() > 0.5 for later in ids[start + 1 :])


def _next_window(
    tracks: Tracks, moving: list[int], done: int, length: int, filters: Filters
) -> tuple[Window, int]:
    """The window that carries the angle on from `moving[done]`, and where in `moving` it ends.

    That is `length` moving frames if they can be trusted. Otherwise it is the best of some
    shorter windows, for a fast turn that loses its points, and longer ones, for a slow turn.
    """
    last = len(moving) - 1
    tried: dict[tuple[int, int], Window] = {}
    for share, back in CHOICES:
        span = max(2, round(share * length) - 1)
        end = min(done + span - int(back * span), last)
        start = max(end - span, 0)
        if (start, end) not in tried:
            final = moving[end] if end < last else _last_seen(tracks, moving[end])
            frames = range(moving[start], final + 1)
            tried[start, end] = _factorize_window(tracks, frames, filters)
            if tried[start, end].confidence > GOOD_CONFIDENCE:
                break
    best = max(tried, key=lambda span: (tried[span].confidence, tried[span].factors is not None))
    return tried[best], best[1]


def _factorize_window(tracks: Tracks, frames: range, filters: Filters) -> Window:
    ids, points = tracks.through(frames)
    removed_by = filters.apply(points, tracks.size)
    kept = removed_by == ""
    factors = factorize(points[:, kept]) if kept.sum() >= LEAST_POINTS else None
    confidence = _confidence(points[:, kept], factors) if factors else 0.0
    return Window(frames, ids, points, removed_by, factors, confidence)


def _extent(factors: Factors | None) -> float:
    """The largest angle from the first frame, in degrees; 0 for no answer."""
    return np.degrees(Rotation.from_matrix(factors.rotations).magnitude().max()) if factors else 0


def _confidence(tracks: np.ndarray, factors: Factors) -> float:
    """Near 1 if the turn is wide enough, the body rigid, and random halves of the points agree."""
    extent = _extent(factors)
    if extent < LEAST_TURN:
        return 0.0
    random, tracks = np.random.default_rng(0), tracks[key_frames(tracks, 13)]
    halves = [random.permutation(tracks.shape[1])[::2] for _ in range(8)]
    doubt = np.mean([abs(_extent(factorize(tracks[:, half])) / extent - 1) for half in halves])
    misfit = factors.residual / factors.shape[:, :2].std()
    excess = max(extent / WIDEST_TURN - 1, 0)
    return float(1 / (1 + (doubt / 0.12) ** 2 + (misfit / 0.04) ** 2 + (excess / 0.3) ** 2))


def _undo_mirrors(tracks: Tracks, windows: list[Window]) -> list[Window]:
    """Make neighbours agree on depth, and let each run of them vote on which way it bulges."""
    runs: list[list[Window]] = []
    for window in windows:
        agreement = _depth_agreement(tracks, runs[-1][-1], window) if runs else 0
        if abs(agreement) > 0.7:
            runs[-1].append(window if agreement > 0 else window.mirrored())
        else:
            runs.append([window])
    hollow = [sum(bulge(w.factors.shape) for w in run if w.factors) < 0 for run in runs]
    return [
        w.mirrored() if flip else w for run, flip in zip(runs, hollow, strict=True) for w in run
    ]


def _depth_agreement(tracks: Tracks, before: Window, after: Window) -> float:
    """The correlation of the depths that two windows give the second's points where they meet."""
    if not (before.factors and after.factors):
        return 0
    link, back = before.frames[-1], before.factors.rotations @ before.factors.rotations[-1].T
    angles = plane_angle(back)
    first = np.flatnonzero(angles >= min(LEAST_TURN, angles.max()))[-1]
    ids, points = tracks.through(before.frames[first:])
    _, there, here = np.intersect1d(ids, after.ids[after.removed_by == ""], return_indices=True)
    if len(there) < 5:
        return 0
    then = np.linalg.lstsq(back[first:, :2].reshape(-1, 3), measurement_matrix(points[:, there]))
    now = after.factors.shape[here] @ after.factors.rotations[link - after.frames.start, 2]
    return float(np.corrcoef(then[0][2], now)[0, 1])
