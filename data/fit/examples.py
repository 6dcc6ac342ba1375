"""The endless distorted examples that the networks learn from."""

from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np
from scipy.special import expit

from data.fit.heads import SIDE, Heads
from data.fit.props import Rng, Sketch, dress
from workbench.heads import network as nn

SCENE = 64  # pixels of a scanner's example
UNIT = nn.PATCH / nn.MARGIN  # pixels of the box in an inspector's example
LEVELS = np.linspace(0, 1, 256, dtype=np.float32)


class Placed(NamedTuple):
    """Heads in scenes."""

    pictures: np.ndarray  # (n, side, side) grey
    rotations: np.ndarray  # (n, 3, 3)
    landmarks: np.ndarray  # (n, 5, 2)
    hidden: np.ndarray  # (n,) the share of each face that is behind an obstacle


def turns(angles: np.ndarray) -> np.ndarray:
    """Anticlockwise turns (n, 2, 2) of picture coordinates, whose y points down."""
    return np.array([[np.cos(angles), np.sin(angles)], [-np.sin(angles), np.cos(angles)]]).T.mT


def warp(
    picture: np.ndarray, linear: np.ndarray, shift: np.ndarray, side: int, edge: int
) -> np.ndarray:
    """Move each point p of a picture to `linear @ p + shift`, counting from its corner."""
    (a, b), (c, d) = linear.tolist()
    if abs(a * d - b * c) < 0.35:  # interpolation alone would alias
        picture = cv2.resize(picture, None, fx=0.5, fy=0.5)
        a, b, c, d = 2 * a, 2 * b, 2 * c, 2 * d
    affine = np.array([[a, b, shift[0] + (a + b - 1) / 2], [c, d, shift[1] + (c + d - 1) / 2]])
    return cv2.warpAffine(picture, affine, (side, side), borderMode=edge)


def cut(
    pictures: list[np.ndarray], linear: np.ndarray, centres: np.ndarray, side: int
) -> np.ndarray:
    """Pieces (n, side, side) about the pictures' `centres` (n, 2), mapped by `linear` (n, 2, 2)."""
    shifts = side / 2 - np.einsum("nij,nj->ni", linear, centres)
    maps = zip(pictures, linear, shifts, strict=True)
    return np.array([warp(*each, side, cv2.BORDER_REFLECT) for each in maps])


def pieces(rng: Rng, backgrounds: np.ndarray, count: int, side: int) -> np.ndarray:
    """Random pieces (count, side, side) of the backgrounds."""
    angles = rng.uniform(0, 6.3, count) * (rng.random(count) < 0.4)
    linear = turns(angles) * np.exp(rng.uniform(-0.6, 0.6, (count, 1, 1)))
    centres = rng.uniform(0.2, 0.8, (count, 2)) * backgrounds.shape[1]
    chosen = [backgrounds[i] for i in rng.integers(len(backgrounds), size=count)]
    return cut(chosen, linear, centres, side)


def place(
    rng: Rng, heads: Heads, backgrounds: np.ndarray, boxes: np.ndarray, leans: np.ndarray, side: int
) -> Placed:
    """Mirror heads at random, and paste them in scenes at these boxes and leans (radians)."""
    n = len(heads)
    flip = rng.choice([-1.0, 1.0], n)
    mirror = np.column_stack([flip, np.ones((n, 2))])
    rotations = heads.rotations * mirror[:, :, None] * mirror[:, None, :]
    turn = turns(leans - np.arctan2(-rotations[:, 0, 1], rotations[:, 1, 1]))
    rotations[:, :2] = turn.mT @ rotations[:, :2]  # transposed, for here y points up

    stretch = np.exp(rng.normal(0, 0.025, (n, 1)) * [1, -1])
    linear = turn * (mirror[:, :2] * stretch * boxes[:, 2:] / heads.boxes[:, 2:])[:, None]
    shifts = boxes[:, :2] - np.einsum("nij,nj->ni", linear, heads.boxes[:, :2])
    landmarks = heads.landmarks @ linear.mT + shifts[:, None]
    landmarks[flip < 0] = landmarks[flip < 0][:, nn.MIRRORED_LANDMARKS]

    scenery = pieces(rng, backgrounds, n, side)
    busy = np.minimum(rng.uniform(0, 1.7, n) ** 2, 1)
    plain = (1 - busy) * 255 * rng.beta(0.7, 0.7, n)
    pictures, hidden = np.empty_like(scenery), np.empty(n)
    for i in range(n):
        layer = warp(heads.pictures[i], linear[i], shifts[i], side, cv2.BORDER_REPLICATE)
        grey, opacity = cv2.split(layer)
        behind = cv2.convertScaleAbs(scenery[i], None, busy[i], plain[i])
        pictures[i] = cv2.add(grey, cv2.multiply(behind, cv2.bitwise_not(opacity), scale=1 / 255))
        sketch = Sketch(pictures[i], boxes[i], rotations[i])
        dress(rng, sketch, scenery[i - 1])
        hidden[i] = sketch.hidden
    return Placed(pictures, rotations, landmarks, hidden)


