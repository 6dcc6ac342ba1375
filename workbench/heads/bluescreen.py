"""Paper B's studio: remove the blue screen (section 4.1) and crop the face (section 4.5)."""

import cv2
import numpy as np

from workbench.errors import InputError

DEVIATIONS = 5.0
ASPECTS = np.linspace(0.9, 1.1, 5)
TEMPLATE_PIXELS = 128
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


def head_top(mask: np.ndarray) -> int:
    """Step 1: the first row of the foreground."""
    if not mask.any():
        raise InputError("Nobody is in front of the blue screen: start the clip on a frontal face")
    return int(mask.any(axis=1).argmax())


def head_width(mask: np.ndarray) -> int:
    """Step 2: the widest row of the skull, which ends 0.8 of its width below the top."""
    widest = np.maximum.accumulate(mask[head_top(mask) :].sum(axis=1))
    depth = np.arange(len(widest))
    # The few rows of a tuft of hair are deeper than wide too, so look past them.
    below_skull = (depth > 0.8 * widest) & (depth > 0.15 * len(widest))
    return int(widest[below_skull.argmax() if below_skull.any() else -1])


def place_window(mask: np.ndarray, width: int, height: int) -> np.ndarray:
    """Step 4: (left, top, width, height), hung from the top of the head and centred on its mask."""
    top = head_top(mask)
    columns = mask[top : top + height].sum(axis=0)
    covered = np.convolve(columns, np.ones(width), "same")
    # Many places cover a narrow head equally well: take the middle one.
    middle = np.flatnonzero(covered >= 0.99 * covered.max()).mean()
    return np.array([round(middle - width / 2), top, width, height])


def first_window(mask: np.ndarray) -> np.ndarray:
    """Steps 1 to 3: of the aspect ratios in [0.9, 1.1], the window that the head fills best."""
    width = head_width(mask)
    windows = [place_window(mask, width, round(aspect * width)) for aspect in ASPECTS]
    return max(windows, key=lambda window: cut(mask.view(np.uint8), window).mean())


def cut(picture: np.ndarray, window: np.ndarray) -> np.ndarray:
    """The part of a picture in a window (left, top, width, height); black beyond the edges."""
    left, top, width, height = (int(value) for value in window)
    shift = np.array([[1.0, 0, -left], [0, 1, -top]])
    return cv2.warpAffine(picture, shift, (width, height), flags=cv2.INTER_NEAREST)


def face_template(frame: np.ndarray, window: np.ndarray) -> np.ndarray:
    """Step 5: what is in the window, resized to (128, 128, 3)."""
    return cv2.resize(cut(frame, window), (TEMPLATE_PIXELS,) * 2, interpolation=cv2.INTER_AREA)
