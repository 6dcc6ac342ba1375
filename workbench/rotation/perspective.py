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
    R: np.ndarray  # (F, 3, 3): each frame's rotation
    t: np.ndarray  # (F, 3): its shift in x and y, and its distance
    X: np.ndarray  # (P, 3): the shape
    k: float  # the lens


@dataclass(frozen=True)
class Errors:
    """How far each sighting is from the scene's picture, and that picture's derivatives."""

    r: np.ndarray  # (F, P, 2, 1)
    by_pose: np.ndarray  # (F, P, 2, 6): by three turns, two shifts and the distance
    by_point: np.ndarray  # (F, P, 2, 3)
    by_k: np.ndarray  # (F, P, 2, 1)


def adjust(seen: np.ndarray, R: np.ndarray) -> Scene:
    """The poses near R, the shape and the lens that together fit the sightings best."""
    frames, points = seen.shape[:2]
    scene = Scene(R=R, t=np.tile([0.0, 0.0, 1.0], (frames, 1)), X=np.zeros((points, 3)), k=0.0)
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
    U, W, V, pull_c, pull_x = _normal_equations(errors)
    V_inverse = np.linalg.inv(V)
    VW = (V_inverse @ W).reshape(pull_x.size, -1)
    reduced = U - VW.T @ W.reshape(VW.shape)  #                   U - W' V^-1 W
    c = np.linalg.solve(reduced, pull_c - VW.T @ pull_x.ravel())
    x = V_inverse @ (pull_x - W @ c[:, None])

    poses, k = c[:-1].reshape(-1, 6), c[-1]
    turns, shifts = poses[:, :3], poses[:, 3:]
    R = Rotation.from_rotvec(turns).as_matrix() @ scene.R
    return Scene(R=R, t=scene.t + shifts, X=scene.X + x[..., 0], k=scene.k + k)


def _normal_equations(errors: Errors) -> tuple[np.ndarray, ...]:
    """U, W, V, pull_c and pull_x: the parts of J' J and J' r, where J holds the derivatives."""
    frames, points = errors.r.shape[:2]
    J_pose = errors.by_pose.reshape(frames, -1, 6)
    J_k = errors.by_k.reshape(frames, -1, 1)
    J_x = errors.by_point

    U = block_diag(*(J_pose.mT @ J_pose), (J_k**2).sum())  # a block for each pose, and then k
    pose_with_k = (J_pose.mT @ J_k).ravel()
    U[-1, :-1] = pose_with_k
    U[:-1, -1] = pose_with_k
    U += np.diag(1e-7 * np.diag(U) + 1e-6)  # so that what the sightings leave open stays put
    U[:6, :6] += 1e9 * np.eye(6)  # the first frame stays as it is

    point_with_pose = (J_x.mT @ errors.by_pose).transpose(1, 2, 0, 3).reshape(points, 3, -1)
    point_with_k = (J_x.mT @ errors.by_k).sum(axis=0)
    W = np.concatenate([point_with_pose, point_with_k], axis=2)
    V = (J_x.mT @ J_x).sum(axis=0) + 1e-4 * np.eye(3)

    pull_pose = J_pose.mT @ errors.r.reshape(frames, -1, 1)
    pull_k = (errors.by_k * errors.r).sum()
    pull_x = (J_x.mT @ errors.r).sum(axis=0)
    return U, W, V, np.append(pull_pose, pull_k), pull_x


def _errors(seen: np.ndarray, scene: Scene, first: bool) -> Errors:
    """Weighted against outliers, except at `first`, when only the shifts and points may move."""
    Y = scene.X @ scene.R.mT  # (F, P, 3): the turned shape
    t = scene.t[:, None]
    depth = t[..., 2:] + scene.k * Y[..., 2:]
    shown = (Y[..., :2] + t[..., :2]) / depth
    r = np.nan_to_num(seen - shown)

    visible = np.isfinite(seen[..., 0])
    weight = visible.astype(float) if first else _cauchy_weights(r, visible)
    root = np.sqrt(weight)[..., None, None]

    by_shift = root / depth[..., None] * np.eye(2)
    by_depth = -root * (shown / depth)[..., None]
    by_Y = np.concatenate([by_shift, scene.k * by_depth], axis=3)
    by_turn = np.cross(Y[:, :, None], by_Y)
    by_pose = np.concatenate([by_turn, by_shift, by_depth], axis=3)
    if first:
        by_pose *= [0, 0, 0, 1, 1, 0]
    return Errors(
        r=root * r[..., None],
        by_pose=by_pose,
        by_point=by_Y @ scene.R[:, None],
        by_k=by_depth * Y[..., 2, None, None],
    )


def _cauchy_weights(r: np.ndarray, visible: np.ndarray) -> np.ndarray:
    """(F, P): low for one bad sighting, and for a point that is bad throughout."""
    error = (r**2).sum(axis=2)
    error /= np.median(error[visible]) + 1e-6
    usual = error.sum(axis=0) / visible.sum(axis=0)  # for each point
    return visible / ((1 + error / 4) * (1 + usual / 2))
