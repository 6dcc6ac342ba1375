"""Ours: the shape that goes with the motion, and which of its two mirror images is a head."""

from dataclasses import dataclass

import numpy as np

from workbench.rotation.factorization import measurement_matrix

MIRROR = np.diag([1.0, 1.0, -1.0])


@dataclass(frozen=True)
class Body:
    """A rigid body and its turn, both in the axes of the first frame."""

    rotations: np.ndarray  # (F, 3, 3)
    shape: np.ndarray  # (P, 3) in pixels, about the points' centre
    residual: float  # root mean square pixels between the points and where the body puts them
    bulge: float  # positive if it bulges towards the camera

    @classmethod
    def of(cls, points: np.ndarray, rotations: np.ndarray) -> "Body":
        """The shape that goes with a factorization's rotations."""
        rotations = rotations @ rotations[0].T
        W = measurement_matrix(points)
        M = (_scales(W, rotations)[:, None, None] * rotations[:, :2]).reshape(-1, 3)
        S = np.linalg.lstsq(M, W)[0]
        residual = np.sqrt(np.mean((W - M @ S) ** 2))
        return cls(rotations, S.T, float(residual), _bulge(points, rotations, S.T))

    def mirrored(self) -> "Body":
        """The hollow twin that turns the other way, and leaves exactly the same trajectories."""
        rotations = MIRROR @ self.rotations @ MIRROR
        return Body(rotations, self.shape @ MIRROR, self.residual, -self.bulge)


def _scales(W: np.ndarray, rotations: np.ndarray) -> np.ndarray:
    """Each frame's size over the first's, along the line that neither picture foreshortens."""
    line = np.cross(rotations[:, 2], [0, 0, 1]) + [0, 1e-9, 0]
    first = line[:, :2] @ W[:2]
    each = np.einsum("fij,fj,fip->fp", rotations[:, :2], line, W.reshape(len(line), 2, -1))
    return np.linalg.norm(each, axis=1) / np.linalg.norm(first, axis=1)


def _bulge(points: np.ndarray, rotations: np.ndarray, shape: np.ndarray) -> float:
    """How much a body looks like a head (up to 1) and not like its hollow twin (down to -1).

    Three signs vote, since each fails on some faces. A head is domed, it is rounded from side to
    side, and it turns about a point behind the face, so that the face moves the way it points.
    """
    x, y, z = shape.T
    plane = np.column_stack([x, y, np.ones_like(x)])
    curves = np.column_stack([z, x**2 + y**2, x**2])
    curves -= plane @ np.linalg.lstsq(plane, curves)[0]  # a slope is no bulge
    curves /= np.linalg.norm(curves, axis=0) + 1e-12
    _, domed, rounded = curves[:, 0] @ curves

    pointing = -rotations[:, :2, 2]
    travel = points.mean(axis=1) - points.mean(axis=(0, 1))
    lever = np.sum(travel * pointing) / (len(points) * pointing.var(axis=0).sum() + 1e-12)
    behind = np.clip(lever / shape[:, :2].std(), -1, 1)
    return float(0.4 * domed + 0.4 * rounded + 0.2 * behind)
