"""Fitting a model to a user's own labels, and measuring it on what it has not seen."""

from collections.abc import Callable
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, cast

import numpy as np
import pandas as pd

from workbench.errors import InputError
from workbench.errors.outputs import check_output
from workbench.evaluation.labelled import LabelledVideo, labelled_videos
from workbench.evaluation.measured import check_signs
from workbench.media.clips import Source, open_clip
from workbench.media.folders import videos_in
from workbench.media.pictures import is_picture
from workbench.media.tables import Labels, read_labels
from workbench.media.truth import files_in, lay_over
from workbench.tracking.methods import ROBUST, Model, frame_model
from workbench.tracking.pipelines import follow_one
from workbench.yaw.filtering import FrameModel
from workbench.yaw.model import YawModel
from workbench.yaw.rbfn import gaussians
from workbench.yaw.scores import mean_error

FEWEST = 10  # labelled heads
NARROWEST = 20.0  # degrees between the least and the greatest label
OUTLIER = 12.0  # degrees by which a label must differ from its neighbours to be left out of a fit
NEIGHBOURS = 9  # labels at about the same angle
NEAR = 15.0  # degrees within which labels bend a model's answers
PRIOR = 3.0  # labels that it takes to bend them half way
FOLDS = 5


class Trained(NamedTuple):
    """A model, and mean absolute errors in degrees, unfiltered, against every label of a head."""

    model: FrameModel
    error: float  # of models fitted without the part that they were measured on
    default_error: float  # of the model that it started from
    left_out: str  # "people" or "stretches"
    heads: int  # labelled pictures or frames in which a head was found
    labelled: int
    slips: list[int]  # the lines of the table that are outliers, and were not fitted to

    def __repr__(self) -> str:
        lines = ", ".join(map(str, self.slips[:20])) + " and more" * (len(self.slips) > 20)
        return (
            f"Found {self.heads} heads in {self.labelled} labelled pictures.\n"
            f"Mean error on left-out {self.left_out}: {self.error:.1f} degrees "
            f"(before training: {self.default_error:.1f})."
        ) + f"\nScored, but not fitted to, as they disagree with the rest: line {lines}." * bool(
            lines
        )


def train(
    labels: Labels,
    source: Source | None = None,
    *,
    output: str | Path | None = None,
    method: str | None = None,
    model: Model = None,
    fps: float | None = None,
    seed: int = 0,
    progress: bool = False,
) -> Trained:
    """Fit a model to a table of `file,yaw_deg[,person]`, or of `frame` or `time_s` and `yaw_deg`.

    `source` is the video that the table labels (by default the one of the same name beside it),
    or the folder that `file` is relative to (by default the table's). `output` saves the model.
    The stages and settings are those of `method`, or of `model`.
    """
    start, table = frame_model(method, model), read_labels(labels).dropna(subset="yaw_deg")
    start, name = start.tuned(seed=seed) if seed else start, table.attrs["path"]
    videos = _labelled_by(table, source)
    if output is not None:
        check_output(output, "model", [name, *(video.path for video in videos)])
    labelled = pd.concat(_labelled_frames(video, fps, start, progress) for video in videos)
    heads = labelled.dropna(subset="sample", ignore_index=True)
    if len(heads) < FEWEST:
        raise InputError(
            f"{name}: too little to fit, {len(heads)} heads found; label {FEWEST} or more"
        )
    samples, yaw = np.stack(heads["sample"]), heads["yaw_deg"].to_numpy()
    if np.ptp(yaw) < NARROWEST:
        raise InputError(f"{name}: the labels span under {NARROWEST:g} degrees; add wider turns")

    def fit(rows: np.ndarray) -> FrameModel:
        kept = heads.index[rows].difference(_outliers(heads[rows]))
        return _fit(replace(start, zero=0.0), samples[kept], yaw[kept])

    person, names = heads["person"].str.casefold().factorize()
    by_people = len(names) > 1
    folds = person % (4 * FOLDS) if by_people else np.arange(len(yaw)) * FOLDS // len(yaw)
    fitted = fit(np.ones(len(yaw), bool))
    if output is not None:
        fitted.save(output)
    return Trained(
        model=fitted,
        error=mean_error(cross_validated(fit, samples, folds), yaw),
        default_error=mean_error(start.predict(start.respond(samples)), yaw),
        left_out="people" if by_people else "stretches",
        heads=len(yaw),
        labelled=len(labelled),
        slips=np.unique(heads["line"][_outliers(heads)]).tolist(),
    )


