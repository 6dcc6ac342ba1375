"""Choosing a model's settings against a labelled video (paper A, sections 4.2 and 4.3)."""

from collections.abc import Sequence

import numpy as np
import scipy

from workbench.errors import InputError
from workbench.yaw.filtering import FrameModel
from workbench.yaw.model import YawModel

BASES_GRID = (4, 6, 8, 12, 16, 20, 24, 32, 40, 48, 64)
SPREAD_GRID = (0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.8, 1.0, 1.25, 1.5, 2.0)
LOG_ETA_RANGE = (-9.0, -1.0)
BETA_RANGE = (0.0, 0.95)


def error_map(
    model: YawModel,
    responses: np.ndarray,
    truth: np.ndarray,
    bases: Sequence[int] = BASES_GRID,
    spreads: Sequence[float] = SPREAD_GRID,
) -> np.ndarray:
    """Root mean square error in degrees, (bases, spreads), on a video's responses (n, k)."""
    usable = _labelled(responses, truth)
    errors = np.empty((len(bases), len(spreads)))
    for i, count in enumerate(bases):
        centred = model.tuned(bases=count)
        for j, spread in enumerate(spreads):
            yaw = centred.tuned(spread=spread).predict(responses[usable])
            errors[i, j] = np.sqrt(np.mean((yaw - truth[usable]) ** 2))
    return errors


def tune_rbfn(model: YawModel, responses: np.ndarray, truth: np.ndarray) -> YawModel:
    """Choose the bases and spread with the least squared error on the video.

    The paper descends the gradient, but a count has none, and the whole map is quick to search.
    """
    return least_of(model, error_map(model, responses, truth), BASES_GRID, SPREAD_GRID)


def least_of(
    model: YawModel, errors: np.ndarray, bases: Sequence[int], spreads: Sequence[float]
) -> YawModel:
    """The model with the bases and spread of an `error_map`'s least error."""
    i, j = divmod(int(errors.argmin()), len(spreads))
    return model.tuned(bases=bases[i], spread=spreads[j])


def instability(yaw: np.ndarray, truth: np.ndarray) -> float:
    """The error's change from frame to frame plus a fifth of its spread (RMS degrees).

    The output's own steadiness would be a bad objective: a filter that never moves wins it. Here
    a filter pays for every turn that it misses or follows late, and only a constant bias is free.
    """
    error = yaw - truth
    return float(np.sqrt(np.nanmean(np.diff(error) ** 2)) + np.nanstd(error) / 5)


def tune_filters(
    model: FrameModel, responses: np.ndarray, times: np.ndarray, truth: np.ndarray
) -> FrameModel:
    """Choose eta and beta, where their filters are on, for the least `instability` on a video.

    Give its track's `readings` (n, k), its times (n,) in seconds and its true yaw (n,).
    """
    labelled = _labelled(responses, truth)
    ranges = {"eta": LOG_ETA_RANGE, "beta": BETA_RANGE}
    names = [name for name in ranges if name in model.tunable]
    if not names:
        raise InputError(f"{model} has no eta or beta to tune; switch a filter on")

    def with_values(values: np.ndarray) -> FrameModel:
        settings = dict(zip(names, values.tolist(), strict=True))
        if "eta" in settings:
            settings["eta"] = 10 ** settings["eta"]
        return model.tuned(**settings)

    def objective(values: np.ndarray) -> float:
        yaw = with_values(values).filtered(responses, times).yaw
        return instability(yaw[labelled], truth[labelled])

    bounds = np.array([ranges[name] for name in names])
    start = bounds.mean(axis=1)
    simplex = [start, *(start + np.diag(np.ptp(bounds, axis=1) / 4))]
    options = {"initial_simplex": simplex, "xatol": 0.01, "fatol": 1e-3, "maxfev": 100}
    best = scipy.optimize.minimize(
        objective, start, (), "Nelder-Mead", bounds=bounds, options=options
    )
    return with_values(best.x)


def _labelled(responses: np.ndarray, truth: np.ndarray) -> np.ndarray:
    usable = ~np.isnan(responses[:, 0] + truth)
    if usable.sum() < 3:
        raise InputError("fewer than 3 frames have both a head and a label; label more of them")
    return usable