def spoil(rng: Rng, grey: np.ndarray) -> np.ndarray:
    """Do to a square grey picture what lights and cameras do."""
    side = len(grey)
    blur, strength, grain, squeeze, uneven, gamma, dim, haze = rng.random(8).tolist()
    cells = 2 + int(5 * rng.random() ** 2)  # uneven light and skin
    light = 1 + rng.standard_normal((cells, cells), np.float32) * (0.3 * uneven)
    curve = LEVELS**2 ** (1.8 * gamma - 0.8)
    if rng.random() < 0.2:  # hard contrast, which loses the shadows and the highlights
        middle = cv2.mean(grey[side // 3 : -side // 3, side // 3 : -side // 3])[0] / 255
        curve = expit(
            (LEVELS - middle * rng.uniform(0.7, 1.3)) * rng.uniform(3, 7) / (middle + 0.15)
        )
    picture = cv2.LUT(grey, curve) * cv2.resize(light, (side, side))
    picture *= 130 * 2 ** (0.7 - 3.2 * dim**2) / (cv2.mean(picture)[0] + 0.02)
    if blur < 0.3:
        picture = cv2.GaussianBlur(picture, (7, 7), 0.3 + 1.5 * strength**3)
    elif blur < 0.36:  # motion
        picture = cv2.blur(picture, (3, 1) if strength < 0.7 else (1, 3))
    elif blur < 0.7:  # pasting has blurred it, so sharpen it again
        picture += (picture - cv2.blur(picture, (3, 3))) * strength
    if grain > 0.6:
        picture += (rng.random((side, side), np.float32) - 0.5) * (110 * (grain - 0.6) ** 2)
    grey = cv2.convertScaleAbs(np.maximum(picture, 0), None, 1, 40 * haze**4)
    if squeeze < 0.08:
        jpeg = cv2.imencode(".jpg", grey, [cv2.IMWRITE_JPEG_QUALITY, int(35 + 55 * strength)])[1]
        return np.asarray(cv2.imdecode(jpeg, 0))
    return grey


def finish(rng: Rng, pictures: np.ndarray) -> np.ndarray:
    """The inspector's input for patches, some of which reach beyond the edge of their photo."""
    n = len(pictures)
    least = rng.choice([-9, -0.3, 0.03], (n, 1), p=[0.78, 0.12, 0.1])
    overhangs = (rng.uniform(least, [0.2, 0.17, 0.25, 0.25]).clip(0) * nn.PATCH).astype(int)
    patches = []
    for picture, (top, bottom, left, right) in zip(pictures, overhangs.tolist(), strict=True):
        inside = spoil(rng, picture)[top : nn.PATCH - bottom, left : nn.PATCH - right]
        edge = cv2.BORDER_REPLICATE if rng.random() < 0.85 else cv2.BORDER_CONSTANT
        patches.append(nn.standardise(cv2.copyMakeBorder(inside, top, bottom, left, right, edge)))
    return np.array(patches)


def patches(rng: Rng, heads: Heads, backgrounds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The inspector's view of heads from places a little off, and what it should answer.

    In place of the error, which is not yet known, stands the share of the face that is hidden.
    """
    n = len(heads)
    spread = rng.choice([0.03, 0.065, 0.14], (n, 1), p=[0.45, 0.3, 0.25])
    off = (rng.normal(size=(n, 3)) * spread * [1, 1, 1.3]).clip(-0.38, 0.38)
    leans = rng.normal(size=n) * rng.choice([0.08, 0.2, 0.55], n, p=[0.5, 0.35, 0.15])
    boxes = np.column_stack([nn.PATCH / 2 + off[:, :2] * UNIT, np.exp(off[:, 2]) * UNIT])
    placed = place(rng, heads, backgrounds, boxes, leans, nn.PATCH)
    answers = np.zeros((n, nn.LOG_ERROR + 1), np.float32)
    answers[:, nn.SHIFT_X : nn.UP_X] = off
    answers[:, nn.UP] = placed.rotations[:, :, 1]
    answers[:, nn.NOSE] = placed.rotations[:, :, 2]
    answers[:, nn.LANDMARKS] = (placed.landmarks.reshape(n, 10) - nn.PATCH / 2) / UNIT
    answers[:, nn.LOG_ERROR] = placed.hidden
    return finish(rng, placed.pictures), answers


def parts(rng: Rng, heads: Heads, backgrounds: np.ndarray) -> np.ndarray:
    """Patches of hair, necks, ears and eyes."""
    n = len(heads)
    close_up = rng.random(n) < 0.4
    sizes = UNIT * np.where(close_up, rng.uniform(2.3, 4, n), rng.uniform(0.9, 2.3, n))
    away = np.where(close_up, rng.uniform(0, 0.7, n), rng.uniform(0.7, 1.0, n)) * sizes
    centres = nn.PATCH / 2 + turns(rng.uniform(0, 6.3, n))[:, 0] * away[:, None]
    boxes = np.column_stack([centres, sizes])
    return place(rng, heads, backgrounds, boxes, rng.normal(0, 1, n), nn.PATCH).pictures


def centred(rng: Rng, heads: Heads, backgrounds: np.ndarray, lean: float) -> np.ndarray:
    """Patches with these heads about in the middle, and about at this lean (radians)."""
    n = len(heads)
    boxes = rng.normal([nn.PATCH / 2, nn.PATCH / 2, UNIT], 3, (n, 3))
    return place(rng, heads, backgrounds, boxes, rng.normal(lean, 0.45, n), nn.PATCH).pictures


def faceless(rng: Rng, heads: Heads, backgrounds: np.ndarray) -> Heads:
    """Heads with clutter for a face: an outline and shading are not enough."""
    pictures = heads.pictures.copy()
    for picture, piece in zip(pictures, pieces(rng, backgrounds, len(heads), SIDE), strict=True):
        shade = cv2.blur(picture[..., 0], (21, 21)) / np.float32(piece.mean() + 10)
        picture[..., 0] = (shade * (piece + np.float32(10))).clip(0, picture[..., 1])
    return replace(heads, pictures=pictures)


def lured(rng: Rng, lures: np.ndarray, count: int) -> np.ndarray:
    """Patches about the middles of some `lures`, which are stored at a patch's scale."""
    linear = turns(rng.normal(0, 0.15, count)) * np.exp(rng.normal(0, 0.1, (count, 1, 1)))
    linear[::2, 0] *= -1
    centres = rng.normal(lures.shape[1] / 2, 2, (count, 2))
    return cut(list(lures[rng.integers(len(lures), size=count)]), linear, centres, nn.PATCH)


def scenes(rng: Rng, heads: Heads, backgrounds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The scanner's view of heads at any lean, and what it should answer at each cell.

    A quarter of the scenes hold only clutter, and in some the head is too large to count.
    """
    n = len(heads)
    log_size = np.where(rng.random(n) < 0.88, rng.uniform(-0.42, 0.42, n), rng.uniform(0.8, 1.6, n))
    boxes = np.column_stack(
        [rng.uniform(0.2, 0.8, (n, 2)) * SCENE, np.exp(log_size) * nn.SCAN_SIZE]
    )
    leans = np.where(rng.random(n) < 0.72, rng.normal(0, 0.3, n), rng.normal(0, 1.7, n))
    empty = n // 4
    placed = place(rng, heads[empty:], backgrounds, boxes[empty:], leans[empty:], SCENE)
    greys = [*pieces(rng, backgrounds, empty, SCENE), *placed.pictures]

    pictures = np.zeros((n, SCENE, SCENE), np.float32)
    reach = rng.uniform(0.35, rng.choice([0.7, 9], (n, 1), p=[0.15, 0.85]), (n, 4)) * boxes[:, 2:]
    corners = (np.tile(boxes[:, :2], 2) + reach * [-1, -1, 1, 1]).clip(0).astype(int)
    for picture, grey, (left, top, right, bottom) in zip(pictures, greys, corners, strict=True):
        photo = np.s_[top:bottom, left:right]
        picture[photo] = nn.local_contrast(spoil(rng, grey)[photo])

    boxes[:empty, :2] = -SCENE
    cells = (np.arange(SCENE // nn.STRIDE) + 0.5) * nn.STRIDE
    answers = np.zeros((n, len(cells), len(cells), nn.UP_Y + 1), np.float32)
    answers[..., nn.SHIFT_X] = (boxes[:, 0, None, None] - cells) / nn.SCAN_SIZE
    answers[..., nn.SHIFT_Y] = (boxes[:, 1, None, None] - cells[:, None]) / nn.SCAN_SIZE
    answers[..., nn.LOG_SIZE :] = np.column_stack([log_size, -np.sin(leans), np.cos(leans)])[
        :, None, None
    ]
    return pictures, answers
