"""Cut a clip's trajectories into windows, factorize each, and judge it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from workbench.errors import InputError
from workbench.errors.settings import name_of
from workbench.rotation.depth import Body
from workbench.rotation.factorization import Factorization, measurement_matrix, plane_angle
from workbench.rotation.klt import Trajectories
from workbench.rotation.outliers import LEAST_POINTS

STEP = 0.004  # a frame counts as moving once points have moved this share of the foreground
LEAST_TURN = 8.0  # degrees; in a smaller turn, depth and angle cannot be told apart
WIDEST_TURN = 55.0  # degrees; in a wider turn, too few points stay in sight
LEAST_BULGE = 0.1  # with a closer vote, nobody knows which way the head turned


@dataclass(frozen=True)
class Window:
    """One stretch of frames, factorized."""

    frames: range
    ids: np.ndarray  # (P,) the points seen throughout
    points: np.ndarray  # (F, P, 2) pixels
    removed_by: np.ndarray  # (P,) the name of a filter, or "" for a point that was kept
    body: Body | None = None  # of the kept points; None if they fix no rigid body
    confidence: float = 0.0  # 0 to 1

    @property
    def kept(self) -> np.ndarray:
        """The points that passed every filter."""
        return self.points[:, self.removed_by == ""]

    @property
    def too_quick(self) -> bool:
        """Whether the face itself moved so quickly that the paper's `jumps` removed it.

        The removed points then outnumber the kept ones, and go twice as far. What is left is slow
        hair, neck and shoulders, which would give far too small a turn.
        """
        travel = np.ptp(self.points[..., 0], axis=0)
        jumped, kept = travel[self.removed_by == "jumps"], travel[self.removed_by == ""]
        if len(jumped) < max(len(kept), LEAST_POINTS):
            return False
        return len(kept) < LEAST_POINTS or bool(np.median(jumped) > 2 * np.median(kept))

    @property
    def rotations(self) -> np.ndarray:
        """(F, 3, 3) from the window's first frame; NaN if there is no body."""
        return self.body.rotations if self.body else np.full((len(self.frames), 3, 3), np.nan)

    def factorized(self, factorize: Factorization) -> "Window":
        kept = self.kept
        enough = len(self.frames) >= 3 and kept.shape[1] >= LEAST_POINTS
        rotations = factorize(kept) if enough and not self.too_quick else None
        if rotations is None:
            return self
        if np.shape(rotations) != (len(self.frames), 3, 3) or not np.isfinite(rotations).all():
            raise InputError(f"{name_of(factorize)} must return a 3x3 rotation a frame, or None")
        body = Body.of(kept, np.asarray(rotations))
        return replace(self, body=body, confidence=_confidence(kept, body, factorize))


Solver = Callable[[range], Window]  # filters and factorizes some frames
Cutter = Callable[[Trajectories, int, Solver], Iterator[Window]]


def fixed_windows(trajectories: Trajectories, length: int, solve: Solver) -> Iterator[Window]:
    """The paper's consecutive intervals of `length` frames. Each begins where the last ended."""
    frames = range(len(trajectories))
    for start in frames[first_seen(trajectories) : -1 : length - 1]:
        yield solve(frames[start : start + length])


def first_seen(trajectories: Trajectories) -> int:
    """The first frame that has points enough, or the clip's length if none has."""
    seen = (frame for frame, ids in enumerate(trajectories.ids) if len(ids) >= LEAST_POINTS)
    return next(seen, len(trajectories))


def still_until(trajectories: Trajectories, start: int, share: float = 0.8) -> int:
    """The last frame up to which a `share` of frame `start`'s points are seen not to move."""
    for frame in range(start + 1, len(trajectories)):
        _, (before, after) = trajectories.through([start, frame])
        still = np.abs(after - before).max(axis=1) <= STEP * trajectories.size
        if still.sum() <= share * len(trajectories.ids[start]):
            return frame - 1
    return len(trajectories) - 1


