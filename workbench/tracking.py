"""Whole pipelines: a clip or a photo in, angles out."""

import warnings
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from workbench import datasets
from workbench.errors import InputError
from workbench.heads.boxes import Head, combine
from workbench.media.base import Clip
from workbench.media.clips import open_clip
from workbench.observing import Observations, Point, check_point, observe
from workbench.resources import shipped
from workbench.results import Estimate, Track, track_of
from workbench.rotation.saving import holds_turn_model
from workbench.rotation.turn import OURS, TurnModel
from workbench.yaw.model import YawModel
from workbench.yaw.stages import edge_crop

Model: TypeAlias = YawModel | TurnModel | str | Path | None


@cache
def shipped_model(name: str, rendered: bool = False) -> YawModel:
    """A model of data/models. One of `rendered` people can be fitted again to the bundled ones."""
    model = YawModel.load(shipped("data/models") / f"{name}.npz")
    return replace(model, views=datasets.views()) if rendered else model


@lru_cache(8)
def _fitted(model: YawModel) -> YawModel:
    """A model that has not been fitted, such as `yaw.PAPER`, learns from the bundled pictures."""
    return model.fit_views(default_model("templates").views)


METHODS = {
    "robust": lambda: shipped_model("robust", rendered=True),
    "templates": lambda: shipped_model("templates", rendered=True),
    "real-templates": lambda: shipped_model("real-templates"),
    "gradient-templates": lambda: shipped_model("gradient-templates"),
    "factorization": lambda: OURS,
}


def default_model(method: str = "robust") -> Any:
    """The shipped model of a method: a YawModel, or a TurnModel for "factorization"."""
    if not isinstance(method, str) or method not in METHODS:
        raise InputError(f"there is no method {method!r}; choose from {', '.join(METHODS)}")
    return METHODS[method]()


def choose_model(method: str | None, model: Model) -> YawModel | TurnModel:
    """The model given, as an object or a file, or else the method's own."""
    usual = default_model(method or "robust")
    if model is None:
        return usual
    if isinstance(model, str | Path):
        model = TurnModel.load(model) if holds_turn_model(model) else YawModel.load(model)
    if not isinstance(model, YawModel | TurnModel):
        raise InputError(f"model={model!r:.40} is no model; give a YawModel or its file")
    if isinstance(model, YawModel) and not len(model.templates):
        model = _fitted(model)
    if method and getattr(model, "sample", None) != getattr(usual, "sample", None):
        raise InputError(f"the model is not of the {method} method; leave the method out")
    return model


def yaw_model(method: str | None, model: Model) -> YawModel:
    """`choose_model`, for work that reads each picture alone."""
    chosen = choose_model(method, model)
    if not isinstance(chosen, YawModel):
        raise InputError("factorization follows one head through a whole video; use robust here")
    return chosen


def track(
    source: Any,
    method: str | None = None,
    *,
    model: Model = None,
    fps: float | None = None,
    point: Point | None = None,
    start: float | None = None,
    end: float | None = None,
    progress: bool = False,
) -> Track:
    """Track one head through a video, a folder of photos, a clip, or RGB frames with `fps`.

    `method` is "robust" (the default); "templates" (paper A, for a plain wall), "real-templates"
    (paper A in any room) or "gradient-templates" (with our improvements); or "factorization"
    (paper B's, with ours). `model` is a model or its file, in place of the method's own. Of several
    people, the one who is mostly there and largest is followed, or the one at `point` (x, y).
    Only the frames from `start` seconds up to, but not including, `end` are read; they keep the
    numbers and times that they have in the file.
    """
    clip, chosen = open_clip(source, fps).part(start, end), choose_model(method, model)
    if isinstance(chosen, TurnModel):
        result = _factorize(clip, chosen, point, progress)
    else:
        result = _follow_one(clip, chosen, point, progress)
    _warn(result.notes)
    return placed(result, clip, result.notes)


def track_all(
    source: Any,
    method: str | None = None,
    *,
    model: Model = None,
    fps: float | None = None,
    start: float | None = None,
    end: float | None = None,
    progress: bool = False,
) -> list[Track]:
    """A Track for each person, in order of appearance: as long as the clip, and NaN while away.

    In a folder of photos, the first Track has the largest head of each photo, and so on.
    """
    clip = open_clip(source, fps).part(start, end)
    tracks = follow_all(clip, yaw_model(method, model), progress)
    _warn(tracks[0].notes[len(clip.notes) :])
    return [each for each in tracks if np.isfinite(each.boxes).any()]


def estimate(image: Any, method: str | None = None, *, model: Model = None) -> Estimate:
    """The largest head's angles in one RGB picture, or its path, with no filtering."""
    return _follow_one(_one_photo(image), yaw_model(method, model), None, False)[0]


