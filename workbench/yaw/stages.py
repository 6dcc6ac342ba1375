"""Samples: the numbers that stand for a head. Each takes a picture and the head found in it."""

import numpy as np

from workbench.yaw.boxes import Head, crop
from workbench.yaw.gradients import gradient_histograms
from workbench.yaw.rbfn import gaussians


def grey_pixels(image: np.ndarray, head: Head, resolution: int) -> np.ndarray:
    """Paper A's sample: the head's box in grey, (resolution, resolution)."""
    return crop(image, head.box, resolution, grey=True)


def gradients(image: np.ndarray, head: Head, resolution: int) -> np.ndarray:
    """Our sample: histograms of the gradient's direction in those pixels, (7, 7, 12)."""
    return gradient_histograms(grey_pixels(image, head, resolution))


def network_features(yaw: np.ndarray) -> np.ndarray:
    """The sample in `robust` files of formats 1 and 2: nine Gaussians (n, 9) of the yaw (n,)."""
    return gaussians(yaw[:, None], np.linspace(-120, 120, 9)[:, None], sigma=40)
