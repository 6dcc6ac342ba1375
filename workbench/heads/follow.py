"""Following everyone in view from frame to frame, each under a number of their own."""

import math
from itertools import count

import numpy as np
from scipy.optimize import linear_sum_assignment

from workbench.heads.boxes import Box, Head, to_grey
from workbench.heads.finder import KEEP, SAME, HeadFinder, Sighting, is_among
from workbench.heads.people import NEAR, Describe, Person, View, glance

# Searching costs as much as following a head through many frames, so it is rationed.
AREA = 640 * 360  # pixels at which a thorough search scans; a quick one scans a quarter of them
THOROUGH = 4  # one search in so many is thorough
PAUSE = 0.4  # seconds between searches
WAITING = 0.1  # seconds between searches while nobody is in view
EAGER = 0.3  # seconds after the start or a loss in which every frame is searched

PROBATION = 5.0  # seconds in which a newcomer may yet prove to be someone who had left
PROOF = 0.1  # the `claim` that proves it; above 0, since each new view is another chance to err
REMEMBERED = 100  # people who are away; those who left first are forgotten


class Follower:
    """Gives the heads in each frame by person number, from 0, using earlier frames alone.

    `describe(picture, head)` gives a face's unit vector, by which a person is known after an
    absence and told from someone else in their place. Without it people are known only by place.

    Someone who returns in a pose that was never seen starts under a new number, and gets the old
    one back once their face shows it. `aliases` maps such new numbers to the old ones.
    """

    def __init__(self, finder: HeadFinder | None = None, describe: Describe | None = None) -> None:
        self.finder, self.describe = finder or HeadFinder(), describe
        self.aliases: dict[int, int] = {}
        self._visible: dict[int, Person] = {}
        self._away: dict[int, Person] = {}  # in the order in which they left
        self._numbers, self._searches = count(), count()
        self._searched = -math.inf  # the time of the last search
        self._lost: float | None = None  # and of the start or the last loss

    def update(self, frame: np.ndarray, time: float) -> dict[int, Head]:
        """Everyone in the next frame, which is RGB or grey and at `time` seconds."""
        before = len(self._visible)
        unclaimed = self._follow(frame, time)
        known = [person.head for person in self._visible.values()] + unclaimed
        if self._lost is None or len(known) < before:
            self._lost = time
        unclaimed += self._search(frame, time, known, time - self._lost)
        if unclaimed:
            self._identify(frame, time, unclaimed)
        if self.describe:
            for number, person in list(self._visible.items()):
                view = person.remember(frame, self.describe)
                if view and time - person.arrived < PROBATION:
                    self._reconsider(number, view)
        return {number: self._visible[number].head for number in sorted(self._visible)}

    def _follow(self, frame: np.ndarray, time: float) -> list[Sighting]:
        """Look where each person was. Returns the heads there that may now be someone else's."""
        looks = {}
        for number, person in self._visible.items():
            head = looks[number] = self.finder.follow(frame, person.head)
            person.watch(frame, (head or person.head).box)
        found: list[Sighting] = []
        unclaimed = []
        # Where two people's boxes have met on one head, it is the one's whose picture changed less.
        for number in sorted(looks, key=lambda number: self._visible[number].change):
            person, head = self._visible[number], looks[number]
            if head and not is_among(head.box, found):
                found.append(head)
                if not person.jumped:
                    person.head, person.seen = head, time
                    continue
                unclaimed.append(head)
            self._away[number] = self._visible.pop(number)
        return unclaimed

    def _search(
        self, frame: np.ndarray, time: float, known: list[Sighting], since_loss: float
    ) -> list[Sighting]:
        """Heads other than those `known`, if a search is due."""
        if since_loss > EAGER and time - self._searched < (PAUSE if known else WAITING):
            return []
        self._searched = time
        thorough = next(self._searches) % THOROUGH == 0 or since_loss == 0
        return self.finder.search(to_grey(frame), AREA, known, quick=not thorough)

    def _identify(self, frame: np.ndarray, time: float, heads: list[Sighting]) -> None:
        """Share heads out among the people who are away. The rest are newcomers."""
        numbers = list(self._away)
        claims = np.array([self._claims(frame, time, head) for head in heads])
        pairs = zip(*linear_sum_assignment(claims.clip(0), maximize=True), strict=True)
        owners = {row: numbers[column] for row, column in pairs if claims[row, column] > 0}
        for row, head in enumerate(heads):
            look = glance(frame, head.box)
            if row in owners:
                person = self._visible[owners[row]] = self._away.pop(owners[row])
                person.head, person.seen, person.glance = head, time, look
            else:
                self._visible[next(self._numbers)] = Person(head, time, time, look)
        for number in list(self._away)[:-REMEMBERED]:
            del self._away[number]

    def _claims(self, frame: np.ndarray, time: float, head: Head) -> list[float]:
        """The claim to a head of each person who is away. Above 0, it beats a newcomer's."""
        people = self._away.values()
        if self.describe is None:
            return [person.nearness(head, time) - 0.1 for person in people]
        view = View(frame, head, time, self.describe)
        return [person.claim(view, person.nearness(head, time)) for person in people]

    def _reconsider(self, number: int, view: View) -> None:
        """Give a newcomer the number of someone who had left, if this view is of them."""
        arrived = self._visible[number].arrived
        claims = {n: p.claim(view, 0) for n, p in self._away.items() if p.seen < arrived}
        old = max(claims, key=claims.__getitem__, default=None)
        if old is not None and claims[old] > PROOF:
            person, earlier = self._visible.pop(number), self._away.pop(old)
            person.arrived, person.views = earlier.arrived, earlier.views | person.views
            self._visible[old] = person
            self.aliases = {new: old if n == number else n for new, n in self.aliases.items()}
            self.aliases[number] = old