def cross_validated(
    fit: Callable[[np.ndarray], FrameModel], samples: np.ndarray, folds: np.ndarray
) -> np.ndarray:
    """The yaw (n,) of each sample, from the model that `fit(rows)` gives without its fold."""
    yaw = np.empty(len(samples))
    for fold in np.unique(folds):
        model = fit(folds != fold)
        yaw[folds == fold] = model.predict(model.respond(samples[folds == fold]))
    return yaw


def _labelled_by(table: pd.DataFrame, source: Any) -> list[LabelledVideo]:
    """What a table labels: the video given, the one of the table's name, or the files it names."""
    path, is_folder = (
        table.attrs["path"],
        isinstance(source, str | PathLike) and Path(source).is_dir(),
    )
    if source is not None and not (is_folder and "file" in table):
        return [LabelledVideo("", source, table)]
    folder, named = (
        Path(source or path.parent),
        table if "file" in table else table.assign(file=path.stem),
    )
    files = files_in(named, videos_in(folder) if "file" in table else [], folder)
    if files.isna().any():
        cell = named["file"][files.isna()].iloc[0]
        raise InputError(f"{path}: no such file as {cell!r}; check the name, or give --video")
    table = table.assign(file=files.map(str))
    if all(map(is_picture, files)):
        return [LabelledVideo("", list(files.unique()), table)]
    return labelled_videos(list(files.unique()), table)


def _labelled_frames(
    video: LabelledVideo, fps: float | None, model: FrameModel, progress: bool
) -> pd.DataFrame:
    """A row for each frame with a label: the default's answer and, if it has a head, its sample."""
    clip, rows = open_clip(video.source, fps), cast(pd.DataFrame, video.labels)
    lay_over(clip, rows)  # Refuses labels that do not suit it now, and not after long work.
    judged = follow_one(clip, ROBUST, progress=progress)
    found = judged if model.crop == ROBUST.crop else follow_one(clip, model, progress=progress)
    if clip.unreadable:
        raise InputError(min(clip.unreadable.values()))
    # Only now that the clip is decoded is it known which frames are lost to damage.
    table = lay_over(clip, rows)
    check_signs(judged, table, rows.attrs["path"])
    table = table.assign(judged=judged.raw).dropna(subset="yaw_deg")
    samples = {
        n: model.sample_of(clip[n], found[n].head)
        if isinstance(model, YawModel)
        else found[n].head.rotation  # which needs no second look at the frame
        for n in table.index.intersection(found.seen)
    }
    people = table["line"].map(rows["person"]) if "person" in rows else video.person
    return table.assign(person=people, sample=pd.Series(samples, dtype=object))


def _outliers(heads: pd.DataFrame) -> pd.Index:
    """The labels that differ from the default's answer in a way that their neighbours do not.

    A bias over a range of angles is shared by the labels there, so it is kept.
    """
    ordered = heads.dropna(subset="judged").sort_values("judged")
    gaps = ordered["yaw_deg"] - ordered["judged"]
    apart = (gaps - gaps.rolling(NEIGHBOURS, center=True, min_periods=1).median()).abs()
    # Six medians are four deviations of a normal distribution.
    return apart.index[apart > max(OUTLIER, 6 * apart.median())]


def _fit(start: FrameModel, samples: np.ndarray, yaw: np.ndarray) -> FrameModel:
    """Fit `start` to the labels.

    Rendered people say little about this user's pictures, so their templates are made afresh. The
    network, and templates of real people, suit everyone. There the labels only move the answers,
    by a line and a gentle bend, so that a few labels cannot make them wild in between.
    """
    if isinstance(start, YawModel) and (start.views is not None or start.crop != ROBUST.crop):
        angles = np.linspace(max(yaw.min(), -90), min(yaw.max(), 90), len(start.angles))
        return replace(start, angles=angles).fit(samples, yaw)
    read = start.predict(start.respond(samples))
    read, gaps = read[np.isfinite(read)], (yaw - read)[np.isfinite(read)]
    line = np.polyfit(read, gaps, int(np.ptp(read) > NARROWEST))
    degrees = np.arange(read.min(), read.max() + 1)  # Beyond these, the answers are only shifted.
    weights = gaussians(degrees[:, None], read[:, None], NEAR)
    bends = weights @ (gaps - np.polyval(line, read)) / (weights.sum(axis=1) + PRIOR)
    shifts = np.polyval(line, degrees) + bends
    return start.recalibrated(lambda old: old + np.interp(old, degrees, shifts))
