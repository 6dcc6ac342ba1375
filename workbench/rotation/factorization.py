"""Tomasi and Kanade's factorization of tracks into motion and shape (section 4.3).

Axes are the camera's: x to image-right, y down, z away from the camera.
"""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

MIRROR = np.diag([1.0, 1.0, -1.0])


@dataclass(frozen=True)
class Factors:
    """A rigid body and its turn, both in the axes of the first frame."""

    rotations: np.ndarray  # (F, 3, 3): rows i, j and N = i x j of each frame
    shape: np.ndarray  # (P, 3) in pixels, about the points' centre
    residual: float  # root mean square pixels between the tracks and the rigid model

    def mirrored(self) -> "Factors":
        """The hollow twin that turns the other way, and leaves exactly the same tracks."""
        return Factors(MIRROR @ self.rotations @ MIRROR, self.shape @ MIRROR, self.residual)


def measurement_matrix(tracks: np.ndarray) -> np.ndarray:
    """W, (2F, P): a row of x and a row of y for each frame of (F, P, 2), less the row's mean."""
    centred = tracks - tracks.mean(axis=1, keepdims=True)
    return centred.transpose(0, 2, 1).reshape(-1, tracks.shape[1])


def factorize(tracks: np.ndarray) -> Factors | None:
    """Factor (F, P, 2) tracks as W = M S, or return None if they fix no rigid body.

    Of the two mirror-image answers, this is the one that bulges towards the camera, as a head does.
    """
    if len(tracks) < 3 or tracks.shape[1] < 4:
        return None
    W = measurement_matrix(tracks)
    U, s, _ = np.linalg.svd(W, full_matrices=False)
    if s[2] <= 1e-6 * s[0]:
        return None
    M = U[:, :3].reshape(-1, 2, 3)
    Q = metric_upgrade(M)
    if Q is None:
        return None
    # Noise leaves i and j not quite orthonormal: take the nearest pair that is, and its scale.
    left, scales, right = np.linalg.svd(M @ Q, full_matrices=False)
    ij = left @ right
    rotations = np.concatenate([ij, np.cross(ij[:, :1], ij[:, 1:])], axis=1)
    rotations = rotations @ rotations[0].T
    scale = scales.mean(axis=1) / scales[0].mean()
    motion = (scale[:, None, None] * rotations[:, :2]).reshape(-1, 3)
    S = np.linalg.lstsq(motion, W)[0]
    factors = Factors(rotations, S.T, float(np.sqrt(np.mean((W - motion @ S) ** 2))))
    return factors if bulge(factors.shape) >= 0 else factors.mirrored()


def metric_upgrade(M: np.ndarray) -> np.ndarray | None:
    """Q that makes each frame's rows i, j of M (F, 2, 3) perpendicular and equally long.

    The conditions are linear in the metric matrix L = Q Q'. The length may change from frame to
    frame, so the head may lean towards the camera. None if L is undecided or not positive definite.
    """
    upper = np.triu_indices(3)

    def terms(a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """The coefficients of L's six entries in a' L b."""
        outer = a[:, :, None] * b[:, None, :]
        return ((outer + outer.mT) * (1 - np.eye(3) / 2))[:, *upper]

    i, j = M[:, 0], M[:, 1]
    conditions = np.vstack([terms(i, i) - terms(j, j), 2 * terms(i, j)])
    _, strengths, solutions = np.linalg.svd(conditions, full_matrices=False)
    L = np.zeros((3, 3))
    L[upper] = L.T[upper] = solutions[-1]
    values, vectors = np.linalg.eigh(L * np.sign(np.trace(L)))
    if values[0] <= 0 or strengths[-2] <= 2 * strengths[-1] + 1e-9 * strengths[0]:
        return None
    return vectors * np.sqrt(values)


def bulge(shape: np.ndarray) -> float:
    """From -1 (hollow) to 1 (domed): how depth grows from the middle outwards, slope aside."""
    x, y, z = shape.T
    plane = np.column_stack([x, y, np.ones_like(x)])
    both = np.column_stack([z, x**2 + y**2])
    depth, radius = (both - plane @ np.linalg.lstsq(plane, both)[0]).T
    return float(depth @ radius / (np.linalg.norm(depth) * np.linalg.norm(radius) + 1e-12))


def plane_angle(rotations: np.ndarray) -> np.ndarray:
    """The paper's unsigned angle, arccos(N_0 . N_k), for (F, 3, 3) rotations from frame 0."""
    return np.degrees(np.arccos(np.clip(rotations[:, 2, 2], -1, 1)))


def signed_yaw(rotations: np.ndarray) -> np.ndarray:
    """Degrees about the axis of the turn, positive when the nose moves to image-left.

    The axis is the mean of those within 45 degrees of vertical, so that a camera that looks down
    loses nothing of the turn and a nod adds nothing to it.
    """
    quaternions = Rotation.from_matrix(rotations).as_quat()
    vectors, w = quaternions[:, :3], quaternions[:, 3]
    upright = vectors[vectors[:, 1] ** 2 > 0.5 * (vectors**2).sum(axis=1)]
    axis = upright[:, 1] @ upright + [0, 1e-3, 0]
    twist = 2 * np.degrees(np.arctan2(vectors @ axis / np.linalg.norm(axis), w))
    return np.unwrap((twist + 180) % 360 - 180, period=360)
