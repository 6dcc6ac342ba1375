"""Removing the blue screen (section 4.1)."""

import cv2
import numpy as np

DEVIATIONS = 5.0
# A compressed or very even corner understates how much the rest of the screen varies.
LEAST_DEVIATION = 0.012


def normalised_blue(frame: np.ndarray) -> np.ndarray:
    """b = B / (R + G + B) at every pixel of an RGB picture. Black gives 0."""
    colours = frame.astype(np.float32)
    return colours[..., 2] / np.maximum(cv2.transform(colours, np.ones((1, 3))), 1)


def screen_statistics(blue: np.ndarray) -> tuple[float, float]:
    """Mean and deviation of normalised blue in the upper corner that is more surely screen."""
    side = max(2, min(blue.shape) // 12)
    inner = blue[side // 4 :, side // 4 : blue.shape[1] - side // 4]  # video has dark rims
    corners = inner[:side, -side:], inner[:side, :side]
    corner = max(corners, key=lambda window: window.mean() - DEVIATIONS * window.std())
    return float(corner.mean()), max(float(corner.std()), LEAST_DEVIATION)


def background(frame: np.ndarray, deviations: float = DEVIATIONS) -> np.ndarray:
    """The paper's rule: True where b > mean - deviations * deviation."""
    blue = normalised_blue(frame)
    mean, deviation = screen_statistics(blue)
    return blue > mean - deviations * deviation


def has_blue_screen(frame: np.ndarray) -> bool:
    """Whether a corner is plainly blue and most of the upper half's border is like it."""
    mean, deviation = screen_statistics(normalised_blue(frame))
    rim = min(frame.shape[:2]) // 16
    upper = background(frame)[rim : len(frame) // 2 + 1, rim : frame.shape[1] - rim]
    border = np.concatenate([upper[0], upper[:, 0], upper[:, -1]])
    return bool(mean - DEVIATIONS * deviation > 0.33 and border.mean() > 0.7)


def foreground(frame: np.ndarray, deviations: float = DEVIATIONS) -> np.ndarray:
    """True on the person: the largest piece that is not screen, without specks or holes."""
    speck = len(frame) // 160 * 2 + 1
    mask = cv2.medianBlur((~background(frame, deviations)).view(np.uint8), speck)
    mask = cv2.morphologyEx(mask, cv2.MORPH_OPEN, np.ones((speck, speck), np.uint8))
    outlines, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    person = np.zeros_like(mask)
    if outlines:
        cv2.drawContours(person, [max(outlines, key=cv2.contourArea)], -1, 1, cv2.FILLED)
    return person.view(bool)
