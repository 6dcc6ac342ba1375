"""Finding heads in any room: scan for candidates, then inspect each one closely."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from scipy.special import logit

from workbench.heads import network as nn
from workbench.media.resources import shipped
from workbench.yaw.boxes import Box, Head, to_grey

PHOTO_AREA = 1280 * 720  # pixels; a larger photo is reduced to this for scanning
SMALLEST = 14.0  # pixels on a box's side
POSSIBLE, LIKELY = -2.0, 0.4  # the scanner's log-odds for a candidate, in a photo and in a video
MISSES = 100  # candidates in a photo that may prove false before the rest are given up
LEAST_SCORE = 0.04  # the inspector's score below which it does not look again
# The two networks seldom err in the same place, so their log-odds are added. This sum makes a head;
# the lower one is enough in the company of a sure head of like size and lean.
SURE, PLAUSIBLE = 4.7, 1.0
SCANNER_WEIGHT = 0.8
UPSIDE_DOWN = -2.0  # the log-odds that count against a head for being so
AROUND = 0.92, 1.08, 1  # sizes of the looks that decide whether a head is there
CLOSE_UPS = 0.8, 0.87, 0.94, 1  # and of those that then read its pose in a photo
SAME = 0.5  # boxes with a smaller `gap` are on one head
REPEATED = 0.15  # grey levels a pixel; compression alone changes a repeated frame by less
TOLERANCE = 10.0  # degrees of yaw error that `confidence` allows
REAL_ERROR = 1.6  # errors on real people, over those that the inspector learnt to expect


class Place(NamedTuple):
    """Where to look for a head."""

    box: Box
    lean: float = 0.0  # degrees by which the top of the head points anticlockwise from straight up
    odds: float = POSSIBLE  # the scanner's log-odds, if it proposed the place


@dataclass(frozen=True, eq=False, kw_only=True)
class Detection(Head):
    """A head, with what the finder needs to look at it again."""

    score: float  # the chance that this is a head
    place: Place
    appearance: np.ndarray  # a unit vector that changes little from one frame to the next
    pixels: np.ndarray | None = None  # some of those in its box, by which a repeated frame is known


@dataclass(frozen=True)
class HeadFinder:
    """The two networks, from `folder` or as shipped. Called on a picture, it is a model's crop."""

    folder: str | Path | None = None

    @property
    def scanner(self) -> nn.Network:
        return _network(self.folder, "scanner.onnx")

    @property
    def inspector(self) -> nn.Network:
        return _network(self.folder, "inspector.onnx")

    def __call__(self, image: np.ndarray) -> Head | None:
        """The largest head in a photo."""
        return next(iter(self.find(image)), None)

    def find(self, image: np.ndarray) -> list[Head]:
        """Every head in an RGB or grey photo, largest first."""
        grey = to_grey(image)
        height, width = grey.shape
        whole = Place(Box(width / 2, height / 2, math.sqrt(height * width)))
        places = [whole, *self.candidates(grey, PHOTO_AREA, POSSIBLE, step=2 ** (1 / 3))]
        found = self.confirm(grey, places, MISSES)
        found = found or self.confirm(grey, self.upside_down(grey, PHOTO_AREA), MISSES)
        heads = [self.study(grey, head.place, CLOSE_UPS) for head in found]
        return sorted(heads, key=lambda head: -head.box.size)

    def scan(self, image: np.ndarray) -> list[Box]:
        """Boxes that may hold a head, likeliest first."""
        return [place.box for place in self.candidates(to_grey(image), PHOTO_AREA, LIKELY)]

    def candidates(
        self, grey: np.ndarray, area: float, least: float, step: float = 2
    ) -> list[Place]:
        """Scan a picture at `area` pixels and then ever smaller, by `step`. Likeliest first."""
        height, width = grey.shape
        zoom = max(1.0, math.sqrt(height * width / area))
        level, found = grey, []
        while min(height, width) / zoom >= nn.SCAN_SIZE / 2:
            level = _reduced(level, round(width / zoom), round(height / zoom))
            found += self._peaks(level, zoom, least)
            zoom *= step
        return sorted(found, key=lambda place: -place.odds)

    def upside_down(self, grey: np.ndarray, area: float) -> list[Place]:
        """Candidates that lean by more than a right angle, which the scanner knows poorly."""
        height, width = grey.shape
        places = []
        for place in self.candidates(cv2.flip(grey, -1), area, LIKELY):
            box = Box(width - place.box.x, height - place.box.y, place.box.size)
            places.append(Place(box, place.lean + 180, place.odds + UPSIDE_DOWN))
        return places

    def _peaks(self, level: np.ndarray, zoom: float, least: float) -> list[Place]:
        """The scanner's candidates in a picture that was reduced by `zoom`."""
        rim = nn.STRIDE  # so that a head at the edge has a cell
        padded = cv2.copyMakeBorder(
            nn.local_contrast(level), rim, rim, rim, rim, cv2.BORDER_CONSTANT
        )
        answers = self.scanner(padded)
        scores = answers[nn.HEAD]
        peaks = (scores > least) & (scores == cv2.dilate(scores, np.ones((3, 3))))
        found = []
        for row, column in np.argwhere(peaks).tolist():
            cell = Box((column - 0.5) * nn.STRIDE * zoom, (row - 0.5) * nn.STRIDE * zoom, zoom)
            place = _moved(Place(cell.scaled(nn.SCAN_SIZE)), answers[:, row, column].tolist())
            found.append(place._replace(odds=scores[row, column].item()))
        return found

    def confirm(self, image: np.ndarray, places: list[Place], misses: int) -> list[Detection]:
        """The heads at some places, largest first. It stops when `misses` have proved empty."""
        odds: dict[Detection, float] = {}
        for place in places:
            if any(place.box.gap(head.box) < SAME for head in odds):
                continue
            head = self.settle(image, place, close=0.08)
            if head.score > 0.25:
                head = self.study(image, head.place)
            scanned = [other.odds for other in places if other.box.gap(head.box) < SAME]
            total = logit(head.score) + SCANNER_WEIGHT * max(scanned, default=POSSIBLE)
            rivals = [other for other in odds if overlap(head.box, other.box)]
            if head.score > 0.5 and total > max([PLAUSIBLE, *map(odds.__getitem__, rivals)]):
                odds = {other: odds[other] for other in odds if other not in rivals} | {head: total}
            else:
                misses -= 1
            if misses == 0:
                break
        sure = [head for head in odds if odds[head] > SURE]
        heads = [head for head in odds if any(_are_company(head, other) for other in sure)]
        return sorted(heads, key=lambda head: -head.box.size)

    def follow(self, frame: np.ndarray, head: Detection) -> Detection:
        """Look for a head of the frame before. If its picture is repeated, so is the answer."""
        now = _pixels(frame, head.box)
        if (
            head.pixels is not None
            and head.pixels.shape == now.shape
            and cv2.norm(now, head.pixels, cv2.NORM_L1) < REPEATED * now.size
        ):
            return head
        tighter = Place(head.box.scaled(0.94), head.place.lean)  # which reads the pose best
        found = self.settle(frame, tighter, 0.2, rough=True)
        return replace(found, pixels=_pixels(frame, found.box))

    def inspect(
        self, image: np.ndarray, box: Box, lean: float = 0.0, rough: bool = False
    ) -> Detection:
        """One look at a box: is a head there, where exactly, and how is it turned?"""
        place = Place(box, lean)
        patch = _patch(image, place, rough)
        return _read(self.inspector(patch), patch, place, image.shape)

    def settle(
        self, image: np.ndarray, place: Place, close: float, rough: bool = False
    ) -> Detection:
        """Inspect a place, and again where that points, until it moves by a gap under `close`."""
        for _ in range(3):
            head = self.inspect(image, place.box, place.lean, rough)
            turned = abs(math.remainder(head.place.lean - place.lean, 360))
            if head.score < LEAST_SCORE or (head.box.gap(place.box) < close and turned < 15):
                break
            place = head.place
        return head

    def study(self, image: np.ndarray, place: Place, zooms: Sequence[float] = AROUND) -> Detection:
        """A closer look: the mean answer at several sizes, and in a mirror."""
        outputs = []
        for zoom in zooms:
            patch = _patch(image, Place(place.box.scaled(zoom), place.lean))
            output = (self.inspector(patch) + nn.mirrored(self.inspector(patch[:, ::-1]))) / 2
            output[[nn.SHIFT_X, nn.SHIFT_Y]] *= zoom
            output[nn.LANDMARKS] *= zoom
            output[nn.LOG_SIZE] += math.log(zoom)
            outputs.append(output)
        return _read(np.mean(outputs, axis=0), patch, place, image.shape)


