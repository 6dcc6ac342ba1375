"""Masks, hands and other things, drawn over a head so that they turn with it.

Points are in the head's own axes (ears, up, nose), in box sides from the box's centre.
"""

from collections.abc import Callable

import cv2
import numpy as np

from workbench.yaw.boxes import Box, crop

Rng = np.random.Generator
MIRROR = np.array([-1, 1, 1])
EAR = np.array([0.46, 0.1, -0.33])
LIPS = np.array([0, -0.2, 0.36])
SHIFT = 4  # OpenCV draws at whole numbers, so points are given in sixteenths of a pixel


class Sketch:
    """A grey uint8 picture with a head in it, to draw on in that head's axes."""

    def __init__(self, picture: np.ndarray, box: np.ndarray, rotation: np.ndarray) -> None:
        self.picture, self.centre, self.size = picture, box[:2] - 0.5, box[2]
        self.projection = rotation[:2].T * [self.size, -self.size]
        self.near_side = np.array([1, 1, 1]) if rotation[2, 0] > 0 else MIRROR
        self.hidden = 0.0  # the share of the face that is behind an obstacle

    def pixels(self, points: np.ndarray) -> np.ndarray:
        return ((points @ self.projection + self.centre) * 2**SHIFT).astype(np.int32)

    def fill(self, points: np.ndarray, grey: float) -> None:
        cv2.fillConvexPoly(
            self.picture, cv2.convexHull(self.pixels(points)), grey, cv2.LINE_AA, SHIFT
        )

    def line(self, points: np.ndarray, grey: float, width: float = 0) -> None:
        thickness = max(1, round(width * self.size))
        cv2.polylines(
            self.picture, [self.pixels(points)], False, grey, thickness, cv2.LINE_AA, SHIFT
        )

    def ball(self, point: np.ndarray, grey: float, radius: float) -> None:
        pixels = int(radius * self.size * 2**SHIFT)
        cv2.circle(self.picture, self.pixels(point).tolist(), pixels, grey, -1, cv2.LINE_AA, SHIFT)


def mask(rng: Rng, sketch: Sketch, cloth: np.ndarray) -> None:
    """A face mask: white, black or between; plain, pleated or printed with `cloth`."""
    top, grey = rng.uniform(0.02, 0.15), 10 + 240 * rng.beta(0.6, 0.6)
    half = np.array(
        [
            [0.04, top, 0.32],
            [0.38, top - 0.1, 0.0],
            [0.36, -0.28, -0.03],
            [0.2, -0.48, 0.1],
            [0.05, -0.53, 0.2],
            [0.03, -0.28, 0.4],
            [0.03, -0.04, 0.43],
            [0.22, top - 0.04, 0.24],
        ]
    )
    half += rng.normal(0, 0.015, half.shape)
    face = sketch.picture.copy()
    sketch.fill(np.vstack([half, half * MIRROR]), grey)
    covered = sketch.picture != face
    for height in rng.uniform(-0.4, 0, rng.integers(4)):
        pleat = np.array([[0.33, height / 2 - 0.05, 0.05], [0, height, 0.38], [-0.15, height, 0.3]])
        sketch.line(pleat * sketch.near_side, grey * rng.uniform(0.7, 1.1))
    print_strength = rng.uniform(0.4, 1.5) if rng.random() < 0.25 else rng.uniform(0, 0.2)
    shaded = sketch.picture + print_strength * (cloth - cloth.mean())
    np.copyto(sketch.picture, shaded.clip(0, 255), "unsafe", covered)
    if rng.random() < 0.7:
        sketch.line(np.array([half[1], EAR + [0, 0.06, 0], half[2]]) * sketch.near_side, grey)


