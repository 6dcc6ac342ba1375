"""Mean templates, and how strongly a head responds to each (paper A, section 4.1)."""

from collections.abc import Sequence

import numpy as np

VIEWS = (-90.0, -45.0, 0.0, 45.0, 90.0)
VIEW_WIDTH = 7.5  # degrees


def samples_of(view: float, yaw: np.ndarray) -> np.ndarray:
    """Say which samples show a view: the nearest, and those under VIEW_WIDTH further off."""
    gap = np.abs(np.asarray(yaw) - view)
    return gap < gap.min() + VIEW_WIDTH


def mean_templates(
    samples: np.ndarray, yaw: np.ndarray, views: Sequence[float] = VIEWS
) -> np.ndarray:
    """Average the samples (n, ...) of each view, given their yaw (n,). Returns (views, ...)."""
    return np.stack([samples[samples_of(view, yaw)].mean(axis=0, dtype=float) for view in views])


def unit_length(vectors: np.ndarray) -> np.ndarray:
    """Scale each row to length 1. A row of zeros stays zero."""
    length = np.sqrt(np.einsum("...i,...i", vectors, vectors))[..., None]
    return vectors / np.maximum(length, 1e-9)


def correlate(samples: np.ndarray, templates: np.ndarray) -> np.ndarray:
    """Normalised correlation (equation 1) of samples (n, ...) with templates (k, ...), as (n, k).

    A perfect match is 1, whatever the brightness and contrast; a flat sample gives 0.

    >>> correlate(np.array([[1, 2, 3]]), np.array([[10, 20, 30], [3, 2, 1]])).round(6)
    array([[ 1., -1.]])
    """

    def standard(stack: np.ndarray) -> np.ndarray:
        rows = np.asarray(stack, float).reshape(len(stack), templates[0].size)
        return unit_length(rows - rows.mean(axis=1, keepdims=True))

    return standard(samples) @ standard(templates).T


def response_noise(responses: np.ndarray, yaw: np.ndarray) -> np.ndarray:
    """Estimate R (k, k): the covariance of responses (n, k) about the mean of their own view.

    Labels that vary continuously are grouped into views 5 degrees apart.
    """
    _, view = np.unique(np.round(np.asarray(yaw) / 5), return_inverse=True)
    means = np.stack([responses[view == v].mean(axis=0) for v in range(view.max() + 1)])
    return np.cov(responses - means[view], rowvar=False)
