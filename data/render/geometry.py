"""Rotations, normals and the mesh pieces that everything else is made of."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation


@dataclass
class Part:
    """Triangles of one material. Every attribute has a row a vertex, or one row for all."""

    material: str  # a section of shader.glsl
    rest: np.ndarray  # (n, 3) on MakeHuman's base mesh, where the shader paints
    triangles: np.ndarray
    colour: ArrayLike = (0, 0, 0)  # linear RGB
    extra: ArrayLike = (0, 0, 0, 0)  # the material's own
    turn: ArrayLike = (1,)  # share of the head's rotation: 0 on the shoulders, 1 on the skull
    normal: np.ndarray | None = None
    sky: np.ndarray | None = None  # (n, 4) mean open direction, and the open share of the sky
    position: np.ndarray = field(init=False)

    def __post_init__(self) -> None:
        self.position = self.rest


def rotation(yaw: float, pitch: float = 0, roll: float = 0) -> np.ndarray:
    """Turn the nose (+z) to image-left by `yaw` and up by `pitch`; `roll` is anticlockwise."""
    return Rotation.from_euler("YXZ", [-yaw, -pitch, roll], degrees=True).as_matrix()


def angles(matrix: np.ndarray) -> np.ndarray:
    """Invert `rotation`."""
    return Rotation.from_matrix(matrix).as_euler("YXZ", degrees=True) * [-1, -1, 1]


def facing(direction: ArrayLike) -> np.ndarray:
    """Return the upright frame whose z axis is `direction`."""
    z = unit(direction)
    x = unit(np.cross([0, 1, 1e-6], z))
    return np.column_stack([x, np.cross(z, x), z])


def unit(vectors: ArrayLike) -> np.ndarray:
    array = np.asarray(vectors)
    return array / np.sqrt(np.einsum("...i,...i", array, array) + 1e-18)[..., None]


def ramp(low: float, high: float, x: np.ndarray) -> np.ndarray:
    """Go smoothly from 0 at `low` to 1 at `high`."""
    t = np.clip((x - low) / (high - low), 0, 1)
    return t * t * (3 - 2 * t)


def normals(points: np.ndarray, triangles: np.ndarray) -> np.ndarray:
    a, b, c = points.take(triangles.T, axis=0)
    areas = np.cross(b - a, c - a).T
    corners = triangles.T.ravel()
    return unit(np.column_stack([np.bincount(corners, np.tile(x, 3), len(points)) for x in areas]))


def split(quads: np.ndarray) -> np.ndarray:
    return quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)


def sheets(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the vertices and triangles of grids of points shaped (..., rows, columns, 3)."""
    i = np.arange(points.size // 3).reshape(points.shape[:-1])
    quads = np.stack([i[..., :-1, :-1], i[..., 1:, :-1], i[..., 1:, 1:], i[..., :-1, 1:]], -1)
    return points.reshape(-1, 3), split(quads.reshape(-1, 4))
