"""The bundled clips and pictures with their truth, and Pointing'04 in the same shapes.

>>> recording = load("a-unseen")  # recording.clip, recording.yaw
>>> pictures = views()  # or pointing04(folder): pictures.images, pictures.yaw, pictures.person
>>> people = takes()  # or pointing04_takes(folder): people["b01"][1].clip; or folder_takes(folder)
"""

import os
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from workbench.errors import InputError
from workbench.media.base import Clip
from workbench.media.clips import open_clip
from workbench.media.folders import videos_in
from workbench.media.pictures import read_picture
from workbench.media.resources import shipped

_POINTING = re.compile(r"person(?:ne)?(\d\d)([12])\d\d([+-]\d+)([+-]\d+)\.jpg", re.IGNORECASE)


@dataclass(frozen=True, eq=False, repr=False)
class Labelled:
    """`truth` has a row for each frame or picture."""

    truth: pd.DataFrame

    def __len__(self) -> int:
        return len(self.truth)

    @property
    def yaw(self) -> np.ndarray:
        """Degrees (n,), positive when the nose points to image-left; NaN with nobody in view."""
        return self.truth["yaw_deg"].to_numpy(float, copy=True)

    @property
    def boxes(self) -> np.ndarray:
        """Face boxes (n, 3) as centre x, y and side in pixels; NaN where they are not known."""
        return self.truth.reindex(columns=["box_x", "box_y", "box_size"]).to_numpy(float, copy=True)


@dataclass(frozen=True, eq=False, repr=False)
class Recording(Labelled):
    """A clip of one person. `source` is its video file, or its pictures in order."""

    name: str
    person: str
    source: Path | list[Path]

    def __repr__(self) -> str:
        return f"<Recording {self.name}: {len(self)} frames of {self.person}>"

    @cached_property
    def clip(self) -> Clip:
        return open_clip(self.source)

    @cached_property
    def overhead(self) -> Clip | None:
        """The synchronised video of the green markers, which only paper A's videos have."""
        path = shipped("data/bundled") / "overhead" / f"{self.name}.mp4"
        return open_clip(path) if path.exists() else None


class Views(Labelled):
    """Labelled photos. `views[views.person != "a01"]` picks some of them."""

    def __repr__(self) -> str:
        return f"<Views: {len(self)} pictures of {len(set(self.person))} people>"

    def __getitem__(self, rows: np.ndarray | slice) -> "Views":
        return Views(self.truth.iloc[rows].reset_index(drop=True))

    @property
    def person(self) -> np.ndarray:
        return self.truth["person"].to_numpy(str)

    @property
    def files(self) -> list[Path]:
        return list(self.truth["file"])

    @cached_property
    def images(self) -> list[np.ndarray]:
        """RGB pictures, read on first use."""
        return [read_picture(file) for file in self.files]


def catalogue() -> pd.DataFrame:
    """Every bundled clip by name, with its `set`, `person` and paper B's `take`."""
    table = shipped("data/bundled") / "clips.csv"
    return pd.read_csv(table, index_col="name", dtype={"take": "Int64"})


def people() -> pd.DataFrame:
    """What each bundled person looks like, and whose `lookalike` they are."""
    return pd.read_csv(shipped("data/bundled") / "people.csv", index_col="person")


def names(group: str | None = None) -> list[str]:
    """The bundled clips' names, or those of one `set` of the catalogue."""
    sets = catalogue()["set"]
    if group is not None and group not in set(sets):
        raise InputError(f"{group}: no such set; choose one of {', '.join(sets.unique())}")
    return list(sets.index if group is None else sets.index[sets == group])


def load(name: str) -> Recording:
    """A bundled clip. Its truth has time_s, yaw_deg, pitch_deg, roll_deg and the face box."""
    clips = catalogue()
    if name not in clips.index:
        raise InputError(f"{name}: no such bundled clip; workbench.datasets.names() lists them")
    video = shipped("data/bundled") / clips.at[name, "set"] / f"{name}.mp4"
    return Recording(pd.read_csv(video.with_suffix(".csv")), name, clips.at[name, "person"], video)


def views() -> Views:
    """Paper A's training pictures: 10 people x 5 views x 20 frames."""
    folder = shipped("data/bundled") / "views"
    truth = pd.read_csv(folder / "labels.csv")
    return Views(truth.assign(file=[folder / name for name in truth["file"]]))


def takes(strangers: bool = False) -> dict[str, dict[int, Recording]]:
    """Paper B's clips by person and take, or the strangers'. Take 4 is from another day."""
    if not isinstance(strangers, bool):
        raise InputError(f"takes({strangers!r}): these are the bundled takes; call folder_takes")
    found: dict[str, dict[int, Recording]] = {}
    for name, clip in catalogue().loc[names("strangers" if strangers else "takes")].iterrows():
        found.setdefault(clip["person"], {})[clip["take"]] = load(name)
    return found


def folder_takes(folder: str | os.PathLike) -> dict[str, dict[int | str, Path]]:
    """Videos saved as `folder/person/take.mp4`, by person and take, in the shape of `takes()`.

    A take named like `2.mp4` has that number, and any other has its file's name.
    """
    found: dict[str, dict[int | str, Path]] = {}
    for file in videos_in(folder):
        if file.parent.parent == Path(folder).expanduser():
            own = found.setdefault(file.parent.name, {})
            numbered = file.stem.isdecimal() and int(file.stem) not in own
            own[int(file.stem) if numbered else file.name] = file
    if not found:
        raise InputError(f"{folder}: no takes; give each person a folder in it, as in Ann/1.mp4")
    return found


def pointing04(folder: str | os.PathLike, level: bool = True) -> Views:
    """Pointing'04's photos of real people: those with a level head, or all of them.

    The truth also has `take`, the series. Its angles are nominal: a label of 90 is nearer 70.
    """
    rows = {}
    for file in sorted(Path(folder).expanduser().glob("[Pp]erson*/*")):
        if match := _POINTING.fullmatch(file.name):
            take, pitch, yaw = map(int, match.groups()[1:])
            rows[match[1], take, pitch, yaw] = file, f"p{match[1]}", take, yaw, pitch
    columns = ["file", "person", "take", "yaw_deg", "pitch_deg"]
    kept = [row for _, row in sorted(rows.items()) if row[-1] == 0 or not level]
    if not kept:
        raise InputError(f"{folder}: no Pointing'04 pictures; name the folder that holds Person01")
    return Views(pd.DataFrame(kept, columns=columns))


def pointing04_takes(folder: str | os.PathLike) -> dict[str, dict[int, Recording]]:
    """Each series of Pointing'04 as a take: seven level photos from frontal to profile."""
    found: dict[str, dict[int, Recording]] = {}
    turns = pointing04(folder).truth.query("yaw_deg >= 0")
    for (person, take), rows in turns.groupby(["person", "take"]):
        truth = rows.reset_index(drop=True)
        recording = Recording(truth, f"{person}-{take}", person, list(rows["file"]))
        found.setdefault(person, {})[int(take)] = recording
    return found