def estimate_all(image: Any, method: str | None = None, *, model: Model = None) -> list[Estimate]:
    """An Estimate for each head in one picture, largest first."""
    everyone = follow_all(_one_photo(image), yaw_model(method, model))
    return [each[0] for each in everyone if np.isfinite(each.raw[0])]


def _one_photo(image: Any) -> Clip:
    clip = open_clip(image)
    if len(clip) != 1:
        raise InputError(f"{clip.name}: holds {len(clip)} pictures; use track for more than one")
    return clip if clip.files else open_clip(clip[0])


def follow_all(clip: Clip, model: YawModel, progress: bool = False) -> list[Track]:
    """Everyone's Track. With nobody in view, it is one empty Track whose notes say so."""
    times, seen = observe(clip, model, progress)
    notes = () if seen.people else (_few_answers(clip, 0, 0, model),)
    tracks = [
        track_of(seen, seen.person == n, times, model, clip.files) for n in seen.people or [0]
    ]
    return [placed(each, clip, notes) for each in tracks]


def placed(result: Track, clip: Clip, notes: tuple[str, ...]) -> Track:
    """A track with its place in the file, and the clip's notes before its own."""
    return replace(result, span=clip.span, first=clip.first, notes=(*clip.notes, *notes))


def _follow_one(clip: Clip, model: YawModel, point: Point | None, progress: bool) -> Track:
    check_point(point, model)
    return one_track(clip, model, *observe(clip, model, progress), point)


def one_track(
    clip: Clip, model: YawModel, times: np.ndarray, seen: Observations, point: Point | None = None
) -> Track:
    """Choose one person from all who were seen, and note what a user should know of that."""
    if clip.files:  # each photo has people of its own, numbered from the largest
        rows = seen.person == 0 if point is None else seen.at(point)
    elif point is None:
        rows = seen.person == seen.main_person()
    else:
        rows = np.isin(seen.person, seen.person[seen.at(point)[:1]])
    result = track_of(seen, rows, times, model, clip.files)

    notes, answers = [], int(np.isfinite(result.raw).sum())
    if point is not None and seen.people and not answers:
        notes.append(f"{clip.name}: no head found at {point[0]:g},{point[1]:g}; point at a face")
    elif point is None and len(seen.people) > 1:
        notes.append(
            f"{clip.name}: other faces were in view too, and the one that is mostly there and "
            "largest is used; when tracking, choose another with a point, or take them all"
        )
    elif answers < len(times) / 2:
        notes.append(_few_answers(clip, answers, len(times), model))
    return replace(result, notes=tuple(notes))


def _factorize(clip: Clip, model: TurnModel, point: Point | None, progress: bool) -> Track:
    if clip.files is not None:
        raise InputError(f"{clip.name}: factorization needs a video; give these frames' fps")
    check_point(point, default_model())
    len(clip)  # keeps a generator's frames, which are read twice

    def boxes() -> np.ndarray:
        return _follow_one(clip, default_model(), point, progress).boxes

    turn = model.measure(clip, boxes, picked=point is not None)
    count, answers = len(turn.yaw), int(np.isfinite(turn.yaw).sum())
    notes = [
        f"{clip.name}: the turn between {turn.time[window.frames[0]]:.1f} and "
        f"{turn.time[window.frames[-1]]:.1f} s is too quick for the paper's method to follow, so "
        "it has no answer from there on; take five seconds to reach profile"
        for window in turn.windows
        if window.too_quick
    ]
    if not notes and answers < count / 2:
        notes = [_few_answers(clip, answers, count, model)]
    unknown = np.full(count, np.nan)
    return Track(
        yaw=turn.yaw,
        pitch=unknown,
        roll=unknown,
        raw=turn.yaw,
        confidence=np.where(np.isnan(turn.yaw), 0.0, turn.confidence),
        head=combine(np.array, [Head()] * count),
        time=turn.time,
        responses=np.empty((count, 0)),
        model=model,
        notes=tuple(notes),
    )


def _few_answers(clip: Clip, answers: int, frames: int, model: YawModel | TurnModel) -> str:
    """Say that a run has few answers or none, and what its method needs."""
    what = f"only {answers} of {frames} frames have an answer" if answers else "no head found"
    if isinstance(model, TurnModel):
        what = what if answers else "no turn measured"
        needs = "factorization needs a sharp face over 100 pixels wide that turns steadily"
    elif model.crop is edge_crop:
        needs = "the edge crop needs a plain pale wall, no shoulders, and a head like its templates"
    else:
        needs = "check that a face is in view, lit, and at least a fifteenth of the picture high"
    return f"{clip.name}: {what}; {needs}"


def _warn(notes: tuple[str, ...]) -> None:
    for note in notes:
        warnings.warn(note, stacklevel=3)
