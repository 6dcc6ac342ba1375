"""Mean templates, and how strongly a head responds to each (paper A, section 4.1)."""

from collections.abc import Sequence

import numpy as np

ANGLES = (-90.0, -45.0, 0.0, 45.0, 90.0)
WIDTH = 7.5  # degrees
LIKE = 0.8  # a correlation


def mean_templates(
    samples: np.ndarray, yaw: np.ndarray, angles: Sequence[float] | np.ndarray = ANGLES
) -> np.ndarray:
    """Average the samples (n, ...) at each angle, given their yaw (n,). Returns (angles, ...).

    An angle's samples are the nearest one, and those under WIDTH further off.
    """
    templates = []
    for angle in angles:
        gap = np.abs(np.asarray(yaw) - angle)
        templates.append(samples[gap < gap.min() + WIDTH].mean(axis=0, dtype=float))
    return np.stack(templates)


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


def correlation(sample: np.ndarray, template: np.ndarray) -> float:
    """`correlate` for one pair: the paper's similarity."""
    return correlate(sample[None], template[None]).item()


def within_views(rows: np.ndarray, yaw: np.ndarray) -> np.ndarray:
    """Each of some rows (n, k) less the mean of the rows at its own yaw (n,).

    Labels that vary continuously are put in groups 5 degrees apart.
    """
    _, group = np.unique(np.round(np.asarray(yaw) / 5), return_inverse=True)
    means = np.stack([rows[group == g].mean(axis=0) for g in range(group.max() + 1)])
    return rows - means[group]


def response_noise(responses: np.ndarray, yaw: np.ndarray) -> np.ndarray:
    """Estimate R (k, k): the covariance of responses (n, k) about the mean at their own angle."""
    return np.cov(within_views(responses, yaw), rowvar=False)


def weakest_response(responses: np.ndarray) -> float:
    """The least that a head's best correlation may be, given the training heads' (n, k).

    Under LIKE, the errors on new people double. Templates that suit their own people less well
    than that ask only for what nine in ten of those people reach.
    """
    return min(LIKE, float(np.quantile(responses.max(axis=1), 0.1)))
