"""Several videos with their names, people and labels, from whatever form a user has them in."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from workbench.datasets import Recording
from workbench.errors import InputError
from workbench.evaluation.measured import Measured, Truth
from workbench.media.base import Clip
from workbench.media.inputs import is_video, local_file
from workbench.media.tables import read_labels
from workbench.media.truth import Labels, rows_of
from workbench.results import Track

TABLES = (".csv", ".xlsx", ".tsv")


@dataclass(frozen=True, eq=False)
class LabelledVideo:
    name: str  # no other video's
    source: Any  # for `open_clip`
    labels: Truth  # None if there are none
    person: str = ""  # if it is known
    track: Track | None = None  # if it has been tracked already

    @property
    def path(self) -> Path | None:
        return self.source if isinstance(self.source, Path) else getattr(self.source, "path", None)


def labelled_videos(videos: Any, labels: Labels | None = None) -> list[LabelledVideo]:
    """List one video, a folder of them, a list of either, or a dict of videos by name.

    A video is a path, a clip, a (video, labels) pair, a `datasets.Recording` or a result of
    `wb.measure`. A path's labels are the table of the same name beside it, or else its rows in
    `labels`, which is one table with a column of file names. No frame is read.
    """
    shared = read_labels(labels) if isinstance(labels, str | PathLike) else labels
    named = videos.items() if isinstance(videos, Mapping) else _listed(videos)
    found = [_one(str(name), video, shared) for name, video in named]
    if not found:
        raise InputError("no videos were given; give their paths, or a folder of them")
    if shared is not None and "file" not in shared and len(found) > 1:
        raise InputError("the labels name no videos; add a column `video` with each file's name")
    files = Counter(video.source.resolve() for video in found if isinstance(video.source, Path))
    if twice := [file for file, count in files.items() if count > 1]:
        raise InputError(f"{twice[0]}: this video is given twice; give it once")

    names = Counter(video.name for video in found)
    longer = [_with_folder(video) if names[video.name] > 1 else video.name for video in found]
    return [replace(video, name=name) for video, name in zip(found, numbered(longer), strict=True)]


def numbered(names: Iterable[str]) -> list[str]:
    """Tell equal names apart.

    >>> numbered(["a", "b", "a"])
    ['a', 'b', 'a (2)']
    """
    count: Counter = Counter()
    distinct = []
    for name in names:
        count[name] += 1
        distinct.append(f"{name} ({count[name]})" if count[name] > 1 else name)
    return distinct


def _with_folder(video: LabelledVideo) -> str:
    return f"{video.path.absolute().parent.name}/{video.name}" if video.path else video.name


def _listed(videos: Any) -> list[tuple[str, Any]]:
    """Each video. One in a folder, or in that folder's folders, comes with its path from there."""
    if isinstance(videos, str | PathLike) and (folder := Path(videos).expanduser()).is_dir():
        inside = [path.relative_to(folder) for path in sorted(folder.rglob("*")) if is_video(path)]
        shown = [path for path in inside if not any(part[0] == "." for part in path.parts)]
        if not shown:
            raise InputError(f"{videos}: no videos in this folder; name the folder that holds them")
        return [(path.as_posix(), folder / path) for path in shown]
    whole = isinstance(videos, str | Clip | Measured) or len(getattr(videos, "shape", ())) > 1
    if isinstance(videos, Iterable) and not whole and not _is_pair(videos):
        return [video for each in videos for video in _listed(each)]
    return [("", videos)]


def _is_pair(given: Any) -> bool:
    """Whether this is a video and its labels, and not two videos."""
    if not isinstance(given, tuple | list) or len(given) != 2:
        return False
    second = given[1]
    if isinstance(second, str | PathLike):
        return Path(second).suffix.lower() in (*TABLES, ".txt")
    if isinstance(second, list):
        return all(isinstance(angle, int | float) for angle in second)
    return second is None or hasattr(second, "shape")


def _one(name: str, video: Any, shared: pd.DataFrame | None) -> LabelledVideo:
    source, labels = video if _is_pair(video) else (video, None)
    if isinstance(source, Measured):
        found = LabelledVideo(source.clip.name, source.clip, source.truth, track=source.track)
    elif isinstance(source, Recording):
        found = LabelledVideo(source.name, source.source, source.yaw, source.person)
    elif isinstance(source, Clip):
        found = LabelledVideo(source.name, source, None)
    elif isinstance(source, str | PathLike):
        path = Path(source).expanduser()
        found = LabelledVideo(path.name, path if path.is_dir() else local_file(source), None)
    else:
        raise InputError(
            f"{type(source).__name__} is not a video; give a path, a clip, a (video, labels) pair "
            "or wb.measure(video, labels)"
        )
    if labels is None:
        own = found.labels is not None and shared is None
        labels = found.labels if own else _labels_of(found.path, shared)
    table = read_labels(labels) if isinstance(labels, str | PathLike) else labels
    person = found.person or _person_in(table)
    return replace(found, name=name or found.name, labels=table, person=person)


def _labels_of(path: Path | None, shared: pd.DataFrame | None) -> Truth:
    """A file's rows in the shared table or, if there is no such table, the one beside it."""
    if path is None:
        return shared
    if shared is None:
        return next(filter(_holds_labels, map(path.with_suffix, TABLES)), None)
    rows = rows_of(path, shared)
    return rows if len(rows) else None


def _holds_labels(table: Path) -> bool:
    """Whether a file is there, and is not the tracker's own answers, which it would agree with."""
    if not table.is_file():
        return False
    with local_file(table).open("rb") as file:
        return b"yaw_raw_deg" not in file.read(100)


def _person_in(labels: Truth) -> str:
    """Whom a table is of, if it names just one person."""
    names = set(labels.get("person", [])) - {""} if isinstance(labels, pd.DataFrame) else set()
    return str(names.pop()) if len(names) == 1 else ""
