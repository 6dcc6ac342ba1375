"""Stored pictures as other cameras, lights and places would have shown them.

Neighbours in a batch share a camera, so that a network learns not to find them alike for that.
"""

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import interpolate

from data.fit.props import Rng
from workbench.recognition.align import align

PIXELS = 56  # the network halves the usual aligned face
SHARED = 16  # pictures from each camera
ACROSS = (torch.arange(PIXELS) + 0.5) / PIXELS - 0.5
DOWN = ACROSS[:, None]


def photograph(rng: Rng, pictures: list[np.ndarray], landmarks: np.ndarray) -> Tensor:
    """Aligned faces (n, 3, PIXELS, PIXELS), from 0 to 255, of RGBA pictures."""
    n = len(pictures)
    pairs = zip(pictures, landmarks, strict=True)
    pictures = [in_glasses(rng, *pair) if rng.random() < 0.2 else pair[0] for pair in pairs]
    off = rng.normal(0, 1.2, (n, 1, 2)) + rng.normal(0, 1.4, (n, 5, 2))
    aligned = np.array([*map(align, pictures, landmarks + off, [PIXELS] * n)])
    lenses = by_camera(torch.rand(n, 2)).tolist()
    layers = torch.from_numpy(
        np.array([focus(p, *lens) for p, lens in zip(aligned, lenses, strict=True)])
    )
    layers = layers.permute(0, 3, 1, 2).contiguous() / 255
    faces = relight(place(expose(layers[:, :3]), layers[:, 3:]))
    for face in faces.numpy():
        if rng.random() < 0.25:
            cut_close(rng, face)
    return 255 * torch.where(uniform(n, 0, 1) < 0.5, faces, faces.flip(3))


def in_glasses(rng: Rng, picture: np.ndarray, landmarks: np.ndarray) -> np.ndarray:
    """A copy with spectacles drawn on it, since a real portrait shows its person on one day."""
    eyes, nose, mouth = landmarks[:2], landmarks[2], landmarks[3:].mean(axis=0)
    middle = eyes.mean(axis=0)
    size, across = np.linalg.norm(mouth - middle), eyes[1] - eyes[0]
    ahead = 0.6 * (nose[0] - middle[0])  # the lenses stand before the eyes of a turned face
    around = np.linspace(0, 2 * np.pi, 17)
    rim = np.column_stack([np.cos(around), np.sin(around)])
    rim = np.sign(rim) * np.abs(rim) ** rng.uniform(0.4, 1)  # from square to round
    rim = rim @ [rng.uniform(0.36, 0.45) * across, (0, rng.uniform(0.16, 0.32) * size)]
    left, right = eyes[:, None] + (ahead, 0.03 * size) + rim
    ears = middle + [[-1], [1]] * (0.9 * across) - (4 * ahead, 0)
    lines = [left, right, [left[0], right[8]], [left[8], ears[0]], [right[0], ears[1]]]

    drawn, shade, width = picture.copy(), 200 * rng.random() ** 2, rng.choice([1, 1, 2])
    points = [np.round(16 * np.array(line)).astype(np.int32) for line in lines]
    cv2.polylines(drawn, points, False, (shade, shade, shade, 255), width, cv2.LINE_AA, shift=4)
    strength = rng.uniform(0.5, 1)
    return cv2.addWeighted(drawn, strength, picture, 1 - strength, 0)


def by_camera(values: Tensor) -> Tensor:
    """Give each picture the value of the first picture from its camera."""
    return values[torch.arange(len(values)) // SHARED * SHARED]


def focus(picture: np.ndarray, kind: float, strength: float) -> np.ndarray:
    """Blurred, as it is, or sharpened, as `kind` goes from 0 to 1."""
    if kind < 0.45:
        return cv2.GaussianBlur(picture, (5, 5), 0.4 + 0.9 * strength**2)
    if kind > 0.8:
        return cv2.addWeighted(picture, 1 + strength, cv2.blur(picture, (3, 3)), -strength, 0)
    return picture


def uniform(n: int, low: float, high: float) -> Tensor:
    return low + (high - low) * torch.rand(n, 1, 1, 1)


def waves(n: int, cells: int, channels: int = 1) -> Tensor:
    """Random pictures that change smoothly between `cells` knots on a side."""
    spread = interpolate(torch.eye(cells)[None], PIXELS, mode="linear", align_corners=True)[0]
    return spread.T @ torch.randn(n, channels, cells, cells) @ spread


def expose(faces: Tensor) -> Tensor:
    """Bring each face most of the way to mid grey, as a camera does."""
    middle = faces[..., PIXELS // 3 : -PIXELS // 3, PIXELS // 3 : -PIXELS // 3]
    return faces * (0.5 / (middle.mean((1, 2, 3), keepdim=True) + 0.02)) ** 0.7


def place(faces: Tensor, opacity: Tensor) -> Tensor:
    """Before a random background, which may also cover a patch, or all but an oval of the face."""
    n = len(faces)
    background = uniform(n, 0, 0.9) + 0.1 * torch.randn(n, 3, 1, 1) + 0.08 * waves(n, 3, 3)
    background += uniform(n, 0, 0.3) * (3 * waves(n, 7)).tanh()

    oval = (ACROSS / uniform(n, 0.4, 0.6)) ** 2 + ((DOWN - 0.03) / uniform(n, 0.5, 0.7)) ** 2
    # A real portrait has no clear background, and its own would give the person away.
    chance = torch.where(opacity.amin((2, 3), keepdim=True) > 0.9, 0.5, 0.05)
    outside = (5 * (oval - 1)).clamp(0, 1) * (uniform(n, 0, 1) < chance)

    in_columns = (ACROSS - uniform(n, -0.55, 0.55)).abs() < uniform(n, 0.05, 0.25)
    in_rows = (DOWN - uniform(n, -0.55, 0.55)).abs() < uniform(n, 0.05, 0.2)
    patch = (in_columns & (uniform(n, 0, 1) < 0.3)) & in_rows
    return torch.lerp(by_camera(background).clamp(0, 1), faces, opacity * (1 - outside) * ~patch)


def relight(faces: Tensor) -> Tensor:
    """Change the saturation, the contrast, the colour and evenness of the light, and the grain."""
    n = len(faces)
    saturation = uniform(n, 0.4, 1.4) * (uniform(n, 0, 1) > 0.06)
    faces = torch.lerp(faces.mean(1, keepdim=True), faces, by_camera(saturation))
    gamma = (0.25 * torch.randn(n, 1, 1, 1)).exp()
    tint = 0.07 * torch.randn(n, 3, 1, 1) + 0.2 * torch.randn(n, 1, 1, 1)
    faces = faces.clamp_(min=0.01).log_().mul_(by_camera(gamma))
    faces = faces.add_(by_camera(tint + uniform(n, 0, 0.3) * waves(n, 4))).exp_()
    return faces.add_(by_camera(uniform(n, 0, 0.16)) ** 2 * waves(n, PIXELS // 2)).clamp_(0, 1)


def cut_close(rng: Rng, face: np.ndarray) -> None:
    """As if the photo ended close to the face (3, PIXELS, PIXELS), so that its edge is repeated."""
    reach = rng.uniform([0.2, 0.4, 0.28, 0.28], [0.45, 0.6, 0.5, 0.5])
    top, bottom, left, right = (PIXELS * (0.5 - reach)).clip(0).astype(int).tolist()
    for channel in face:
        inside = channel[top : PIXELS - bottom, left : PIXELS - right].copy()
        channel[:] = cv2.copyMakeBorder(inside, top, bottom, left, right, cv2.BORDER_REPLICATE)
