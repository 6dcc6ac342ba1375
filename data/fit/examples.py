"""Labelled heads, and the endless distorted examples that the networks learn from."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from workbench.heads import network as nn

SIDE = 112  # pixels of a stored picture
SCENE = 80  # pixels of a scanner's example

Rng = np.random.Generator


@dataclass
class Heads:
    pictures: np.ndarray  # (n, SIDE, SIDE, 2) uint8: grey times opacity, and opacity
    boxes: np.ndarray  # (n, 3)
    noses: np.ndarray  # (n, 3) unit vectors: x to image-right, y up, z toward the camera
    rolls: np.ndarray  # (n,) radians
    people: np.ndarray  # (n,)

    def __len__(self) -> int:
        return len(self.boxes)

    def __getitem__(self, which: np.ndarray | slice) -> "Heads":
        return Heads(*(values[which] for values in vars(self).values()))

    def __add__(self, other: "Heads") -> "Heads":
        return Heads(
            *map(np.concatenate, zip(vars(self).values(), vars(other).values(), strict=True))
        )

    def sample(self, rng: Rng, count: int) -> "Heads":
        return self[rng.integers(len(self), size=count)]


def yaw_of(noses: np.ndarray) -> np.ndarray:
    """Degrees by which each nose points to the left of the camera's upright middle plane."""
    return np.degrees(np.arcsin(np.clip(-noses[..., 0], -1, 1)))


def tuning_curves(yaw: np.ndarray) -> np.ndarray:
    """What the inspector's features should be at each yaw (n,): bells about PREFERRED."""
    return np.exp(-(((yaw[:, None] - nn.PREFERRED) / 40) ** 2) / 2)


def rotations(angles: np.ndarray) -> np.ndarray:
    """Anticlockwise turns (n, 2, 2) of picture coordinates, whose y points down."""
    return np.array([[np.cos(angles), np.sin(angles)], [-np.sin(angles), np.cos(angles)]]).T.mT


def warp(
    pictures: np.ndarray, linear: np.ndarray, old: np.ndarray, new: np.ndarray, side: int, edge: int
) -> np.ndarray:
    """Map each picture by `linear` (n, 2, 2), so that its point `old` lands on `new` (n, 2)."""
    shift = new - 0.5 - np.einsum("nij,nj->ni", linear, old - 0.5)
    maps = np.concatenate([linear, shift[..., None]], axis=2)
    pairs = zip(pictures, maps, strict=True)
    warped = [cv2.warpAffine(picture, m, (side, side), borderMode=edge) for picture, m in pairs]
    return np.array(warped, np.float32)


def pieces(rng: Rng, backgrounds: np.ndarray, count: int, side: int) -> np.ndarray:
    """Random pieces (count, side, side) of the backgrounds."""
    angles = rng.uniform(0, 6.3, count) * (rng.random(count) < 0.4)
    linear = rotations(angles) * np.exp(rng.uniform(-1.0, 0.7, (count, 1, 1)))
    old = rng.normal(0.5, 0.15, (count, 2)) * backgrounds.shape[1]
    chosen = backgrounds[rng.integers(len(backgrounds), size=count)]
    return warp(chosen, linear, old, np.full((count, 2), side / 2), side, cv2.BORDER_REFLECT)


