"""Ours, not the paper's: correct a factorization for perspective, by bundle adjustment.

Factorization assumes a camera infinitely far away, and so overstates a turn by about the head's
radius over its distance: 6 degrees in 90 at 1.3 m. Here a point X appears, in pixels from the
picture's centre, at ((R X)_xy + t_xy) / (t_z + k (R X)_z), where k is 1 / focal length.
`seen` is always (F, P, 2): where the points were, and NaN where they were not seen.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import block_diag
from scipy.spatial.transform import Rotation

ITERATIONS = 7


@dataclass(frozen=True)
class Scene:
    R: np.ndarray  # (F, 3, 3)
    t: np.ndarray  # (F, 3)
    X: np.ndarray  # (P, 3)
    k: float


@dataclass(frozen=True)
class Errors:
    """How far each sighting is from the scene's picture, and that picture's derivatives."""

    r: np.ndarray  # (F, P, 2, 1)
    by_pose: np.ndarray  # (F, P, 2, 6): by three turns, two shifts and the distance
    by_point: np.ndarray  # (F, P, 2, 3)
    by_k: np.ndarray  # (F, P, 2, 1)


def adjust(seen: np.ndarray, R: np.ndarray) -> Scene:
    """The poses near R, the shape and the lens that together fit the sightings best."""
    scene = Scene(R, np.tile([0.0, 0, 1], (len(R), 1)), np.zeros((seen.shape[1], 3)), 0.0)
    # With the rotations held, the shape and the shifts are a linear problem: solve that first.
    scene = _gauss_newton(scene, _errors(seen, scene, first=True))
    for _ in range(ITERATIONS):
        scene = _gauss_newton(scene, _errors(seen, scene, first=False))
    return scene


def _gauss_newton(scene: Scene, errors: Errors) -> Scene:
    """One step. With c for the poses and k, and x for the points, its normal equations are

        U c + W' x = pull_c
        W c + V  x = pull_x

    V is a 3x3 block for each point, so x is quickly eliminated. SciPy's least_squares cannot do
    that, and in twice the time it comes less near.
    """
    frames, points = errors.r.shape[:2]
    J_pose = errors.by_pose.reshape(frames, -1, 6)
    J_k = errors.by_k.reshape(frames, -1, 1)
    J_x = errors.by_point

    U = block_diag(*(J_pose.mT @ J_pose), (J_k**2).sum())
    U[-1, :-1] = U[:-1, -1] = (J_pose.mT @ J_k).ravel()
    U += np.diag(1e-7 * np.diag(U) + 1e-6)
    U[:6, :6] += 1e9 * np.eye(6)  # the first frame stays as it is
    V = (J_x.mT @ J_x).sum(axis=0) + 1e-4 * np.eye(3)
    W_pose = (J_x.mT @ errors.by_pose).transpose(1, 2, 0, 3).reshape(points, 3, -1)
    W_k = (J_x.mT @ errors.by_k).sum(axis=0)
    W = np.concatenate([W_pose, W_k], axis=2)
    pull_pose = J_pose.mT @ errors.r.reshape(frames, -1, 1)
    pull_c = np.append(pull_pose, (errors.by_k * errors.r).sum())
    pull_x = (J_x.mT @ errors.r).sum(axis=0)

    V_inverse = np.linalg.inv(V)
    VW = (V_inverse @ W).reshape(3 * points, -1)
    c = np.linalg.solve(U - VW.T @ W.reshape(VW.shape), pull_c - VW.T @ pull_x.ravel())
    x = V_inverse @ (pull_x - W @ c[:, None])
    turn, shift = np.hsplit(c[:-1].reshape(frames, 6), 2)
    R = Rotation.from_rotvec(turn).as_matrix() @ scene.R
    return Scene(R, scene.t + shift, scene.X + x[..., 0], scene.k + c[-1])


def _errors(seen: np.ndarray, scene: Scene, first: bool) -> Errors:
    """Weighted against outliers, except at `first`, when only the shifts and points may move."""
    Y = scene.X @ scene.R.mT  # (F, P, 3): the turned shape
    t = scene.t[:, None]
    depth = t[..., 2:] + scene.k * Y[..., 2:]
    shown = (Y[..., :2] + t[..., :2]) / depth
    r = np.nan_to_num(seen - shown)

    visible = np.isfinite(seen[..., 0])
    weight = visible.astype(float)
    if not first:  # Cauchy's weights, for one bad sighting and for a point that is bad throughout
        error = (r**2).sum(axis=2)
        error /= np.median(error[visible]) + 1e-6
        usual = error.sum(axis=0) / visible.sum(axis=0)
        weight /= (1 + error / 4) * (1 + usual / 2)
    root = np.sqrt(weight)[..., None, None]

    by_shift = root / depth[..., None] * np.eye(2)
    by_depth = -root * (shown / depth)[..., None]
    by_Y = np.concatenate([by_shift, scene.k * by_depth], axis=3)
    by_turn = np.cross(Y[:, :, None], by_Y)
    by_pose = np.concatenate([by_turn, by_shift, by_depth], axis=3)
    if first:
        by_pose *= [0, 0, 0, 1, 1, 0]
    by_point = by_Y @ scene.R[:, None]
    by_k = by_depth * Y[..., 2, None, None]
    return Errors(root * r[..., None], by_pose, by_point, by_k)
