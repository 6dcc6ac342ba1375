"""Looking for newcomers in a video. A search costs as much as many looks, so it is rationed."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from workbench.heads.finder import LIKELY, Detection, HeadFinder, overlap
from workbench.yaw.boxes import Box, Head, to_grey

AREA = 640 * 360  # pixels at which a thorough search scans; a quick one scans a quarter at most
THOROUGH = 16  # one search in so many is thorough
PAUSE = 0.3  # seconds between searches
WAITING = 0.1  # the same while nobody is in view
EAGER = 0.6  # seconds after a loss in which all of the picture is searched, changed or not

CELLS = 32  # across and down a thumbnail
CHANGE = 20  # grey levels by which a cell must change to be searched

Region = tuple[slice, slice]


class Searcher:
    """Searches a few times a second where the picture has changed, and now and then everywhere."""

    def __init__(self, finder: HeadFinder) -> None:
        self.finder = finder
        self._count = 0
        self._searched = self._lost = -math.inf  # the times of the last search and the last loss
        self._unsettled: float | None = None  # and of the start or the last loss
        self._thumbnail = np.zeros((CELLS, CELLS), np.uint8)  # at the last search

    def newcomers(
        self, frame: np.ndarray, time: float, known: Sequence[Head], lost: bool
    ) -> list[Detection]:
        """Heads other than those `known`, if a search is due. `lost`: one has just gone."""
        if lost:
            self._lost = time
        if lost or self._unsettled is None:
            self._unsettled = time
        pause = min(0.45 * (time - self._unsettled), PAUSE if known else WAITING)
        if time - self._searched < pause:
            return []
        thorough = lost or self._count % THOROUGH == 0
        before, self._thumbnail = self._thumbnail, thumbnail(frame)
        self._searched = time
        self._count += 1

        region: Region | None = np.s_[0:, 0:]
        if not thorough and time - self._lost > EAGER:
            region = changed(cv2.absdiff(before, self._thumbnail), known, frame.shape)
        return self._search(frame, region, known, thorough) if region else []

    def _search(
        self, frame: np.ndarray, region: Region, known: Sequence[Head], thorough: bool
    ) -> list[Detection]:
        grey = to_grey(frame[region])
        share = frame[region].size / frame.size
        area = min(AREA, frame.shape[0] * frame.shape[1]) * (
            share if thorough else min(share, 1 / 4)
        )
        top, left = region[0].start, region[1].start
        places = [
            place._replace(box=Box(place.box.x + left, place.box.y + top, place.box.size))
            for place in self.finder.candidates(grey, area, LIKELY)
        ]
        places = [place for place in places if is_apart(place.box, known)]
        heads = self.finder.confirm(frame, places, misses=6 if thorough else 2)
        if thorough and not known and not heads:
            heads = self.finder.confirm(frame, self.finder.upside_down(grey, area / 4), misses=2)
        return [head for head in heads if is_apart(head.box, known)]


def thumbnail(frame: np.ndarray) -> np.ndarray:
    """The brightness (CELLS, CELLS), from 4 pixels of each cell."""
    sampled = cv2.resize(frame, (2 * CELLS, 2 * CELLS), interpolation=cv2.INTER_NEAREST)
    return cv2.resize(to_grey(sampled), (CELLS, CELLS), interpolation=cv2.INTER_AREA)


def changed(change: np.ndarray, known: Sequence[Head], shape: tuple[int, ...]) -> Region | None:
    """The part of a frame about the cells that have changed, other than by the people `known`."""
    height, width = shape[0] / CELLS, shape[1] / CELLS  # of a cell
    rows, columns = np.nonzero(change > CHANGE)
    y, x = (rows + 0.5) * height, (columns + 0.5) * width
    for head in known:
        across, down = abs(x - head.box.x) / head.box.size, (y - head.box.y) / head.box.size
        theirs = (down > -1.1) & (across < np.where(down < 0.5, 0.9, 1.6))  # head and shoulders
        y, x = y[~theirs], x[~theirs]
    if len(y) == 0:
        return None
    top, left = max(y.min() - 3 * height, 0), max(x.min() - 3 * width, 0)
    return np.s_[int(top) : int(y.max() + 3 * height) + 1, int(left) : int(x.max() + 3 * width) + 1]


def is_apart(box: Box, heads: Sequence[Head]) -> bool:
    return not any(overlap(box, head.box) for head in heads)