def hand(rng: Rng, sketch: Sketch, cloth: np.ndarray) -> None:
    """Fingers, a palm and a wrist, at the chin, the cheek, the mouth or the brow."""
    grey = np.quantile(sketch.picture[::4, ::4], 0.7) * rng.uniform(0.8, 1.15)
    angle = rng.normal(0, 1.2)
    outward = np.array([np.sin(angle), -np.cos(angle), 0])
    knuckles = outward * rng.uniform(0.35, 0.7) + [0, 0, 0.25]
    along = -outward + rng.normal(0, 0.5, 3)
    along /= np.linalg.norm(along)
    across = np.array([-along[1], along[0], 0])
    sketch.line(knuckles - np.outer([0.1, 1], along), grey * 0.9, 0.36)
    for offset in (-0.15, -0.05, 0.05, 0.15):
        root = knuckles + offset * across
        finger = np.array([root, root + (along + offset * across) * rng.uniform(0.15, 0.45)])
        sketch.line(finger, grey * 0.6, 0.11)
        sketch.line(finger, grey, 0.06)


def headset(rng: Rng, sketch: Sketch, cloth: np.ndarray) -> None:
    grey = 255 * rng.random() ** 3
    band = np.array([EAR, [0.5, 0.5, -0.3], [0.3, 0.8, -0.3], [0, 0.88, -0.3]])
    sketch.line(band * sketch.near_side, grey, 0.06)
    sketch.ball(EAR * 1.1 * sketch.near_side, grey, rng.uniform(0.12, 0.24))
    boom = np.array([EAR, [0.4, -0.15, 0.15], LIPS + [0.12, 0, 0]]) * sketch.near_side
    sketch.line(boom, grey)
    sketch.ball(boom[-1], grey, 0.05)


def dummy(rng: Rng, sketch: Sketch, cloth: np.ndarray) -> None:
    """An infant's dummy, or a microphone or a cup."""
    centre = LIPS + rng.normal(0, 0.04, 3)
    sketch.ball(centre, rng.uniform(0, 255), rng.uniform(0.1, 0.2))
    sketch.ball(centre + [0, 0, 0.08], rng.uniform(0, 255), rng.uniform(0.04, 0.09))


def sunglasses(rng: Rng, sketch: Sketch, cloth: np.ndarray) -> None:
    grey = rng.uniform(5, 70)
    turn = np.linspace(0, 2 * np.pi, 10)
    x, y = 0.2 + 0.16 * np.cos(turn), 0.17 + rng.uniform(0.09, 0.14) * np.sin(turn)
    lens = np.column_stack([x, y, 0.34 - 0.3 * x])
    sketch.fill(lens, grey)
    sketch.fill(lens * MIRROR, grey)
    arm = np.array([[-0.05, 0.22, 0.33], [0.4, 0.22, 0.22], EAR + [0, 0.1, 0]])
    sketch.line(arm * sketch.near_side, grey)


def obstacle(rng: Rng, sketch: Sketch, cloth: np.ndarray) -> None:
    """Something plain or patterned in front of the head, which may hide half of it."""
    side = len(sketch.picture)
    centre = sketch.centre + rng.normal(0, 0.45, 2) * sketch.size
    sides = rng.uniform(0.1, [0.6, 1.2] if rng.random() < 0.7 else [1.3, 2.5]) * sketch.size
    shape = centre.tolist(), sides.tolist(), rng.choice([0, 90, rng.uniform(0, 180)])
    covered = np.zeros((side, side), np.uint8)
    if rng.random() < 0.5:
        cv2.ellipse(covered, shape, 1, -1)
    else:
        cv2.fillConvexPoly(covered, cv2.boxPoints(shape).astype(np.int32), 1)
    paint = cloth if rng.random() < 0.6 else rng.uniform(0, 255)
    np.copyto(sketch.picture, paint, "unsafe", covered > 0)
    x, y = sketch.centre
    sketch.hidden = crop(255 * covered, Box(x, y, 0.9 * sketch.size), 8).mean() / 255


CHANCES: dict[Callable[[Rng, Sketch, np.ndarray], None], float] = {
    sunglasses: 0.03,
    mask: 0.1,
    dummy: 0.02,
    headset: 0.02,
    hand: 0.08,
    obstacle: 0.15,
}


def dress(rng: Rng, sketch: Sketch, cloth: np.ndarray) -> None:
    """Draw each prop by its chance. `cloth` is a faceless picture of the same size."""
    for (prop, chance), luck in zip(CHANCES.items(), rng.random(len(CHANCES)), strict=True):
        if luck < chance:
            prop(rng, sketch, cloth)
