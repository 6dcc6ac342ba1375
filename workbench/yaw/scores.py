"""How good a yaw trace is. Frames without an answer are left out of each score.

Given one trace (n,), a score is a number. Given several (m, n), it is an array (m,).
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from workbench.yaw.filtering import FrameModel

DELAYS = np.linspace(-1, 1, 81)  # seconds, that `lag` tries
SHAKE_SWING = 10  # degrees each way, of the made-up shake


def _errors(yaw: ArrayLike, truth: ArrayLike) -> np.ndarray:
    apart = np.atleast_1d(np.subtract(np.asarray(yaw), np.asarray(truth), dtype=float))
    return apart - 360 * np.round(apart / 360)  # a roll of 179 is beside one of -179


def mean_error(yaw: ArrayLike, truth: ArrayLike) -> Any:
    """Mean absolute error in degrees."""
    errors = np.abs(_errors(yaw, truth))
    known = ~np.isnan(errors)
    with np.errstate(invalid="ignore"):  # With no frame known, 0 / 0 is NaN.
        return errors.sum(axis=-1, where=known) / known.sum(axis=-1)


def jitter(yaw: ArrayLike, truth: ArrayLike) -> Any:
    """Median absolute second difference of the error, in degrees."""
    steps = np.diff(_errors(yaw, truth), prepend=np.nan, append=np.nan)
    zigzags = np.abs(np.diff(steps, prepend=np.nan))
    zigzags.sort()  # NaN goes last. This is much quicker than np.nanmedian.
    count = np.isfinite(zigzags).sum(axis=-1, keepdims=True)
    return np.take_along_axis(zigzags, (count - [1, 0]) // 2, axis=-1).mean(axis=-1)


def lag(yaw: np.ndarray, truth: np.ndarray, times: np.ndarray) -> Any:
    """The delay in seconds, up to 1 either way, at which the truth correlates best with yaw."""
    labelled, both = np.isfinite(truth), np.isfinite(yaw + truth)
    if not labelled.any():
        return mean_error(yaw, truth)  # NaN, in the right shape
    delayed = np.interp(times - DELAYS[:, None], times[labelled], truth[labelled]).T
    count, known = both.sum(axis=-1, keepdims=True), np.where(both, yaw, 0)
    with np.errstate(all="ignore"):
        centred = both * (known - known.sum(axis=-1, keepdims=True) / count)
        variation = both @ delayed**2 - (both @ delayed) ** 2 / count
        # These are the correlations, each times its trace's own deviation.
        likeness = np.where(variation > 1e-6, centred @ delayed / np.sqrt(variation), -np.inf)
        best = likeness.argmax(axis=-1).clip(1, len(DELAYS) - 2)
        a, b, c = np.take_along_axis(likeness, best[..., None] + [-1, 0, 1], axis=-1).T
        between = np.clip((a - c) / (2 * (a - 2 * b + c)), -1, 1)  # the top of their parabola
    seconds = DELAYS[best] + between * (DELAYS[1] - DELAYS[0])
    moving = (count.ravel() >= 3) & (np.abs(centred).max(axis=-1) > 1e-9)
    return np.where(moving, seconds.round(3) + 0.0, np.nan).reshape(best.shape)[()]


def share_answered(yaw: np.ndarray, truth: np.ndarray) -> Any:
    """The share of the labelled frames that have an answer."""
    labelled = np.isfinite(truth)
    return (np.isfinite(yaw) & labelled).sum(axis=-1) / max(labelled.sum(), 1)


def shake(
    hertz: float = 3, fps: float = 30, swing: float = SHAKE_SWING
) -> tuple[np.ndarray, np.ndarray]:
    """The yaw and the times of three seconds of a head shake, `swing` degrees each way."""
    times = np.arange(round(3 * fps)) / fps
    return swing * np.sin(2 * np.pi * hertz * times), times


def swing_of(yaw: np.ndarray) -> Any:
    """The range of a `shake`'s yaw (..., n), once a filter has settled and before it ends."""
    return np.ptp(yaw[..., yaw.shape[-1] // 3 : yaw.shape[-1] * 5 // 6], axis=-1)


def swing_kept(
    model: FrameModel, hertz: float = 3, fps: float = 30, swing: float = SHAKE_SWING
) -> float:
    """The share of a `shake` that is left after a model's filters.

    Any filter can have a low jitter by ignoring quick movements, so read the two together.
    """
    yaw, times = shake(hertz, fps, swing)
    filtered = model.filtered(model.typical(yaw), times)
    return swing_of(filtered.yaw) / swing_of(filtered.raw)