def overlap(one: Box, other: Box) -> bool:
    """Whether two boxes are on one head, or one is on the other's ear or eye."""
    small, large = sorted([one.size, other.size])
    inside = math.hypot(one.x - other.x, one.y - other.y) < large / 2
    return one.gap(other) < SAME or (inside and small < 0.7 * large)


def _are_company(one: Detection, other: Detection) -> bool:
    """Whether two heads are alike in size and lean, as those of a group are."""
    turned = abs(math.remainder(one.place.lean - other.place.lean, 360))
    return turned < 45 and 0.5 < one.box.size / other.box.size < 2


@cache
def _network(folder: str | Path | None, name: str) -> nn.Network:
    return nn.Network(Path(folder or shipped("data/models")) / name)


def _reduced(grey: np.ndarray, width: int, height: int) -> np.ndarray:
    """A smaller picture. Halving, and then interpolating, is much quicker than averaging areas."""
    while grey.shape[1] > 2 * width + 1:
        grey = cv2.resize(grey, None, fx=0.5, fy=0.5)
    return cv2.resize(grey, (width, height))


def _pixels(image: np.ndarray, box: Box) -> np.ndarray:
    """A copy of about 24 by 24 of the pixels in a box."""
    left, top, size = (
        max(int(box.x - box.size / 2), 0),
        max(int(box.y - box.size / 2), 0),
        int(box.size),
    )
    step = size // 24 + 1
    return image[top : top + size : step, left : left + size : step].copy()


