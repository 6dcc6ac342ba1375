"""The stages of tracking yaw: what each takes and gives, and the package's own.

A stage is a plain function. Beside the arguments shown below, it is given any of the model's
settings that it names, so `def my_filter(z, times, R, eta)` follows the eta slider.
"""

from collections.abc import Callable
from functools import lru_cache, partial
from inspect import signature
from typing import Any

import numpy as np

from workbench.heads.boxes import Head, crop
from workbench.heads.edges import edge_box, edge_crop
from workbench.heads.finder import HeadFinder
from workbench.yaw.gradients import gradient_histograms
from workbench.yaw.kalman import adaptive_filter, kalman_filter, running_average
from workbench.yaw.templates import correlation

Crop = Callable[..., Any]  # (RGB picture) -> the head's x, y and size, or None
Sample = Callable[..., np.ndarray]  # (RGB picture, Head) -> an array of a fixed shape
MakeTemplates = Callable[..., np.ndarray]  # (samples, their yaw, angles) -> a template an angle
Similarity = Callable[[np.ndarray, np.ndarray], float]  # (sample, template) -> higher if alike
Filter = Callable[..., np.ndarray]  # (a row a frame, seconds) -> the rows, filtered


head_finder = HeadFinder()  # the default crop; in a video, it follows each person


def grey_pixels(image: np.ndarray, head: Head, resolution: int) -> np.ndarray:
    """Paper A's sample: the head's box in grey, (resolution, resolution)."""
    return crop(image, head.box, resolution, grey=True)


def gradients(image: np.ndarray, head: Head, resolution: int) -> np.ndarray:
    """Our sample: histograms of the gradient's direction in those pixels, (7, 7, 12)."""
    return gradient_histograms(grey_pixels(image, head, resolution))


def network_features(image: np.ndarray, head: Head) -> np.ndarray:
    """The default sample: the inspector's nine features. It looks at a box that it did not find."""
    if np.isnan(head.features[0]):
        head = head_finder.inspect(image, head.box)
    return head.features


# By the names that a saved model calls them. None of them needs colour.
OWN: dict[str, Callable] = {
    "edge_box": edge_box,
    "edge_crop": edge_crop,
    "head_finder": head_finder,
    "grey_pixels": grey_pixels,
    "gradients": gradients,
    "network_features": network_features,
    "correlation": correlation,
    "kalman_filter": kalman_filter,
    "adaptive_filter": adaptive_filter,
    "running_average": running_average,
}


@lru_cache(64)
def settings_of(stage: Callable) -> list[str]:
    """The names of the model's settings that a stage asks for."""
    settings = ("resolution", "R", "eta", "beta", "causal")
    return [name for name in signature(stage).parameters if name in settings]


def written(value: Any) -> str:
    """A setting as short text. A stage is given by its name.

    >>> written([0.30000000001, True, np.mean, partial(np.round, decimals=2)])
    '[0.3, True, mean, round(decimals=2)]'
    """
    if isinstance(value, list | tuple | np.ndarray):
        return f"[{', '.join(map(written, value))}]"
    if isinstance(value, float | np.floating):
        return f"{value:.4g}"
    if isinstance(value, str | int | np.generic | None):
        return str(value)
    if isinstance(value, partial):
        given = ", ".join(f"{name}={written(each)}" for name, each in value.keywords.items())
        return f"{written(value.func)}({given})"
    names = [name for name, stage in OWN.items() if stage is value]
    return names[0] if names else getattr(value, "__name__", type(value).__name__)
