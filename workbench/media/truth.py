"""Laying a table of labels over a clip's frames."""

import os
import unicodedata
from pathlib import Path

import numpy as np
import pandas as pd

from workbench.errors import InputError
from workbench.media.clips import Clip
from workbench.media.tables import read_labels

BRIDGE = 0.25  # seconds; labels at most this far apart are interpolated between


def true_yaw(clip: Clip, labels: str | os.PathLike | pd.DataFrame) -> np.ndarray:
    """The label of each frame in degrees (n,), NaN where it has none.

    `labels` is a table's path, or what `read_labels` returned. Pictures are matched by `file`,
    and a video's frames by `frame` or else by `time_s`.
    """
    table = labels if isinstance(labels, pd.DataFrame) else read_labels(labels)
    name = Path(table.attrs.get("path", "the labels"))
    table = table.dropna(subset="yaw_deg")
    if "file" in table and clip.path:
        table = table.iloc[_rows_naming([clip.path], table, name)[0]]
    truth = np.full(len(clip), np.nan)
    if "file" in table and clip.paths:
        yaw = table["yaw_deg"].to_numpy()
        truth[:] = [
            yaw[rows[0]] if rows else np.nan for rows in _rows_naming(clip.paths, table, name)
        ]
    elif "frame" in table:
        if table["frame"].max() >= len(clip):
            raise InputError(
                f"{name}: it labels frame {table['frame'].max()}, but {clip.name} has frames 0 to "
                f"{len(clip) - 1}; count from 0, and check that this is the right video"
            )
        truth[table["frame"].to_numpy()] = table["yaw_deg"]
    elif "time_s" in table and len(table):
        table = table.sort_values("time_s")
        truth = _at_times(clip, table["time_s"].to_numpy(), table["yaw_deg"].to_numpy(), name)
    if np.isnan(truth).all():
        raise InputError(
            f"{name}: no row matches {clip.name}; label photos by file, a video by frame or time_s"
        )
    return truth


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


def locate(file: str, folder: Path) -> Path:
    """The path that a table's `file` cell means, with either kind of slash."""
    return folder / file.replace("\\", "/")


def _rows_naming(paths: list[Path], table: pd.DataFrame, name: Path) -> list[list[int]]:
    """For each path, the rows that give it from the table's folder, or give its last parts."""

    def parts(path: Path) -> tuple[str, ...]:
        return Path(unicodedata.normalize("NFC", str(path))).parts  # macOS splits accents.

    rows: dict[tuple[str, ...], list[int]] = {}
    for file, numbers in table.groupby("file").indices.items():
        for path in {locate(str(file), name.parent).resolve(), locate(str(file), Path())}:
            rows.setdefault(parts(path), []).extend(numbers)
    ends = ([whole[i:] for i in range(len(whole))] for whole in (parts(p.resolve()) for p in paths))
    return [next((rows[end] for end in tails if end in rows), []) for tails in ends]


def _at_times(clip: Clip, times: np.ndarray, yaw: np.ndarray, name: Path) -> np.ndarray:
    """Interpolate between close labels. A lone label goes to the frame nearest to it."""
    frames, slack = clip.times, 0.51 / clip.fps
    inside = (times >= -slack) & (times <= frames[-1] + 2 * slack)
    if inside.mean() < 0.5:
        raise InputError(
            f"{name}: its times run from {times[0]:g} to {times[-1]:g}, but {clip.name} ends at "
            f"{frames[-1]:.2f} s; give seconds from the first frame"
        )
    truth = np.full(len(frames), np.nan)
    nearest = np.interp(times[inside], frames, np.arange(len(frames))).round().astype(int)
    truth[nearest] = yaw[inside]
    gaps = np.diff(times, prepend=-np.inf, append=np.inf)
    bridged = (gaps[np.searchsorted(times, frames)] <= BRIDGE) | np.isin(frames, times)
    return np.where(bridged, np.interp(frames, times, yaw), truth)