def _patch(image: np.ndarray, place: Place, rough: bool = False) -> np.ndarray:
    """The inspector's input. This is `crop`, made quicker by going to grey last.

    A `rough` patch of a large head is not interpolated, which saves a tenth of a frame's time.
    """
    x, y, size = place.box
    fine = nn.PATCH * (2 if size < 8 * nn.PATCH else 4)  # against aliasing
    warp = cv2.getRotationMatrix2D((x - 0.5, y - 0.5), -place.lean, fine / (size * nn.MARGIN))
    warp[0, 2] += fine / 2 - x
    warp[1, 2] += fine / 2 - y
    sampling = cv2.INTER_NEAREST if rough and size > 2.5 * nn.PATCH else cv2.INTER_LINEAR
    upright = cv2.warpAffine(image, warp, (fine, fine), None, sampling, cv2.BORDER_REPLICATE)
    patch = cv2.resize(to_grey(upright), (nn.PATCH, nn.PATCH), interpolation=cv2.INTER_AREA)
    return nn.standardise(patch)


def _moved(place: Place, answer: list[float]) -> Place:
    """Where a network's answer, for a look at `place`, says that the head is."""
    box, lean = place.box, place.lean
    cos, sin = math.cos(math.radians(lean)), math.sin(math.radians(lean))
    right, down = answer[nn.SHIFT_X] * box.size, answer[nn.SHIFT_Y] * box.size
    x = box.x + cos * right + sin * down
    y = box.y - sin * right + cos * down
    lean += math.degrees(math.atan2(-answer[nn.UP_X], answer[nn.UP_Y]))
    return Place(Box(x, y, box.size * math.exp(answer[nn.LOG_SIZE])), lean)


def _read(output: np.ndarray, patch: np.ndarray, place: Place, shape: tuple[int, ...]) -> Detection:
    """Turn the inspector's output for the patch at `place` back into the picture's frame."""
    answer = output.tolist()
    cos, sin = math.cos(math.radians(place.lean)), math.sin(math.radians(place.lean))
    axes = _axes(answer[nn.UP], answer[nn.NOSE])
    rotation = np.array([[cos * x - sin * y, sin * x + cos * y, z] for x, y, z in axes]).T
    turn = complex(cos, -sin) * place.box.size  # in pixels y points down
    points = output[nn.LANDMARKS].view(np.complex64) * turn + complex(place.box.x, place.box.y)
    landmarks = points.view(np.float32).reshape(5, 2)

    place = _moved(place, answer)
    box = place.box
    visible = 0 < box.x < shape[1] and 0 < box.y < shape[0] and box.size > SMALLEST
    score = (1 + math.tanh(answer[nn.HEAD] / 2)) / 2 if visible else 0.0
    error = REAL_ERROR * math.exp(answer[nn.LOG_ERROR])
    confidence = score * (1 - math.exp(-TOLERANCE / error))
    return Detection(
        box,
        confidence,
        rotation,
        landmarks,
        score=score,
        place=place,
        appearance=_appearance(patch, answer),
    )


def _appearance(patch: np.ndarray, answer: list[float]) -> np.ndarray:
    """The coarse light and shade of the head in a patch, as a unit vector."""
    middle, unit = (nn.PATCH - 1) / 2, nn.PATCH / nn.MARGIN
    centre = middle + answer[nn.SHIFT_X] * unit, middle + answer[nn.SHIFT_Y] * unit
    face = cv2.getRectSubPix(patch, (36, 36), centre)
    coarse = cv2.resize(face, (12, 12), interpolation=cv2.INTER_AREA)
    detail = coarse - cv2.blur(coarse, (5, 5))
    return cv2.normalize(detail, detail).ravel()


def _axes(up: list[float], nose: list[float]) -> list[list[float]]:
    """Ears, up and nose as unit vectors at right angles, with this nose and nearly this `up`."""
    ears = _cross(up, nose)
    return [_unit(ears), _unit(_cross(nose, ears)), _unit(nose)]


def _unit(vector: list[float]) -> list[float]:
    length = math.hypot(*vector)
    return [value / length for value in vector]


def _cross(a: list[float], b: list[float]) -> list[float]:
    """The cross product. NumPy's takes a tenth of a whole frame's time."""
    return [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]


head_finder = HeadFinder()  # the shipped one; as a model's crop, it follows each person in a video
