"""Ours: a KLT tracker that keeps its points for as long as it can, and renews them as they go."""

import cv2
import numpy as np
from scipy.spatial import KDTree

from workbench.rotation.corners import KLT, Mask

CROWD = 0.6  # points that come nearer than this share of the spacing are turning out of sight
RESEED = 0.04  # look for new corners when the points have moved this share of the foreground


class RenewingKLT(KLT):
    def step(self, frame: np.ndarray, mask: Mask) -> None:
        """It sees fine detail alone, for shading stays put and would drag the points."""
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
