"""How good a yaw trace is. Frames without an answer are left out of each score."""

import numpy as np


def _errors(yaw: np.ndarray, truth: np.ndarray, order: int = 0) -> np.ndarray:
    errors = np.abs(np.diff(np.asarray(yaw) - truth, order))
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
