"""Following everyone in view from frame to frame, each under a number of their own."""

from itertools import count

import numpy as np
import scipy

from workbench.heads.finder import Detection, HeadFinder
from workbench.heads.people import Describe, Person, View
from workbench.heads.search import Searcher, is_apart
from workbench.yaw.boxes import Head

KEEP = 0.3  # the inspector's score above which a head, once found, is still there
LEAP = 1.0  # the greatest `gap` by which a head is followed from one frame to the next

PROBATION = 10.0  # seconds in which a newcomer may yet prove to be someone who had left
PROOF = 0.05  # the `claim` that proves it; above 0, since each new view is another chance to err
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
        self._numbers, self._searcher = count(), Searcher(self.finder)

    def update(self, frame: np.ndarray, time: float) -> dict[int, Head]:
        """Everyone in the next frame, which is RGB or grey and at `time` seconds."""
        before = len(self._visible)
        unclaimed = self._follow(frame, time)
        known = [person.head for person in self._visible.values()] + unclaimed
        unclaimed += self._searcher.newcomers(frame, time, known, lost=len(known) < before)
        if unclaimed:
            self._identify(frame, time, unclaimed)
        if self.describe:
            for number, person in list(self._visible.items()):
                view = person.remember(frame, self.describe)
                if view and time - person.arrived < PROBATION:
                    self._reconsider(number, view)
        return {number: self._visible[number].head for number in sorted(self._visible)}

    def _follow(self, frame: np.ndarray, time: float) -> list[Detection]:
        """Look where each person was. Returns the heads there that may now be someone else's."""
        looks = {}
        for number, person in self._visible.items():
            looks[number] = self.finder.follow(frame, person.head)
            person.watch(looks[number], time)
        found: list[Detection] = []
        unclaimed = []
        # Where two people's boxes have met on one head, it is the one's whose picture changed less.
        for number in sorted(looks, key=lambda number: self._visible[number].change):
            person, head = self._visible[number], looks[number]
            there = head.score > KEEP and head.box.gap(person.head.box) < LEAP
            if there and is_apart(head.box, found):
                found.append(head)
                if not person.jumped:
                    person.head = head
                    continue
                unclaimed.append(head)
            self._away[number] = self._visible.pop(number)
        return unclaimed

    def _identify(self, frame: np.ndarray, time: float, heads: list[Detection]) -> None:
        """Share heads out among the people who are away. The rest are newcomers."""
        owners = self._owners(frame, time, heads) if self._away else {}
        for row, head in enumerate(heads):
            if row in owners:
                person = self._visible[owners[row]] = self._away.pop(owners[row])
                person.head, person.seen = head, time
            else:
                self._visible[next(self._numbers)] = Person(head, time, time)
        for person in self._visible.values():
            person.company.update(self._visible)
        for number in list(self._away)[:-REMEMBERED]:
            del self._away[number]

    def _owners(self, frame: np.ndarray, time: float, heads: list[Detection]) -> dict[int, int]:
        """Whose each head is, by its place in the list, such that the claims sum to the most."""
        numbers = list(self._away)
        claims = np.array([self._claims(frame, time, head) for head in heads])
        rows, columns = scipy.optimize.linear_sum_assignment(claims.clip(0), maximize=True)
        pairs = zip(rows, columns, strict=True)
        return {row: numbers[column] for row, column in pairs if claims[row, column] > 0}

    def _claims(self, frame: np.ndarray, time: float, head: Head) -> list[float]:
        """The claim to a head of each person who is away. Above 0, it beats a newcomer's."""
        people = self._away.values()
        if self.describe is None:
            return [person.nearness(head, time) - 0.1 for person in people]
        view = View(frame, head, time, self.describe)
        return [person.claim(view, person.nearness(head, time)) for person in people]

    def _reconsider(self, number: int, view: View) -> None:
        """Give a newcomer the number of someone who had left, if this view is of them."""
        company = self._visible[number].company
        claims = {
            n: p.claim(view, 0) for n, p in self._away.items() if n < number and n not in company
        }
        old = max(claims, key=claims.__getitem__, default=None)
        if old is not None and claims[old] > PROOF:
            person, earlier = self._visible.pop(number), self._away.pop(old)
            person.arrived, person.views = earlier.arrived, earlier.views | person.views
            person.company |= earlier.company
            self._visible[old] = person
            self.aliases = {new: old if n == number else n for new, n in self.aliases.items()}
            self.aliases[number] = old
