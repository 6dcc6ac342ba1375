"""A frontal photograph as a figure's skin, so that a real face can be seen at exact angles."""

import cv2
import numpy as np

from data.render.geometry import ramp

SIDE = 96  # pixels; the map covers x from -1 to 1 and y from 6 to 8 on the base mesh
# The eyes, the tip of the nose and the corners of the mouth on the base mesh, from image-left.
LANDMARKS = np.array(
    [
        (-0.308, 7.284, 1.4),
        (0.308, 7.284, 1.4),
        (0, 6.93, 1.7),
        (-0.245, 6.61, 1.43),
        (0.245, 6.61, 1.43),
    ]
)


def is_frontal(landmarks: np.ndarray) -> bool:
    """Whether the nose is near the middle of the face, for five landmarks (5, 2)."""
    across = landmarks[1] - landmarks[0]
    middle = landmarks[[0, 1, 3, 4]].mean(axis=0)
    return bool(abs((landmarks[2] - middle) @ across) < 0.13 * (across @ across))


def skin_map(image: np.ndarray, landmarks: np.ndarray) -> np.ndarray:
    """Lay an RGB face over the base mesh: (SIDE, SIDE, 4), colour over the skin's, and opacity."""
    x, y = np.meshgrid(np.linspace(-1, 1, SIDE), np.linspace(6, 8, SIDE))
    anchors = np.array([[1, 0, 0, 0, 0], [0, 1, 0, 0, 0], [0, 0, 0, 0.5, 0.5]])  # eyes and lips
    on_mesh = np.column_stack([LANDMARKS[:, :2], np.ones(5)])
    affine = np.linalg.solve(anchors @ on_mesh, anchors @ landmarks)
    places = np.dstack([x, y, np.ones_like(x)]) @ affine
    near_nose = np.exp(-((x / 0.25) ** 2) - ((y - LANDMARKS[2, 1]) / 0.22) ** 2)
    places += near_nose[..., None] * (landmarks[2] - on_mesh[2] @ affine) * [1, 0.5]
    face = cv2.remap(image, places.astype("f"), None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
    light = (face / 255) ** 2.2
    oval = (abs(x / 0.66) ** 2.5 + abs((y - 7.1) / 0.92) ** 2.5) ** 0.4
    relative = (light / (np.quantile(light[oval < 0.8], 0.6, axis=0) + 1e-3)).clip(0, 2.5)
    return np.dstack([relative**0.9, ramp(1.02, 0.8, oval)]).astype("f")