GONE = 2.0  # seconds without a sighting after which other people have left

Point = tuple[float, float]


class HeadFollower:
    """Follows the largest head at the start, or the one at `point` (x, y in pixels).

    While the head is lost, the people who were beside it are followed too, so that none of them
    is taken for it. A head that turns up alone after a long absence may be someone new, so
    `visit` counts those returns.
    """

    def __init__(self, finder: HeadFinder | None = None, point: Point | None = None) -> None:
        self.finder = finder or HeadFinder()
        self.point = point
        self.box: Box | None = None  # where the head was last seen
        self.others: list[Box] = []
        self.visit = 0
        self._frame: np.ndarray | None = None  # the frame before, if the head was in it
        # The times of the last sighting of the head, of anyone else, and of the last search.
        self._seen = self._company = self._searched = -math.inf

    def update(self, frame: np.ndarray, time: float) -> Sighting | None:
        """The head in the next frame (RGB or grey, at `time` seconds), or None."""
        head = None
        if self.box and self._frame is not None:
            head = self.finder.settle(frame, self.box, looks=3, close=0.15)
            if head.score < KEEP or head.box.gap(self.box) > 2 * SAME:
                head = None
                self._note_others(self.finder.find(self._frame), self.box, time)
        if head is None and (time - self._seen < 0.5 or time - self._searched >= WAITING):
            head, self._searched = self._choose(self.finder.find(frame), time), time
            if head and self.box:
                self.visit += time - self._seen > 0.5 or head.box.gap(self.box) > NEAR
        self._frame = frame if head else None
        if head:
            self.box, self._seen = head.box, time
        return head

    def _choose(self, heads: list[Sighting], time: float) -> Sighting | None:
        """Pick our head from those found in a frame."""
        if not (last := self.box):
            if point := self.point:
                heads = sorted(heads, key=lambda head: _reach(head.box, point))
                heads = heads if heads and _reach(heads[0].box, point) < 1 else []
            if heads:
                self._note_others(heads, heads[0].box, time)
            return heads[0] if heads else None

        alone = len(heads) == 1 and time - self._company > GONE

        def is_ours(box: Box) -> bool:
            theirs = min((box.gap(other) for other in self.others), default=math.inf)
            return box.gap(last) < min(NEAR, theirs) or (alone and theirs > NEAR)

        candidates = [head for head in heads if is_ours(head.box)]
        ours = min(candidates, key=lambda head: head.box.gap(last), default=None)
        self._note_others(heads, ours.box if ours else None, time)
        return ours

    def _note_others(self, heads: list[Sighting], ours: Box | None, time: float) -> None:
        """Move the other people's boxes to where they are now, and add any newcomers."""
        now = [head.box for head in heads if not ours or head.box.gap(ours) > SAME]
        unseen = [old for old in self.others if all(old.gap(box) > 2 * SAME for box in now)]
        self.others = now + unseen
        self._company = time if now else self._company


def _reach(box: Box, point: Point) -> float:
    """The distance from a box's centre to a point, in box sides."""
    return box.gap(Box(*point, box.size))
