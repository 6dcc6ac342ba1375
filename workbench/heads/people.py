"""What the follower remembers of a person, and their claim to a head that turns up."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from workbench.heads.finder import Detection
from workbench.yaw.boxes import Box, Head, crop

NEAR = 1.5  # the `gap` at which a person's last place has lost most of its weight
MEMORY = 2.0  # seconds in which it does
JUMP = 0.25  # the least change of a `appearance` between two frames that may be a cut
ABRUPT = 4.0  # and how many times the recent changes it must be

# The likeness of two faces that makes them one person's. These figures suit the built-in network on
# grey pictures: each pair is for faces in unlike poses, and in the same pose.
ALIKE_ANYWHERE = 0.47, 0.55
ALIKE_AFTER_JUMP = 0.25, 0.5  # in the place where the person's picture has just changed abruptly
ALIKE_IN_PLACE = 0.0, 0.2  # in the place where they have just faded from sight
POSE_RANGE = 16.0  # degrees between two noses, beyond which the poses are unlike

VIEW_STEP = 0.25  # a view is kept for each such step of the nose's x and y: about 15 degrees
VIEW_LIFE = 1.0  # seconds after which a view may be taken again
VIEW_PIXELS, VIEW_MARGIN = 128, 1.6  # a view's side, in pixels and in boxes

Describe = Callable[[np.ndarray, Head], np.ndarray]


class View:
    """A small picture of a head. Its face is described only if it is ever compared."""

    def __init__(self, frame: np.ndarray, head: Head, time: float, describe: Describe) -> None:
        middle, size = VIEW_PIXELS / 2, VIEW_PIXELS / VIEW_MARGIN
        landmarks = (head.landmarks - (head.box.x, head.box.y)) * size / head.box.size + middle
        self.picture = crop(frame, head.box.scaled(VIEW_MARGIN), VIEW_PIXELS)
        self.head = replace(head, box=Box(middle, middle, size), landmarks=landmarks)
        self.time, self.describe = time, describe

    @cached_property
    def face(self) -> np.ndarray:
        return self.describe(self.picture, self.head)

    def angle(self, other: "View") -> float:
        """Degrees between the two heads' noses."""
        cosine = self.head.rotation[:, 2] @ other.head.rotation[:, 2]
        return math.degrees(math.acos(min(max(cosine, -1), 1)))


@dataclass
class Person:
    head: Detection  # as last seen
    arrived: float  # the time of the first sighting
    seen: float  # and of the last, or of the frame in which they went
    interval: float = math.inf  # seconds between the last two frames
    dropout: bool = False  # whether the recording skipped frames there
    change: float = 0.0  # of the head's `appearance`, in the last frame
    usual_change: float = 0.08  # a running mean of the changes
    jumped: bool = False  # whether the last change was abrupt
    company: set[int] = field(default_factory=set)  # who has been in view with them
    views: dict[tuple[int, int], View] = field(default_factory=dict)

    def watch(self, look: Detection, time: float) -> None:
        """Note how the picture has changed, from a look at the same place in the next frame."""
        self.change = 1 - float(look.appearance @ self.head.appearance)
        self.jumped = self.change > max(JUMP, ABRUPT * self.usual_change)
        self.dropout = time - self.seen > 2.5 * self.interval
        self.interval, self.seen = time - self.seen, time
        self.usual_change += (self.change - self.usual_change) / 4

    def remember(self, frame: np.ndarray, describe: Describe) -> View | None:
        """Take a view of the head as last seen, unless a fresh or a clearer one has that pose."""
        x, y, _ = self.head.rotation[:, 2].tolist()
        pose = round(x / VIEW_STEP), round(y / VIEW_STEP)
        old = self.views.get(pose)
        if old and self.seen - old.time < VIEW_LIFE:
            return None
        if old and self.head.confidence < 0.9 * old.head.confidence:
            return None
        self.views[pose] = View(frame, self.head, self.seen, describe)
        return self.views[pose]

    def nearness(self, head: Head, time: float) -> float:
        """1 for a head just where this person just was, falling to 0 with distance and time."""
        return math.exp(-((head.box.gap(self.head.box) / NEAR) ** 2) - (time - self.seen) / MEMORY)

    def claim(self, view: View, nearness: float) -> float:
        """By how much a face is more like this person's than it need be, at that `nearness`."""
        # Missing frames explain a jump, and so does a face that has become blurred or half hidden.
        explained = self.dropout or view.head.confidence < 0.5 * self.head.confidence
        cut = self.jumped and not explained
        here = ALIKE_AFTER_JUMP if cut else ALIKE_IN_PLACE
        needed = nearness * np.array(here) + (1 - nearness) * np.array(ALIKE_ANYWHERE)
        nearest = sorted(self.views.values(), key=view.angle)[:2]
        same_pose = math.exp(-((view.angle(nearest[0]) / POSE_RANGE) ** 2))
        likeness = max(own.face @ view.face for own in nearest)
        return float(likeness - np.interp(same_pose, [0, 1], needed))
