"""Beyond the paper: correct a factorization for perspective, by bundle adjustment.

Factorization assumes a camera infinitely far away, and so overstates a turn by about the head's
radius over its distance: 6 degrees in 90 at 1.3 m. Here a point X appears, in pixels from the
picture's centre, at ((R X)_xy + t_xy) / (t_z + k (R X)_z), where k is 1 / focal length.
"""

import numpy as np
from scipy.linalg import block_diag
from scipy.spatial.transform import Rotation

ITERATIONS = 7


def adjust(tracks: np.ndarray, R: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """The rotations near R, shape (P, 3) and k that fit tracks (F, P, 2; NaN where unseen)."""
    frames, points = tracks.shape[:2]
    t, X, k = np.tile([0.0, 0, 1], (frames, 1)), np.zeros((points, 3)), 0.0
    for iteration in range(-1, ITERATIONS):
        r, by_pose, by_point, by_k = _linearise(tracks, R, t, X, k, robust=iteration >= 0)
        if iteration < 0:  # with the rotations held, the shape and the shifts are a linear problem
            by_pose[..., [0, 1, 2, 5]] = 0
        # Gauss-Newton's normal equations, with the points eliminated (the Schur complement).
        J, Jk = by_pose.reshape(frames, -1, 6), by_k.reshape(frames, -1, 1)
        U = block_diag(*(J.mT @ J), (Jk**2).sum())
        U[-1, :-1] = U[:-1, -1] = (J.mT @ Jk).ravel()
        U += np.diag(1e-7 * np.diag(U) + 1e-6)
        U[:6, :6] += 1e9 * np.eye(6)  # the first frame stays as it is
        V_inverse = np.linalg.inv((by_point.mT @ by_point).sum(axis=0) + 1e-4 * np.eye(3))
        W = (by_pose.mT @ by_point).transpose(1, 0, 2, 3).reshape(points, -1, 3)
        W = np.concatenate([W, (by_k.mT @ by_point).sum(axis=0)], axis=1)
        pull = np.append(J.mT @ r.reshape(frames, -1, 1), (by_k * r).sum())
        point_pull = (by_point.mT @ r).sum(axis=0)
        WV = W @ V_inverse
        reduced = U - np.tensordot(WV, W, ([0, 2], [0, 2]))
        step = np.linalg.solve(reduced, pull - (WV @ point_pull).sum(axis=0)[:, 0])
        X = X + (V_inverse @ (point_pull - W.mT @ step[:, None]))[..., 0]
        R, t = _moved(R, t, step[:-1].reshape(frames, 6))
        k += step[-1]
    return R, X, float(k)


def locate(tracks: np.ndarray, R: np.ndarray, X: np.ndarray, k: float) -> np.ndarray:
    """The rotations (F, 3, 3), near R, that put a known shape X on its tracks (F, P, 2)."""
    t = np.tile([0.0, 0, 1], (len(R), 1))
    for iteration in range(5):
        r, by_pose, _, _ = _linearise(tracks, R, t, X, k, robust=iteration > 0)
        if iteration < 2:  # shift first: on a nearly flat patch, a free turn could flip over
            by_pose[..., :3] = 0
        J = by_pose.reshape(len(R), -1, 6)
        step = np.linalg.solve(J.mT @ J + 1e-6 * np.eye(6), J.mT @ r.reshape(len(R), -1, 1))
        R, t = _moved(R, t, step[..., 0])
    return R


def _moved(R: np.ndarray, t: np.ndarray, step: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return Rotation.from_rotvec(step[:, :3]).as_matrix() @ R, t + step[:, 3:]


def _linearise(
    tracks: np.ndarray, R: np.ndarray, t: np.ndarray, X: np.ndarray, k: float, robust: bool
) -> list[np.ndarray]:
    """Weighted residuals (F, P, 2, 1), and the picture's derivatives by pose, point and k."""
    Y = X @ R.mT
    depth = (t[:, None, 2] + k * Y[..., 2])[..., None]
    shown = (Y[..., :2] + t[:, None, :2]) / depth
    seen = np.isfinite(tracks[..., 0])
    r = np.nan_to_num(tracks - shown)
    weight = seen.astype(float)
    if robust:  # Cauchy's weights, for one bad sighting and for a point that is bad throughout
        error = (r**2).sum(axis=2)
        error /= np.median(error[seen]) + 1e-6
        weight /= (1 + error / 4) * (1 + error.sum(axis=0) / seen.sum(axis=0) / 2)
    root = np.sqrt(weight)[..., None, None]
    by_Y = np.zeros((*shown.shape, 3))
    by_Y[..., 0, 0], by_Y[..., 1, 1], by_Y[..., 2] = 1, 1, -k * shown
    by_Y *= root / depth[..., None]
    by_depth = -(shown / depth)[..., None] * root
    by_pose = np.concatenate([np.cross(Y[:, :, None], by_Y), by_Y[..., :2], by_depth], axis=3)
    return [r[..., None] * root, by_pose, by_Y @ R[:, None], by_depth * Y[..., 2, None, None]]
