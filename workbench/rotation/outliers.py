"""The paper's three outlier filters (section 4.4), and ours.

A filter takes points (F frames, P points, 2), in units of the foreground's size, and returns (P,):
True for a point to remove.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from inspect import signature
from itertools import compress

import numpy as np

from workbench.errors import InputError

OutlierFilter = Callable[[np.ndarray], np.ndarray]
LEAST_POINTS = 10


def name_of(stage: Callable) -> str:
    """A function's name, also if `functools.partial` has given it other limits."""
    return getattr(getattr(stage, "func", stage), "__name__", type(stage).__name__)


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


# Ours. They judge a point by the others, and so suit a turn of any speed about any axis.


def darting(points: np.ndarray, limit: float = 0.02) -> np.ndarray:
    """Points that, in one frame, step `limit` further than twice what the fast points step."""
    steps = np.abs(np.diff(points, axis=0)).max(axis=2)
    fast = np.quantile(steps, 0.8, axis=1, keepdims=True)
    return (steps > limit + 2 * fast).any(axis=0)


def lagging(points: np.ndarray, limit: float = 0.01) -> np.ndarray:
    """Points whose range in both x and y is under `limit`, or under 0.3 of the fast points'."""
    reach = np.ptp(points, axis=0).max(axis=1)
    return reach < max(limit, 0.3 * np.quantile(reach, 0.9))


def nonrigid(points: np.ndarray, trials: int = 60, seed: int = 0) -> np.ndarray:
    """Points that do not move with the rigid majority: hair, lips, a neck, a sliding highlight.

    The paths of a rigid body lie in a 3-D affine subspace, which any four of them span. Take the
    four that leave the least median distance, then refit to all the paths that lie near.
    """
    paths = points.transpose(1, 0, 2).reshape(points.shape[1], -1)
    if len(paths) < LEAST_POINTS:
        return np.zeros(len(paths), bool)
    paths = paths @ np.linalg.svd(paths, full_matrices=False)[2][:12].T  # fewer numbers, same gaps

    def distances(members: np.ndarray) -> np.ndarray:
        """(T, P) squared distances from the subspaces of T sets of members."""
        centre = paths[members].mean(axis=1, keepdims=True)
        basis = np.linalg.svd(paths[members] - centre, full_matrices=False)[2][:, :3]
        offsets = paths - centre
        return (offsets**2).sum(axis=2) - ((offsets @ basis.mT) ** 2).sum(axis=2)

    fours = np.random.default_rng(seed).random((trials, len(paths))).argsort()[:, :4]
    candidates = distances(fours)
    distance = candidates[np.median(candidates, axis=1).argmin()]
    for _ in range(3):
        near = distance <= 3 * np.median(distance) + 1e-11
        distance = distances(np.flatnonzero(near)[None])[0]
    return ~near


@dataclass(frozen=True)
class Filters:
    """A list of the paper's three filters and our `nonrigid`, with a switch for each."""

    jumps: bool = True
    stationary: bool = True
    hidden: bool = True
    nonrigid: bool = True

    def __iter__(self) -> Iterator[OutlierFilter]:
        switches = self.jumps, self.stationary, self.hidden, self.nonrigid
        return compress([jumps, stationary, hidden, nonrigid], switches)
