"""Pictures with no head in them, to stand behind heads and to be told apart from them."""

from pathlib import Path

import cv2
import numpy as np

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


def backgrounds(outside: Path, count: int, seed: int) -> np.ndarray:
    """Drawn scenes, and the room at the sides of the CMU pictures, (count, SIDE, SIDE)."""
    rng = np.random.default_rng(seed)
    files = sorted(outside.glob("cmu_faces/*/*.pgm"))

    def room() -> np.ndarray:
        photos = [cv2.imdecode(np.fromfile(f, np.uint8), 0) for f in rng.choice(np.array(files), 4)]
        sides = [photo[:, side] for photo in photos for side in (np.s_[:20], np.s_[-20:])]
        return cv2.resize(np.hstack(sides), (SIDE, SIDE))

    return np.stack([room() if i % 16 == 0 else scene(rng) for i in range(count)])
