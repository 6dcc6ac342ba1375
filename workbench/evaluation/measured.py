"""A clip together with its track and its truth, from whatever form a user has them in."""

from os import PathLike
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from workbench import tracking
from workbench.errors import InputError
from workbench.media.base import Clip
from workbench.media.clips import open_clip
from workbench.media.truth import check_sign, true_angles
from workbench.results import Track
from workbench.yaw.model import YawModel
from workbench.yaw.scores import mean_error

Truth: TypeAlias = np.ndarray | pd.DataFrame | str | PathLike | Track | None

COMPARISON = "The reference is another method's answer, so this is a comparison and not the truth."


class Measured(NamedTuple):
    clip: Clip
    truth: np.ndarray | None  # (n,) yaw in degrees, NaN where a frame has no label
    model: YawModel
    track: Track


def measure(
    source: Any, truth: Truth = None, model: tracking.Model = None, track: Track | None = None
) -> Measured:
    """Open and track a clip, and lay its truth over its frames.

    `source` is whatever `open_clip` takes. `truth` is one angle a frame, a label table or a
    table's path, or another method's Track to compare with. `model` is a YawModel or its file.
    Pass `track` if the clip has been tracked already; `model` is then the track's own, or a tuned
    copy of it.
    """
    clip = open_clip(source)
    len(clip)  # keeps a generator's frames, to be shown later
    if track is not None and track.span != clip.span:
        clip = clip.part(*track.span)
    model = tracking.yaw_model(None, model or (track.model if track is not None else None))
    if track is None:
        track = tracking.track(clip, model=model)
    elif len(track) != len(clip):
        raise InputError(f"{clip.name}: the track is of another clip; leave it out")
    elif model is not track.model:
        track = track.refiltered(model)
    yaw = None if truth is None else truth_of(clip, truth, track)["yaw_deg"].to_numpy(copy=True)
    return Measured(clip, yaw, model, track)


def reference_for(source: Any, labels: Truth) -> Truth:
    """The labels or, if there are none, the default method's Track to compare with."""
    return tracking.track(source) if labels is None else labels


def wording(truth: Truth) -> tuple[str, str]:
    """What to call a `truth`, and the distance from it. Another method's answer is no truth."""
    return ("reference", "difference") if isinstance(truth, Track) else ("true", "error")


def summary(measured: Measured, truth: Truth) -> str:
    """How many frames have an answer, and how far those are from the `truth` that was given."""
    yaw = measured.track.yaw
    words = f"{measured.clip.name}: {np.isfinite(yaw).sum()} of {len(yaw)} frames have an answer."
    if measured.truth is not None and (both := np.isfinite(yaw + measured.truth).sum()):
        error = mean_error(yaw, measured.truth)
        words += f" On {both} of them, the mean {wording(truth)[1]} is {error:.1f}°."
    return f"{words}\n{COMPARISON}" if isinstance(truth, Track) else words


def truth_of(clip: Clip, truth: Truth, track: Track | None) -> pd.DataFrame:
    """A row a frame, with `yaw_deg` and whichever of `pitch_deg` and `roll_deg` are labelled."""
    if truth is None:
        return pd.DataFrame(index=range(len(clip)))
    if isinstance(truth, Track):
        truth = truth.yaw
    if isinstance(truth, pd.DataFrame | str | PathLike):
        angles = true_angles(clip, truth)
        if track is not None:
            check_sign(track.raw, angles["yaw_deg"].to_numpy(), clip.name)
        return angles
    if np.shape(truth) != (len(clip),):
        raise InputError(
            f"{clip.name} has {len(clip)} frames, but the truth has shape {np.shape(truth)}; "
            "give one angle a frame, or a label table"
        )
    return pd.DataFrame({"yaw_deg": np.asarray(truth, float)})


def errors_of(track: Track, truth: pd.DataFrame) -> dict[str, float]:
    """The mean absolute error of each angle that is both labelled and answered, by its name."""
    angles = track.to_frame()
    errors = {name[:-4]: mean_error(angles[name], truth[name].to_numpy()) for name in truth}
    return {name: error for name, error in errors.items() if np.isfinite(error)}
