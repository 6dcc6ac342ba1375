"""Videos, folders of pictures and arrays of frames, all behind one lazy sequence."""

import math
import os
import threading
import warnings
from abc import ABC, abstractmethod
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from functools import cached_property, partial
from itertools import chain, islice
from numbers import Real
from pathlib import Path
from typing import Any, Self
from weakref import WeakSet

import cv2
import numpy as np
from av import VideoFrame
from av.video.reformatter import VideoReformatter
from PIL.Image import Image

from workbench.errors import InputError, check_number
from workbench.media.decoding import Decoder, Display
from workbench.media.inputs import SIZE_LIMIT, check_size, local_file
from workbench.media.pictures import as_rgb, is_picture, list_pictures, read_picture
from workbench.media.seeking import Index, Seeker, index_from_packets, stamp_of

ROUNDING = 1e-6  # seconds; a time that is copied from a CSV still names its frame

Pixels = Callable[[bool], np.ndarray]  # gives one frame in RGB or, if passed True, perhaps in grey
Numbered = Iterator[tuple[int, float, Pixels]]  # each frame's number, seconds and pixels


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
    def _from(self, start: float) -> Numbered:
        """The frames from `start` seconds on, with as little work as can be on those before."""

    @abstractmethod
    def _frame(self, number: int) -> np.ndarray: ...

    def stream(self, grey: bool = False) -> Iterator[tuple[float, np.ndarray]]:
        """Yield (seconds, frame) in one pass. With `grey`, a frame may be a read-only 2-D view."""
        return ((time, pixels(grey)) for time, pixels in self.stream_either())

    def stream_either(self) -> Iterator[tuple[float, Pixels]]:
        """`stream`, for those who need some frames both in grey and in colour."""
        return ((time, pixels) for _, time, pixels in self._from(0))

    def part(self, start: float | None = None, end: float | None = None) -> "Clip":
        """The frames from `start` seconds up to, but not including, `end`. They keep their times.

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


class Video(Clip):
    """A video file. Its frames are listed only when `len`, `times` or indexing needs them."""

    def __init__(self, path: Path, fps: float | None, threads: int) -> None:
        with closing(Decoder(path, threads=1)) as decoder:
            # The decoder reports no size when it has refused the frames.
            first = next(decoder.decode(decoder.packets()), None) if decoder.codec.width else None
            stream = decoder.stream
            aspect = float(stream.sample_aspect_ratio or 1)
            super().__init__(path.name, fps or float(stream.guessed_rate or 25))
            seconds = (decoder.container.duration or 0) / 1e6
            self.expected = stream.frames or round(seconds * self._rate) or None
        if first is None:
            raise InputError(f"{path}: no frame of it decodes within {SIZE_LIMIT}; re-encode it")
        if fps and first.pts is not None:
            self._note(f"{path}: its own timestamps are used, not fps={fps:g}")
        check_size(path, round(first.width * aspect), first.height)
        self.path: Path = path.absolute()
        self._first, self._threads = first, threads
        self._display = Display(first, aspect)
        self._lock, self._scaler = threading.RLock(), VideoReformatter()
        self._index: Index | None = None
        self._seeker: Seeker | None = None
        self._readers: WeakSet[Decoder | Seeker] = WeakSet()
        self._last_number, self._last_frame = 0, first

    @property
    def times(self) -> np.ndarray:
        return self._listed().times

    @property
    def fps(self) -> float:
        return (len(self) - 1) / float(self.times[-1]) if self.times[-1] else self._rate

    def _from(self, start: float) -> Numbered:
        scaler = VideoReformatter()
        for number, time, frame in self._seek_and_decode(start) if start > 0 else self._decode():
            if time >= start:
                yield number, time, partial(self._display, frame, scaler=scaler)

    def close(self) -> None:
        with self._lock:
            for reader in self._readers:
                reader.close()
            self._seeker = None

    def _decode(self) -> Iterator[tuple[int, float, VideoFrame]]:
        """One pass over the file. It lists the frames as it goes, and has the last word on them."""
        stamps, times, keys = array("q"), array("d"), array("q")
        with closing(Decoder(self.path, self._threads)) as decoder:
            self._readers.add(decoder)
            for time, frame in decoder.timed_frames(self._rate):
                stamps.append(stamp_of(frame))
                times.append(time)
                if frame.key_frame:
                    keys.append(stamp_of(frame))
                if decoder.damaged:
                    self._broke("is damaged or cut short near", time)
                yield len(times) - 1, time, frame
        if decoder.damaged or decoder.cut_short:
            self._broke("stops short at", times[-1])
        self._index = Index(stamps, times, keys)

    def _seek_and_decode(self, start: float) -> Iterator[tuple[int, float, VideoFrame]]:
        """Begin at the key frame before `start`, if the file's packets tell the frames' numbers.

        If they do not, or a fault turns up, only decoding from the beginning can count the frames.
        """
        number = 0
        if index := self._listed_quickly():
            number = int(np.searchsorted(index.times, start))
            with closing(Seeker(self.path, index, self._threads)) as seeker:
                self._readers.add(seeker)
                while (frame := seeker.frame(number)) and not seeker.decoder.damaged:
                    yield number, float(index.times[number]), frame
                    number += 1
                if number == len(index.times):
                    next(seeker.frames, None)  # A file shows that it is cut short only at its end.
                    if seeker.decoder.cut_short:
                        self._broke("stops short at", index.times[-1])
                    return
        yield from islice(self._decode(), number, None)

    def _broke(self, how: str, time: float) -> None:
        if not self.broken:
            self.broken = True
            self._note(
                f"{self.path}: the recording {how} {time:.2f} s, and is read as far as it "
                "decodes; copy it again if you can"
            )

    def _listed(self) -> Index:
        return self._listed_quickly() or self._list_by_decoding()

    def _listed_quickly(self) -> Index | None:
        self._index = self._index or index_from_packets(self.path, self._first)
        return self._index

    def _list_by_decoding(self) -> Index:
        for _ in self._decode():
            pass
        return self._listed()

    def _frame(self, number: int) -> np.ndarray:
        with self._lock:
            if number != self._last_number:
                # A packet that was listed as a frame may turn out not to decode.
                frame = self._seek(self._listed(), number)
                frame = frame or self._seek(self._list_by_decoding(), number)
                if frame is None:
                    raise InputError(f"{self.path}: frame {number} does not decode; re-encode it")
                self._last_number, self._last_frame = number, frame
            return self._display(self._last_frame, False, self._scaler)

    def _seek(self, index: Index, number: int) -> VideoFrame | None:
        if self._seeker is None or self._seeker.index is not index:
            self._seeker = Seeker(self.path, index, self._threads)
            self._readers.add(self._seeker)
        return self._seeker.frame(number)


class Stills(Clip):
    """Pictures on disk or arrays in memory: independent photos or, with `fps`, video frames.

    A file that cannot be read keeps its place as a blank frame, in which no head is found.
    """

    def __init__(self, name: str, items: Sequence[Any] | np.ndarray, fps: float | None) -> None:
        super().__init__(name, fps or 1.0)
        self._items, self.expected = items, len(items)
        if _is_path(items[0]):
            self.paths = [Path(item) for item in items]
        if fps is None:
            self.files = [path.name for path in self.paths] if self.paths else [name]

    @cached_property
    def times(self) -> np.ndarray:
        return np.arange(len(self._items)) / self._rate

    def _from(self, start: float) -> Numbered:
        for number in np.flatnonzero(self.times >= start).tolist():
            yield number, number / self._rate, partial(self._pixels, number, self._frame(number))

    def _pixels(self, number: int, frame: np.ndarray, grey: bool) -> np.ndarray:
        convert = grey and _is_path(self._items[number])
        return cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY) if convert else frame

    def _frame(self, number: int) -> np.ndarray:
        item = self._items[number]
        if not _is_path(item):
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

    def _from(self, start: float) -> Numbered:
        for number, frame in enumerate(self._kept or self._take()):
            if number / self._rate >= start:
                yield number, number / self._rate, partial(lambda frame, _: frame, frame)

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

    def _from(self, start: float) -> Numbered:
        times: list[float] = []
        first = 0
        for number, time, pixels in self.whole._from(self._start):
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


def _is_path(source: object) -> bool:
    return isinstance(source, str | os.PathLike)


def open_clip(source: Any, fps: float | None = None, *, threads: int = 0) -> Clip:
    """Open a video, a folder of pictures, one picture, or an iterable of frames or of paths.

    Pictures are independent photos unless `fps` makes them the frames of a video. Frames in
    memory need `fps`. A video keeps its own timestamps, and `threads` decode it (0: automatic).

    >>> open_clip([np.zeros((48, 64, 3), np.uint8)] * 3, fps=10).times
    array([0. , 0.1, 0.2])
    """
    if fps is not None:
        if not isinstance(fps, Real) or isinstance(fps, bool) or not 0 < float(fps) < np.inf:
            raise InputError(f"fps={fps!r} is not a frame rate; give a number above 0")
        fps = float(fps)
    if isinstance(source, Clip):
        if fps and fps != source.fps:
            raise InputError(f"{source.name}: an open clip keeps its rate; give fps to open_clip")
        return source
    if _is_path(source):
        return _open_path(source, fps, threads)
    shape: Any = getattr(source, "shape", ())
    if len(shape) == 2 or (len(shape) == 3 and shape[2] <= 4) or isinstance(source, Image):
        return Stills("picture", [as_rgb(source)], fps)
    if not isinstance(source, Iterable):
        raise InputError(f"{type(source).__name__} is not a clip; give a path or RGB frames")
    return _open_items(source, fps)


def _open_path(source: str | os.PathLike, fps: float | None, threads: int) -> Clip:
    folder = Path(os.path.expanduser(source))  # noqa: PTH111
    if source and os.path.isdir(folder):  # noqa: PTH112
        pictures = list_pictures(folder.absolute())
        if not pictures:
            raise InputError(f"{source}: no pictures in this folder; name a video or add some")
        return Stills(folder.resolve().name, pictures, fps)
    path = local_file(source)
    if is_picture(path):
        return Photo(path, fps)
    return Video(path, fps, threads)


def _open_items(source: Any, fps: float | None) -> Clip:
    # Copies are taken, because a camera's loop may refill one buffer.
    items = (item if _is_path(item) else as_rgb(item, "a frame").copy() for item in source)
    first = list(islice(items, 2))
    if not first:
        raise InputError("the sequence of frames is empty; give at least one")
    if _is_path(first[0]):
        return Stills("frames", [*first, *items], fps)
    if len(first) == 1:
        return Stills("frames", first, fps)
    if fps is None:
        raise InputError("frames in memory have no times; give their rate, as in fps=30")
    if isinstance(source, Sequence | np.ndarray):
        return Stills("frames", source, fps)
    return Generated((as_rgb(item) for item in chain(first, items)), fps)
