"""Videos with their names, people and labels: one record for training, sweeps and studies."""

import os
import warnings
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from workbench.datasets import Recording
from workbench.errors import InputError
from workbench.evaluation.measured import Measured, Truth
from workbench.media.base import Clip
from workbench.media.clips import Source
from workbench.media.folders import videos_in
from workbench.media.inputs import local_file
from workbench.media.tables import Labels, read_labels
from workbench.media.truth import files_in
from workbench.tracking.tracks import Track

TABLES = (".csv", ".xlsx", ".tsv")

Videos: TypeAlias = Source | Recording | Measured | Mapping  # whatever `labelled_videos` takes


@dataclass(frozen=True, eq=False)
class LabelledVideo:
    name: str  # no other video's
    source: Source
    labels: Truth = None
    person: str = ""  # if it is known
    track: Track | None = None  # if it has been tracked already

    @property
    def path(self) -> Path | None:
        return self.source if isinstance(self.source, Path) else getattr(self.source, "path", None)


def labelled_videos(videos: Videos, labels: Labels | None = None) -> list[LabelledVideo]:
    """List one video, a folder of them, a list of either, or a dict of videos by name.

    A video is a path, a clip, a (video, labels) pair, a `datasets.Recording` or a result of
    `wb.measure`. A path's labels are the table of the same name beside it, or else its rows in
    `labels`, which is one table with a column of file names. Whatever is left unmatched is named
    in a warning. No frame is read.
    """
    named = videos.items() if isinstance(videos, Mapping) else _listed(videos)
    found = [_one(str(name), video) for name, video in named]
    if not found:
        raise InputError("no videos were given; give their paths, or a folder of them")
    files = Counter(video.source.resolve() for video in found if isinstance(video.source, Path))
    if twice := [file for file, count in files.items() if count > 1]:
        raise InputError(f"{twice[0]}: this video is given twice; give it once")

    folders, names = _folders(found), Counter(video.name for video in found)
    longer = [
        f"{folders[v]}/{v.name}" if names[v.name] > 1 and v in folders else v.name for v in found
    ]
    tables = map(_labels_beside, found) if labels is None else _shares(read_labels(labels), found)
    return [
        replace(
            video,
            name=name,
            labels=table,
            person=video.person or _person_in(table) or folders.get(video, ""),
        )
        for video, name, table in zip(found, numbered(longer), tables, strict=True)
    ]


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


def _folders(videos: list[LabelledVideo]) -> dict[LabelledVideo, str]:
    """For videos that lie in different folders, such as Ann/ and Bob/, the folder of each."""
    parts = {video: video.path.absolute().parent.parts for video in videos if video.path}
    depth = len(os.path.commonprefix(list(parts.values())))
    return {video: own[depth] for video, own in parts.items() if len(own) > depth}


def _listed(videos: object) -> list[tuple[str, object]]:
    """Each video. One in a folder, or in that folder's folders, comes with its path from there."""
    if isinstance(videos, str | PathLike) and (folder := Path(videos).expanduser()).is_dir():
        if not (inside := videos_in(folder)):
            raise InputError(f"{videos}: no videos in this folder; name the folder that holds them")
        return [(path.relative_to(folder).as_posix(), path) for path in inside]
    whole = isinstance(videos, str | Clip | Measured) or len(getattr(videos, "shape", ())) > 1
    if isinstance(videos, Iterable) and not whole and not _is_pair(videos):
        return [video for each in videos for video in _listed(each)]
    return [("", videos)]


def _is_pair(given: object) -> bool:
    """Whether this is a video and its labels, and not two videos."""
    if not isinstance(given, tuple | list) or len(given) != 2:
        return False
    if isinstance(second := given[1], str | PathLike):
        return Path(second).suffix.lower() in (*TABLES, ".txt")
    return isinstance(second, Truth) or (isinstance(second, list) and all(np.isreal(second)))


def _one(name: str, video: Any) -> LabelledVideo:
    source, labels = video if _is_pair(video) else (video, None)
    if isinstance(source, Measured):
        found = LabelledVideo(source.clip.name, source.clip, source.truth, track=source.track)
    elif isinstance(source, Recording):
        found = LabelledVideo(source.name, source.source, source.yaw, source.person)
    elif isinstance(source, Clip):
        found = LabelledVideo(source.name, source)
    elif isinstance(source, str | PathLike):
        path = Path(source).expanduser()
        found = LabelledVideo(path.name, path if path.exists() else local_file(source))
    else:
        raise InputError(
            f"{type(source).__name__} is not a video; give a path, a clip, a (video, labels) pair "
            "or wb.measure(video, labels)"
        )
    labels = read_labels(labels) if isinstance(labels, Labels) else labels
    return replace(
        found, name=name or found.name, labels=found.labels if labels is None else labels
    )


def _shares(table: pd.DataFrame, videos: list[LabelledVideo]) -> list[Truth]:
    """Each video's rows in one table for them all. A video that it does not name keeps its own."""
    if "file" not in table:
        if len(videos) > 1:
            raise InputError(
                "the labels name no videos; add a column `video` with each file's name"
            )
        return [table]
    paths = [video.path and video.path.resolve() for video in videos]
    files = files_in(table, [video.path for video in videos if video.path])
    rows = {file: own.drop(columns="file") for file, own in table.groupby(files)}
    for line, cell in table["file"][~files.isin(filter(None, paths))].drop_duplicates().items():
        warnings.warn(
            f"{table.attrs['path']}: line {line}: {cell!r} is none of the videos", stacklevel=3
        )
    shares = [rows.get(path, video.labels) for path, video in zip(paths, videos, strict=True)]
    for video, share in zip(videos, shares, strict=True):
        if share is None:
            warnings.warn(f"{video.name}: no row of {table.attrs['path']} names it", stacklevel=3)
    return shares


def _labels_beside(video: LabelledVideo) -> Truth:
    """A video's own labels, or the table of its name, unless that holds a tracker's answers."""
    if video.labels is not None or not video.path:
        return video.labels
    beside = {file.name.casefold(): file for file in video.path.parent.iterdir()}
    for table in filter(None, (beside.get(video.path.stem.casefold() + end) for end in TABLES)):
        try:
            with local_file(table).open("rb") as file:
                if b"yaw_raw_deg" not in file.read(100):
                    return read_labels(table)
        except InputError as error:
            warnings.warn(f"{video.name}: the table beside it is not used. {error}", stacklevel=3)
    return None


def _person_in(labels: Truth) -> str:
    """Whom a table is of, if it names just one person."""
    names = labels.get("person", []) if isinstance(labels, pd.DataFrame) else []
    people = {name.casefold(): name for name in names if name}
    return people.popitem()[1] if len(people) == 1 else ""
