"""From frames to samples: the first stage of every appearance method."""

from collections.abc import Iterable, Iterator
from functools import cache
from threading import get_ident
from typing import NamedTuple

import numpy as np
from tqdm.auto import tqdm

from workbench.heads.boxes import Box, crop
from workbench.heads.edges import PIXELS, edge_box
from workbench.heads.finder import HeadFinder
from workbench.heads.follow import HeadFollower, Point
from workbench.media.clips import Clip


class Observation(NamedTuple):
    """The head in one frame."""

    sample: np.ndarray  # what the templates are compared with
    box: Box
    roll: float = np.nan
    confidence: float = np.nan  # the head finder's; the edge crop has none
    visit: int = 0


class Observer:
    """Makes each frame's sample. `features` is "edges", "box" or "network", as in YawModel.

    In a video one head is followed; `photos` are each looked at afresh.
    """

    def __init__(
        self,
        features: str,
        pixels: int = PIXELS,
        point: Point | None = None,
        photos: bool = False,
        finder: HeadFinder | None = None,
    ) -> None:
        self.features, self.pixels, self.photos = features, pixels, photos
        self.follower = None if features == "edges" else HeadFollower(finder, point)

    def __call__(self, frame: np.ndarray, time: float = 0.0) -> Observation | None:
        if self.follower is None:
            box = edge_box(frame)
            return Observation(self._pixels(frame, box), box) if box else None
        if self.photos:
            self.follower = HeadFollower(self.follower.finder, self.follower.point)
        head = self.follower.update(frame, time)
        if head is None:
            return None
        sample = head.features if self.features == "network" else self._pixels(frame, head.box)
        return Observation(sample, head.box, head.roll, head.confidence, self.follower.visit)

    def _pixels(self, frame: np.ndarray, box: Box) -> np.ndarray:
        return crop(frame, box, self.pixels, grey=True)


def observe(
    clip: Clip,
    features: str,
    pixels: int = PIXELS,
    point: Point | None = None,
    finder: HeadFinder | None = None,
    progress: bool = False,
) -> Iterator[tuple[float, Observation | None]]:
    """Decode a clip once, and yield each frame's time and head."""
    photos = clip.files is not None
    observer = Observer(features, pixels, point, photos, finder or _finder(get_ident()))
    frames: Iterable[tuple[float, np.ndarray]] = clip.stream(grey=True)
    if progress:
        frames = tqdm(frames, clip.name, clip.expected, unit="frame", leave=False)
    for time, frame in frames:
        yield time, observer(frame, time)


@cache
def _finder(thread: int) -> HeadFinder:
    """Loading the networks takes longer than reading a photo, so each thread keeps its own."""
    return HeadFinder()
