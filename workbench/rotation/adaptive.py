"""Ours: windows that suit the speed of the turn, and what is made of several together."""

import math
from bisect import bisect_right
from collections.abc import Iterator

import numpy as np
from scipy.spatial.transform import Rotation, Slerp

from workbench.rotation.corners import WORKING_SIZE
from workbench.rotation.klt import Trajectories
from workbench.rotation.outliers import LEAST_POINTS
from workbench.rotation.perspective import adjust
from workbench.rotation.windows import (
    Solver,
    Window,
    carry_on,
    first_seen,
    key_frames,
    still_until,
    turned,
)

GOOD_CONFIDENCE = 0.6
# Windows to try in turn: length as a share of the usual, and how much of it lies behind.
CHOICES = [(1, 0), (0.6, 0), (1, 0.5), (0.35, 0), (2, 0), (0.2, 0), (2, 0.5), (0.1, 0), (0.06, 0)]
CHOICES += [(4, 0), (4, 0.5), (10, 0), (10, 0.5), (40, 0)]


def adaptive_windows(trajectories: Trajectories, length: int, solve: Solver) -> Iterator[Window]:
    """Ours: `length` frames in which the head moves, if they can be trusted.

    Otherwise it is the best of some shorter windows, for a fast turn that loses its points, and
    longer ones, for a slow turn.
    """
    moving = _moving_frames(trajectories)
    done, last = 0, len(moving) - 1
    while done < last:
        tried: dict[range, Window] = {}
        for share, back in CHOICES:
            span = max(2, round(share * length) - 1)
            end = min(done + span - int(back * span), last)
            final = moving[end] if end < last else still_until(trajectories, moving[end])
            frames = range(moving[max(end - span, 0)], final + 1)
            if frames not in tried:
                tried[frames] = solve(frames)
            if tried[frames].confidence > GOOD_CONFIDENCE:
                break
        best = max(tried.values(), key=lambda window: (window.confidence, window.body is not None))
        yield best
        done = bisect_right(moving, best.frames[-1]) - 1


def _moving_frames(trajectories: Trajectories) -> list[int]:
    """The first frame with points, and each by which they have moved a step, until all are lost."""
    moving: list[int] = []
    frame = first_seen(trajectories)
    while frame < len(trajectories):
        if moving and len(trajectories.through([moving[-1], frame])[0]) < LEAST_POINTS:
            break
        moving.append(frame)
        frame = still_until(trajectories, frame) + 1
    return moving


TOGETHER = 4  # windows in one bundle adjustment, at most
KEY_FRAMES = 7  # from each of them
HALF_CONFIDENT = (
    0.5  # degrees for each pixel of the face at which confidence halves; set on BIWI 01 to 10
)


def correct_perspective(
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
        carry_on(rotations, frames, rough[frames] @ correction(frames).as_matrix())


def frame_confidence(
    angles: np.ndarray, rough: np.ndarray, windows: list[Window], size: float
) -> np.ndarray:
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
    strain = np.hypot(np.abs(angles).clip(0, 90), drift) / (
        HALF_CONFIDENT * np.clip(size, 1, WORKING_SIZE)
    )
    confidence = np.fmin(weakest, 1 / (1 + strain**2))
    # Perspective should change an angle by a few degrees. A larger change means that a fit failed.
    travelled = np.nancumsum(np.abs(np.diff(rough, prepend=0)))
    confidence[np.logical_or.accumulate(np.abs(angles - rough) > 3 + 0.5 * travelled)] = 0
    return confidence
