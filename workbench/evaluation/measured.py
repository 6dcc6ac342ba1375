"""A clip together with its track and its truth, from whatever form a user has them in."""

from os import PathLike
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from workbench import tracking
from workbench.errors import InputError
from workbench.media.clips import Clip, open_clip
from workbench.media.truth import check_sign, true_angles
from workbench.results import Track
from workbench.yaw.model import YawModel
from workbench.yaw.scores import mean_error

Truth: TypeAlias = np.ndarray | pd.DataFrame | str | PathLike | None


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
    table's path. `model` is a YawModel or its file. Pass `track` if the clip has been tracked
    already; `model` is then the track's own, or a tuned copy of it.
    """
    clip = open_clip(source)
    len(clip)  # keeps a generator's frames, to be shown later
    model = tracking.yaw_model(None, model or (track.model if track is not None else None))
    if track is None:
        track = tracking.track(clip, model=model)
    elif len(track) != len(clip):
        raise InputError(f"{clip.name}: the track is of another clip; leave it out")
    elif model is not track.model:
        track = track.refiltered(model)
    yaw = None if truth is None else truth_of(clip, truth, track)["yaw_deg"].to_numpy(copy=True)
    return Measured(clip, yaw, model, track)


def truth_of(clip: Clip, truth: Truth, track: Track) -> pd.DataFrame:
    """A row a frame, with `yaw_deg` and whichever of `pitch_deg` and `roll_deg` are labelled."""
    if truth is None:
        return pd.DataFrame(index=range(len(clip)))
    if isinstance(truth, pd.DataFrame | str | PathLike):
        angles = true_angles(clip, truth)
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
