"""What is known of a head in a picture, and cutting it out."""

import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import cv2
import numpy as np


class Box(NamedTuple):
    """Centre and side in pixels. The picture's top-left corner is (0, 0)."""

    x: float
    y: float
    size: float

    def scaled(self, factor: float) -> "Box":
        return Box(self.x, self.y, self.size * factor)

    def gap(self, other: "Box") -> float:
        """How far apart two boxes are in place and size: about 1 when they stand side by side."""
        shift = math.hypot(self.x - other.x, self.y - other.y) / math.sqrt(self.size * other.size)
        return math.hypot(shift, math.log(self.size / other.size))


def _unknown(*shape: int) -> np.ndarray:
    return field(default_factory=lambda: np.full(shape, np.nan))


@dataclass(frozen=True, eq=False)
class Head:
    """One head in one picture. What its finder does not measure is NaN.

    In a Track, each value is an array with a row for each frame.
    """

    box: Box = Box(np.nan, np.nan, np.nan)
    confidence: float = np.nan  # the chance that this is a head, and its yaw right within 10°
    rotation: np.ndarray = _unknown(3, 3)  # columns: ears, up, nose; x right, y up, z to the camera
    landmarks: np.ndarray = _unknown(5, 2)  # pixels: two eyes, the nose, two corners of the mouth

    @property
    def lean(self) -> Any:
        """Degrees by which the crown points anticlockwise from the picture's top."""
        return np.degrees(np.arctan2(-self.rotation[..., 0, 1], self.rotation[..., 1, 1]))


def to_grey(image: np.ndarray) -> np.ndarray:
    """The brightness (h, w) of an RGB or grey picture."""
    return cv2.cvtColor(image, cv2.COLOR_RGB2GRAY) if image.ndim == 3 else image


def crop(
    image: np.ndarray, box: Box, pixels: int, roll: float = 0.0, grey: bool = False
) -> np.ndarray:
    """Cut a box from an RGB or grey picture, `pixels` on a side, reading nothing far outside it.

    The picture's border is repeated where the box overhangs. A head that leans anticlockwise by
    `roll` degrees comes out upright.
    """
    x, y, size = box
    reach = size * (0.71 if roll else 0.5) + 2
    top = min(max(int(y - reach), 0), image.shape[0] - 1)
    left = min(max(int(x - reach), 0), image.shape[1] - 1)
    region = image[top : max(int(y + reach), top) + 1, left : max(int(x + reach), left) + 1]
    region = to_grey(region) if grey else region

    fine = pixels * (1 if size <= 1.2 * pixels else 2 if size <= 6 * pixels else 4)  # anti-aliasing
    cos = size / fine * math.cos(math.radians(roll))
    sin = size / fine * math.sin(math.radians(roll))
    middle = (fine - 1) / 2
    to_region = np.array(
        [
            [cos, sin, x - left - 0.5 - middle * (cos + sin)],
            [-sin, cos, y - top - 0.5 - middle * (cos - sin)],
        ]
    )
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    patch = cv2.warpAffine(region, to_region, (fine, fine), None, flags, cv2.BORDER_REPLICATE)
    return cv2.resize(patch, (pixels, pixels), interpolation=cv2.INTER_AREA)
