"""Our outlier filters, factorization and angle, in place of the paper's.

The filters judge a point by the others, and so suit a turn of any speed about any axis.
"""

import numpy as np
from scipy.spatial.transform import Rotation

from workbench.rotation.factorization import metric_root, metric_terms, orthographic
from workbench.rotation.outliers import LEAST_POINTS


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


def scaled_upgrade(M: np.ndarray) -> np.ndarray | None:
    """`metric_upgrade`, where i and j need only be as long as each other."""
    i, j = M[0::2], M[1::2]
    conditions = np.vstack([metric_terms(i, i) - metric_terms(j, j), 2 * metric_terms(i, j)])
    _, strengths, solutions = np.linalg.svd(conditions, full_matrices=False)
    if strengths[-2] <= 2 * strengths[-1] + 1e-9 * strengths[0]:  # another L fits as well
        return None
    return metric_root(solutions[-1] * np.sign(solutions[-1, 0]))


def scaled_orthographic(points: np.ndarray) -> np.ndarray | None:
    """Ours: the length of i and j may change from frame to frame, so the head may lean in."""
    return orthographic(points, upgrade=scaled_upgrade)


def signed_yaw(rotations: np.ndarray) -> np.ndarray:
    """Ours: how far the nose has left the upright plane in which it began, positive to image-left.

    Upright is the mean of the turn's axes that lie within 45 degrees of vertical, so a camera that
    looks down loses nothing of the turn. Past profile the count goes on, as a turntable needs.
    """
    axes = Rotation.from_matrix(rotations).as_quat()[:, :3]
    upright = axes[axes[:, 1] ** 2 > 0.5 * (axes**2).sum(axis=1)]
    down = upright[:, 1] @ upright + [0, 1e-3, 0]
    down /= np.linalg.norm(down)
    left = np.cross(down, [0, 0, -1])
    left /= np.linalg.norm(left)
    ahead = np.cross(left, down)
    nose = rotations @ ahead
    azimuth = np.unwrap(np.arctan2(nose @ left, nose @ ahead))
    to_profile = azimuth.clip(-np.pi / 2, np.pi / 2)
    level = np.hypot(nose @ left, nose @ ahead).clip(0, 1)  # the cosine of the nose's pitch
    return np.degrees(np.arcsin(level * np.sin(to_profile)) + azimuth - to_profile)
