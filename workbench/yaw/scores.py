"""How good a yaw trace is. Frames without an answer are left out of each score."""

import numpy as np

from workbench.yaw.model import YawModel


def _errors(yaw: np.ndarray, truth: np.ndarray, order: int = 0) -> np.ndarray:
    apart = (np.asarray(yaw) - truth + 180) % 360 - 180  # a roll of 179 is beside one of -179
    errors = np.abs(np.diff(apart, order))
    errors = errors[~np.isnan(errors)]
    return errors if len(errors) else np.array([np.nan])


def mean_error(yaw: np.ndarray, truth: np.ndarray) -> float:
    """Mean absolute error in degrees."""
    return float(_errors(yaw, truth).mean())


def jitter(yaw: np.ndarray, truth: np.ndarray) -> float:
    """Median absolute second difference of the error, in degrees."""
    return float(np.median(_errors(yaw, truth, order=2)))


def lag(yaw: np.ndarray, truth: np.ndarray, times: np.ndarray) -> float:
    """The delay in seconds, up to 1 either way, at which the truth correlates best with yaw."""
    both = ~np.isnan(yaw + truth)
    yaw, truth, times = yaw[both], truth[both], times[both]
    if len(yaw) < 3 or not np.ptp(yaw) or not np.ptp(truth):
        return np.nan

    def mismatch(delay: float) -> float:
        delayed = np.interp(times - delay, times, truth)
        return -np.corrcoef(yaw, delayed)[0, 1] if np.ptp(delayed) else 1.0

    coarse = min(np.linspace(-1, 1, 21).tolist(), key=mismatch)
    return round(min((coarse + np.linspace(-0.06, 0.06, 25)).tolist(), key=mismatch), 3) + 0.0


def swing_kept(model: YawModel, hertz: float = 3, fps: float = 30, swing: float = 10) -> float:
    """The share of a head shake, `swing` degrees each way, that is left after a model's filters.

    Any filter can have a low jitter by ignoring quick movements, so read the two together.
    """
    times = np.arange(round(3 * fps)) / fps
    shake = swing * np.sin(2 * np.pi * hertz * times)
    frontal = np.abs(model.train_yaw) <= np.quantile(np.abs(model.train_yaw), 0.5)
    slopes, levels = np.polyfit(model.train_yaw[frontal], model.train_responses[frontal], 1)
    responses = levels + np.outer(shake, slopes)
    kept = model.tuned(weakest=-np.inf).filtered(responses, times).yaw
    settled = (times >= 1) & (times < 2.5)
    return float(np.ptp(kept[settled]) / np.ptp(model.predict(responses)[settled]))
