"""What every clip can do, and a part of one."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Self

import numpy as np

from workbench.errors import InputError, check_number

ROUNDING = 1e-6  # seconds; a time that is copied from a CSV still names its frame


Numbered = Iterator[tuple[int, float, np.ndarray]]  # each frame's number, seconds and pixels


class Clip(ABC):
    """A sequence of upright RGB uint8 frames, read when they are asked for.

    name: the name of the file or folder.
    times: (n,) seconds from the file's first frame.
    fps: the mean frame rate. Photos count as one a second.
    files: the names of the pictures if they are independent photos, else None.
    path, paths: the video's file, or each picture's; None where there is none.
    unreadable: for each picture met so far that could not be read, by frame number, why.
    broken: whether a picture could not be read, or the video was found damaged or cut short.
    notes: the warnings given so far, such as of where it is broken.
    expected: about how many frames there are, if that is known without reading the file.
    span, first: for a part, its start and end, and the file's number for its first frame.
    """

    name: str
    files: list[str] | None = None
    path: Path | None = None
    paths: list[Path] | None = None
    expected: int | None = None
    span: tuple[float | None, float | None] = (None, None)
    first = 0
    broken = False

    def __init__(self, name: str, rate: float) -> None:
        self.name, self._rate = name, rate  # frames a second, as stated
        self.unreadable: dict[int, str] = {}
        self.notes: list[str] = []

    def _note(self, message: str) -> None:
        if message not in self.notes:
            self.notes.append(message)
            warnings.warn(message, stacklevel=4)

    @property
    @abstractmethod
    def times(self) -> np.ndarray: ...

    @property
    def fps(self) -> float:
        return self._rate

    @abstractmethod
    def _from(self, start: float, grey: bool) -> Numbered:
        """The frames from `start` seconds on, with as little work as can be on those before."""

    @abstractmethod
    def _frame(self, number: int) -> np.ndarray: ...

    def stream(self, grey: bool = False) -> Iterator[tuple[float, np.ndarray]]:
        """Yield (seconds, frame) in one pass. With `grey`, a frame may be a read-only 2-D view."""
        return ((time, frame) for _, time, frame in self._from(0, grey))

    def part(self, start: float | None = None, end: float | None = None) -> "Clip":
        """The frames from `start` seconds up to, but not including, `end`. They keep their times.

        >>> from workbench import open_clip
        >>> open_clip(np.zeros((5, 48, 64, 3), np.uint8), fps=10).part(0.1, 0.3).times
        array([0.1, 0.2])
        """
        return self if start is None and end is None else Part(self, start, end)

    def close(self) -> None:  # noqa: B027 (only a video holds a file open)
        """Let go of the file. It is opened again if another frame is asked for."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __len__(self) -> int:
        return len(self.times)

    def __bool__(self) -> bool:
        return True

    def __iter__(self) -> Iterator[np.ndarray]:
        return (frame for _, frame in self.stream())

    def __getitem__(self, number: int | slice) -> Any:
        """One (height, width, 3) frame, or a list of them for a slice."""
        numbers = range(len(self))
        if isinstance(number, slice):
            return [self._frame(i) for i in numbers[number]]
        if not -len(self) <= number < len(self):
            raise IndexError(f"{self.name} has frames 0 to {len(self) - 1}, not {number}")
        return self._frame(numbers[number])

    def __repr__(self) -> str:
        kind = "photos" if self.files else f"frames at {self.fps:.4g} a second"
        return f"<Clip {self.name!r}: {len(self)} {kind}>"


class Part(Clip):
    """A stretch of the clip `whole`. `part[0]` is frame `first` of the file."""

    def __init__(self, whole: Clip, start: float | None, end: float | None) -> None:
        check_span(start, end)
        if whole.files:
            raise InputError(
                f"{whole.name}: photos have no times; leave start and end out, or give their fps"
            )
        if isinstance(whole, Part):
            raise InputError(f"{whole.name}: this is a part already; take a part of the whole clip")
        super().__init__(whole.name, whole._rate)
        self.whole, self.path, self.span = whole, whole.path, (start, end)
        self.notes, self.unreadable = whole.notes, whole.unreadable
        self._start, self._end = (start or 0) - ROUNDING, (end or np.inf) - ROUNDING
        self._listing: tuple[int, np.ndarray] | None = None  # `first` and `times`
        if whole.expected:
            stop = min(self._end * self._rate, whole.expected)
            self.expected = max(round(stop - self._start * self._rate), 1)

    @property
    def first(self) -> int:  # type: ignore[override]
        return self._listed()[0]

    @property
    def times(self) -> np.ndarray:
        return self._listed()[1]

    @property
    def fps(self) -> float:
        return self.whole.fps

    @property
    def broken(self) -> bool:  # type: ignore[override]
        return self.whole.broken

    def close(self) -> None:
        self.whole.close()

    def _from(self, start: float, grey: bool) -> Numbered:
        times: list[float] = []
        first = 0
        for number, time, pixels in self.whole._from(self._start, grey):
            if time >= self._end:
                break
            first = first if times else number
            times.append(time)
            yield number, time, pixels
        self._list(first, np.array(times))

    def _frame(self, number: int) -> np.ndarray:
        return self.whole[self.first + number]

    def _listed(self) -> tuple[int, np.ndarray]:
        """What the last pass found or, before there has been one, what the whole clip lists."""
        if self._listing:
            return self._listing
        first, stop = np.searchsorted(self.whole.times, [self._start, self._end])
        return self._list(int(first), self.whole.times[first:stop])

    def _list(self, first: int, times: np.ndarray) -> tuple[int, np.ndarray]:
        if not len(times):
            start, end = self.span
            where = f"from {start or 0:g} s " + (f"to {end:g} s" if end else "on")
            last = f", whose last is at {self.whole.times[-1]:g} s" if self.path else ""
            raise InputError(f"{self.name}: no frame {where}; give seconds within the clip{last}")
        self._listing = first, times
        return self._listing


def check_span(start: float | None, end: float | None) -> None:
    """Refuse a start and an end that could be no part of any clip."""
    for name, seconds in {"start": start, "end": end}.items():
        if seconds is not None:
            check_number(name, seconds, 0.0, 1e7)
    if end is not None and end <= (start or 0):
        raise InputError(f"end={end:g} is not after the start; give seconds from the first frame")
