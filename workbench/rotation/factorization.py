"""Tomasi and Kanade's factorization of trajectories into motion and shape (section 4.3).

A factorization takes points (F frames, P points, 2) and returns rotations (F, 3, 3), whose rows are
each frame's i, j and N = i x j, or None if the points fix no rigid body. Axes are the camera's:
x to image-right, y down, z away from the camera.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

Factorization = Callable[[np.ndarray], np.ndarray | None]
MIRROR = np.diag([1.0, 1.0, -1.0])
UPPER = np.triu_indices(3)  # the six entries of a symmetric 3x3 matrix


def measurement_matrix(points: np.ndarray) -> np.ndarray:
    """W, (2F, P): a row of x and a row of y for each frame, less the row's mean."""
    centred = points - points.mean(axis=1, keepdims=True)
    return centred.transpose(0, 2, 1).reshape(-1, points.shape[1])


def rank_three(W: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """M, (2F, 3), and S, (3, P), whose product is nearest to W. A dimension that W lacks is 0.

    They are the motion and the shape, up to a 3x3 matrix Q: (M Q) (Q^-1 S) is the same product.
    """
    U, s, Vt = np.linalg.svd(W, full_matrices=False)
    return U[:, :3] * (s[:3] > 1e-6 * s[0]), s[:3, None] * Vt[:3]


def metric_upgrade(M: np.ndarray) -> np.ndarray | None:
    """The Q for which each frame's rows of M Q, i and j, are perpendicular and of length 1."""
    i, j = M[0::2], M[1::2]
    conditions = np.vstack([_terms(i, i), _terms(j, j), _terms(i, j)])
    entries, _, rank, _ = np.linalg.lstsq(conditions, np.repeat([1, 1, 0], len(i)), rcond=1e-9)
    return _root(entries) if rank == 6 else None


def scaled_upgrade(M: np.ndarray) -> np.ndarray | None:
    """`metric_upgrade`, where i and j need only be as long as each other."""
    i, j = M[0::2], M[1::2]
    conditions = np.vstack([_terms(i, i) - _terms(j, j), 2 * _terms(i, j)])
    _, strengths, solutions = np.linalg.svd(conditions, full_matrices=False)
    if strengths[-2] <= 2 * strengths[-1] + 1e-9 * strengths[0]:  # another L fits as well
        return None
    return _root(solutions[-1] * np.sign(solutions[-1, 0]))


def orthographic(
    points: np.ndarray,
    measure: Callable = measurement_matrix,
    split: Callable = rank_three,
    upgrade: Callable = metric_upgrade,
) -> np.ndarray | None:
    """The paper's factorization. `partial(orthographic, split=mine)` replaces one of its steps."""
    M, _ = split(measure(points))
    Q = upgrade(M)
    if Q is None:
        return None
    left, _, right = np.linalg.svd((M @ Q).reshape(-1, 2, 3), full_matrices=False)
    i, j = (left @ right).transpose(1, 0, 2)  # noise had left them not quite orthonormal
    return np.stack([i, j, np.cross(i, j)], axis=1)


def scaled_orthographic(points: np.ndarray) -> np.ndarray | None:
    """Ours: the length of i and j may change from frame to frame, so the head may lean in."""
    return orthographic(points, upgrade=scaled_upgrade)


def _terms(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """a' L b is linear in the metric matrix L = Q Q'. These multiply its six entries."""
    outer = a[:, :, None] * b[:, None, :]
    both = (outer + outer.mT) * (1 - np.eye(3) / 2)
    return both[:, *UPPER]


def _root(entries: np.ndarray) -> np.ndarray | None:
    """A Q with Q Q' = L, from L's six entries. None if L is not positive definite."""
    L = np.zeros((3, 3))
    L[UPPER] = L.T[UPPER] = entries
    values, vectors = np.linalg.eigh(L)
    return vectors * np.sqrt(values) if values[0] > 0 else None


@dataclass(frozen=True)
class Body:
    """A rigid body and its turn, both in the axes of the first frame."""

    rotations: np.ndarray  # (F, 3, 3)
    shape: np.ndarray  # (P, 3) in pixels, about the points' centre
    residual: float  # root mean square pixels between the points and where the body puts them
    bulge: float  # positive if it bulges towards the camera

    @classmethod
    def of(cls, points: np.ndarray, rotations: np.ndarray) -> "Body":
        """The shape that goes with a factorization's rotations."""
        rotations = rotations @ rotations[0].T
        W = measurement_matrix(points)
        M = (_scales(W, rotations)[:, None, None] * rotations[:, :2]).reshape(-1, 3)
        S = np.linalg.lstsq(M, W)[0]
        residual = np.sqrt(np.mean((W - M @ S) ** 2))
        return cls(rotations, S.T, float(residual), _bulge(points, rotations, S.T))

    def mirrored(self) -> "Body":
        """The hollow twin that turns the other way, and leaves exactly the same trajectories."""
        rotations = MIRROR @ self.rotations @ MIRROR
        return Body(rotations, self.shape @ MIRROR, self.residual, -self.bulge)


def _scales(W: np.ndarray, rotations: np.ndarray) -> np.ndarray:
    """Each frame's size over the first's, along the line that neither picture foreshortens."""
    line = np.cross(rotations[:, 2], [0, 0, 1]) + [0, 1e-9, 0]
    first = line[:, :2] @ W[:2]
    each = np.einsum("fij,fj,fip->fp", rotations[:, :2], line, W.reshape(len(line), 2, -1))
    return np.linalg.norm(each, axis=1) / np.linalg.norm(first, axis=1)


def _bulge(points: np.ndarray, rotations: np.ndarray, shape: np.ndarray) -> float:
    """How much a body looks like a head (up to 1) and not like its hollow twin (down to -1).

    Three signs vote, since each fails on some faces. A head is domed, it is rounded from side to
    side, and it turns about a point behind the face, so that the face moves the way it points.
    """
    x, y, z = shape.T
    plane = np.column_stack([x, y, np.ones_like(x)])
    curves = np.column_stack([z, x**2 + y**2, x**2])
    curves -= plane @ np.linalg.lstsq(plane, curves)[0]  # a slope is no bulge
    curves /= np.linalg.norm(curves, axis=0) + 1e-12
    _, domed, rounded = curves[:, 0] @ curves

    pointing = -rotations[:, :2, 2]
    travel = points.mean(axis=1) - points.mean(axis=(0, 1))
    lever = np.sum(travel * pointing) / (len(points) * pointing.var(axis=0).sum() + 1e-12)
    behind = np.clip(lever / shape[:, :2].std(), -1, 1)
    return float(0.4 * domed + 0.4 * rounded + 0.2 * behind)


def plane_angle(rotations: np.ndarray) -> np.ndarray:
    """The paper's unsigned angle, arccos(N_0 . N_k), for (F, 3, 3) rotations from frame 0."""
    return np.degrees(np.arccos(np.clip(rotations[:, 2, 2], -1, 1)))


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
