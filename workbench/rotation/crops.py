"""Paper B's crop of the face, from the outline of the head (section 4.5)."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from workbench.errors import InputError
from workbench.rotation.bluescreen import foreground

ASPECTS = np.linspace(0.9, 1.1, 5)
SLACK = 0.2  # how far below the top of the head a window may begin, as a share of its width


class Region(NamedTuple):
    """The paper's crop window, in pixels."""

    left: int
    top: int
    width: int
    height: int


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
