"""Writing tables and videos."""

import os
from collections.abc import Iterable
from fractions import Fraction
from itertools import count
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import av
import numpy as np
from av.video.reformatter import ColorRange, VideoReformatter

from workbench.errors import InputError
from workbench.errors.outputs import atomic

if TYPE_CHECKING:
    import pandas as pd

FORMULA_STARTS = ("=", "+", "-", "@")
BT709 = 1  # FFmpeg's number for those colours. Players guess the colours of a file that names none.
_CLOCK = Fraction(1, 90000)
_CODECS = {".mp4": "libx264", ".mov": "libx264", ".mkv": "libx264", ".webm": "libvpx-vp9"}
_QUICK = {
    "libx264": {"preset": "superfast"},
    "libvpx-vp9": {"deadline": "realtime", "cpu-used": "8"},
}


def as_text(value: object) -> object:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    if not isinstance(value, str):
        return value
    value = value.replace("\r", "\n")  # Left unquoted, a carriage return would start a row.
    return f"'{value}" if value.lstrip().startswith(FORMULA_STARTS) else value


def csv_text(table: "pd.DataFrame") -> str:
    """A table without its index, to six decimals, with NaN as an empty cell."""
    safe = table.round(6)
    for column in safe.select_dtypes(exclude="number"):
        safe[column] = safe[column].map(as_text)
    text = safe.rename(columns=as_text).to_csv(index=False, lineterminator="\n")
    return text.encode(errors="backslashreplace").decode()  # A file's name may be no Unicode.


def write_csv(table: "pd.DataFrame", target: str | Path | IO[str], kind: str) -> None:
    """Write a "track" or a "table of events". It may replace only one of the same `kind`."""
    if isinstance(target, str | os.PathLike):
        with atomic(target, kind) as scratch:
            scratch.write_bytes(csv_text(table).encode())
    else:
        target.write(csv_text(table))


def write_video(
    path: str | Path,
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
        encoder.colorspace = encoder.color_primaries = encoder.color_trc = BT709
        stamp, scaler = -1, VideoReformatter()
        for image, time in zip(frames, times, strict=False):
            if stamp < 0:
                encoder.height, encoder.width = (side + side % 2 for side in image.shape[:2])
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(image), "rgb24")
            frame = scaler.reformat(
                frame,
                encoder.width,
                encoder.height,
                "yuv420p",
                dst_colorspace=BT709,
                dst_color_range=ColorRange.MPEG,
            )
            stamp = max(round(time / _CLOCK), stamp + 1)  # The encoder refuses a repeated time.
            frame.pts, frame.time_base = stamp, _CLOCK
            container.mux(stream.encode(frame))
        if stamp < 0:
            raise InputError(f"{path}: there are no frames to write; give at least one")
        container.mux(stream.encode(None))
