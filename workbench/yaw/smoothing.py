"""Ours: on a recording, the filters can also use later frames, and then they do not lag."""

import numpy as np
from scipy.linalg import lapack

from workbench.errors import InputError

SHORTEST_STEP = 0.03  # paper frames (2 ms), since browsers write repeated timestamps
QUIETEST = 1e-10  # added to R's variances, since noise-free training leaves R singular


def likeliest_path(
    z: np.ndarray, dt: np.ndarray, R: np.ndarray, eta: float | np.ndarray
) -> np.ndarray:
    """The Rauch-Tung-Striebel smoother's answer for z (n, k) at steps dt (n - 1,), with no loop.

    Along R's principal axes the noises are independent. Under the Kalman filter's own model, the
    likeliest path x on an axis of variance r minimises

        sum (z - x)^2 / r  +  sum (change of velocity)^2 / (eta dt).

    That is a linear system with five diagonals, and the k axes' systems are solved end to end.
    """
    before, after = 1 / dt[:-1], 1 / dt[1:]
    change = (before, -before - after, after)  # of velocity, as weights on three positions
    cost = 2 / (eta * (dt[:-1] + dt[1:]))
    bending = np.zeros((len(z), 3))  # the main diagonal and the two below it
    for i in range(3):
        for j in range(i, 3):
            bending[i : i + len(cost), j - i] += cost * change[i] * change[j]
    variances, axes = np.linalg.eigh(R)
    system = np.outer(variances + QUIETEST, bending).reshape(-1, 3).T
    system[0] += 1
    _, path, failed = lapack.dpbsv(system, (axes.T @ z.T).ravel(), lower=True, overwrite_ab=True)
    if failed:
        raise InputError(f"eta={np.min(eta):.2g} is too small to compute with; give 1e-12 or more")
    return (axes @ path.reshape(len(R), -1)).T
