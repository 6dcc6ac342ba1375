"""A copy of a video with the answers drawn in."""

import os
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np

from workbench.errors import InputError
from workbench.media.decoding import Decoder
from workbench.media.output import check_output, write_video
from workbench.plots.heads import annotated, annotated_all
from workbench.results import Track

TITLE = "Head angles, drawn by workbench"  # in the file, to tell a copy from a recording


def check_copy(path: str | os.PathLike, inputs: Iterable[Any] = ()) -> None:
    """Refuse a place where a copy must not go. It may replace an earlier copy, but no recording."""
    check_output(path, "video", inputs)
    if Path(path).exists() and Path(path).stat().st_size:
        with closing(Decoder(Path(path), threads=1)) as video:
            if video.container.metadata.get("title") != TITLE:
                raise InputError(
                    f"{path}: this video is not an annotated copy; choose another name"
                )


def save_copy(
    path: str | os.PathLike, frames: Iterable[np.ndarray], tracks: Track | list[Track]
) -> None:
    """Write the RGB frames that were tracked, with one person's answers or a list of people's.

    The copy begins at 0 seconds, and keeps the spacing of the frames.
    """

    def drawn(number: int, frame: np.ndarray) -> np.ndarray:
        if isinstance(tracks, Track):
            return annotated(frame, tracks[number])
        present = [each for each in tracks if np.isfinite(each.yaw[number])]
        return annotated_all(frame, {each.person: each[number] for each in present})

    check_copy(path)
    times = (tracks if isinstance(tracks, Track) else tracks[0]).time
    times = times - times[0]
    fps = (len(times) - 1) / times[-1] if times[-1] else 30
    pictures = (drawn(number, frame) for number, frame in enumerate(frames))
    write_video(path, pictures, times, fps=fps, crf=24, quick=True, title=TITLE)
