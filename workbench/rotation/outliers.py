"""The paper's three outlier filters (section 4.4), and a fourth for what they let through.

Each takes tracks of shape (F frames, P points, 2) and returns (P,), True for a point to remove.
"""

from dataclasses import dataclass

import numpy as np

LEAST_POINTS = 10


@dataclass(frozen=True)
class Filters:
    """Which filters run, and their limits. Lengths are shares of the foreground's size."""

    jumps: bool = True
    stationary: bool = True
    hidden: bool = True
    nonrigid: bool = True  # not in the paper
    jump_limit: float = 0.02
    least_motion: float = 0.01
    hidden_share: float = 0.05

    def apply(self, tracks: np.ndarray, size: float) -> np.ndarray:
        """For each point, the name of the first filter that removes it, or "" if it is kept."""
        tests = {
            "jumps": lambda kept: jumps(kept, self.jump_limit * size),
            "stationary": lambda kept: stationary(kept, self.least_motion * size),
            "hidden": lambda kept: hidden(kept, self.hidden_share),
            "nonrigid": nonrigid,
        }
        removed_by = np.full(tracks.shape[1], "", "U10")
        for name, test in tests.items():
            kept = np.flatnonzero(removed_by == "")
            if getattr(self, name) and len(kept) and len(tracks) > 1:
                removed_by[kept[test(tracks[:, kept])]] = name
        return removed_by


def jumps(tracks: np.ndarray, limit: float) -> np.ndarray:
    """Points that, in one frame, step `limit` pixels further than twice what fast points step."""
    steps = np.abs(np.diff(tracks, axis=0)).max(axis=2)
    return (steps > limit + 2 * np.quantile(steps, 0.8, axis=1, keepdims=True)).any(axis=0)


def stationary(tracks: np.ndarray, limit: float) -> np.ndarray:
    """Points whose range of motion is under `limit` pixels, or under 0.3 of the fast points'."""
    reach = np.ptp(tracks, axis=0).max(axis=1)
    return reach < max(limit, 0.3 * np.quantile(reach, 0.9))


def hidden(tracks: np.ndarray, share: float) -> np.ndarray:
    """The `share` of the points that start furthest out on the side to which the face moves."""
    x = tracks[..., 0]
    travel = np.median(x - x[0], axis=1)
    outward = x[0] * np.sign(travel[np.abs(travel).argmax()])
    return outward.argsort().argsort() >= len(outward) - round(share * len(outward))


def nonrigid(tracks: np.ndarray, trials: int = 60, seed: int = 0) -> np.ndarray:
    """Points that do not move with the rigid majority: hair, lips, a neck, a sliding highlight.

    The tracks of a rigid body lie in a 3-D affine subspace, which any four of them span. Take the
    four that leave the least median distance, then refit to all the tracks that lie near.
    """
    paths = tracks.transpose(1, 0, 2).reshape(tracks.shape[1], -1)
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
        near = distance <= 3 * np.median(distance) + 1e-6
        distance = distances(np.flatnonzero(near)[None])[0]
    return ~near
