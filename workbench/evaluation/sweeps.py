"""Scoring every combination of some settings on labelled videos."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from tqdm.auto import tqdm

from workbench.errors import InputError
from workbench.evaluation.grids import Grid
from workbench.evaluation.labelled import LabelledVideo, Videos, labelled_videos
from workbench.evaluation.measured import truth_of
from workbench.evaluation.rotation import true_turn
from workbench.media.base import Clip
from workbench.media.clips import open_clip
from workbench.media.tables import Labels
from workbench.rotation.klt import follow_points
from workbench.rotation.turn import TurnModel
from workbench.tracking.methods import ROBUST, Model
from workbench.tracking.observing import observe
from workbench.tracking.pipelines import track
from workbench.tracking.tracks import Track, as_used, track_of
from workbench.yaw import scores
from workbench.yaw.filtering import FrameModel

ERROR, JITTER, SWING, LAG = "error (°)", "jitter (°)", "swing kept (%)", "lag (s)"
ANSWERED = "answered (%)"
FEW = 0.1  # a method that answers under this share of a video's labels gets no score on it
AT_ONCE = 256  # models; their traces of one video are held together


def sweep(
    videos: Videos,
    method: str | None = None,
    *,
    model: Model | Iterable[Model] = None,
    labels: Labels | None = None,
    progress: bool = False,
    **settings: object,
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


def scores_of(yaw: np.ndarray, truth: np.ndarray, time: np.ndarray) -> dict[str, np.ndarray]:
    """The scores of one trace (n,) or several (m, n), by their names in a table."""
    share = scores.share_answered(yaw, truth)
    yaw = np.where((share < FEW)[..., None], np.nan, yaw)
    return {
        ERROR: scores.mean_error(yaw, truth),
        JITTER: scores.jitter(yaw, truth),
        LAG: scores.lag(yaw, truth, time),
        ANSWERED: 100 * share,
    }


class Sweep:
    """The work of `sweep`, in two steps, so that a panel can keep the traces."""

    def __init__(
        self,
        videos: Videos,
        method: str | None,
        model: object,
        labels: Labels | None,
        settings: dict,
    ) -> None:
        given = labelled_videos(videos, labels)
        self.videos = [video for video in given if video.labels is not None]
        if unlabelled := ", ".join(video.name for video in given if video.labels is None):
            need = (
                f"{unlabelled}: a sweep needs labels, as in a CSV file of the same name beside it"
            )
            if not self.videos:
                raise InputError(need)
            warnings.warn(f"{need}; it goes on with the others", stacklevel=3)
        measured = list({video.track.model for video in self.videos if video.track})
        if measured and model is None and method is None:
            if len(measured) > 1:
                raise InputError("these videos were measured with different models; give model=")
            (model,) = measured
        self.grid = Grid(method, model, settings)
        models = self.grid.models
        self.turning = [row for row, each in enumerate(models) if isinstance(each, TurnModel)]
        self.reading = [row for row in range(len(models)) if row not in self.turning]

    def traces(self, progress: bool = False) -> Iterator[Traces]:
        """Read the videos one after another."""
        for video in tqdm(self.videos, "sweep", unit="video", leave=False, disable=not progress):
            clip = open_clip(video.source)
            len(clip)  # keeps a generator's frames
            idle = {"eta", "beta", "causal"} & self.grid.choices.keys()
            if clip.files and (idle or self.turning):
                raise InputError(
                    f"{video.name}: photos have no times to filter or factorize by; give a video"
                )
            yield from self._filtered(video, clip)
            yield from self._factorized(video, clip)

    def table(self, all_traces: Iterable[Traces]) -> pd.DataFrame:
        """The settings, the video and its person, and then the scores."""
        shape = len(self.grid.models), len(self.videos)
        columns = {name: np.full(shape, np.nan) for name in (ERROR, JITTER, SWING, LAG, ANSWERED)}
        for each in all_traces:
            for name, values in scores_of(each.yaw, each.truth, each.time).items():
                columns[name][each.rows, self.videos.index(each.video)] = values
        if self.reading:  # Paper B has no filter that a shake could be sent through.
            yaw, times = scores.shake()
            typical = cache(lambda model: model.typical(yaw))
            after = self._yaw(self.reading, typical, times)
            before = np.array(
                [m.read(typical(m)) for m in self.grid.stems if isinstance(m, FrameModel)]
            )
            columns[SWING][self.reading] = (
                100 * (scores.swing_of(after) / scores.swing_of(before))[:, None]
            )
        else:
            del columns[SWING]

        videos = [{"video": each.name, "person": each.person or each.name} for each in self.videos]
        table = pd.DataFrame(self.grid.settings).merge(pd.DataFrame(videos), how="cross")
        return table.assign(**{name: values.ravel() for name, values in columns.items()})

    def _yaw(
        self, rows: list[int], readings: Callable, times: np.ndarray, photos: object = None
    ) -> np.ndarray:
        """The yaw (rows, n) that some models give. Twelve etas by twelve betas filter 12 times."""
        smooth: dict[tuple, np.ndarray] = {}

        @cache
        def predicted(stem: FrameModel) -> np.ndarray:
            def first(values: np.ndarray, times: np.ndarray) -> np.ndarray:
                key = stem.kalman and stem.filter, stem.eta, stem.causal, values.tobytes()
                if key not in smooth:
                    smooth[key] = as_used(stem, photos).smoothed(values, times)
                return smooth[key]

            return stem.filtered(readings(stem), times, first, lambda same, _: same).yaw[:, None]

        models = [(as_used(self.grid.models[row], photos), self.grid.stems[row]) for row in rows]
        return np.array([model.averaged(predicted(stem), times)[:, 0] for model, stem in models])

    def _filtered(self, video: LabelledVideo, clip: Clip) -> Iterator[Traces]:
        """The traces of the models that read each frame. Equal readings are made only once."""
        given: Any = video.track
        tracks = [given] if given else []

        def track_for(model: FrameModel) -> Track:
            for known in tracks:
                if model.responds_like(known.model):
                    return known
            if given and given.model.crop == model.crop:  # follow whom the user chose
                seen = observe(clip, model)
                tracks.append(track_of(clip, seen, seen.person == given.person, model))
            else:
                tracks.append(track(clip, model=model))
            return tracks[-1]

        for start in range(0, len(self.reading), AT_ONCE):
            rows = self.reading[start : start + AT_ONCE]
            seen = track_for(self.grid.models[rows[0]])
            yaw = self._yaw(rows, lambda model: track_for(model).readings, seen.time, clip.files)
            yield Traces(video, rows, yaw, _truth(video, clip, seen), seen.time)

    def _factorized(self, video: LabelledVideo, clip: Clip) -> Iterator[Traces]:
        """The traces of paper B's models. Those with one interval share their points."""
        found = video.track and getattr(video.track.model, "crop", None) == ROBUST.crop
        boxes = cache(lambda: (video.track if found else track(clip)).boxes)  # type: ignore[union-attr]
        followed = cache(lambda interval: follow_points(clip, boxes, interval=interval))
        for row in self.turning:
            model = self.grid.models[row]
            yaw = model.solve(followed(model.interval)).yaw
            truth = true_turn(_truth(video, clip, None), yaw, model)
            yield Traces(video, [row], yaw[None], truth, clip.times)


def _truth(video: LabelledVideo, clip: Clip, seen: Track | None) -> np.ndarray:
    truth = truth_of(clip, video.labels, seen)["yaw_deg"].to_numpy()
    if np.isnan(truth).all():
        raise InputError(f"{video.name}: none of its frames has a label; leave it out")
    return truth
