"""Paper B's studio: remove the blue screen (section 4.1) and crop the face (section 4.5)."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from workbench.errors import InputError

DEVIATIONS = 5.0
ASPECTS = np.linspace(0.9, 1.1, 5)
SLACK = 0.2  # how far below the top of the head a window may begin, as a share of its width
# A compressed or very even corner understates how much the rest of the screen varies.
LEAST_DEVIATION = 0.012


class Region(NamedTuple):
    """The paper's crop window, in pixels."""

    left: int
    top: int
    width: int
    height: int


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


def place_window(mask: np.ndarray, width: int, height: int) -> tuple[Region, float]:
    """Step 4: where a window best fits the mask, and that fit: the person in it less the screen.

    A head is about 1.4 times as tall as it is wide, and the window at most 1.1 times. Hung from
    the top of the head it would end above the mouth, so it may slide down, by up to SLACK.
    """
    top, slack = head_top(mask), round(SLACK * width)
    band = cut(mask.astype(np.uint8), Region(0, top, mask.shape[1], slack + height))
    person = cv2.boxFilter(
        band, cv2.CV_32F, (width, height), None, (width // 2, 0), False, cv2.BORDER_CONSTANT
    )[: slack + 1]
    # Many places fit about equally well: take the lowest, and the middle one at that height.
    good = person >= 0.99 * person.max()
    down = int(np.flatnonzero(good.any(axis=1))[-1])
    middle = round(np.flatnonzero(good[down]).mean())
    window = Region(middle - width // 2, top + down, width, height)
    return window, 2 * person.max() - width * height


def face_windows(frames: Sequence[np.ndarray]) -> list[Region]:
    """Steps 1 to 4: a window in each frame, of the size that best fits the head in the first."""
    first = foreground(frames[0])
    width = head_width(first)
    heights = [round(aspect * width) for aspect in ASPECTS]
    height = max(heights, key=lambda height: place_window(first, width, height)[1])  # step 3
    return [place_window(foreground(frame), width, height)[0] for frame in frames]


def cut(picture: np.ndarray, window: Region) -> np.ndarray:
    """The part of a picture that is in a window; black beyond the edges."""
    shift = np.array([[1.0, 0, -window.left], [0, 1, -window.top]])
    return cv2.warpAffine(picture, shift, (window.width, window.height), flags=cv2.INTER_NEAREST)
