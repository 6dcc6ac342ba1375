"""The paper's three outlier filters (section 4.4).

A filter takes points (F frames, P points, 2), in units of the foreground's size, and returns (P,):
True for a point to remove.
"""

from collections.abc import Callable, Iterable
from inspect import signature

import numpy as np

from workbench.errors import InputError
from workbench.errors.settings import name_of

OutlierFilter = Callable[[np.ndarray], np.ndarray]
LEAST_POINTS = 10


def threshold_of(rule: OutlierFilter) -> str | None:
    """Which of a filter's arguments is its threshold, if it has one."""
    return next((name for name in signature(rule).parameters if name in ("limit", "share")), None)


def apply_filters(filters: Iterable[OutlierFilter], points: np.ndarray) -> np.ndarray:
    """For each point, the name of the first filter that removes it, or "" if it is kept."""
    removed_by = np.full(points.shape[1], "", object)
    for rule in filters:
        kept = np.flatnonzero(removed_by == "")
        if not len(kept):
            break
        out = np.asarray(rule(points[:, kept]))
        if out.dtype != bool or out.shape != kept.shape:
            raise InputError(f"the filter {name_of(rule)} must return True or False for each point")
        removed_by[kept[out]] = name_of(rule)
    return removed_by


# The paper's three. It gives no limits for the first two: these did best on the strangers' takes.


def jumps(points: np.ndarray, limit: float = 0.01) -> np.ndarray:
    """Points whose x or y changes by more than `limit` from one frame to the next."""
    return np.abs(np.diff(points, axis=0)).max(axis=(0, 2)) > limit


def stationary(points: np.ndarray, limit: float = 0.02) -> np.ndarray:
    """Points for which maxX - minX is under `limit`."""
    return np.ptp(points[..., 0], axis=0) < limit


def hidden(points: np.ndarray, share: float = 0.05) -> np.ndarray:
    """The `share` of the points that start furthest out on the side to which the face moves."""
    x = points[..., 0]
    travel = np.median(x - x[0], axis=1)
    outward = x[0] * np.sign(travel[np.abs(travel).argmax()])
    rank = outward.argsort().argsort()
    return rank >= len(rank) - round(share * len(rank))
