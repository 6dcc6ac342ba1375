"""Tomasi and Kanade's factorization of trajectories into motion and shape (section 4.3).

A factorization takes points (F frames, P points, 2) and returns rotations (F, 3, 3), whose rows are
each frame's i, j and N = i x j, or None if the points fix no rigid body. Axes are the camera's:
x to image-right, y down, z away from the camera.
"""

from collections.abc import Callable

import numpy as np

Factorization = Callable[[np.ndarray], np.ndarray | None]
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
    conditions = np.vstack([metric_terms(i, i), metric_terms(j, j), metric_terms(i, j)])
    entries, _, rank, _ = np.linalg.lstsq(conditions, np.repeat([1, 1, 0], len(i)), rcond=1e-9)
    return metric_root(entries) if rank == 6 else None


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


def metric_terms(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """a' L b is linear in the metric matrix L = Q Q'. These multiply its six entries."""
    outer = a[:, :, None] * b[:, None, :]
    both = (outer + outer.mT) * (1 - np.eye(3) / 2)
    return both[:, *UPPER]


def metric_root(entries: np.ndarray) -> np.ndarray | None:
    """A Q with Q Q' = L, from L's six entries. None if L is not positive definite."""
    L = np.zeros((3, 3))
    L[UPPER] = L.T[UPPER] = entries
    values, vectors = np.linalg.eigh(L)
    return vectors * np.sqrt(values) if values[0] > 0 else None


def plane_angle(rotations: np.ndarray) -> np.ndarray:
    """The paper's unsigned angle, arccos(N_0 . N_k), for (F, 3, 3) rotations from frame 0."""
    return np.degrees(np.arccos(np.clip(rotations[:, 2, 2], -1, 1)))
