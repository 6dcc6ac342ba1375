"""How good a yaw trace is. Frames without an answer are left out of each score.

Given one trace (n,), a score is a number. Given several (m, n), it is an array (m,).
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from workbench.yaw.family import Family
from workbench.yaw.model import YawModel, groups, with_same_gaps
from workbench.yaw.templates import unit_length

COARSE = np.linspace(-1, 1, 21)  # the delays that `lag` tries first, in seconds
FINE = np.linspace(-0.06, 0.06, 25)  # and then about the best of those


def _errors(yaw: np.ndarray, truth: np.ndarray) -> np.ndarray:
    apart = np.asarray(yaw, float) - np.asarray(truth)
    beyond = np.abs(apart) > 180  # a roll of 179 is beside one of -179
    apart[beyond] = (apart[beyond] + 180) % 360 - 180
    return apart


def _plain(scores: np.ndarray) -> Any:
    return scores if np.ndim(scores) else float(scores)


def mean_error(yaw: np.ndarray, truth: np.ndarray) -> Any:
    """Mean absolute error in degrees."""
    errors = np.abs(_errors(np.atleast_1d(yaw), truth))
    known = ~np.isnan(errors)
    with np.errstate(invalid="ignore"):  # With no frame known, 0 / 0 is NaN.
        return _plain(errors.sum(axis=-1, where=known) / known.sum(axis=-1))


def jitter(yaw: np.ndarray, truth: np.ndarray) -> Any:
    """Median absolute second difference of the error, in degrees."""
    zigzags = np.abs(np.diff(_errors(yaw, truth), 2))
    if not zigzags.size:
        return _plain(np.full(zigzags.shape[:-1], np.nan))
    zigzags.sort()  # NaN goes last. This is much quicker than np.nanmedian.
    count = np.isfinite(zigzags).sum(axis=-1, keepdims=True)
    middle = np.take_along_axis(zigzags, (count - [1, 0]) // 2, axis=-1)
    return _plain(middle.mean(axis=-1))


def lag(yaw: np.ndarray, truth: np.ndarray, times: np.ndarray) -> Any:
    """The delay in seconds, up to 1 either way, at which the truth correlates best with yaw."""
    traces = np.atleast_2d(yaw)
    lags = np.full(len(traces), np.nan)
    for rows in with_same_gaps(traces):
        both = ~np.isnan(traces[rows[0]] + truth)
        if both.sum() >= 3 and np.ptp(truth[both]):
            lags[rows] = _lags(traces[rows].compress(both, axis=1), truth[both], times[both])
    return _plain(lags.reshape(np.shape(yaw)[:-1]))


def _lags(traces: np.ndarray, truth: np.ndarray, times: np.ndarray) -> np.ndarray:
    """`lag` for traces (m, n) that have no gaps."""

    def best(traces: np.ndarray, delays: np.ndarray) -> np.ndarray:
        delayed = np.interp(times - delays[:, None], times, truth)
        moving = np.ptp(delayed, axis=1) > 0
        # These are the correlations, each times its trace's own deviation.
        likeness = traces @ unit_length(delayed - delayed.mean(axis=1, keepdims=True)).T
        return delays[np.where(moving, likeness, -np.inf).argmax(axis=1)]

    lags = best(traces, COARSE)
    for rows in groups(lags.tolist()):
        lags[rows] = best(traces[rows], lags[rows[0]] + FINE)
    return np.where(np.ptp(traces, axis=1) > 0, lags.round(3) + 0.0, np.nan)


def share_answered(yaw: np.ndarray, truth: np.ndarray) -> Any:
    """The share of the labelled frames that have an answer."""
    labelled = np.isfinite(truth)
    return _plain((np.isfinite(yaw) & labelled).sum(axis=-1) / max(labelled.sum(), 1))


def swing_kept(model: YawModel, hertz: float = 3, fps: float = 30, swing: float = 10) -> float:
    """The share of a head shake, `swing` degrees each way, that is left after a model's filters.

    Any filter can have a low jitter by ignoring quick movements, so read the two together.
    """
    return float(swings_kept([model], hertz, fps, swing)[0])


def swings_kept(
    models: Sequence[YawModel], hertz: float = 3, fps: float = 30, swing: float = 10
) -> np.ndarray:
    """`swing_kept` for each of some models that were fitted to the same responses."""
    times = np.arange(round(3 * fps)) / fps
    shake = swing * np.sin(2 * np.pi * hertz * times)
    yaw, responses = models[0].train_yaw, models[0].train_responses
    frontal = np.abs(yaw) <= np.quantile(np.abs(yaw), 0.5)
    slopes, levels = np.polyfit(yaw[frontal], responses[frontal], 1)
    shaken = levels + np.outer(shake, slopes)
    family = Family([replace(model, weakest=-np.inf) for model in models])
    settled = (times >= 1) & (times < 2.5)
    before, after = family.read(shaken)[:, settled], family.filtered(shaken, times)[:, settled]
    return np.ptp(after, axis=1) / np.ptp(before, axis=1)
