"""New faces for rendered people, each blended from parts of a few real portraits."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.special import softmax

from data.render.portrait import SIDE

PARTS = 3  # portraits in one face
X, Y = np.meshgrid(np.linspace(-1, 1, SIDE, dtype="f"), np.linspace(6, 8, SIDE, dtype="f"))
MOUTH = np.exp(-(((X / 0.42) ** 2 + ((Y - 6.58) / 0.2) ** 2) ** 2))[..., None]


def smooth_noise(rng: np.random.Generator, cells: int, channels: int) -> np.ndarray:
    """(SIDE, SIDE, channels) of slow random waves, alike on both sides of the face."""
    coarse = rng.standard_normal((cells, cells, channels), np.float32)
    return cv2.resize(coarse + coarse[:, ::-1], (SIDE, SIDE), interpolation=cv2.INTER_CUBIC)


def shading(face: np.ndarray) -> np.ndarray:
    """The part of a face that its lighting explains: what is broad, and what is lopsided."""
    lopsided = (face - face[:, ::-1]) / 2
    return cv2.GaussianBlur(face - lopsided, (0, 0), 9) + cv2.GaussianBlur(lopsided, (0, 0), 2)


@dataclass(frozen=True)
class Donors:
    """Faces are kept as the square roots of `skin_map`s, in which sums look natural."""

    faces: np.ndarray  # (n, SIDE, SIDE, 3)
    smiles: np.ndarray  # (m, SIDE, SIDE, 3) one person's smiling face, less their neutral one
    opacity: np.ndarray  # (SIDE, SIDE)

    @classmethod
    def of(cls, skins: list[np.ndarray], smiles: list[tuple[np.ndarray, np.ndarray]]) -> "Donors":
        """From `skin_map`s, and pairs of them in which one person is neutral and smiling."""
        faces, pairs = np.sqrt(np.array(skins)[..., :3]), np.sqrt(np.array(smiles)[..., :3])
        return cls(faces, pairs[:, 1] - pairs[:, 0], skins[0][..., 3])

    def new_face(self, rng: np.random.Generator) -> np.ndarray:
        """Nobody's face: each region is mostly one portrait's, and the whole is bent a little."""
        parts = self.faces[rng.integers(len(self.faces), size=PARTS)]
        shares = softmax(2 * smooth_noise(rng, 6, PARTS), axis=2)
        face = np.einsum("yxp,pyxc->yxc", shares, parts)
        across, down = 0.7 * smooth_noise(rng, 7, 2).transpose(2, 0, 1)
        rows, columns = np.indices((SIDE, SIDE), np.float32)
        return cv2.remap(face, columns + across * np.tanh(5 * X), rows + down, cv2.INTER_LINEAR)

    def skin(self, rng: np.random.Generator, face: np.ndarray) -> np.ndarray:
        """A `skin_map` of a face at another moment.

        A portrait's light and expression are not its owner's, so they are exchanged for others.
        """
        other = self.faces[rng.integers(len(self.faces))]
        face = face - rng.uniform(0.3, 1) * shading(face - 1)
        face = face + rng.uniform(0, 0.7) * shading(other - 1).mean(axis=2, keepdims=True)
        borrowed = np.maximum(rng.uniform(0, 0.2), MOUTH * (rng.random() < 0.25))
        face = face + (other - face) * borrowed
        if rng.random() < 0.4:
            face = face + rng.uniform(-0.5, 0.9) * self.smiles[rng.integers(len(self.smiles))]
        face = 1 + (face - 1) * rng.uniform(0.75, 1.2)
        return np.dstack([face.clip(0.05) ** 2, self.opacity]).astype("f")
