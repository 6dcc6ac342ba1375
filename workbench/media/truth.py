"""Laying a table of labels over a clip's frames."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from workbench.errors import InputError
from workbench.media.base import Clip, Part
from workbench.media.folders import files_named
from workbench.media.tables import ANGLE_COLUMNS, Labels, read_labels

BRIDGE = 0.25  # seconds; labels at most this far apart are interpolated between


def true_angles(clip: Clip, labels: Labels) -> pd.DataFrame:
    """A row a frame: `yaw_deg`, with `pitch_deg` and `roll_deg` if the table has them.

    Pictures are matched by `file`, and a video's frames by `frame` or else by `time_s`.
    A frame with no label is NaN.
    """
    return lay_over(clip, read_labels(labels)).filter(ANGLE_COLUMNS)


def true_yaw(clip: Clip, labels: Labels) -> np.ndarray:
    """The label of each frame in degrees (n,), NaN where it has none."""
    return true_angles(clip, labels)["yaw_deg"].to_numpy(copy=True)


def files_in(table: pd.DataFrame, others: Iterable, folder: Path | None = None) -> pd.Series:
    """`files_named` for a table of labels. Its names start from `folder`, or else from its own."""
    try:
        return files_named(table["file"], folder or table.attrs["path"].parent, others)
    except InputError as error:
        raise InputError(f"{table.attrs['path']}: {error}") from None


def lay_over(clip: Clip, table: pd.DataFrame) -> pd.DataFrame:
    """Each frame's angles, and the `line` of the table that is nearest; 0 where there is none."""
    if isinstance(clip, Part):
        whole = lay_over(clip.whole, table)
        return whole.iloc[clip.first : clip.first + len(clip)].reset_index(drop=True)
    table, paths = table.dropna(subset="yaw_deg"), clip.paths or list(filter(None, [clip.path]))
    if "file" in table and paths:
        table = table.assign(file=files_in(table, paths))
        table = table[table["file"] == clip.path.resolve()] if clip.path else table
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
    for name, angle in table.filter(ANGLE_COLUMNS).items():
        frames[name] = np.where(labelled, np.interp(places, np.arange(len(table)), angle), np.nan)
    return frames


def _places(clip: Clip, table: pd.DataFrame) -> np.ndarray:
    """For each frame its row's position: 2.5 is half-way between two rows, and NaN is none."""
    places = np.full(len(clip), np.nan)
    if "file" in table and clip.paths:
        rows = dict(zip(table["file"], range(len(table)), strict=True))
        places[:] = [rows.get(path.resolve(), np.nan) for path in clip.paths]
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
