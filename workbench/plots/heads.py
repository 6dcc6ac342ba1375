"""A head's answer drawn on its frame: the box, and the three axes of its rotation."""

import cv2
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb

from workbench.plots.pictures import Picture, corners
from workbench.plots.style import GREEN, INK, ORANGE, RED, SKY
from workbench.plots.yaw import Dial, degrees
from workbench.results import Estimate, rotations_from

COLOURS = (ORANGE, RED, GREEN, SKY)  # of the box, and the axes towards an ear, the crown, the nose


def head_lines(estimate: Estimate) -> list[np.ndarray]:
    """The box and the three axes, each as x and y (2, points) in pixels. NaN draws nothing.

    A method that gives yaw alone is drawn as a level head.
    """
    x, y, size = estimate.head.box
    pitch, roll = np.nan_to_num([estimate.pitch, estimate.roll])
    (rotation,) = rotations_from(*np.array([[estimate.yaw + estimate.zero], [pitch], [roll]]))
    tips = [[x], [y]] + 0.7 * size * rotation[:2] * [[1], [-1]]  # a picture's y points down
    return [corners(estimate.head.box), *(np.column_stack([(x, y), tip]) for tip in tips.T)]


def angles_text(estimate: Estimate, digits: int = 0) -> list[str]:
    """Each angle that has an answer, with its name."""
    angles = {"yaw": estimate.yaw, "pitch": estimate.pitch, "roll": estimate.roll}
    return [f"{name} {degrees(v, digits)}" for name, v in angles.items() if np.isfinite(v)]


class HeadView:
    """A frame with its answer drawn on it, beside the head seen from above."""

    def __init__(self, seen: Axes, above: Axes, image: np.ndarray, title: str) -> None:
        self.picture = Picture(seen, image, title)
        (self.others,) = seen.plot([], [], color="white", linewidth=1)
        self.lines = [seen.plot([], [], color=colour, linewidth=2)[0] for colour in COLOURS]
        self.dial = Dial(above)
        self.artists = [self.picture, self.others, *self.lines, *self.dial.artists]

    def show(self, image: np.ndarray, estimate: Estimate, truth: float = np.nan) -> list[str]:
        """Draw one frame, and return the answer in words."""
        self.picture.image = image
        for line, points in zip(self.lines, head_lines(estimate), strict=True):
            line.set_data(points)
        self.dial.point(estimate.yaw, truth)
        if np.isfinite(estimate.yaw):
            return [*angles_text(estimate, 1), f"confidence {estimate.confidence:.2f}"]
        found = np.isfinite(estimate.head.box[0])
        return ["no answer: " + ("the responses are like no head's" if found else "no head")]

    def show_others(self, boxes: np.ndarray) -> None:
        """Outline the other people's boxes (n, 3)."""
        apart = [np.column_stack([corners(box), [np.nan] * 2]) for box in boxes]
        self.others.set_data(np.hstack([np.empty((2, 0)), *apart]))


def annotated(frame: np.ndarray, estimate: Estimate) -> np.ndarray:
    """A copy of an RGB frame with the answer in its own pixels, as for a video to hand on."""
    picture = frame.copy()
    _draw_head(picture, estimate)
    _write(picture, "  ".join(angles_text(estimate)) or "no answer", 0, 0, 0.85)
    return picture


def annotated_all(frame: np.ndarray, people: dict[int, Estimate]) -> np.ndarray:
    """The same for several people, each with their number and yaw below their box."""
    picture = frame.copy()
    for person, estimate in people.items():
        x, y, size = estimate.head.box
        _draw_head(picture, estimate)
        _write(picture, f"{person}: {angles_text(estimate)[0]}", x - size / 2, y + size / 2, 0.45)
    return picture


def _draw_head(picture: np.ndarray, estimate: Estimate) -> None:
    if np.isfinite(estimate.yaw + estimate.head.box[0]):
        width = max(round(max(picture.shape) / 320), 1)
        for points, colour in zip(head_lines(estimate), COLOURS, strict=True):
            pixels = points.T.round().astype(np.int32)
            cv2.polylines(picture, [pixels], False, _rgb(colour), width, cv2.LINE_AA)


def _write(picture: np.ndarray, text: str, left: float, top: float, scale: float) -> None:
    """White text on a dark label, which is moved into the picture if it would stick out."""
    font, scale = cv2.FONT_HERSHEY_SIMPLEX, scale * max(picture.shape) / 640
    (width, height), _ = cv2.getTextSize(text, font, scale, 1)
    margin = height // 3
    width, height = width + 2 * margin, height + 2 * margin
    left = round(max(min(left, picture.shape[1] - width), 0))
    top = round(max(min(top, picture.shape[0] - height), 0))
    cv2.rectangle(picture, (left, top, width, height), _rgb(INK), cv2.FILLED)
    cv2.putText(picture, text, (left + margin, top + height - margin), font, scale, (255, 255, 255))


def _rgb(colour: str) -> list[float]:
    return [255 * part for part in to_rgb(colour)]
