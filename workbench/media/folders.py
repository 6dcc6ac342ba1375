"""Which videos a folder holds, and which file a name in a table means. Every command asks here."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from contextlib import closing
from functools import cache
from pathlib import Path

import pandas as pd

from workbench.errors import InputError
from workbench.media.decoding import Decoder
from workbench.media.pictures import is_picture, natural

COPY_TITLE = "Head angles, drawn by workbench"  # in the file, to tell a copy from a recording
VIDEOS = ".mp4 .mov .m4v .mkv .webm .avi .wmv .mpg .mpeg .ts .mts .m2ts .3gp .flv .ogv"


def title_of(video: Path) -> str | None:
    with closing(Decoder(video, threads=1)) as decoder:
        return decoder.container.metadata.get("title")


def is_recording(path: Path) -> bool:
    """Whether a file is a video, by its contents, and not one of our annotated copies.

    An empty or broken file with a video's name counts, so that its fault is reported.
    """
    if is_picture(path) or not path.is_file():
        return False
    try:
        return title_of(path) != COPY_TITLE
    except InputError:
        return path.suffix.lower() in VIDEOS.split()


def videos_in(folder: str | os.PathLike) -> list[Path]:
    """Each recording in a folder, its folders and those that it links to, once. None is hidden."""
    found, walked = {}, set()
    for parent, folders, names in os.walk(os.path.expanduser(folder), followlinks=True):  # noqa: PTH111
        looped = (real := Path(parent).resolve()) in walked
        walked.add(real)
        folders[:] = sorted(name for name in folders if name[0] != "." and not looped)
        for path in (Path(parent, name) for name in sorted(names) if name[0] != "."):
            if path.resolve() not in found and is_recording(path):
                found[path.resolve()] = path
    return sorted(found.values(), key=natural)


def files_named(cells: pd.Series, folder: Path, others: Iterable[Path]) -> pd.Series:
    """The file that each name in a table means, as a whole path, or None.

    A name is a path from the table's `folder`. If nothing is there, it is the end of the path of
    one of the `others`. Capitals, the spelling of accents, the suffix and a number's leading zeros
    matter only where they tell two files apart.
    """
    given = _by_endings(path.absolute() for path in others)
    beside = cache(lambda parent: _by_endings(parent.glob("*")))

    def meant(cell: str) -> Path | None:
        name = Path(cell.replace("\\", "/"))
        near = beside((folder / name).parent)[_loosely(Path(name.name))]
        found = [file for file in near if is_picture(file) or is_recording(file)]
        found = found or given[_loosely(name)]
        found = [file for file in found if name.name in (file.name, file.stem)] or found
        if len(set(found)) > 1:
            raise InputError(f"{cell!r} could be {found[0]} or {found[1]}; give more of its path")
        return found[0].resolve() if found else None

    files = pd.Series({cell: meant(cell) for cell in cells.unique()}, dtype=object)
    if len(twice := files[files.duplicated(keep=False)].dropna().sort_values()):
        raise InputError(f"{twice.index[0]!r} and {twice.index[1]!r} name one file; use one name")
    return cells.map(files)


def _loosely(path: Path) -> tuple[str, ...]:
    text = unicodedata.normalize("NFC", path.as_posix()).casefold()
    return tuple(re.sub(r"(^|/)0+(?=\d)", r"\1", text).split("/"))


def _by_endings(files: Iterable[Path]) -> dict[tuple[str, ...], list[Path]]:
    """The files under each way in which their paths can end."""
    index = defaultdict(list)
    for file in files:
        for parts in {_loosely(file), _loosely(file.with_suffix(""))}:
            for first in range(len(parts)):
                index[parts[first:]].append(file)
    return index
