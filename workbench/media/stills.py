"""Pictures on disk and frames in memory, as clips."""

import math
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from workbench.errors import InputError
from workbench.media.base import Clip, Numbered, Part, check_span
from workbench.media.pictures import as_rgb, read_picture


class Stills(Clip):
    """Pictures on disk or arrays in memory: independent photos or, with `fps`, video frames.

    A file that cannot be read keeps its place as a blank frame, in which no head is found.
    """

    def __init__(self, name: str, items: Sequence[Any] | np.ndarray, fps: float | None) -> None:
        super().__init__(name, fps or 1.0)
        self._items, self.expected = items, len(items)
        if is_path(items[0]):
            self.paths = [Path(item) for item in items]
        if fps is None:
            self.files = [path.name for path in self.paths] if self.paths else [name]

    @cached_property
    def times(self) -> np.ndarray:
        return np.arange(len(self._items)) / self._rate

    def _from(self, start: float, grey: bool) -> Numbered:
        for number in np.flatnonzero(self.times >= start).tolist():
            yield number, number / self._rate, self._frame(number)

    def _frame(self, number: int) -> np.ndarray:
        item = self._items[number]
        if not is_path(item):
            return as_rgb(item, f"frame {number}")
        try:
            return read_picture(item)
        except InputError as error:
            blank = np.zeros(self._shape, np.uint8)
            self.unreadable[number] = str(error)
            self.broken = True
            self._note(str(error))
            return blank

    @cached_property
    def _shape(self) -> tuple[int, ...]:
        """The shape of the first readable picture. With none, the first one's fault is raised."""
        for item in self._items:
            with suppress(InputError):
                return read_picture(item).shape
        return read_picture(self._items[0]).shape


class Photo(Stills):
    """One picture's file. It is read at once, so that a bad one is refused, and never again."""

    def __init__(self, path: Path, fps: float | None) -> None:
        super().__init__(path.name, [path.absolute()], fps)
        self._picture = read_picture(path)

    def _frame(self, number: int) -> np.ndarray:
        return self._picture.copy()


class Generated(Clip):
    """Frames from a generator. `stream` reads them once; `len` and indexing keep them all."""

    def __init__(self, frames: Iterator[np.ndarray], fps: float) -> None:
        super().__init__("frames", fps)
        self._frames: Iterator[np.ndarray] | None = frames
        self._kept: list[np.ndarray] = []

    def __repr__(self) -> str:
        return f"<Clip: generated frames at {self.fps:.4g} a second>"

    @cached_property
    def times(self) -> np.ndarray:
        self._kept = list(self._take())
        return np.arange(len(self._kept)) / self._rate

    def _from(self, start: float, grey: bool) -> Numbered:
        for number, frame in enumerate(self._kept or self._take()):
            if number / self._rate >= start:
                yield number, number / self._rate, frame

    def _frame(self, number: int) -> np.ndarray:
        return self._kept[number]

    def part(self, start: float | None = None, end: float | None = None) -> Clip:
        check_span(start, end)
        if self._kept or end is None:
            return super().part(start, end)
        enough = islice(self._take(), math.ceil(end * self._rate))  # A camera's frames never end.
        return Part(Generated(enough, self._rate), start, end)

    def _take(self) -> Iterator[np.ndarray]:
        if self._frames is None:
            raise InputError("a generator's frames can be read only once; give a list or a video")
        frames, self._frames = self._frames, None
        return frames


def is_path(source: object) -> bool:
    return isinstance(source, str | os.PathLike)
