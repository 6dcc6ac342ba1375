"""Videos, folders of pictures and arrays of frames, all behind one lazy sequence."""

import os
import threading
import warnings
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from av.video.reformatter import VideoReformatter
from PIL.Image import Image

from workbench.errors import InputError
from workbench.media import decoding
from workbench.media.inputs import check_size, local_file
from workbench.media.pictures import is_picture, list_pictures, read_picture
from workbench.media.seeking import Index, Seeker, make_index


class Clip(ABC):
    """A sequence of upright RGB uint8 frames, read when they are asked for.

    name: the name of the file or folder.
    times: (n,) seconds from the first frame.
    fps: the mean frame rate. Photos count as one a second.
    files: the names of the pictures if they are independent photos, else None.
    path, paths: the video's file, or each picture's; None where there is none.
    unreadable: for each picture met so far that could not be read, by frame number, why.
    notes: the warnings given so far, such as of a damaged frame.
    expected: about how many frames there are, if that is known without reading the file.
    """

    name: str
    files: list[str] | None = None
    path: Path | None = None
    paths: list[Path] | None = None
    expected: int | None = None

    def __init__(self, name: str) -> None:
        self.name = name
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
    @abstractmethod
    def fps(self) -> float: ...

    @abstractmethod
    def stream(self, grey: bool = False) -> Iterator[tuple[float, np.ndarray]]:
        """Yield (seconds, frame) in one pass. With `grey`, a frame may be a read-only 2-D view."""

    @abstractmethod
    def _frame(self, number: int) -> np.ndarray: ...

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
        super().__init__(path.name)
        first, stream, container = decoding.first_frame(path)
        with container:
            aspect = float(stream.sample_aspect_ratio or 1)
            self._rate = fps or float(stream.guessed_rate or 25)
            seconds = (container.duration or 0) / 1e6
            self.expected = stream.frames or round(seconds * (stream.average_rate or 0)) or None
        if fps and first.pts is not None:
            self._note(f"{path}: its own timestamps are used, not fps={fps:g}")
        check_size(path, round(first.width * aspect), first.height)
        self.path: Path = path.absolute()
        self._threads = threads
        self._display = decoding.Display(first, aspect)
        self._lock, self._scaler = threading.RLock(), VideoReformatter()
        self._last: tuple[int, Any] = -1, None

    @cached_property
    def _index(self) -> Index:
        return make_index(self.path, self._rate, self._threads)

    @cached_property
    def _seeker(self) -> Seeker:
        return Seeker(self.path, self._index, self._threads)

    @property
    def times(self) -> np.ndarray:
        return self._index.times

    @property
    def fps(self) -> float:
        return (len(self) - 1) / float(self.times[-1]) if self.times[-1] else self._rate

    def stream(self, grey: bool = False) -> Iterator[tuple[float, np.ndarray]]:
        container, stream = decoding.open_video(self.path, self._threads)
        scaler = VideoReformatter()
        with container:
            frames = decoding.decode(self.path, decoding.packets(self.path, stream), stream)
            whole = True
            for time, frame in decoding.timed(frames, stream, self._rate):
                if whole and frame.is_corrupt:
                    whole = False
                    self._note(f"{self.path}: damaged or truncated at {time:.2f} s; check it there")
                yield time, self._display(frame, grey, scaler)

    def _frame(self, number: int) -> np.ndarray:
        with self._lock:
            if self._last[0] != number:
                self._last = number, self._seeker.frame(number)
            return self._display(self._last[1], False, self._scaler)


class Stills(Clip):
    """Pictures on disk or arrays in memory: independent photos or, with `fps`, video frames.

    A file that cannot be read keeps its place as a blank frame, in which no head is found.
    """

    def __init__(self, name: str, items: Sequence[Any], fps: float | None) -> None:
        super().__init__(name)
        self._items, self._fps, self.expected = items, fps or 1.0, len(items)
        if _is_path(items[0]):
            self.paths = [Path(item) for item in items]
        if fps is None:
            self.files = [path.name for path in self.paths] if self.paths else [name]

    @cached_property
    def times(self) -> np.ndarray:
        return np.arange(len(self._items)) / self._fps

    @property
    def fps(self) -> float:
        return self._fps

    def stream(self, grey: bool = False) -> Iterator[tuple[float, np.ndarray]]:
        for number, time in enumerate(self.times.tolist()):
            frame = self._frame(number)
            convert = grey and _is_path(self._items[number])
            yield time, cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY) if convert else frame

    def _frame(self, number: int) -> np.ndarray:
        item = self._items[number]
        if not _is_path(item):
            return as_rgb(item, f"frame {number}")
        try:
            return read_picture(item)
        except InputError as error:
            blank = np.zeros(self._shape, np.uint8)
            self.unreadable[number] = str(error)
            self._note(str(error))
            return blank

    @cached_property
    def _shape(self) -> tuple[int, ...]:
        """The shape of the first readable picture. With none, the first one's fault is raised."""
        for item in self._items:
            with suppress(InputError):
                return read_picture(item).shape
        return read_picture(self._items[0]).shape


def as_rgb(image: Any, name: str = "the picture") -> np.ndarray:
    """Check an array from a user, and return it as (height, width, 3) uint8."""
    array = np.asarray(image)
    if array.dtype == np.uint8 and array.ndim == 2 and array.size:
        array = np.dstack([array] * 3)
    if array.dtype != np.uint8 or array.ndim != 3 or array.shape[2] != 3 or not array.size:
        raise InputError(
            f"{name}: {array.dtype} of shape {array.shape} is not a picture; "
            "give RGB uint8 of shape (height, width, 3)"
        )
    check_size(name, array.shape[1], array.shape[0])
    return array


def _is_path(source: object) -> bool:
    return isinstance(source, str | os.PathLike)


def open_clip(source: Any, fps: float | None = None, *, threads: int = 0) -> Clip:
    """Open a video, a folder of pictures, one picture, or a sequence of RGB frames or of paths.

    Pictures are independent photos unless `fps` makes them the frames of a video. Frames in
    memory need `fps`. A video keeps its own timestamps, and `threads` decode it (0: automatic).
    """
    if isinstance(source, Clip):
        return source
    if fps is not None and not 0 < fps < np.inf:
        raise InputError(f"fps={fps} is not a frame rate; give a number above 0")
    if _is_path(source):
        folder = Path(os.path.expanduser(source))  # noqa: PTH111
        if source and os.path.isdir(folder):  # noqa: PTH112
            if not (pictures := list_pictures(folder.absolute())):
                raise InputError(f"{source}: no pictures in this folder; name a video or add some")
            return Stills(folder.resolve().name, pictures, fps)
        path = local_file(source)
        if is_picture(path):
            read_picture(path)
            return Stills(path.name, [path.absolute()], fps)
        return Video(path, fps, threads)
    shape: Any = getattr(source, "shape", ())
    if len(shape) == 2 or (len(shape) == 3 and shape[2] <= 4) or isinstance(source, Image):
        return Stills("picture", [as_rgb(source)], fps)
    if not isinstance(source, Iterable):
        raise InputError(f"{type(source).__name__} is not a clip; give a path or RGB frames")
    items: Any = source if isinstance(source, Sequence | np.ndarray) else list(source)
    if len(items) == 0:
        raise InputError("the sequence of frames is empty; give at least one")
    if not _is_path(items[0]):
        as_rgb(items[0], "frame 0")
        if fps is None and len(items) > 1:
            raise InputError("frames in memory have no times; give their rate, as in fps=30")
    return Stills("frames", items, fps)
