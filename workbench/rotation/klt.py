"""KLT trajectories of points on the foreground (section 4.2): the one step that reads frames."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, partial

import cv2
import numpy as np
from scipy.spatial import KDTree

from workbench.heads.bluescreen import foreground, has_blue_screen
from workbench.heads.boxes import to_grey

Boxes = Callable[[], np.ndarray]  # returns (frames, 3): x, y, size; NaN where there is no head
Mask = Callable[[], np.ndarray]  # returns 1 on the foreground of one frame, and 0 elsewhere

WORKING_SIZE = 250  # a larger foreground is shrunk towards this many pixels across
PATCH = 8  # pixels on the side of what is followed: a larger patch bends with the face
REACH = 48  # pixels about the points that KLT is shown
SPACING = 0.04  # between corners, as a share of the foreground
CROWD = 0.6  # points that come nearer than this share of the spacing are turning out of sight
MISMATCH = 25  # grey levels a pixel; a patch that has changed by more is lost
RESEED = 0.04  # look for new corners when the points have moved this share of the foreground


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
    return follow_each(frames, [interval], boxes, picked)[interval]


def follow_each(
    frames: Iterable[np.ndarray],
    intervals: Iterable[int | None],
    boxes: Boxes | None = None,
    picked: bool = False,
) -> dict[int | None, Trajectories]:
    """`follow_points` for each of several intervals, in one pass over the frames."""
    boxes = cache(boxes) if boxes else None
    trackers = {interval: KLT(interval) for interval in intervals}
    size, centre, screen = 0.0, np.zeros(2), False
    for number, frame in enumerate(frames):
        height, width = frame.shape[:2]
        if not size:  # there has been no foreground yet
            screen = not picked and has_blue_screen(frame)
            centre = np.array([width - 1, height - 1]) / 2
        box = boxes()[number] if boxes and not screen else np.full(3, np.nan)
        mask = partial(_foreground, frame, screen, box)
        if not size:
            size = float(np.sqrt(mask().mean() * width * height))
        for klt in trackers.values():
            klt.see(frame, mask, size)
    return {
        interval: Trajectories(klt.past_ids, klt.past_points, size, centre)
        for interval, klt in trackers.items()
    }


class KLT:
    """Shi and Tomasi's corners, moved from frame to frame by Lucas and Kanade's method."""

    def __init__(self, interval: int | None) -> None:
        self.interval = interval
        self.size = 0.0  # of the foreground, once there is one
        self.grey = np.empty((0, 0), np.uint8)  # the last frame, shrunk
        self.points = np.empty((0, 2), np.float32)  # in that picture
        self.ids = np.empty(0, int)
        self.issued = 0  # ids given out so far
        self.frames = 0  # seen so far
        self.seeded = 0  # how many points the last seeding added or left
        self.moved = 0.0  # pixels, by the fast points since then
        self.past_ids: list[np.ndarray] = []  # for each frame
        self.past_points: list[np.ndarray] = []  # for each frame, in its own pixels

    @property
    def shrink(self) -> int:
        return max(1, round(self.size / WORKING_SIZE))

    @property
    def spacing(self) -> int:
        return max(3, round(SPACING * self.size / self.shrink))

    def see(self, frame: np.ndarray, mask: Mask, size: float) -> None:
        """Take the next frame. The foreground's `size` is 0 until there is one."""
        self.size = size
        if size and self.interval:
            self.restarting(frame, mask, self.interval)
        elif size:
            self.renewing(frame, mask)
        self.past_ids.append(self.ids)
        self.past_points.append((self.points + 0.5) * self.shrink - 0.5)

    def restarting(self, frame: np.ndarray, mask: Mask, interval: int) -> None:
        """The paper's step. The frame that ends one interval's points begins the next one's."""
        first_of_the_newest = self.issued - self.seeded
        self._keep(self.ids >= first_of_the_newest)
        self._move(self._shrunk(frame))
        if self.frames % (interval - 1) == 0:
            self.seeded = self._seed(self._inside(mask()))
        self.frames += 1

    def renewing(self, frame: np.ndarray, mask: Mask) -> None:
        """Our step. It sees fine detail alone, for shading stays put and would drag the points."""
        grey = self._shrunk(frame)
        fine = cv2.GaussianBlur(grey, (3, 3), 0)
        shading = cv2.blur(grey, (9, 9))
        self._move(cv2.addWeighted(fine, 3, shading, -3, 128))
        moved_far = self.moved * self.shrink > RESEED * self.size
        many_lost = len(self.ids) <= 0.8 * self.seeded
        if moved_far or many_lost:
            self._renew(self._inside(mask()))

    def _renew(self, free: np.ndarray) -> None:
        """Drop the points that have left a mask or crowd each other, and fill the gaps."""
        columns, rows = self.points.astype(int).T
        good = free[rows, columns] > 0
        crowded = KDTree(self.points).query_pairs(CROWD * self.spacing, output_type="ndarray")
        good[crowded] = False
        self._keep(good)
        for x, y in self.points.astype(int).tolist():
            cv2.circle(free, (x, y), self.spacing, 0, cv2.FILLED)
        self._seed(free)
        self.seeded = len(self.ids)
        self.moved = 0.0

    def _shrunk(self, frame: np.ndarray) -> np.ndarray:
        scale = 1 / self.shrink
        return cv2.resize(to_grey(frame), None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)

    def _inside(self, mask: np.ndarray) -> np.ndarray:
        """Where in the shrunken picture a whole patch lies on the foreground."""
        mask = cv2.resize(mask, self.grey.shape[::-1], interpolation=cv2.INTER_NEAREST)
        return cv2.erode(mask, np.ones((PATCH, PATCH), np.uint8))

    def _keep(self, which: np.ndarray) -> None:
        self.ids, self.points = self.ids[which], self.points[which]

    def _seed(self, free: np.ndarray) -> int:
        """Add the corners that lie in a mask, and count them."""
        left, top, width, height = cv2.boundingRect(free)
        part = np.s_[top : top + height, left : left + width]
        corners = cv2.goodFeaturesToTrack(
            self.grey[part],
            maxCorners=600,
            qualityLevel=0.005,
            minDistance=self.spacing,
            mask=free[part],
            blockSize=5,
        )
        if corners is None:
            return 0
        fresh = corners.reshape(-1, 2) + np.array([left, top], np.float32)
        self.points = np.concatenate([self.points, fresh])
        self.ids = np.concatenate([self.ids, self.issued + np.arange(len(fresh))])
        self.issued += len(fresh)
        return len(fresh)

    def _move(self, grey: np.ndarray) -> None:
        """Carry the points into the next picture, and drop those that are not found there."""
        before, self.grey = self.grey, grey
        if not len(self.ids) or before.shape != grey.shape:
            self._keep(np.zeros(len(self.ids), bool))
            return
        corner = np.maximum(self.points.min(axis=0) - REACH, 0).astype(int)
        left, top = corner
        right, bottom = (self.points.max(axis=0) + REACH).astype(int)
        part = np.s_[top:bottom, left:right]
        start = (self.points - corner).astype(np.float32)
        end, status, error = _lucas_kanade(before[part], grey[part], start, start.copy())
        self.points = (end + corner).astype(np.float32)

        height, width = grey.shape
        inside = ((self.points >= 0) & (self.points < (width, height))).all(axis=1)
        matched = (status.ravel() == 1) & (error.ravel() < MISMATCH)
        found = inside & matched
        self._keep(found)
        if found.any():
            steps = np.abs(end - start)[found].ravel()
            fastest = np.sort(steps)[-20:]
            self.moved += fastest.min()


_lucas_kanade = partial(
    cv2.calcOpticalFlowPyrLK,
    winSize=(PATCH, PATCH),
    maxLevel=3,
    criteria=(cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 15, 0.02),
)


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
