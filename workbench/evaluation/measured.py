"""A clip together with its track and its truth, from whatever form a user has them in."""

from os import PathLike
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from workbench import tracking
from workbench.errors import InputError
from workbench.media.clips import Clip, open_clip
from workbench.media.truth import check_sign, true_yaw
from workbench.yaw.model import YawModel

Truth: TypeAlias = np.ndarray | pd.DataFrame | str | PathLike | None


class Measured(NamedTuple):
    clip: Clip
    truth: np.ndarray | None  # (n,) degrees, NaN where a frame has no label
    model: YawModel
    track: tracking.Track


def measure(
    source: Any,
    truth: Truth = None,
    model: tracking.Model = None,
    track: tracking.Track | None = None,
) -> Measured:
    """Open and track a clip, and lay its truth over its frames.

    `source` is whatever `open_clip` takes. `truth` is one angle a frame, a label table or a
    table's path. `model` is a YawModel or its file; without it the default method is used.
    Pass `track` if the clip has been tracked with that model's templates already.
    """
    clip, model = open_clip(source), tracking.choose_model(None, model)
    if track is not None and track.responses.shape != (len(clip), len(model.views)):
        raise InputError(f"{clip.name}: the track is of another clip or model; leave it out")
    track = tracking.track(clip, model=model) if track is None else track.refiltered(model)
    return Measured(clip, truth_of(clip, truth, track), model, track)


def truth_of(clip: Clip, truth: Truth, track: tracking.Track) -> np.ndarray | None:
    """One angle a frame, from an array of them, a label table or a table's path."""
    if truth is None:
        return None
    if isinstance(truth, pd.DataFrame | str | PathLike):
        yaw = true_yaw(clip, truth)
        check_sign(track.raw, yaw, clip.name)
        return yaw
    if np.shape(truth) != (len(clip),):
        raise InputError(
            f"{clip.name} has {len(clip)} frames, but the truth has shape {np.shape(truth)}; "
            "give one angle a frame, or a label table"
        )
    return np.asarray(truth, float)
