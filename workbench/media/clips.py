"""Opening a video, a folder of pictures or an array of frames as one kind of sequence."""

import os
from collections.abc import Iterable, Sequence
from itertools import chain, islice
from numbers import Real
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from PIL.Image import Image

from workbench.errors import InputError
from workbench.media.base import Clip
from workbench.media.folders import videos_in
from workbench.media.inputs import local_file
from workbench.media.pictures import as_rgb, is_picture, list_pictures
from workbench.media.stills import Generated, Photo, Stills, is_path
from workbench.media.video import Video

Source: TypeAlias = Clip | str | os.PathLike | Image | Iterable  # whatever `open_clip` takes


def open_clip(source: Source, fps: float | None = None, *, threads: int = 0) -> Clip:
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
    if isinstance(source, str | os.PathLike):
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
        if fps is None and videos_in(folder):
            raise InputError(
                f"{source}: this folder holds videos; name one of them, or move its photos to a "
                "folder of their own"
            )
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
    items = (item if is_path(item) else as_rgb(item, "a frame").copy() for item in source)
    first = list(islice(items, 2))
    if not first:
        raise InputError("the sequence of frames is empty; give at least one")
    if is_path(first[0]):
        return Stills("frames", [*first, *items], fps)
    if len(first) == 1:
        return Stills("frames", first, fps)
    if fps is None:
        raise InputError("frames in memory have no times; give their rate, as in fps=30")
    if isinstance(source, Sequence | np.ndarray):
        return Stills("frames", source, fps)
    return Generated((as_rgb(item) for item in chain(first, items)), fps)
