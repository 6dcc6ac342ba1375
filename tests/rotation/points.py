"""Trajectories of a known rigid dome."""

import numpy as np
from scipy.spatial.transform import Rotation

from workbench.rotation.klt import Trajectories

SIZE = 300.0


def dome(count=80, seed=0):
    """Points on the front of a head 200 pixels wide."""
    x, y = np.random.default_rng(seed).uniform(-0.65, 0.65, (2, count))
    return 100 * np.column_stack([x, 1.2 * y, -np.sqrt(1 - x**2 - y**2)])


def turns(yaw, pitch=0.0, looking_down=0.0):
    """Rotations that, for a positive yaw, carry the dome's tip to image-left."""
    head = Rotation.from_euler("YX", np.column_stack(np.broadcast_arrays(yaw, pitch)), degrees=True)
    camera = Rotation.from_euler("x", looking_down, degrees=True)
    return (camera * head * camera.inv()).as_matrix()


def film(rotations, shape=None, focal=np.inf, noise=0.0, seed=0):
    """(F, P, 2) pixels from the picture's centre."""
    placed = (dome() if shape is None else shape) @ rotations.mT
    points = placed[..., :2] / (1 + placed[..., 2:] / focal)
    return points + np.random.default_rng(seed).normal(0, noise, points.shape)


def followed(points):
    return Trajectories([np.arange(points.shape[1])] * len(points), list(points), SIZE, np.zeros(2))
