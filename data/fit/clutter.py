"""Pictures with no head in them, to stand behind heads and to be told apart from them."""

from pathlib import Path

import cv2
import numpy as np

from workbench.media.pictures import read_picture

SIDE = 192


def texture(rng: np.random.Generator) -> np.ndarray:
    """Noise of a random grain and direction, (SIDE, SIDE) with deviation about 1."""
    total = np.zeros((SIDE, SIDE), np.float32)
    for _ in range(3):
        cells = np.exp(rng.uniform(0.7, 5, 2) if rng.random() < 0.3 else [rng.uniform(0.7, 5)] * 2)
        coarse = rng.standard_normal(cells.astype(int), np.float32)
        total += cv2.resize(coarse, (SIDE, SIDE), interpolation=cv2.INTER_CUBIC) * rng.random()
    return total


def draw_shape(rng: np.random.Generator, scale: float, upright: bool) -> np.ndarray:
    """The mask (SIDE, SIDE), 0 to 1, of a blob, slab, line, ring, polygon or word."""
    mask = np.zeros((SIDE, SIDE), np.uint8)
    x, y = rng.integers(0, SIDE, 2).tolist()
    width, height = (scale * np.exp(rng.normal(0, 0.5, 2)) + 1).tolist()
    angle = 0.0 if upright else rng.uniform(0, 180)
    kind, thickness = rng.integers(8), int(rng.integers(1, 4))
    if kind < 3:
        cv2.ellipse(mask, ((x, y), (width, height), angle), 255, -1 if kind else thickness)
    elif kind < 6:
        sides = (width, height) if kind < 5 else rng.permutation([4 * width, thickness]).tolist()
        cv2.fillPoly(mask, [cv2.boxPoints(((x, y), sides, angle)).astype(np.int32)], 255)
    elif kind == 6:
        cv2.fillPoly(mask, [rng.normal((x, y), scale / 2, (5, 2)).astype(np.int32)], 255)
    else:
        word = "".join(map(chr, rng.integers(48, 122, 6)))
        cv2.putText(mask, word, (x - 30, y), 0, min(scale / 30, 2), 255, thickness)
    return cv2.GaussianBlur(mask, (3, 3), 0.6).astype(np.float32) / 255


