"""The radial basis function network that turns responses into an angle (paper A, section 4.2)."""

import warnings
from dataclasses import dataclass, field
from typing import Self

import numpy as np
from scipy.cluster.vq import kmeans2
from scipy.spatial.distance import cdist

BASES = 24
SPREAD = 0.6
RIDGE = 1e-6


def gaussians(x: np.ndarray, centres: np.ndarray, sigma: float) -> np.ndarray:
    """phi(r) = exp(-r^2 / (2 sigma^2)), where r = |x - c|, for points (n, k) and centres (m, k).

    >>> gaussians(np.array([[0.0], [2.0]]), np.array([[0.0]]), sigma=2).round(3)
    array([[1.   ],
           [0.607]])
    """
    r_squared = cdist(x, centres, "sqeuclidean")
    return np.exp(r_squared * (-1 / (2 * sigma**2)))


def choose_centres(x: np.ndarray, bases: int, seed: int = 0) -> np.ndarray:
    """Place at most `bases` centres among the points (n, k), by k-means."""
    distinct = np.unique(x.round(9), axis=0)
    if len(distinct) <= bases:
        return distinct
    rng = np.random.default_rng(seed)
    with warnings.catch_warnings(action="ignore"):  # an empty cluster keeps its last centre
        return kmeans2(x, rng.choice(distinct, bases, replace=False), minit="matrix")[0]


@dataclass(eq=False)
class RBFN:
    """theta = sum_i w_i phi(|x - c_i|), equation 2."""

    bases: int = BASES
    spread: float = SPREAD
    ridge: float = RIDGE
    seed: int = 0

    # What `fit` finds: (m, k), and (m,) in degrees.
    centres: np.ndarray = field(default_factory=lambda: np.empty(0), repr=False)
    weights: np.ndarray = field(default_factory=lambda: np.empty(0), repr=False)

    def fit(self, x: np.ndarray, yaw: np.ndarray) -> Self:
        """Find the centres and weights that best map unit responses (n, k) to yaw (n,)."""
        self.centres = choose_centres(x, self.bases, self.seed)
        return self.fit_weights(x, yaw)

    def fit_weights(self, x: np.ndarray, yaw: np.ndarray) -> Self:
        """Find the weights alone, by least squares.

        Wide bases overlap almost wholly, so plain least squares balances huge weights against
        each other: the source of the paper's 5000 degrees. The ridge keeps the weights small.
        """
        phi = gaussians(x, self.centres, self.spread)
        if not self.ridge:  # the equations below would then be too ill-conditioned to solve
            self.weights = np.linalg.lstsq(phi, yaw)[0]
            return self
        gram = phi.T @ phi / len(x) + self.ridge * np.eye(len(self.centres))
        self.weights = np.linalg.solve(gram, phi.T @ yaw / len(x))
        return self

    def predict(self, x: np.ndarray) -> np.ndarray:
        """Yaw in degrees (n,) for unit responses (n, k)."""
        return gaussians(x, self.centres, self.spread) @ self.weights