def key_frames(points: np.ndarray, count: int) -> np.ndarray:
    """The first and last frames of points (F, P, 2), and some spread evenly over their travel."""
    path = points.mean(axis=1)
    travel = np.cumsum(np.abs(np.diff(path, axis=0, prepend=path[:1])).sum(axis=1))
    chosen = np.searchsorted(travel, np.linspace(0, travel[-1], count - 1, endpoint=False))
    return np.union1d(chosen, [len(points) - 1])


def turned(rotations: np.ndarray) -> np.ndarray:
    """Degrees from the first of some rotations (F, 3, 3) to each, about whatever axis."""
    trace = np.sum(rotations * rotations[0], axis=(1, 2))
    return np.degrees(np.arccos(np.clip((trace - 1) / 2, -1, 1)))


def _confidence(points: np.ndarray, body: Body, factorize: Factorization) -> float:
    """Near 1 if the turn is wide enough, the body rigid, and random halves of the points agree."""
    extent = turned(body.rotations).max()
    points = points[key_frames(points, 13)]
    if extent < LEAST_TURN or len(points) < 3:
        return 0.0
    random = np.random.default_rng(0)
    halves = [factorize(points[:, random.permutation(points.shape[1])[::2]]) for _ in range(8)]
    extents = np.array([0 if half is None else turned(half).max() for half in halves])
    doubt = np.mean(np.abs(extents / extent - 1))
    misfit = body.residual / body.shape[:, :2].std()
    excess = max(extent / WIDEST_TURN - 1, 0)
    return float(1 / (1 + (doubt / 0.12) ** 2 + (misfit / 0.04) ** 2 + (excess / 0.3) ** 2))


def undo_mirrors(trajectories: Trajectories, windows: list[Window]) -> list[Window]:
    """Make neighbours agree on depth, and let each run of them vote on which way it bulges."""
    runs: list[list[Window]] = []
    for window in windows:
        agreement = _depth_agreement(trajectories, runs[-1][-1], window) if runs else 0
        if abs(agreement) > 0.7:
            runs[-1].append(window if agreement > 0 else _mirrored(window))
        else:
            runs.append([window])
    domed = []
    for run in runs:
        bulge = sum(window.body.bulge for window in run if window.body)
        for window in run:
            confidence = window.confidence if abs(bulge) >= LEAST_BULGE else 0.0
            domed.append(
                replace(window if bulge >= 0 else _mirrored(window), confidence=confidence)
            )
    return domed


def _mirrored(window: Window) -> Window:
    return replace(window, body=window.body and window.body.mirrored())


def _depth_agreement(trajectories: Trajectories, before: Window, after: Window) -> float:
    """The correlation of the depths that two windows give the second's points where they meet."""
    if not (before.body and after.body):
        return 0
    back = before.rotations @ before.rotations[-1].T  # from the frame where they meet
    angles = plane_angle(back)
    first = np.flatnonzero(angles >= min(LEAST_TURN, angles.max()))[-1]
    ids, points = trajectories.through(before.frames[first:])
    _, there, here = np.intersect1d(ids, after.ids[after.removed_by == ""], return_indices=True)
    if len(there) < 5:
        return 0
    shape = np.linalg.lstsq(np.vstack(back[first:, :2]), measurement_matrix(points[:, there]))[0]
    N = after.rotations[after.frames.index(before.frames[-1]), 2]
    return float(np.corrcoef(shape[2], after.body.shape[here] @ N)[0, 1])


def carry_on(rotations: np.ndarray, frames: range, local: np.ndarray) -> None:
    """Carry `rotations` on through a window, from the last of its frames that is known."""
    link = np.flatnonzero(np.isfinite(rotations[frames, 0, 0]))[-1]
    rotations[frames[link + 1 :]] = local[link + 1 :] @ local[link].T @ rotations[frames[link]]
