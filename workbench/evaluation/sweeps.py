"""Scoring every combination of some settings on labelled videos, each of which is decoded once."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from tqdm.auto import tqdm

from workbench.errors import InputError
from workbench.evaluation.grids import Grid
from workbench.evaluation.labelled import LabelledVideo, labelled_videos
from workbench.evaluation.measured import truth_of
from workbench.evaluation.rotation import true_turn
from workbench.media.base import Clip
from workbench.media.clips import open_clip
from workbench.media.truth import Labels
from workbench.observing import observe_each
from workbench.results import Track, track_of
from workbench.rotation.klt import follow_each
from workbench.rotation.turn import OURS, TurnModel
from workbench.tracking import default_model, one_track, track
from workbench.yaw import scores
from workbench.yaw.family import Family
from workbench.yaw.model import YawModel, groups

ERROR, JITTER, SWING, LAG = "error (°)", "jitter (°)", "swing kept (%)", "lag (s)"
ANSWERED = "answered (%)"
AT_ONCE = 256  # models; their traces of one video are held together


def sweep(
    videos: Any,
    method: str | None = None,
    *,
    model: Any = None,
    labels: Labels | None = None,
    progress: bool = False,
    **settings: Any,
) -> pd.DataFrame:
    """Score every combination of the settings on every video, in a table with a row for each.

    `videos` is a folder or a list. Each is a path with its label table beside it, a (video, labels)
    pair, a `datasets.Recording`, or a result of `wb.measure`, which is not tracked again. `labels`
    is one table for them all. A setting is any name that the model's `tuned` takes, with a list of
    values, a dict that names them, or one value. `model` may be such a list or dict too.

    >>> from workbench import datasets
    >>> table = sweep(datasets.load("a-unseen"), "templates", beta=[0.7, 0.9])
    >>> table[["beta", "video", "lag (s)"]].round(1)
       beta     video  lag (s)
    0   0.7  a-unseen      0.1
    1   0.9  a-unseen      0.5
    """
    work = Sweep(videos, method, model, labels, settings)
    return work.table(work.traces(progress))


class Traces(NamedTuple):
    """What some of a sweep's models make of one video."""

    video: LabelledVideo
    rows: list[int]  # which of the grid's settings these are
    yaw: np.ndarray  # (rows, n)
    truth: np.ndarray  # (n,)
    time: np.ndarray  # (n,)


def scores_of(yaw: np.ndarray, truth: np.ndarray, time: np.ndarray, swing: Any) -> dict[str, Any]:
    """The four scores of one trace or several, by their names in a table."""
    return {
        ERROR: scores.mean_error(yaw, truth),
        JITTER: scores.jitter(yaw, truth),
        SWING: 100 * swing,
        LAG: scores.lag(yaw, truth, time),
    }


