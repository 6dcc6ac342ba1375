"""KLT tracks of the foreground (section 4.2): the one step that reads the frames."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
from scipy.spatial import KDTree

from workbench.heads.bluescreen import foreground, has_blue_screen

Boxes = Callable[[], np.ndarray]  # returns (frames, 3): x, y, size; NaN where there is no head

WORKING_SIZE = 250  # a larger foreground is shrunk towards this many pixels across
PATCH = 8  # pixels on the side of what is followed: a larger patch bends with the face
SPACING = 0.04  # between corners, as a share of the foreground
CROWD = 0.6  # points that come nearer than this share of the spacing are turning out of view
QUALITY = 0.005  # of the weakest corner, as a share of the best
RESEED = 0.04  # look for new corners when the points have moved this share of the foreground


@dataclass(frozen=True)
class Tracks:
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
            _, here, there = np.intersect1d(ids, self.ids[frame], True, return_indices=True)
            row[here] = self.points[frame][there]
        return seen


def follow_points(
    frames: Iterable[np.ndarray], boxes: Boxes | None = None, picked: bool = False
) -> Tracks:
    """Track corners of the foreground through RGB frames, adding new ones as the head turns.

    The foreground is what stands before the blue screen. Without a screen it is the face in
    `boxes()`, which is called at most once; with neither, nothing is tracked.
    """
    boxes = cache(boxes) if boxes else None
    all_ids, all_points = [], []
    ids, points = np.empty(0, int), np.empty((0, 2), np.float32)
    size, shrink, issued, seeded, moved = 0.0, 1, 0, 0, 0.0
    previous = centre = np.empty(0)
    for index, frame in enumerate(frames):
        if not size:
            mask = _foreground(frame, index, boxes, screen := not picked and has_blue_screen(frame))
            size = float(np.sqrt(mask.sum()))
            shrink = max(1, round(size / WORKING_SIZE))
            centre = (np.array(frame.shape[1::-1]) - 1) / 2
        grey = _texture(frame, shrink)
        if len(ids) and grey.shape == previous.shape:
            after, found = _step(previous, grey, points)
            moved += np.sort(np.abs(after - points)[found].ravel())[-20:][:1].sum()  # a fast one
            ids, points = ids[found], after[found]
        else:
            ids, points = ids[:0], points[:0]
        if size and (moved * shrink > RESEED * size or len(ids) <= 0.8 * seeded):
            mask = _foreground(frame, index, boxes, screen, grey.shape)
            mask = cv2.erode(mask.view(np.uint8), np.ones((PATCH, PATCH), np.uint8))
            spacing = max(3, round(SPACING * size / shrink))
            on_head = _in_plain_view(points, mask, spacing)
            fresh = _corners(grey, mask, points[on_head], spacing)
            ids = np.concatenate([ids[on_head], issued + np.arange(len(fresh))])
            points = np.concatenate([points[on_head], fresh])
            issued, seeded, moved = issued + len(fresh), len(ids), 0.0
        all_ids.append(ids)
        all_points.append((points + 0.5) * shrink - 0.5)
        previous = grey
    return Tracks(all_ids, all_points, size, centre)


def _texture(frame: np.ndarray, shrink: int) -> np.ndarray:
    """Fine detail alone. Shading stays put while the skin turns under it, and would drag points."""
    grey = cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY)
    if shrink > 1:
        grey = cv2.resize(grey, None, fx=1 / shrink, fy=1 / shrink, interpolation=cv2.INTER_AREA)
    return cv2.addWeighted(cv2.GaussianBlur(grey, (3, 3), 0), 3, cv2.blur(grey, (9, 9)), -3, 128)


def _foreground(
    frame: np.ndarray, index: int, boxes: Boxes | None, screen: bool, shape: tuple = ()
) -> np.ndarray:
    """Where corners may lie, as a mask of the given shape (by default the frame's)."""
    height, width = shape or frame.shape[:2]
    step = max(1, len(frame) // 240)
    small = cv2.resize(frame, None, fx=1 / step, fy=1 / step, interpolation=cv2.INTER_NEAREST)
    mask = foreground(small).view(np.uint8) if screen else np.zeros(small.shape[:2], np.uint8)
    if not screen and boxes and np.isfinite(box := boxes()[index] / step).all():
        cv2.ellipse(mask, ((box[0], box[1]), (0.95 * box[2], 1.2 * box[2]), 0), 1, cv2.FILLED)
    return cv2.resize(mask, (width, height), interpolation=cv2.INTER_NEAREST).view(bool)


def _in_plain_view(points: np.ndarray, mask: np.ndarray, spacing: int) -> np.ndarray:
    """False for points that left the mask, or crowd together on a surface that turns away."""
    good = mask[points[:, 1].astype(int), points[:, 0].astype(int)] > 0
    good[KDTree(points).query_pairs(CROWD * spacing, output_type="ndarray")] = False
    return good


def _corners(grey: np.ndarray, mask: np.ndarray, taken: np.ndarray, spacing: int) -> np.ndarray:
    """Shi and Tomasi's corners in the mask, (P, 2), apart from each other and from `taken`."""
    free = mask.copy()
    for x, y in taken.astype(int).tolist():
        cv2.circle(free, (x, y), spacing, 0, cv2.FILLED)
    left, top, width, height = cv2.boundingRect(free)
    part = np.s_[top : top + height, left : left + width]
    corners = cv2.goodFeaturesToTrack(
        grey[part], 600, QUALITY, spacing, mask=free[part], blockSize=5
    )
    if corners is None:
        return taken[:0]
    return corners.reshape(-1, 2) + np.array([left, top], np.float32)


def _step(before: np.ndarray, after: np.ndarray, points: np.ndarray) -> tuple[np.ndarray, ...]:
    """Lucas and Kanade's step: the points' new places, and which of them were found."""
    corner = np.maximum(points.min(axis=0) - 48, 0).astype(int)
    right, bottom = (points.max(axis=0) + 48).astype(int)
    part = np.s_[corner[1] : bottom, corner[0] : right]
    start = (points - corner).astype(np.float32)
    end, found, error = cv2.calcOpticalFlowPyrLK(
        before[part], after[part], start, start.copy(), winSize=(PATCH, PATCH), maxLevel=3,
        criteria=(cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 15, 0.02),
    )  # fmt: skip
    end = (end + corner).astype(np.float32)
    inside = ((end >= 0) & (end < after.shape[::-1])).all(axis=1)
    return end, found.ravel().astype(bool) & inside & (error.ravel() < 25)
