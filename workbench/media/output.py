"""Writing results: whole or not at all, and with text that stays text."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, TYPE_CHECKING, Any

import av
import numpy as np

from workbench.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

FORMULA_STARTS = ("=", "+", "-", "@")
_CLOCK = Fraction(1, 90000)


def check_output(path: str | os.PathLike, inputs: Iterable[Any] = ()) -> None:
    """Refuse, before any work is done, an output that cannot be written or is one of `inputs`."""
    target = Path(path).resolve()
    with _writing(path):
        if target.is_dir():
            raise InputError(f"{path}: this is a folder; name a file in it")
        if not _is_stream(Path(path)):
            TemporaryDirectory(dir=target.parent, prefix=".").cleanup()
        if target.exists():
            if any(given and Path(given).exists() and target.samefile(given) for given in inputs):
                raise InputError(f"{path}: this is an input; choose another name for the output")
            if not os.access(target, os.W_OK):
                raise InputError(f"{path}: this file is read-only; choose another name")


def make_folder(path: Path) -> None:
    """Make a folder for outputs, with its parents."""
    with _writing(path):
        path.mkdir(parents=True, exist_ok=True)


def _is_stream(path: Path) -> bool:
    """Whether it is a pipe or a device, such as /dev/stdout, which must not be replaced."""
    return path.exists() and (not path.is_file() or str(path.parent) in ("/dev", "/dev/fd"))


@contextmanager
def _writing(path: str | os.PathLike) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        cause = error.strerror or error
        raise InputError(f"{path}: cannot write here ({cause}); choose another place") from error


@contextmanager
def atomic(path: str | os.PathLike) -> Iterator[Path]:
    """Yield a scratch path with the same name, which replaces `path` if the block succeeds."""
    check_output(path)
    target = Path(path).resolve()
    with _writing(path):
        if _is_stream(Path(path)):
            yield Path(path)
            return
        with TemporaryDirectory(dir=target.parent, prefix=".partial-") as folder:
            scratch = Path(folder) / Path(path).name
            yield scratch
            with scratch.open("rb+") as file:
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, scratch)
            scratch.replace(target)


def as_text(value: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    if not isinstance(value, str):
        return value
    value = value.replace("\r", "\n")  # Left unquoted, a carriage return would start a row.
    return f"'{value}" if value.lstrip().startswith(FORMULA_STARTS) else value


def write_csv(table: "pd.DataFrame", target: str | os.PathLike | IO[str]) -> None:
    """Write a table without its index, to six decimals, with NaN as an empty cell."""
    if isinstance(target, str | os.PathLike):
        with (
            atomic(target) as scratch,
            scratch.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file,
        ):
            return write_csv(table, file)
    safe = table.round(6)
    for column in safe.select_dtypes(exclude="number"):
        safe[column] = safe[column].map(as_text)
    return safe.rename(columns=as_text).to_csv(target, index=False, lineterminator="\n")


def write_video(
    path: str | os.PathLike,
    frames: Iterable[np.ndarray],
    times: Iterable[float] | float | None = None,
    *,
    fps: float = 30,
    crf: int = 20,
) -> None:
    """Write RGB frames as H.264 (VP9 in a .webm) at `times` in seconds, or evenly at `fps`.

    One number for `times` is taken as `fps`. A lower `crf` gives a better and larger file.
    Every frame is scaled to the size of the first, rounded up to even.
    """
    if times is None or not isinstance(times, Iterable):
        fps = times or fps
        times = (number / fps for number in count())
    codecs = {".mp4": "libx264", ".mov": "libx264", ".mkv": "libx264", ".webm": "libvpx-vp9"}
    if (codec := codecs.get(Path(path).suffix.lower())) is None:
        raise InputError(f"{path}: not a video's name; end it with one of {', '.join(codecs)}")
    with atomic(path) as scratch, av.open(f"file:{scratch}", "w") as container:
        options = {"crf": str(crf), "g": "60"}  # A key frame every 60 keeps seeking quick.
        stream: Any = container.add_stream(codec, Fraction(fps).limit_denominator(1001), options)
        stream.codec_context.time_base = _CLOCK
        stamp = -1
        for image, time in zip(frames, times, strict=False):
            if stamp < 0:
                stream.height, stream.width = (side + side % 2 for side in image.shape[:2])
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(image), "rgb24")
            stamp = max(round(time / _CLOCK), stamp + 1)  # The encoder refuses a repeated time.
            frame.pts, frame.time_base = stamp, _CLOCK
            container.mux(stream.encode(frame))
        if stamp < 0:
            raise InputError(f"{path}: there are no frames to write; give at least one")
        container.mux(stream.encode(None))
