"""The slow step of a recognition experiment: each take as cropped faces, one every 5 degrees.

`python -m workbench.evaluation.takes` measures the bundled takes, and stores where their faces are.
"""

from collections.abc import Callable, Mapping
from functools import cache

import numpy as np
import pandas as pd

from workbench import datasets
from workbench.datasets import Recording
from workbench.errors import InputError
from workbench.heads import bluescreen
from workbench.media.clips import Clip, open_clip
from workbench.media.output import write_csv
from workbench.recognition.views import Faces, boxed_faces, nearest
from workbench.resources import shipped
from workbench.tracking import track

METHODS = ("paper", "default")
ANGLES = np.arange(0, 76, 5)
PLACE = ["left", "top", "width", "height"]

People = dict[str, dict[int, Faces]]  # by person, then by take
Progress = Callable[[int, int], None]  # is told how many takes are done, and of how many


def locate(clip: Clip, method: str) -> pd.DataFrame:
    """The frame nearest each of ANGLES, with its angle, the face's window and its roll.

    The paper's angles come from factorization and its windows from the blue screen. The default
    tracker stands in for the first in photos, and for the second where there is no screen.
    """
    if method not in METHODS:
        raise InputError(f"there is no method {method!r}; choose from {', '.join(METHODS)}")
    tracked = cache(lambda: track(clip))
    factorized = method == "paper" and clip.files is None
    yaw = (track(clip, "factorization") if factorized else tracked()).yaw
    if np.isnan(yaw).all():
        raise InputError(f"{clip.name}: no angle was measured; use a clip of a turning head")
    yaw = yaw * (1 if np.nanmax(yaw) >= -np.nanmin(yaw) or method == "default" else -1)
    frames = np.unique(nearest(yaw if method == "paper" else np.abs(yaw), ANGLES))
    table = pd.DataFrame({"frame": frames, "angle": yaw[frames], "roll": 0.0})
    if method == "paper" and bluescreen.has_blue_screen(clip[0]):
        size = bluescreen.first_window(bluescreen.foreground(clip[0]))[2:]
        masks = (bluescreen.foreground(clip[frame]) for frame in frames)
        table[PLACE] = [bluescreen.place_window(mask, *size) for mask in masks]
    else:
        x, y, side = tracked().boxes[frames].T
        table[PLACE] = np.column_stack([x - side / 2, y - side / 2, side, side])
        table["roll"] = tracked().rolls[frames]
    return table.dropna().assign(method=method).round(2)


def cut(clip: Clip, table: pd.DataFrame) -> dict[str, Faces]:
    """Crop the faces that `locate` listed, for each method, decoding the clip only once."""
    pictures = {frame: clip[frame] for frame in sorted(set(table["frame"]))}
    found = {}
    for method, rows in table.groupby("method"):
        frames, angles, rolls, places = (
            rows[c].to_numpy() for c in ("frame", "angle", "roll", PLACE)
        )
        if method == "paper":
            crops = map(bluescreen.face_template, (pictures[frame] for frame in frames), places)
            found[method] = Faces(angles, np.array(list(crops)), frames)
        else:
            boxes = np.column_stack([places[:, :2] + places[:, 2:] / 2, places[:, 2]])
            found[method] = boxed_faces(pictures, frames, angles, boxes, rolls)
    return found


def faces_of(
    people: Mapping[str, Mapping[int, Recording]], progress: Progress | None = None
) -> dict[str, People]:
    """Faces by method, person and take, for `datasets.takes()` or takes of the same shape.

    Bundled takes are only cropped, at the places stored; any others are measured first.
    """
    stored = pd.read_csv(shipped("data/bundled") / "faces.csv", index_col="name")
    takes = [(who, take, each) for who in people for take, each in people[who].items()]
    found: dict[str, People] = {method: {who: {} for who in people} for method in METHODS}
    for done, (who, take, recording) in enumerate(takes, 1):
        clip = open_clip(recording.source)  # not `recording.clip`, which would keep its decoder
        bundled = shipped("data/bundled") in getattr(recording.source, "parents", ())
        table = stored.loc[[recording.name]] if bundled else _locate_both(clip)
        for method, faces in cut(clip, table).items():
            found[method][who][take] = faces
        if progress:
            progress(done, len(takes))
    return found


def _locate_both(clip: Clip) -> pd.DataFrame:
    return pd.concat([locate(clip, method) for method in METHODS])


if __name__ == "__main__":
    names = datasets.names("takes") + datasets.names("strangers")
    tables = [_locate_both(datasets.load(name).clip).assign(name=name) for name in names]
    columns = ["name", "method", "frame", "angle", *PLACE, "roll"]
    write_csv(pd.concat(tables)[columns], shipped("data/bundled") / "faces.csv")
