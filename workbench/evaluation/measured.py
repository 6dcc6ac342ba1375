"""A clip together with its track and its truth, from whatever form a user has them in."""

from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from workbench.errors import InputError
from workbench.media.base import Clip
from workbench.media.clips import Source, open_clip
from workbench.media.tables import Labels
from workbench.media.truth import true_angles
from workbench.results import pitch_and_roll, yaw_of
from workbench.tracking import pipelines
from workbench.tracking.methods import ROBUST, Model, frame_model
from workbench.tracking.pipelines import follow_one
from workbench.tracking.tracks import Track
from workbench.yaw.filtering import FrameModel
from workbench.yaw.scores import mean_error, share_answered

Truth: TypeAlias = np.ndarray | Labels | Track | None

COMPARISON = "The reference is another method's answer, so this is a comparison and not the truth."


class Measured(NamedTuple):
    clip: Clip
    truth: np.ndarray | None  # (n,) yaw in degrees, NaN where a frame has no label
    model: FrameModel
    track: Track


def measure(
    source: Source, truth: Truth = None, model: Model = None, track: Track | None = None
) -> Measured:
    """Open and track a clip, and lay its truth over its frames.

    `source` is whatever `open_clip` takes. `truth` is one angle a frame, a label table or its
    path, or another method's Track to compare with. `model` is a model or its file. Pass `track`
    if the clip has been tracked already; `model` is then the track's own, or a tuned copy of it.
    """
    clip = open_clip(source)
    len(clip)  # keeps a generator's frames, to be shown later
    if track is not None and track.span != clip.span:
        clip = clip.part(*track.span)
    model = frame_model(None, model or (track.model if track else None))
    if track is None:
        track = pipelines.track(clip, model=model)
    elif len(track) != len(clip):
        raise InputError(f"{clip.name}: the track is of another clip; leave it out")
    elif model is not track.model:
        track = track.refiltered(model)
    yaw = None if truth is None else truth_of(clip, truth, track)["yaw_deg"].to_numpy(copy=True)
    return Measured(clip, yaw, model, track)


def reference_for(source: Source, labels: Truth) -> Truth:
    """The labels or, if there are none, the default method's Track to compare with."""
    return follow_one(open_clip(source), ROBUST) if labels is None else labels


def wording(truth: Truth) -> tuple[str, str]:
    """What to call a `truth`, and the distance from it. Another method's answer is no truth."""
    return ("reference", "difference") if isinstance(truth, Track) else ("true", "error")


def scored(yaw: np.ndarray, truth: np.ndarray, gap: str = "error") -> str:
    """The mean error in words, which always stands beside the share that it was measured on."""
    share = share_answered(yaw, truth)
    error = f"mean {gap} {mean_error(yaw, truth):.1f}°, with " if share else ""
    return f"{error}{share:.0%} of {np.isfinite(truth).sum()} frames answered"


def summary(measured: Measured, truth: Truth) -> str:
    """How a clip was tracked, against the `truth` that was given to `measure`."""
    clip, wanted, _, track = measured
    words = track if wanted is None else scored(track.yaw, wanted, wording(truth)[1])
    return f"{clip.name}: {words}" + f"\n{COMPARISON}" * isinstance(truth, Track)


def truth_of(clip: Clip, truth: Truth, track: Track | None) -> pd.DataFrame:
    """A row a frame, with `yaw_deg` and whichever of `pitch_deg` and `roll_deg` are labelled."""
    if truth is None:
        return pd.DataFrame(index=range(len(clip)))
    if isinstance(truth, Labels):
        angles = true_angles(clip, truth)
        if track is not None:
            check_signs(track, angles, clip.name)
        return angles
    yaw = np.asarray(truth.yaw if isinstance(truth, Track) else truth, float)
    if yaw.shape != (len(clip),):
        raise InputError(
            f"{clip.name} has {len(clip)} frames, but the truth has shape {yaw.shape}; "
            "give one angle a frame, or a label table"
        )
    return pd.DataFrame({"yaw_deg": yaw})


def check_signs(track: Track, labels: pd.DataFrame, name: object) -> None:
    """Refuse labels that fall where the finder's angles rise or, with no finder, the yaw."""
    rotation = track.head.rotation
    judged = {
        "yaw": (
            np.where(np.isnan(rotation[:, 0, 0]), track.raw, yaw_of(rotation[..., 2])),
            "to image-left",
        ),
        "pitch": (pitch_and_roll(rotation[:, 1])[0], "up"),
    }
    for angle, (read, positive) in judged.items():
        both = labels.filter([f"{angle}_deg"]).assign(read=read).dropna()
        if len(both) > 2 and (both.std() > 2).all() and both.corr().min(axis=None) < -0.3:
            raise InputError(
                f"{name}: the labels have the opposite sign to ours, in which {angle} is positive "
                f"when the nose points {positive}; negate {angle}_deg"
            )


def errors_of(track: Track, truth: pd.DataFrame) -> dict[str, float]:
    """The mean absolute error of each angle that is both labelled and answered, by its name."""
    errors = {name[:-4]: mean_error(getattr(track, name[:-4]), truth[name]) for name in truth}
    return {name: error for name, error in errors.items() if np.isfinite(error)}
