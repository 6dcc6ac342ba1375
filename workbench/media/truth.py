"""Laying a table of labels over a clip's frames."""

import os
import unicodedata
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from workbench.errors import InputError
from workbench.media.base import Clip, Part
from workbench.media.clips import open_clip
from workbench.media.inputs import is_video, local_file
from workbench.media.pictures import is_picture
from workbench.media.tables import ANGLES, read_labels

BRIDGE = 0.25  # seconds; labels at most this far apart are interpolated between

Labels: TypeAlias = str | os.PathLike | pd.DataFrame  # a path, or what `read_labels` returned


def true_angles(clip: Clip, labels: Labels) -> pd.DataFrame:
    """A row a frame: `yaw_deg`, with `pitch_deg` and `roll_deg` if the table has them.

    Pictures are matched by `file`, and a video's frames by `frame` or else by `time_s`.
    A frame with no label is NaN.
    """
    return lay_over(clip, _labelled_rows(labels)).filter(ANGLES)


def true_yaw(clip: Clip, labels: Labels) -> np.ndarray:
    """The label of each frame in degrees (n,), NaN where it has none."""
    return true_angles(clip, labels)["yaw_deg"].to_numpy(copy=True)


def labelled_clips(
    labels: Labels, source: Any = None, fps: float | None = None
) -> list[tuple[Clip, pd.DataFrame]]:
    """Open what a table labels, each with its rows: the photos as one clip, or every video.

    `source` is the video (by default the one of the table's name, beside it), or the folder
    that `file` is relative to (by default the table's).
    """
    sources = _sources(_labelled_rows(labels), source)
    clips = [(open_clip(given, fps), rows) for given, rows in sources]
    for clip, rows in clips:
        lay_over(clip, rows)  # Refuses labels that do not suit it now, and not after long work.
    return clips


def rows_of(video: Path, table: pd.DataFrame) -> pd.DataFrame:
    """A table's rows that name a video, or all of them if it has no column of files."""
    return table.iloc[_rows_naming([video], table)[0]] if "file" in table else table


def check_sign(yaw: np.ndarray, truth: np.ndarray, name: object) -> None:
    """Refuse labels that fall where the tracker's yaw rises."""
    both = np.isfinite(yaw + truth)
    yaw, truth = yaw[both], truth[both]
    if (
        both.sum() > 2
        and yaw.std() > 2
        and truth.std() > 0
        and np.corrcoef(yaw, truth)[0, 1] < -0.3
    ):
        raise InputError(
            f"{name}: the labels have the opposite sign to ours, in which yaw is positive when "
            "the nose points to image-left; negate yaw_deg"
        )


def _labelled_rows(labels: Labels) -> pd.DataFrame:
    table = labels if isinstance(labels, pd.DataFrame) else read_labels(labels)
    table = table.dropna(subset="yaw_deg")
    table.attrs.setdefault("path", Path("the labels"))
    return table


def _sources(table: pd.DataFrame, source: Any) -> list[tuple[Any, pd.DataFrame]]:
    """What to open, each with its rows."""
    path = table.attrs["path"]
    is_folder = isinstance(source, str | os.PathLike) and Path(source).is_dir()
    if "file" not in table or not (source is None or is_folder):
        return [(_video_named(path.with_suffix("")) if source is None else source, table)]
    folder = Path(source or path.parent)
    files = {cell: _find(_cell_path(cell, folder)) for cell in table["file"].unique()}
    table = table.assign(file=[str(files[cell]) for cell in table["file"]])
    if all(map(is_picture, files.values())):
        return [(list(table["file"].unique()), table)]
    return list(table.groupby("file"))


def _cell_path(cell: str, folder: Path) -> Path:
    """The path that a `file` cell means, with either kind of slash."""
    return folder / cell.replace("\\", "/")


def _find(path: Path) -> Path:
    """The file meant, though its accents be split as on a Mac, or a video's suffix left off."""
    for spelling in (str(path), unicodedata.normalize("NFD", str(path))):
        if os.path.isfile(spelling):  # noqa: PTH113 (pathlib's raises on a name that is too long)
            return Path(spelling).resolve()
    return local_file(path) if is_picture(path) or is_video(path) else _video_named(path).resolve()


