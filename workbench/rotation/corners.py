"""Following corners from frame to frame, as the paper's plain KLT tracker does (section 4.2)."""

from collections.abc import Callable
from functools import partial

import cv2
import numpy as np

Mask = Callable[[], np.ndarray]  # returns 1 on the foreground of one frame, and 0 elsewhere
WORKING_SIZE = 250  # a larger foreground is shrunk towards this many pixels across
PATCH = 8  # pixels on the side of what is followed: a larger patch bends with the face
SURROUND = 48  # pixels about the points that KLT is shown
SPACING = 0.04  # between corners, as a share of the foreground
MISMATCH = 25  # grey levels a pixel; a patch that has changed by more is lost


class KLT:
    """Shi and Tomasi's corners, moved from frame to frame by Lucas and Kanade's method."""

    def __init__(self, size: float, interval: int = 50) -> None:
        """`size` is the foreground's, in pixels. It begins afresh every `interval` frames."""
        self.size, self.interval = size, interval
        self.shrink = max(1, round(size / WORKING_SIZE))
        self.spacing = max(3, round(SPACING * size / self.shrink))
        self.grey = np.empty((0, 0), np.uint8)  # the last frame, shrunk
        self.points = np.empty((0, 2), np.float32)  # in that picture
        self.ids = np.empty(0, int)
        self.issued = 0  # ids given out so far
        self.frames = 0  # seen so far
        self.seeded = 0  # how many points the last seeding added or left
        self.moved = 0.0  # pixels, by the fast points since then

    def step(self, frame: np.ndarray, mask: Mask) -> None:
        """Take the next frame. The one that ends an interval's points begins the next one's."""
        first_of_the_newest = self.issued - self.seeded
        self._keep(self.ids >= first_of_the_newest)
        self._move(self._shrunk(frame))
        if self.frames % (self.interval - 1) == 0:
            self.seeded = self._seed(self._inside(mask()))
        self.frames += 1

    def _shrunk(self, frame: np.ndarray) -> np.ndarray:
        scale = 1 / self.shrink
        return cv2.resize(
            cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY),
            None,
            fx=scale,
            fy=scale,
            interpolation=cv2.INTER_AREA,
        )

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
        corner = np.maximum(self.points.min(axis=0) - SURROUND, 0).astype(int)
        left, top = corner
        right, bottom = (self.points.max(axis=0) + SURROUND).astype(int)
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
