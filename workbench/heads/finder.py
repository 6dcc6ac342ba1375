"""Finding heads in any room: scan for candidates, then inspect each one closely."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from scipy.special import expit

from workbench.heads import network as nn
from workbench.heads.boxes import Box, Head, crop, to_grey
from workbench.resources import shipped

SCAN_AREA = 640 * 360  # pixels; a larger picture is reduced to this for scanning
SMALLEST = 16.0  # pixels on a box's side
CANDIDATES = 12
LIKELY = 0.2  # the scanner's score that makes a candidate
SURE = 0.995  # the inspector's score that makes a head
KEEP = 0.3  # the score above which a head, once found, is still there
SAME = 0.5  # boxes with a smaller `gap` are on one head
TOLERANCE = 10.0  # degrees


@dataclass(frozen=True, eq=False, kw_only=True)
class Sighting(Head):
    """A head, with what the finder needs to look at it again."""

    score: float  # the chance that this is a head
    roll: float  # degrees that it leans anticlockwise in the picture


class HeadFinder:
    """The two networks, from `folder` or as shipped. Make one for each thread."""

    def __init__(self, folder: str | Path | None = None) -> None:
        folder = Path(folder or shipped("data/models"))
        self.scanner = nn.Network(folder / "scanner.onnx")
        self.inspector = nn.Network(folder / "inspector.onnx")

    def find(self, image: np.ndarray) -> list[Sighting]:
        """Every head in an RGB or grey picture, largest first."""
        return self.search(image, SCAN_AREA)

    def follow(self, frame: np.ndarray, head: Sighting) -> Sighting | None:
        """A head of the frame before, if it is still there."""
        now = self.settle(frame, head.box, looks=3, close=0.15)
        return now if now.score > KEEP and now.box.gap(head.box) < 2 * SAME else None

    def search(
        self, image: np.ndarray, area: float, known: Sequence[Head] = (), quick: bool = False
    ) -> list[Sighting]:
        """The heads other than those `known`, scanning `area` pixels, or a quarter if `quick`."""
        heads: list[Sighting] = []
        for box in self.scan(image, area / 4 if quick else area):
            if not is_among(box, [*known, *heads]):
                head = self.settle(image, box, looks=3, close=0.08)
                if head.score > KEEP:
                    head = self.inspect(image, head.box, mirror_too=True)
                if head.score > SURE and not is_among(head.box, [*known, *heads]):
                    heads = [h for h in heads if not _part_of(h.box, head.box)] + [head]
        return sorted(heads, key=lambda head: -head.box.size)

    def scan(self, image: np.ndarray, area: float = SCAN_AREA) -> list[Box]:
        """Boxes that may hold a head, likeliest first, from the picture at halving sizes."""
        height, width = image.shape[:2]
        zoom = max(1.0, math.sqrt(height * width / area))
        level, found = to_grey(image), []
        while min(height, width) / zoom >= 0.7 * nn.SCAN_SIZE:
            shape = (round(width / zoom), round(height / zoom))
            level = cv2.resize(level, shape, interpolation=cv2.INTER_AREA)
            answers = self.scanner(nn.local_contrast(level))
            scores = expit(answers[nn.HEAD])
            peaks = (scores > LIKELY) & (scores == cv2.dilate(scores, np.ones((3, 3))))
            for row, column in np.argwhere(peaks).tolist():
                x, y = (column + 0.5) * nn.STRIDE, (row + 0.5) * nn.STRIDE
                cell = Box(x * zoom, y * zoom, nn.SCAN_SIZE * zoom)
                found.append((scores[row, column], _moved(cell, answers[:, row, column].tolist())))
            zoom *= 2
        return [box for _, box in sorted(found, reverse=True)[:CANDIDATES]]

    def inspect(self, image: np.ndarray, box: Box, mirror_too: bool = False) -> Sighting:
        """Look at a box: is a head there, where exactly, and how does it look?

        A head in a mirror is still a head, so `mirror_too` gives a second opinion to average.
        """
        patch = crop(image, box.scaled(nn.MARGIN), nn.PATCH, grey=True)
        output = self.inspector(nn.standardise(patch))
        if mirror_too:
            output = (output + nn.mirrored(self.inspector(nn.standardise(patch[:, ::-1])))) / 2
        answer = output.tolist()
        box = _moved(box, answer)
        visible = 0 < box.x < image.shape[1] and 0 < box.y < image.shape[0] and box.size > SMALLEST
        score = float(expit(answer[nn.HEAD])) if visible else 0.0
        roll, error = math.degrees(answer[nn.ROLL]), math.exp(answer[nn.LOG_ERROR])
        confidence = score * (1 - math.exp(-TOLERANCE / error))
        rotation = _axes(output[nn.NOSE], answer[nn.ROLL])
        return Sighting(
            box, confidence, rotation, features=output[nn.FEATURES], score=score, roll=roll
        )

    def settle(self, image: np.ndarray, box: Box, looks: int, close: float) -> Sighting:
        """Inspect again from the corrected box, until the correction is a gap under `close`."""
        for _ in range(looks):
            head = self.inspect(image, box)
            if head.box.gap(box) < close or head.score < 0.02:
                break
            box = head.box
        return head


def is_among(box: Box, heads: Sequence[Head]) -> bool:
    return any(_part_of(box, head.box) for head in heads)


def _axes(nose: np.ndarray, lean: float) -> np.ndarray:
    """The rotation with this nose axis whose up axis leans about `lean` radians in the picture."""
    ears = np.cross([-math.sin(lean), math.cos(lean), 0], nose)
    axes = np.column_stack([ears, np.cross(nose, ears), nose])
    return axes / np.linalg.norm(axes, axis=0)


def _part_of(box: Box, head: Box) -> bool:
    """Whether a box is on this head again, or on its ear or eye."""
    inside = math.hypot(box.x - head.x, box.y - head.y) < 0.6 * head.size
    return box.gap(head) < SAME or (inside and box.size < head.size / 2)


def _moved(box: Box, answer: list[float]) -> Box:
    x, y = box.x + answer[nn.SHIFT_X] * box.size, box.y + answer[nn.SHIFT_Y] * box.size
    return Box(x, y, box.size * math.exp(answer[nn.LOG_SIZE]))