def _video_named(stem: Path) -> Path:
    videos = filter(is_video, stem.parent.glob("*"))
    found = [video for video in videos if _parts(video.with_suffix("")) == _parts(stem)]
    if len(found) != 1:
        raise InputError(f"{stem}: {len(found)} videos have this name; name one, as with --video")
    return found[0]


def _parts(path: Path) -> tuple[str, ...]:
    return Path(unicodedata.normalize("NFC", str(path))).parts


def lay_over(clip: Clip, table: pd.DataFrame) -> pd.DataFrame:
    """Each frame's angles, and the `line` of the table that is nearest; 0 where there is none."""
    if isinstance(clip, Part):
        whole = lay_over(clip.whole, table)
        return whole.iloc[clip.first : clip.first + len(clip)].reset_index(drop=True)
    if clip.path:
        table = rows_of(clip.path, table)
    if "time_s" in table:
        table = table.sort_values("time_s")
    places = _places(clip, table)
    labelled = np.isfinite(places)
    if not labelled.any():
        raise InputError(
            f"{table.attrs['path']}: no row matches {clip.name}; label photos by file, and a "
            "video by frame or time_s, with its own name in any column of files or videos"
        )
    frames = pd.DataFrame({"line": np.zeros(len(clip), int)})
    frames.loc[labelled, "line"] = table.index[places[labelled].round().astype(int)]
    for name, angle in table.filter(ANGLES).items():
        frames[name] = np.where(labelled, np.interp(places, np.arange(len(table)), angle), np.nan)
    return frames


def _places(clip: Clip, table: pd.DataFrame) -> np.ndarray:
    """For each frame its row's position: 2.5 is half-way between two rows, and NaN is none."""
    places = np.full(len(clip), np.nan)
    if "file" in table and clip.paths:
        places[:] = [rows[0] if rows else np.nan for rows in _rows_naming(clip.paths, table)]
    elif "frame" in table:
        if table["frame"].max() >= len(clip):
            raise InputError(
                f"{table.attrs['path']}: it labels frame {table['frame'].max()}, but {clip.name} "
                f"has frames 0 to {len(clip) - 1}; count from 0, and check that it is this video's"
            )
        places[table["frame"].to_numpy()] = np.arange(len(table))
    elif "time_s" in table and len(table):
        places = _places_in_time(clip, table)
    return places


def _rows_naming(paths: list[Path], table: pd.DataFrame) -> list[list[int]]:
    """For each path, the rows that give it from the table's folder, or give its last parts."""
    rows: dict[tuple[str, ...], list[int]] = {}
    for cell, numbers in table.groupby("file").indices.items():
        whole = _cell_path(cell, table.attrs["path"].parent).resolve()
        for parts in {_parts(whole), _parts(_cell_path(cell, Path()))}:
            rows.setdefault(parts, []).extend(numbers)

    def naming(path: Path) -> list[int]:
        for parts in (_parts(path), _parts(path.with_suffix(""))):
            for first in range(len(parts)):
                if parts[first:] in rows:
                    return rows[parts[first:]]
        return []

    return [naming(path.resolve()) for path in paths]


def _places_in_time(clip: Clip, table: pd.DataFrame) -> np.ndarray:
    """Frames between close labels lie between their rows. A lone label takes the nearest frame."""
    times, rows = table["time_s"].to_numpy(), np.arange(len(table))
    frames, slack = clip.times, 0.51 / clip.fps
    inside = (times >= -slack) & (times <= frames[-1] + 2 * slack)
    if inside.mean() < 0.5:
        raise InputError(
            f"{table.attrs['path']}: its times run from {times[0]:g} to {times[-1]:g}, but "
            f"{clip.name} ends at {frames[-1]:.2f} s; give seconds from the first frame"
        )
    places = np.full(len(frames), np.nan)
    nearest = np.interp(times[inside], frames, np.arange(len(frames))).round().astype(int)
    places[nearest] = rows[inside]
    gaps = np.diff(times, prepend=-np.inf, append=np.inf)
    bridged = (gaps[np.searchsorted(times, frames)] <= BRIDGE) | np.isin(frames, times)
    return np.where(bridged, np.interp(frames, times, rows), places)
