"""KLT trajectories of points on the foreground (section 4.2): the one step that reads frames."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, partial

import cv2
import numpy as np

from workbench.rotation.bluescreen import foreground, has_blue_screen
from workbench.rotation.corners import KLT
from workbench.rotation.renewing import RenewingKLT


@dataclass(frozen=True)
class Trajectories:
    """Points followed through a clip. A point that is lost never returns."""

    ids: list[np.ndarray]  # for each frame, (P,) rising numbers of the points it shows
    points: list[np.ndarray]  # for each frame, (P, 2) x and y in pixels
    size: float  # square root of the first foreground's area, in pixels
    centre: np.ndarray  # (2,) of the picture

    def __len__(self) -> int:
        return len(self.ids)

    def through(self, frames: Iterable[int]) -> tuple[np.ndarray, np.ndarray]:
        """The ids (P,) and positions (F, P, 2) of the points seen in all of the rising `frames`."""
        frames = list(frames)
        ids = np.intersect1d(self.ids[frames[0]], self.ids[frames[-1]], assume_unique=True)
        rows = [self.points[f][np.searchsorted(self.ids[f], ids)] for f in frames]
        return ids, np.array(rows, float)

    def sightings(self, ids: np.ndarray, frames: np.ndarray) -> np.ndarray:
        """The positions (F, P, 2) of some points in some frames; NaN where they are not seen."""
        seen = np.full((len(frames), len(ids), 2), np.nan)
        for row, frame in zip(seen, frames, strict=True):
            _, here, there = np.intersect1d(
                ids, self.ids[frame], assume_unique=True, return_indices=True
            )
            row[here] = self.points[frame][there]
        return seen


Boxes = Callable[[], np.ndarray]  # returns (frames, 3): x, y, size; NaN where there is no head


def follow_points(
    frames: Iterable[np.ndarray],
    boxes: Boxes | None = None,
    picked: bool = False,
    interval: int | None = None,
) -> Trajectories:
    """Follow corners of the foreground through RGB frames.

    The foreground is what stands before the blue screen. With no screen, or if the user `picked`
    a head, it is the face in `boxes()`. With an `interval`, this is the paper's plain KLT, begun
    afresh every so many frames. With none it is ours, which renews its points as the head turns.
    """
    boxes = boxes and cache(boxes)
    klt, centre, screen, ids, points = KLT(0), np.zeros(2), False, [], []
    for number, frame in enumerate(frames):
        if not klt.size:  # there has been no foreground yet
            screen = not picked and has_blue_screen(frame)
        box = boxes()[number] if boxes and not screen else np.full(3, np.nan)
        mask = partial(_foreground, frame, screen, box)
        if not klt.size:
            height, width = frame.shape[:2]
            size = float(np.sqrt(mask().mean() * width * height))
            centre = np.array([width - 1, height - 1]) / 2
            klt = KLT(size, interval) if interval else RenewingKLT(size)
        if klt.size:
            klt.step(frame, mask)
        ids.append(klt.ids)
        points.append((klt.points + 0.5) * klt.shrink - 0.5)
    return Trajectories(ids, points, klt.size, centre)


def _foreground(frame: np.ndarray, screen: bool, box: np.ndarray) -> np.ndarray:
    """The person before the screen, or else the face in the box, in a picture about 240 high."""
    step = max(1, len(frame) // 240)
    small = cv2.resize(frame, None, fx=1 / step, fy=1 / step, interpolation=cv2.INTER_NEAREST)
    if screen:
        return foreground(small).astype(np.uint8)
    mask = np.zeros(small.shape[:2], np.uint8)
    if np.isfinite(box).all():
        x, y, size = box / step
        cv2.ellipse(mask, ((x, y), (0.95 * size, 1.2 * size), 0), 1, cv2.FILLED)
    return mask
