"""Writing results: whole or not at all, and never over a file of another kind."""

import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from itertools import count
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, NamedTuple
from uuid import uuid4

import av
import numpy as np

from workbench.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

FORMULA_STARTS = ("=", "+", "-", "@")
_CLOCK = Fraction(1, 90000)
_CODECS = {".mp4": "libx264", ".mov": "libx264", ".mkv": "libx264", ".webm": "libvpx-vp9"}
_QUICK = {
    "libx264": {"preset": "superfast"},
    "libvpx-vp9": {"deadline": "realtime", "cpu-used": "8"},
}


class Kind(NamedTuple):
    """A kind of file that is written."""

    suffixes: tuple[str, ...]
    start: bytes  # a pattern that the first bytes of every such file match


KINDS = {
    "table": Kind((".csv",), rb"(?!%PDF|\s*[<{])[^\x00-\x08]*\Z"),  # text, but not a document
    "model": Kind((".npz",), rb"PK.{28}\w+\.npy"),
    "report": Kind((".html", ".htm"), rb"(?i)\s*<(!doctype html|html)"),
    "video": Kind(tuple(_CODECS), rb".{4}ftyp(isom|mp4|qt)|\x1a\x45\xdf\xa3"),
    "notebook": Kind((".ipynb",), rb"\s*{"),
    "receipt": Kind((".json",), rb""),
}


def check_output(path: str | os.PathLike, kind: str, inputs: Iterable[Any] = ()) -> None:
    """Refuse, before any work is done, a place where a file of this `kind` must not go.

    The name must suit the kind. A file that is there must be of that kind, and none of `inputs`.
    """
    target = Path(path).resolve()
    with _writing(path):
        if target.is_dir():
            raise InputError(f"{path}: this is a folder; name a file in it")
        for given in filter(None, inputs):
            if target.exists() and Path(given).exists() and target.samefile(given):
                raise InputError(f"{path}: this is an input; choose another name for the output")
        suffixes = KINDS[kind].suffixes
        if Path(path).suffix.lower() not in suffixes:
            raise InputError(f"{path}: not a {kind}'s name; end it with {' or '.join(suffixes)}")
        if target.exists():
            if not _holds(target, kind):
                raise InputError(f"{path}: this file is not a {kind}; choose another name")
            if not os.access(target, os.W_OK):
                raise InputError(f"{path}: this file is read-only; choose another name")
        with _scratch(target) as trial:
            trial.touch()


@contextmanager
def atomic(path: str | os.PathLike, kind: str) -> Iterator[Path]:
    """Yield a scratch path with the same suffix, which replaces `path` if the block succeeds."""
    check_output(path, kind)
    target = Path(path).resolve()
    with _writing(path), _scratch(target) as scratch:
        yield scratch
        with scratch.open("rb+") as file:
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, scratch)
        scratch.replace(target)


def make_folder(path: Path) -> None:
    """Make a folder for outputs, with its parents."""
    with _writing(path):
        path.mkdir(parents=True, exist_ok=True)


def _holds(path: Path, kind: str) -> bool:
    """Whether a file is empty, or begins as this kind does."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        start = file.read(1024)
    return not start or re.match(KINDS[kind].start, start, re.DOTALL) is not None


@contextmanager
def _scratch(target: Path) -> Iterator[Path]:
    """A hidden name beside the target.

    On Windows, `tempfile` retries for hours in an unwritable folder, and its files are private.
    """
    scratch = target.with_name(f".partial-{uuid4().hex[:12]}{target.suffix}")
    try:
        yield scratch
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def _writing(path: str | os.PathLike) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = error.strerror or error
        raise InputError(f"{path}: cannot write here ({cause}); choose another place") from error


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
            atomic(target, "table") as scratch,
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
    times: Iterable[float] | None = None,
    *,
    fps: float = 30,
    crf: int = 20,
    quick: bool = False,
    title: str = "",
) -> None:
    """Write RGB frames as H.264 (VP9 in a .webm) at `times` in seconds, or evenly at `fps`.

    A lower `crf` gives a better and larger file, and `quick` a larger one sooner. Players show
    the `title`. Every frame is scaled to the size of the first, rounded up to even.
    """
    if times is None:
        times = (number / fps for number in count())
    with atomic(path, "video") as scratch, av.open(f"file:{scratch}", "w") as container:
        codec = _CODECS[Path(path).suffix.lower()]
        options = {"crf": str(crf), "g": "60"}  # A key frame every 60 keeps seeking quick.
        options |= _QUICK[codec] if quick else {}
        container.metadata["title"] = title
        stream: Any = container.add_stream(codec, Fraction(fps).limit_denominator(1001), options)
        encoder = stream.codec_context
        encoder.time_base, encoder.thread_type = _CLOCK, "AUTO"  # It works while frames are made.
        stamp = -1
        for image, time in zip(frames, times, strict=False):
            if stamp < 0:
                encoder.height, encoder.width = (side + side % 2 for side in image.shape[:2])
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(image), "rgb24")
            stamp = max(round(time / _CLOCK), stamp + 1)  # The encoder refuses a repeated time.
            frame.pts, frame.time_base = stamp, _CLOCK
            container.mux(stream.encode(frame))
        if stamp < 0:
            raise InputError(f"{path}: there are no frames to write; give at least one")
        container.mux(stream.encode(None))
