"""The radial basis function network that turns responses into an angle (paper A, section 4.2)."""

import warnings
from dataclasses import dataclass

import numpy as np
from scipy.cluster.vq import kmeans2

BASES = 24
SPREAD = 0.6
RIDGE = 1e-6


def gaussians(x: np.ndarray, centres: np.ndarray, spread: float) -> np.ndarray:
    """phi = exp(-|x - c|^2 / (2 sigma^2)) for points (n, k) and centres (m, k), as (n, m)."""
    phi = x @ centres.T  # |x - c|^2 = |x|^2 - 2 x.c + |c|^2, built in place
    phi -= np.einsum("ij,ij->i", x, x)[:, None] / 2
    phi -= np.einsum("ij,ij->i", centres, centres) / 2
    phi /= spread**2
    return np.exp(phi, out=phi)


def choose_centres(x: np.ndarray, bases: int, seed: int = 0) -> np.ndarray:
    """Place at most `bases` centres among the points (n, k), by k-means."""
    distinct = np.unique(x.round(9), axis=0)
    if len(distinct) <= bases:
        return distinct
    rng = np.random.default_rng(seed)
    with warnings.catch_warnings(action="ignore"):  # an empty cluster keeps its last centre
        return kmeans2(x, rng.choice(distinct, bases, replace=False), minit="matrix")[0]


@dataclass(frozen=True, eq=False)
class RBFN:
    """theta = sum_i w_i phi(|x - c_i|), equation 2."""

    centres: np.ndarray  # (m, k)
    weights: np.ndarray  # (m,), degrees
    spread: float

    @classmethod
    def fit(
        cls,
        x: np.ndarray,
        yaw: np.ndarray,
        centres: np.ndarray,
        spread: float = SPREAD,
        ridge: float = RIDGE,
    ) -> "RBFN":
        """Find the weights that best map unit responses (n, k) to yaw (n,).

        Wide bases overlap almost wholly, so plain least squares balances huge weights against
        each other: the source of the paper's 5000 degrees. The ridge keeps the weights small.
        """
        phi = gaussians(x, centres, spread)
        gram = phi.T @ phi / len(x) + ridge * np.eye(len(centres))
        return cls(centres, np.linalg.solve(gram, phi.T @ yaw / len(x)), spread)

    def activations(self, x: np.ndarray) -> np.ndarray:
        """Each basis's output for unit responses (n, k), as (n, m)."""
        return gaussians(x, self.centres, self.spread)

    def predict(self, x: np.ndarray) -> np.ndarray:
        """Yaw in degrees (n,) for unit responses (n, k)."""
        blocks = np.array_split(x, len(x) // 2048 + 1)  # a block's activations fit in the cache
        return np.concatenate([self.activations(block) @ self.weights for block in blocks])