def place(
    rng: Rng,
    heads: Heads,
    backgrounds: np.ndarray,
    centres: np.ndarray,
    sizes: np.ndarray,
    side: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Mirror, lean and stretch heads into scenes. Returns pictures, noses and rolls."""
    n = len(heads)
    flip, lean = rng.choice([-1.0, 1.0], n), rng.normal(0, 0.17, n)
    stretch = np.exp(rng.normal(0, 0.035, n))
    scale = np.stack([flip * stretch, 1 / stretch], axis=1) * (sizes / heads.boxes[:, 2])[:, None]
    linear = rotations(lean) * scale[:, None]
    layer = warp(heads.pictures, linear, heads.boxes[:, :2], centres, side, cv2.BORDER_REPLICATE)
    behind = pieces(rng, backgrounds, n, side)
    plain = np.minimum(rng.uniform(0, 1.6, (n, 1, 1)) ** 2, 1).astype(np.float32)
    behind = behind * plain + (1 - plain) * rng.uniform(0, 255, (n, 1, 1)).astype(np.float32)
    x, y, z = (heads.noses * np.stack([flip, np.ones(n), np.ones(n)], axis=1)).T
    noses = np.stack([x * np.cos(lean) - y * np.sin(lean), x * np.sin(lean) + y * np.cos(lean), z])
    return layer[..., 0] + behind * (1 - layer[..., 1] / 255), noses.T, flip * heads.rolls + lean


def spoil(rng: Rng, picture: np.ndarray, backgrounds: np.ndarray) -> np.ndarray:
    """Do to a square picture what rooms and cameras do. Returns grey uint8."""
    side = len(picture)
    chance, u = rng.random(9).tolist(), rng.random(12).tolist()
    if chance[0] < 0.25:  # something in front
        mask = np.zeros((side, side), np.uint8)
        shape = ((u[0] * side, u[1] * side), (4 + 16 * u[2], 6 + 34 * u[3]), 180 * u[4])
        cover = backgrounds[rng.integers(len(backgrounds)), :side, :side]
        picture = np.where(cv2.ellipse(mask, shape, 1, -1), cover, picture)
    if chance[1] < 0.25:  # the frame ends beside the head
        top, bottom, left, right = (rng.uniform(-0.2, 0.2, 4).clip(0) * side).astype(int).tolist()
        inside = picture[top : side - bottom, left : side - right]
        picture = cv2.copyMakeBorder(inside, top, bottom, left, right, cv2.BORDER_REPLICATE)
    cells = 2 + int(5 * u[5] ** 2)  # uneven light and skin
    light = 1 + rng.standard_normal((cells, cells), np.float32) * 0.22 * u[6]
    picture = picture * cv2.resize(light, (side, side), interpolation=cv2.INTER_CUBIC)
    picture = cv2.pow(np.maximum(picture / 255, 1e-3), 2 ** (1.6 * u[7] - 0.8))
    picture *= (130 * 2 ** (0.7 - 3.4 * u[8] ** 1.5)) / (cv2.mean(picture)[0] + 0.02)
    if chance[2] < 0.5:
        picture = cv2.GaussianBlur(picture, (5, 5), 0.3 + u[9] ** 2)
    elif chance[2] < 0.6:  # motion
        picture = cv2.blur(picture, (3, 1) if chance[3] < 0.7 else (1, 3))
    elif chance[2] < 0.75:  # sharpening
        picture += (picture - cv2.blur(picture, (3, 3))) * u[9]
    if chance[4] < 0.5:
        picture += rng.standard_normal((side, side), np.float32) * 6 * u[10] ** 2
    grey = picture.clip(0, 255).astype(np.uint8)
    if chance[5] < 0.1:
        jpeg = cv2.imencode(".jpg", grey, [cv2.IMWRITE_JPEG_QUALITY, int(35 + 55 * u[11])])[1]
        return np.asarray(cv2.imdecode(jpeg, 0))
    return grey


def patches(rng: Rng, heads: Heads, backgrounds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The inspector's view of heads from boxes a little off, and what it should answer.

    An answer is the shift (2), the log size, the roll and the nose (3).
    """
    n, unit = len(heads), nn.PATCH / nn.MARGIN
    off = rng.normal(size=(n, 3)) * rng.choice([0.035, 0.07, 0.15], (n, 1), p=[0.45, 0.3, 0.25])
    off = off.clip(-0.35, 0.35)
    centres, sizes = nn.PATCH / 2 + off[:, :2] * unit, np.exp(off[:, 2]) * unit
    pictures, noses, rolls = place(rng, heads, backgrounds, centres, sizes, nn.PATCH)
    return finish(rng, pictures, backgrounds), np.column_stack([off, rolls, noses])


def non_heads(rng: Rng, heads: Heads, backgrounds: np.ndarray) -> np.ndarray:
    """Patches of clutter; of hair, necks and parts of faces; and of decoys: 4 for each head."""
    n, unit = len(heads), nn.PATCH / nn.MARGIN
    close_up = rng.random(n) < 0.3
    sizes = unit * np.where(close_up, rng.uniform(2.4, 4, n), rng.uniform(0.8, 2.4, n))
    away = np.where(close_up, rng.uniform(0, 0.7, n), rng.uniform(0.75, 1.1, n)) * sizes
    centres = nn.PATCH / 2 + rotations(rng.uniform(0, 6.3, n))[:, 0] * away[:, None]
    parts = place(rng, heads, backgrounds, centres, sizes, nn.PATCH)[0]
    clutter = pieces(rng, backgrounds, 2 * n, nn.PATCH)
    clutter[::3] = 100 + (clutter[::3] - 100) * rng.uniform(0.03, 0.5)  # walls and skies are faint
    centres, sizes = rng.normal(nn.PATCH / 2, 2, (n, 2)), rng.uniform(0.85, 1.15, n) * unit
    false = place(rng, decoys(rng, heads, backgrounds), backgrounds, centres, sizes, nn.PATCH)[0]
    return finish(rng, np.concatenate([parts, clutter, false]), backgrounds)


def decoys(rng: Rng, heads: Heads, backgrounds: np.ndarray) -> Heads:
    """Heads upside down, or with clutter for a face: an outline and shading are not enough."""
    pictures = heads.pictures.copy()
    for picture, piece in zip(pictures, pieces(rng, backgrounds, len(heads), SIDE), strict=True):
        if rng.random() < 0.35:
            picture[:] = picture[::-1]
        else:
            shade = cv2.blur(picture[..., 0], (21, 21)) / (piece.mean() + 10)
            picture[..., 0] = (shade * (piece + 10)).clip(0, 255) * (picture[..., 1] / 255)
    return replace(heads, pictures=pictures)


def finish(rng: Rng, pictures: np.ndarray, backgrounds: np.ndarray) -> np.ndarray:
    return np.array([nn.standardise(spoil(rng, picture, backgrounds)) for picture in pictures])


def scenes(rng: Rng, heads: Heads, backgrounds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The scanner's view of heads, and at each cell (n, 3, h, w) the shift and log size.

    A third of the scenes hold only clutter or a decoy, and in some the head is too large to count.
    """
    n = len(heads)
    log_size = np.where(rng.random(n) < 0.8, rng.uniform(-0.42, 0.42, n), rng.uniform(0.8, 1.6, n))
    centres = rng.uniform(0.2, 0.8, (n, 2)) * SCENE
    heads = decoys(rng, heads[: n // 3], backgrounds) + heads[n // 3 :]
    pictures = place(rng, heads, backgrounds, centres, np.exp(log_size) * nn.SCAN_SIZE, SCENE)[0]
    pictures[: n // 5], centres[: n // 3] = pieces(rng, backgrounds, n // 5, SCENE), -SCENE
    y, x = np.mgrid[: SCENE // nn.STRIDE, : SCENE // nn.STRIDE]
    shift = (centres[..., None, None] - (np.array([x, y]) + 0.5) * nn.STRIDE) / nn.SCAN_SIZE
    answers = np.concatenate([shift, log_size[:, None, None, None] + 0 * shift[:, :1]], axis=1)
    return np.array([nn.local_contrast(spoil(rng, p, backgrounds)) for p in pictures]), answers
