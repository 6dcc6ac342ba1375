"""Following one head from frame to frame, and finding it again when it is lost."""

import math

import numpy as np

from workbench.heads.boxes import Box
from workbench.heads.finder import KEEP, SAME, Head, HeadFinder

NEAR = 1.5  # the `gap` that a head may move between two sightings and still be known by its place
EAGER = 0.5  # seconds after a loss in which every frame is searched
PAUSE = 0.1  # seconds between searches after that
GONE = 2.0  # seconds without a sighting after which other people have left

Point = tuple[float, float]


class HeadFollower:
    """Follows the largest head at the start, or the one at `point` (x, y in pixels).

    While the head is lost, the people who were beside it are followed too, so that none of them
    is taken for it. A head that turns up alone after a long absence may be someone new, so
    `visit` counts those returns.
    """

    def __init__(self, finder: HeadFinder | None = None, point: Point | None = None) -> None:
        self.finder = finder or HeadFinder()
        self.point = point
        self.box: Box | None = None  # where the head was last seen
        self.others: list[Box] = []
        self.visit = 0
        self._frame: np.ndarray | None = None  # the frame before, if the head was in it
        # The times of the last sighting of the head, of anyone else, and of the last search.
        self._seen = self._company = self._searched = -math.inf

    def update(self, frame: np.ndarray, time: float) -> Head | None:
        """The head in the next frame (RGB or grey, at `time` seconds), or None."""
        head = None
        if self.box and self._frame is not None:
            head = self.finder.settle(frame, self.box, looks=3, close=0.15)
            if head.score < KEEP or head.box.gap(self.box) > 2 * SAME:
                head = None
                self._note_others(self.finder.find(self._frame), self.box, time)
        if head is None and (time - self._seen < EAGER or time - self._searched >= PAUSE):
            head, self._searched = self._choose(self.finder.find(frame), time), time
            if head and self.box:
                self.visit += time - self._seen > EAGER or head.box.gap(self.box) > NEAR
        self._frame = frame if head else None
        if head:
            self.box, self._seen = head.box, time
        return head

    def _choose(self, heads: list[Head], time: float) -> Head | None:
        """Pick our head from those found in a frame."""
        if not (last := self.box):
            if point := self.point:
                heads = sorted(heads, key=lambda head: _reach(head.box, point))
                heads = heads if heads and _reach(heads[0].box, point) < 1 else []
            if heads:
                self._note_others(heads, heads[0].box, time)
            return heads[0] if heads else None

        alone = len(heads) == 1 and time - self._company > GONE

        def is_ours(box: Box) -> bool:
            theirs = min((box.gap(other) for other in self.others), default=math.inf)
            return box.gap(last) < min(NEAR, theirs) or (alone and theirs > NEAR)

        candidates = [head for head in heads if is_ours(head.box)]
        ours = min(candidates, key=lambda head: head.box.gap(last), default=None)
        self._note_others(heads, ours.box if ours else None, time)
        return ours

    def _note_others(self, heads: list[Head], ours: Box | None, time: float) -> None:
        """Move the other people's boxes to where they are now, and add any newcomers."""
        now = [head.box for head in heads if not ours or head.box.gap(ours) > SAME]
        unseen = [old for old in self.others if all(old.gap(box) > 2 * SAME for box in now)]
        self.others = now + unseen
        self._company = time if now else self._company


def _reach(box: Box, point: Point) -> float:
    """The distance from a box's centre to a point, in box sides."""
    return box.gap(Box(*point, box.size))
