"""Whole pipelines: a clip or a photo in, angles out."""

import warnings
from dataclasses import replace

import numpy as np

from workbench.errors import InputError
from workbench.media.base import Clip
from workbench.media.clips import Source, open_clip
from workbench.results import Estimate, Pose
from workbench.rotation.turn import TurnModel
from workbench.tracking.methods import ROBUST, Model, choose_model, frame_model
from workbench.tracking.observing import Point, check_point, combine, observe
from workbench.tracking.tracks import Track, track_of
from workbench.yaw.boxes import Head
from workbench.yaw.edges import edge_crop
from workbench.yaw.filtering import FrameModel


def track(
    source: Source,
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
    result = follow_one(clip, chosen, point, progress)
    _warn(result.notes[len(clip.notes) :])
    return result


def track_all(
    source: Source,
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
    tracks = follow_all(clip, frame_model(method, model), progress)
    _warn(tracks[0].notes[len(clip.notes) :])
    return [each for each in tracks if len(each.seen)]


def estimate(image: Source, method: str | None = None, *, model: Model = None) -> Estimate:
    """The largest head's angles in one RGB picture, or its path, with no filtering."""
    return follow_one(_one_photo(image), frame_model(method, model))[0]


def estimate_all(
    image: Source, method: str | None = None, *, model: Model = None
) -> list[Estimate]:
    """An Estimate for each head in one picture, largest first."""
    everyone = follow_all(_one_photo(image), frame_model(method, model))
    return [each[0] for each in everyone if np.isfinite(each.raw[0])]


def _one_photo(image: Source) -> Clip:
    clip = open_clip(image)
    if len(clip) != 1:
        raise InputError(f"{clip.name}: holds {len(clip)} pictures; use track for more than one")
    return clip if clip.files else open_clip(clip[0])


def follow_all(clip: Clip, model: FrameModel, progress: bool = False) -> list[Track]:
    """Everyone's Track. With nobody in view, it is one empty Track whose notes say so."""
    seen = observe(clip, model, progress)
    tracks = [track_of(clip, seen, seen.person == person, model) for person in seen.people or [0]]
    return tracks if seen.people else [_noted(tracks[0], clip, _few_answers(tracks[0]))]


def follow_one(
    clip: Clip, model: FrameModel | TurnModel, point: Point | None = None, progress: bool = False
) -> Track:
    """`track` for an open clip. What a user should know is in the notes, and is not warned of."""
    if isinstance(model, TurnModel):
        return _factorize(clip, model, point, progress)
    check_point(point, model)
    seen = observe(clip, model, progress)
    if clip.files:  # each photo has people of its own, numbered from the largest
        rows = seen.person == 0 if point is None else seen.at(point)
    elif point is None:
        rows = seen.person == seen.main_person()
    else:
        rows = np.isin(seen.person, seen.person[seen.at(point)[:1]])
    result = track_of(clip, seen, rows, model)

    if point is not None and seen.people and not len(result.seen):
        note = f"no head found at {point[0]:g},{point[1]:g}; point at a face"
    elif point is None and len(seen.people) > 1:
        note = (
            "other faces were in view too, and the one that is mostly there and largest is used; "
            "when tracking, choose another with a point, or take them all"
        )
    else:
        note = _few_answers(result)
    return _noted(result, clip, note)


def _factorize(clip: Clip, model: TurnModel, point: Point | None, progress: bool) -> Track:
    if clip.files is not None:
        raise InputError(f"{clip.name}: factorization needs a video; give these frames' fps")
    check_point(point, ROBUST)
    len(clip)  # keeps a generator's frames, which are read twice
    turn = model.measure(
        clip, lambda: follow_one(clip, ROBUST, point, progress).boxes, point is not None
    )

    frames, times = np.arange(len(turn.yaw)), clip.times
    unknown, heads = np.nan * frames, combine(np.array, [Head()] * len(frames))
    confidence = np.where(np.isnan(turn.yaw), 0.0, turn.confidence)
    poses = Pose(turn.yaw, unknown, unknown, turn.yaw, confidence, heads)
    result = Track(
        times,
        frames,
        poses,
        unknown[:, None],
        model,
        notes=tuple(clip.notes),
        span=clip.span,
        first=clip.first,
    )
    quick = [
        f"the movement between {times[window.frames[0]]:.1f} and {times[window.frames[-1]]:.1f} s "
        "is too quick for the paper's method to follow, so it has no answer from there on; take "
        "five seconds to reach profile"
        for window in turn.windows
        if window.too_quick
    ]
    return _noted(result, clip, "".join(quick) or _few_answers(result))


def _noted(result: Track, clip: Clip, note: str) -> Track:
    return replace(result, notes=(*result.notes, f"{clip.name}: {note}")) if note else result


def _few_answers(result: Track) -> str:
    """If under half of the frames have an answer: how few, and what the method needs."""
    answers, model = np.isfinite(result.poses.raw).sum(), result.model
    if answers >= len(result) / 2:
        return ""
    if isinstance(model, TurnModel):
        what = "no turn measured"
        needs = "factorization needs a sharp face over 100 pixels wide that turns steadily"
    elif model.crop is edge_crop:
        what = "no head found"
        needs = "the edge crop needs a plain pale wall, no shoulders, and a head like its templates"
    else:
        what = "no head found"
        needs = "check that a face is in view, lit, and at least a fifteenth of the picture high"
    what = f"only {answers} of {len(result)} frames have an answer" if answers else what
    return f"{what}; {needs}"


def _warn(notes: tuple[str, ...]) -> None:
    for note in notes:
        warnings.warn(note, stacklevel=3)