def scene(rng: np.random.Generator) -> np.ndarray:
    """Shaded, textured shapes heaped large to small, as things are in a room. Grey uint8."""
    textures = [texture(rng) for _ in range(3)]
    picture = rng.uniform(20, 235) + textures[0] * rng.uniform(0, 15)
    upright, rough = rng.random() < 0.4, rng.uniform(0, 40)
    for scale in sorted(np.exp(rng.uniform(1.3, 4.8, int(np.exp(rng.uniform(1, 5))))))[::-1]:
        mask = draw_shape(rng, scale, upright)
        if rng.random() < 0.3:  # a soft shadow
            picture *= 1 - 0.6 * cv2.blur(np.roll(mask, 2, axis=0), (7, 7))
        paint = rng.uniform(0, 255) + textures[rng.integers(3)] * rough * rng.random()
        picture += mask * (paint - picture)
    if rng.random() < 0.5:  # bend it into the rounded forms of cloth, plants and toys
        bend = [cv2.GaussianBlur(t, (0, 0), 4) * rng.uniform(2, 14) for t in textures[1:]]
        y, x = np.mgrid[:SIDE, :SIDE].astype(np.float32)
        picture = cv2.remap(picture, x + bend[0], y + bend[1], 1, None, cv2.BORDER_REFLECT)
    if rng.random() < 0.1:  # symmetry alone does not make a face
        picture[:, SIDE // 2 :] = picture[:, SIDE // 2 - 1 :: -1]
    return picture.clip(0, 255).astype(np.uint8)


def thing(rng: np.random.Generator) -> np.ndarray:
    """A lit, rounded, bumpy thing with dark marks, (SIDE, SIDE, 2): grey times opacity, opacity."""
    mask, marks = np.zeros((2, SIDE, SIDE), np.uint8)
    for _ in range(rng.integers(1, 6)):
        centre, axes = rng.normal(SIDE / 2, 20, 2).tolist(), rng.uniform(25, 110, 2).tolist()
        cv2.ellipse(mask, (centre, axes, rng.uniform(0, 180)), 255, -1)
    for _ in range(rng.integers(0, 8)):
        centre, axes = rng.normal(SIDE / 2, 22, 2).tolist(), np.exp(rng.uniform(1, 3.6, 2)).tolist()
        cv2.ellipse(marks, (centre, axes, rng.uniform(0, 180)), int(rng.uniform(80, 240)), -1)
    grain = cv2.resize(rng.standard_normal([rng.integers(15, 90)] * 2, np.float32), mask.shape)
    height = 7 * np.sqrt(cv2.distanceTransform(mask, cv2.DIST_L2, 5)) + texture(rng) * rng.random()
    height += 3 * rng.random() ** 2 * grain
    if rng.random() < 0.3:  # as animals and toys are
        for layer in (mask, marks, height):
            layer[:, SIDE // 2 :] = layer[:, SIDE // 2 - 1 :: -1]
    (dy, dx), (x, y) = np.gradient(cv2.blur(height, (3, 3))), rng.normal(0, 0.7, 2)
    lit = ((1 + x * dx + y * dy) / np.sqrt((1 + dx**2 + dy**2) * (1 + x**2 + y**2))).clip(0)
    grey = (rng.uniform(10, 90) + rng.uniform(40, 165) * lit) * (1 - marks / 255) * (mask / 255)
    return cv2.blur(np.dstack([grey, mask]).astype(np.uint8), (2, 2))


def handwriting(rng: np.random.Generator) -> np.ndarray:
    """Wandering pen strokes and letters on paper, or chalk on a board."""
    ink = np.zeros((SIDE, SIDE), np.uint8)
    scale, thickness = rng.uniform(2, 9), int(rng.integers(1, 4))
    for _ in range(int(rng.uniform(20, 200) / scale)):
        heading = np.cumsum(rng.normal(0, 0.7, rng.integers(6, 40))) + rng.uniform(0, 6.3)
        steps = scale * np.column_stack([np.cos(heading), np.sin(heading)])
        stroke = rng.uniform(0, SIDE, 2) + np.cumsum(steps, axis=0)
        cv2.polylines(ink, [stroke.astype(np.int32)], False, 255, thickness, cv2.LINE_AA)
    for _ in range(rng.integers(8) * (rng.random() < 0.6)):
        word = "".join(map(chr, rng.integers(65, 91, 6)))
        corner = rng.integers([-40, 20], [100, SIDE]).tolist()
        cv2.putText(ink, word, corner, int(rng.integers(8)), scale / 5, 255, 1, cv2.LINE_AA)
    paper, pen = rng.permutation([rng.uniform(140, 250), rng.uniform(0, 110)])
    picture = paper + ink / 255 * (pen - paper) + texture(rng) * rng.uniform(0, 6)
    return picture.clip(0, 255).astype(np.uint8)


def pattern(rng: np.random.Generator) -> np.ndarray:
    """Bands that follow the contours of noise or of a shape, as in marble, wood and graphics."""
    height = cv2.GaussianBlur(texture(rng), (0, 0), rng.uniform(1, 6))
    inside = thing(rng)[..., 1] > 128
    height += cv2.distanceTransform(~inside * np.uint8(1), cv2.DIST_L2, 5) ** 0.5 * rng.random()
    picture = 128 + rng.uniform(30, 120) * np.sin(height * np.exp(rng.uniform(0, 2)))
    return np.where(inside & (rng.random() < 0.5), rng.uniform(0, 255), picture).astype(np.uint8)


def backgrounds(outside: Path, count: int, seed: int) -> np.ndarray:
    """Drawn scenes, and the room at the sides of the CMU pictures, (count, SIDE, SIDE)."""
    rng = np.random.default_rng(seed)
    files = sorted(outside.glob("cmu_faces/*/*.pgm"))

    def room() -> np.ndarray:
        photos = [read_picture(file)[..., 0] for file in rng.choice(np.array(files), 4)]
        sides = [photo[:, side] for photo in photos for side in (np.s_[:20], np.s_[-20:])]
        return cv2.resize(np.hstack(sides), (SIDE, SIDE))

    def still_life() -> np.ndarray:
        grey, opacity = np.moveaxis(thing(rng), 2, 0)
        behind = scene(rng) if rng.random() < 0.4 else rng.uniform(0, 255)
        return (grey + behind * (1 - opacity / 255)).clip(0, 255).astype(np.uint8)

    kinds = [room, lambda: handwriting(rng), lambda: pattern(rng)]
    kinds += [still_life] * 5 + [lambda: scene(rng)] * 8
    return np.stack([kinds[i % len(kinds)]() for i in range(count)])