class Sweep:
    """The work of `sweep`, in two steps, so that a panel can keep the traces."""

    def __init__(
        self, videos: Any, method: str | None, model: Any, labels: Labels | None, settings: dict
    ) -> None:
        self.videos = labelled_videos(videos, labels)
        for video in self.videos:
            if video.labels is None:
                raise InputError(
                    f"{video.name}: a sweep needs its labels; put a CSV file of the same name "
                    "beside it, or give (video, labels)"
                )
        if model is None and method is None:
            model = _model_of(self.videos)
        self.grid = Grid(method, model, settings)
        models: list[Any] = self.grid.models
        self.turning = [row for row, each in enumerate(models) if isinstance(each, TurnModel)]
        self.families = [
            (rows, Family([models[row] for row in rows])) for rows in _responding_alike(models)
        ]

    def traces(self, progress: bool = False) -> Iterator[Traces]:
        """Read the videos one after another."""
        total = len(self.videos) * len(self.grid.models)
        with tqdm(total=total, desc="sweep", unit="row", leave=False, disable=not progress) as bar:
            for video in self.videos:
                clip = open_clip(video.source)
                if not clip.path:
                    len(clip)  # keeps a generator's frames
                for reading in self._filtered, self._factorized:
                    for traces in reading(video, clip):
                        yield traces
                        bar.update(len(traces.rows))

    def table(self, all_traces: Iterable[Traces]) -> pd.DataFrame:
        """The settings, the video and its person, and then the scores."""
        swings = np.full(len(self.grid.models), np.nan)
        for rows, family in self.families:
            swings[rows] = scores.swings_kept(family.models)
        shape = len(self.grid.models), len(self.videos)
        columns = {name: np.empty(shape) for name in (ERROR, JITTER, SWING, LAG, ANSWERED)}
        for each in all_traces:
            found = scores_of(each.yaw, each.truth, each.time, swings[each.rows])
            found[ANSWERED] = 100 * scores.share_answered(each.yaw, each.truth)
            for name, values in found.items():
                columns[name][each.rows, self.videos.index(each.video)] = values
        if not self.families:  # Paper B has no filter that a shake could be sent through.
            del columns[SWING]

        videos = [{"video": each.name, "person": each.person or each.name} for each in self.videos]
        table = pd.DataFrame(self.grid.settings).merge(pd.DataFrame(videos), how="cross")
        return table.assign(**{name: values.ravel() for name, values in columns.items()})

    def _filtered(self, video: LabelledVideo, clip: Clip) -> Iterator[Traces]:
        """The traces of the yaw models."""
        if not self.families:
            return
        if clip.files and (idle := {"eta", "beta", "causal"} & set(self.grid.choices)):
            raise InputError(f"{video.name}: photos are not filtered; leave {min(idle)} out")
        tracks = _tracks(video, clip, [family.models[0] for _, family in self.families])
        fullest = max(tracks, key=lambda each: np.isfinite(each.raw).sum())
        truth = _truth(video, clip, fullest)
        for note in fullest.notes if fullest is not video.track else ():
            warnings.warn(note, stacklevel=5)
        for (rows, family), seen in zip(self.families, tracks, strict=True):
            if clip.files:
                yaw = family.read(seen.responses)
            else:
                yaw = family.filtered(seen.responses, seen.time)
            yield Traces(video, rows, yaw, truth, seen.time)

    def _factorized(self, video: LabelledVideo, clip: Clip) -> Iterator[Traces]:
        """The traces of paper B's models. Those that differ only in `read` share their windows."""
        if not self.turning:
            return
        if clip.files:
            raise InputError(f"{video.name}: factorization needs a video; give these frames' fps")

        def boxes() -> np.ndarray:
            given = video.track
            if given and getattr(given.model, "crop", None) is default_model().crop:
                return given.boxes
            return track(clip).boxes

        models: list[Any] = [self.grid.models[row] for row in self.turning]
        followed = follow_each(clip, {model.interval for model in models}, boxes)
        labels = _truth(video, clip, None)
        for alike in groups(replace(each, angle=OURS.angle, least_confidence=0) for each in models):
            trajectories = followed[models[alike[0]].interval]
            chain = models[alike[0]].chain(trajectories)
            for number in alike:
                yaw = models[number].read(trajectories, chain).yaw
                truth = true_turn(labels, yaw, models[number])
                yield Traces(video, [self.turning[number]], yaw[None], truth, clip.times)


def _model_of(videos: Sequence[LabelledVideo]) -> YawModel | TurnModel | None:
    """The model that the videos were measured with, if they were."""
    models = {id(video.track.model): video.track.model for video in videos if video.track}
    if len(models) > 1:
        raise InputError("these videos were measured with different models; choose with model=")
    return next(iter(models.values()), None)


def _responding_alike(models: Sequence[Any]) -> Iterator[list[int]]:
    """The places of the yaw models, in groups that can each be a Family."""
    places = [place for place, model in enumerate(models) if isinstance(model, YawModel)]
    shared = ("crop", "sample", "similarity", "templates", "train_responses")
    for group in groups(tuple(id(getattr(models[p], name)) for name in shared) for p in places):
        for start in range(0, len(group), AT_ONCE):
            yield [places[member] for member in group[start : start + AT_ONCE]]


def _tracks(video: LabelledVideo, clip: Clip, models: Sequence[YawModel]) -> list[Track]:
    """A track with each model's responses. The clip is decoded once, if any are not known yet."""
    given: Any = video.track
    tracks = [given] if given else []
    new: list[YawModel] = []
    for model in models:
        if not any(map(model.responds_like, [*(each.model for each in tracks), *new])):
            new.append(model)
    if new:
        times, observations = observe_each(clip, new, progress=False)
        for model, seen in zip(new, observations, strict=True):
            if given and given.model.crop is model.crop:  # follow whom the user chose
                tracks.append(track_of(seen, seen.person == given.person, times, model, clip.files))
            else:
                tracks.append(one_track(clip, model, times, seen))
    return [next(each for each in tracks if model.responds_like(each.model)) for model in models]


def _truth(video: LabelledVideo, clip: Clip, seen: Track | None) -> np.ndarray:
    truth = truth_of(clip, video.labels, seen)["yaw_deg"].to_numpy()
    if np.isnan(truth).all():
        raise InputError(f"{video.name}: none of its frames has a label; leave it out")
    return truth
