"""Ours: damp whatever differs between heads at one angle, so that what is left tells the angle."""

import numpy as np

from workbench.errors import InputError
from workbench.yaw.templates import within_views

SHRINKAGE = 0.05  # this share of the mean variance is added to each, so that none is near 0
LONGEST = 4096  # values in a sample; the matrix holds the square of this many


def fit_whitening(samples: np.ndarray, yaw: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean (d,) of samples (n, ...), and the matrix (d, d) that whitens them.

    If C is the samples' covariance within one angle, the matrix is C^(-1/2). After it they vary
    equally in every direction at one angle, so a long way in any direction means another angle.
    """
    rows = samples.reshape(len(samples), -1)
    if rows.shape[1] > LONGEST:
        raise InputError(f"whitening takes samples of {LONGEST} values at most; make them smaller")
    variances, directions = np.linalg.eigh(np.cov(within_views(rows, yaw), rowvar=False))
    deviations = np.sqrt(variances + SHRINKAGE * variances.mean() + 1e-12)
    matrix = directions / deviations @ directions.T
    return rows.mean(axis=0), matrix.astype(np.float32)


def whitened(samples: np.ndarray, mean: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """Samples (n, ...) after `fit_whitening`, in the same shape."""
    rows = samples.reshape(len(samples), -1) - mean
    return (rows.astype(np.float32) @ matrix).reshape(samples.shape)
