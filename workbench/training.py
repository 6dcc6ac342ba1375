"""Fitting a yaw model to a user's own labels, and measuring it on what it has not seen."""

import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import siegelslopes

from workbench.errors import InputError
from workbench.media.base import Clip
from workbench.media.output import check_output
from workbench.media.truth import check_sign, labelled_clips, lay_over
from workbench.tracking import Model, default_model, track, yaw_model
from workbench.yaw.model import YawModel
from workbench.yaw.scores import mean_error
from workbench.yaw.stages import head_finder, network_features

FEWEST = 10  # labelled heads
NARROWEST = 20.0  # degrees between the least and the greatest label
SLIP = 12.0  # degrees by which a label must stand apart from the rest to be left out
NEAR = 15.0  # degrees within which labels bend the default model's answers
DOUBT = 3.0  # labels that it takes to bend them half way
FOLDS = 5


class Trained(NamedTuple):
    """A model, and mean absolute errors in degrees, unfiltered."""

    model: YawModel
    error: float  # of models fitted without the part that they were measured on
    default_error: float  # of the model that it started from, on the same heads
    left_out: str  # "people" or "stretches"
    heads: int  # labelled pictures or frames that were used
    labelled: int
    slips: list[int]  # the lines of the table that disagree with the rest, and were not used

    def __repr__(self) -> str:
        lines = ", ".join(map(str, self.slips[:20])) + " and more" * (len(self.slips) > 20)
        return (
            f"Fitted to {self.heads} heads, from {self.labelled} labelled pictures.\n"
            f"Mean error on left-out {self.left_out}: {self.error:.1f} degrees "
            f"(the default model: {self.default_error:.1f})."
        ) + f"\nNot used, as they disagree with the other labels: line {lines}." * bool(lines)


def train(
    labels: str | Path,
    source: Any = None,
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
    start = yaw_model(method, model)
    start = start.tuned(seed=seed) if seed else start
    clips = labelled_clips(labels, source, fps)
    if output is not None:
        inputs = [path for clip, _ in clips for path in (clip.path, *(clip.paths or []))]
        check_output(output, "model", [labels, *inputs])
    tables = [_labelled_frames(clip, rows, start, progress) for clip, rows in clips]
    labelled = pd.concat(tables, ignore_index=True)
    heads = labelled.dropna(subset="sample")
    check_sign(heads["judged"].to_numpy(), heads["yaw"].to_numpy(), labels)
    slipped = _slips(heads["judged"].to_numpy(), heads["yaw"].to_numpy())
    slips = np.unique(heads["line"][slipped]).tolist()
    heads = heads[~slipped]
    if len(heads) < FEWEST:
        raise InputError(
            f"{labels}: too little to fit, {len(heads)} heads found; label {FEWEST} or more"
        )
    samples, yaw = np.stack(heads["sample"]), heads["yaw"].to_numpy()
    if np.ptp(yaw) < NARROWEST:
        raise InputError(f"{labels}: the labels span under {NARROWEST:g} degrees; add wider turns")

    person, names = heads["person"].factorize()
    by_people = len(names) > 1
    folds = person % (4 * FOLDS) if by_people else np.arange(len(yaw)) * FOLDS // len(yaw)
    unseen = np.empty(len(yaw))
    for fold in np.unique(folds):
        out = folds == fold
        fitted = _fit(start, samples[~out], yaw[~out])
        unseen[out] = fitted.predict(fitted.respond(samples[out]))
    fitted = _fit(start, samples, yaw)
    if output is not None:
        fitted.save(output)
    return Trained(
        model=fitted,
        error=mean_error(unseen, yaw),
        default_error=mean_error(start.predict(start.respond(samples)), yaw),
        left_out="people" if by_people else "stretches",
        heads=len(yaw),
        labelled=len(labelled),
        slips=slips,
    )


def _labelled_frames(
    clip: Clip, rows: pd.DataFrame, model: YawModel, progress: bool
) -> pd.DataFrame:
    """A row for each frame with a label: the default's answer and, if it has a head, its sample."""
    said = len(clip.notes)
    with warnings.catch_warnings(action="ignore"):  # few answers are what training is to mend
        found = track(clip, model=model, progress=progress)
        judged = found if model is default_model() else track(clip, progress=progress)
    if clip.unreadable:
        raise InputError(min(clip.unreadable.values()))
    for note in clip.notes[said:]:  # such as of damage
        warnings.warn(note, stacklevel=2)

    def sample(frame: int) -> np.ndarray | None:
        head = found[frame].head
        if np.isnan(head.box[0]):
            return None
        if model.sample is network_features and np.isfinite(head.features[0]):
            return head.features  # so the frame need not be decoded again
        return model.call(model.sample, clip[frame], head)

    # Only now that the clip is decoded is it known which frames are lost to damage.
    table = lay_over(clip, rows).rename(columns={"yaw_deg": "yaw"}).assign(judged=judged.raw)
    table = table.dropna(subset="yaw")
    names = rows.get("person", pd.Series("", rows.index)).str.casefold()
    samples = pd.Series(map(sample, table.index), table.index, object)
    return table.assign(person=table["line"].map(names), sample=samples)


def _line(read: np.ndarray, yaw: np.ndarray) -> np.ndarray:
    """The slope and height of labels against a model's answers, by medians that ignore slips."""
    step = 1 + len(read) // 1000  # the work grows with the square of the count
    read, yaw = read[::step], yaw[::step]
    slope = siegelslopes(yaw, read).slope if np.ptp(read) > NARROWEST else 1.0
    return np.array([slope, np.median(yaw - slope * read)])


def _slips(read: np.ndarray, yaw: np.ndarray) -> np.ndarray:
    """Which labels lie far from the line that the others make with the default's answers."""
    known = np.isfinite(read)
    if known.sum() < FEWEST:
        return np.zeros(len(yaw), bool)
    gap = np.abs(yaw - np.polyval(_line(read[known], yaw[known]), read))
    return gap > max(SLIP, 6 * np.median(gap[known]))  # four deviations, were gaps normal


def _fit(start: YawModel, samples: np.ndarray, yaw: np.ndarray) -> YawModel:
    """Fit `start` to the labels.

    Rendered people say little about this user's pictures, so their templates are made afresh. The
    network's features, and templates of real people in the finder's box, suit everyone. There the
    model's own examples stay, and the labels only move their angles, so that a few labels cannot
    make it wild in between.
    """
    real = start.crop is head_finder and start.views is None
    if not (real or start.sample is network_features):
        angles = np.linspace(max(yaw.min(), -90), min(yaw.max(), 90), len(start.angles))
        return replace(start, angles=angles, zero=0.0).fit(samples, yaw)
    start = replace(start, zero=0.0, views=None)
    read = start.predict(start.respond(samples))
    line = _line(read, yaw)
    within = start.train_yaw.clip(read.min(), read.max())  # beyond the labels, only shift
    straight = np.polyval(line, within) + start.train_yaw - within

    degrees = np.arange(-180, 181)
    weights = np.exp(-(((degrees[:, None] - read) / NEAR) ** 2) / 2)
    bends = weights @ (yaw - np.polyval(line, read)) / (weights.sum(axis=1) + DOUBT)
    return start.fit_regressor(start.train_responses, straight + np.interp(within, degrees, bends))
