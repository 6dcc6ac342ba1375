"""Fitting a yaw model to a user's own labels, and measuring it on what it has not seen."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from workbench.errors import InputError
from workbench.media.clips import Clip, open_clip
from workbench.media.inputs import is_video, local_file
from workbench.media.output import check_output
from workbench.media.pictures import is_picture
from workbench.media.tables import read_labels
from workbench.media.truth import check_sign, locate, true_yaw
from workbench.observing import observe
from workbench.tracking import choose_model, default_model
from workbench.yaw.model import YawModel
from workbench.yaw.rbfn import RBFN, choose_centres
from workbench.yaw.scores import mean_error
from workbench.yaw.templates import unit_length

FEWEST = 10  # labelled heads
NARROWEST = 20.0  # degrees between the least and the greatest label
NEAR = 10.0  # degrees; an angle is covered if a label is this close to it
FOLDS = 5
FILTERS = ("R", "eta", "beta", "kalman", "average", "causal")


class Trained(NamedTuple):
    """A model, and mean absolute errors in degrees, unfiltered."""

    model: YawModel
    error: float  # of models fitted without the part that they were measured on
    default_error: float  # of the shipped model of the same method, on the same heads
    left_out: str  # "people" or "stretches"
    heads: int  # labelled pictures or frames in which a head was found
    labelled: int

    def __repr__(self) -> str:
        return (
            f"Fitted to {self.heads} heads found in {self.labelled} labelled pictures.\n"
            f"Mean error on left-out {self.left_out}: {self.error:.1f} degrees "
            f"(the default model: {self.default_error:.1f})."
        )


def train(
    labels: str | Path,
    source: Any = None,
    *,
    output: str | Path | None = None,
    method: str = "robust",
    fps: float | None = None,
    seed: int = 0,
    progress: bool = False,
) -> Trained:
    """Fit a model to a table of `file,yaw_deg[,person]`, or of `frame` or `time_s` and `yaw_deg`.

    `source` is the video that the table labels (by default the one of the same name beside it),
    or the folder that `file` is relative to (by default the table's). `output` saves the model.
    """
    table, default = read_labels(labels), choose_model(method, None)
    clips = list(_labelled_clips(table, source, fps))
    if output is not None:
        for clip, *_ in clips:
            check_output(output, "model", [table.attrs["path"], clip.path, *(clip.paths or [])])
    samples, yaw, people = _heads(clips, default, progress)
    if len(yaw) < FEWEST:
        raise InputError(
            f"{labels}: too little to fit, {len(yaw)} heads found; label {FEWEST} or more"
        )
    if np.ptp(yaw) < NARROWEST:
        raise InputError(f"{labels}: the labels span under {NARROWEST:g} degrees; add wider turns")
    judge = default_model()  # Paper A's crop is too easily fooled to judge the sign.
    seen, truth, _ = (samples, yaw, people) if judge is default else _heads(clips, judge, progress)
    check_sign(judge.read(judge.respond(seen)), truth, labels)

    names, person = np.unique(people, return_inverse=True)
    folds = person % (4 * FOLDS) if len(names) > 1 else np.arange(len(yaw)) * FOLDS // len(yaw)
    unseen = np.empty(len(yaw))
    for fold in np.unique(folds):
        out = folds == fold
        model = _fit(samples[~out], yaw[~out], default, seed)
        unseen[out] = model.read(model.respond(samples[out]))
    model = _fit(samples, yaw, default, seed)
    if output is not None:
        model.save(output)
    errors = mean_error(unseen, yaw), mean_error(default.read(default.respond(samples)), yaw)
    labelled = sum(int(np.isfinite(truth).sum()) for _, truth, _ in clips)
    return Trained(model, *errors, "people" if len(names) > 1 else "stretches", len(yaw), labelled)


Labelled = tuple[Clip, np.ndarray, np.ndarray]  # a clip, and each frame's yaw and person's number


def _labelled_clips(table: pd.DataFrame, source: Any, fps: float | None) -> Iterator[Labelled]:
    path = table.attrs["path"]
    table = table.dropna(subset="yaw_deg")
    table["person"] = table["person"].str.casefold().factorize()[0] if "person" in table else 0
    if "file" in table and (
        source is None or isinstance(source, str | Path) and Path(source).is_dir()
    ):
        files = [local_file(locate(file, Path(source or path.parent))) for file in table["file"]]
        if all(map(is_picture, files)):
            once = ~pd.Series(files).duplicated().to_numpy()
            photos = open_clip(list(dict.fromkeys(files)))
            yield photos, table["yaw_deg"].to_numpy()[once], table["person"].to_numpy()[once]
            return
        videos = [
            (file, rows.drop(columns="file")) for file, rows in table.groupby(np.array(files))
        ]
    else:
        videos = [(_video_beside(path) if source is None else source, table)]
    for video, rows in videos:
        clip = open_clip(video, fps)
        people = true_yaw(clip, rows.assign(yaw_deg=rows["person"])).round()  # Matched like yaw.
        yield clip, true_yaw(clip, rows), people


def _video_beside(table: Path) -> Path:
    found = [p for p in table.parent.iterdir() if p.stem == table.stem and is_video(p)]
    if len(found) != 1:
        raise InputError(f"{table}: it does not say which video it labels; name it with --video")
    return found[0]


def _heads(clips: list[Labelled], model: YawModel, progress: bool) -> tuple[np.ndarray, ...]:
    """The sample, label and person of each labelled frame in which a head is found."""
    found = []
    for clip, truth, people in clips:
        seen = observe(clip, model.features, model.templates.shape[-1], progress=progress)
        for (_, head), yaw, person in zip(seen, truth, people, strict=True):
            if clip.unreadable:
                raise InputError(min(clip.unreadable.values()))
            if head and np.isfinite(yaw):
                found.append((head.sample, yaw, person))
    return tuple(np.array([row[i] for row in found]) for i in range(3))


def _fit(samples: np.ndarray, yaw: np.ndarray, default: YawModel, seed: int) -> YawModel:
    """Fit templates and RBFN, with the default model's settings.

    An RBFN answers anything at all at angles that it never saw. So where the labels leave
    angles out, the default's templates stay, and its own examples fill the gaps.
    """
    if default.features != "network":  # Others' pixels say little about this user's pictures.
        views = np.linspace(max(yaw.min(), -90), min(yaw.max(), 90), len(default.views))
        return YawModel.fit(samples, yaw, default.features, views.tolist(), seed=seed)
    if _covered(np.arange(-90, 91, 5), yaw).all():
        views, bases, spread = default.views.tolist(), default.bases, default.spread
        own = YawModel.fit(samples, yaw, "network", views, bases, spread, default.ridge, seed)
        return own.tuned(**{name: getattr(default, name) for name in FILTERS})
    responses = default.respond(samples)
    borrowed = default.train_yaw + _correction(default.read(responses), yaw, default.train_yaw)
    gaps = ~_covered(borrowed, yaw)
    # Repeat a few labels until they weigh as much as the examples that they replace.
    copies = max(1, int(np.sum(~gaps)) // len(yaw))
    responses = np.vstack([*[responses] * copies, default.train_responses[gaps]])
    yaw = np.concatenate([*[yaw] * copies, borrowed[gaps]])
    x = unit_length(responses)
    rbfn = RBFN.fit(x, yaw, choose_centres(x, default.bases, seed), default.spread, default.ridge)
    return replace(default, train_responses=responses, train_yaw=yaw, rbfn=rbfn)


def _covered(angles: np.ndarray, yaw: np.ndarray) -> np.ndarray:
    return np.abs(angles[:, None] - np.unique(yaw.round())).min(axis=1) <= NEAR


def _correction(read: np.ndarray, yaw: np.ndarray, angles: np.ndarray) -> np.ndarray:
    """What to add to the default's `angles`: a line within the labels' range, level outside it."""
    known = np.isfinite(read)
    read, offset = read[known], (yaw - read)[known]
    centred = read - read.mean()
    slope = centred @ offset / (centred @ centred + len(read) * NEAR**2)  # 0 for a narrow range
    return offset.mean() + slope * (angles.clip(read.min(), read.max()) - read.mean())
