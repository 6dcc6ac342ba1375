"""A copy of a video with the answers drawn in."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from workbench.errors import InputError
from workbench.errors.outputs import check_output
from workbench.media.folders import COPY_TITLE, is_recording
from workbench.media.output import write_video
from workbench.plots.heads import annotated, annotated_all
from workbench.tracking.tracks import Track


def check_copy(path: str | Path, inputs: Iterable[str] = ()) -> None:
    """Refuse a place where a copy must not go. It may replace an earlier copy, but no recording."""
    check_output(path, "video", inputs)
    if Path(path).exists() and Path(path).stat().st_size and is_recording(Path(path)):
        raise InputError(f"{path}: this video is not an annotated copy; choose another name")


def save_copy(path: str | Path, frames: Iterable[np.ndarray], tracks: Track | list[Track]) -> None:
    """Write the RGB frames that were tracked, with one person's answers or a list of people's.

    The copy begins at 0 seconds, and keeps the spacing of the frames.
    """

    def drawn(number: int, frame: np.ndarray) -> np.ndarray:
        if isinstance(tracks, Track):
            return annotated(frame, tracks[number])
        people = {each.person: each[number] for each in tracks}
        return annotated_all(frame, {who: one for who, one in people.items() if one.box})

    check_copy(path)
    times = (tracks if isinstance(tracks, Track) else tracks[0]).time
    times = times - times[0]
    fps = (len(times) - 1) / times[-1] if times[-1] else 30
    pictures = (drawn(number, frame) for number, frame in enumerate(frames))
    write_video(path, pictures, times, fps=fps, crf=24, quick=True, title=COPY_TITLE)
