"""Paper B's experiment (section 6.2), for its own method and for the default recogniser."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd

from workbench.errors import InputError
from workbench.evaluation.takes import METHODS, People
from workbench.recognition.descriptor import default_recogniser
from workbench.recognition.door import RISK, Match, decide
from workbench.recognition.index import Index
from workbench.recognition.matching import l1_distance
from workbench.recognition.views import Faces, nearest

TEST_ANGLES = tuple(range(0, 61, 5))
OTHER_DAY = 4  # the number of the take that was filmed on another day


@dataclass(frozen=True, eq=False)
class Results:
    """`tests` has a row a test: person, take, angle, view, predicted, right, matched_view.

    The views are places in the test take's `Faces` and in the predicted person's enrolled take's.
    `distances` has the same rows and a column a person; `enrolled` is each person's training take.
    """

    tests: pd.DataFrame
    distances: pd.DataFrame
    enrolled: dict[str, int]

    @property
    def accuracy(self) -> float:
        return float(self.tests["right"].mean())

    def by_angle(self) -> pd.Series:
        return self.tests.groupby("angle")["right"].mean()

    def confusion(self) -> pd.DataFrame:
        """Counts: a row for each true person, a column for each answer."""
        counts = pd.crosstab(self.tests["person"], self.tests["predicted"])
        return counts.reindex(index=list(self.enrolled), columns=list(self.enrolled), fill_value=0)


def split(people: People, seed: int = 0) -> dict[str, int]:
    """One random take of the first day for each person to be enrolled with."""
    random = np.random.default_rng(seed)
    return {who: int(random.choice(sorted(set(people[who]) - {OTHER_DAY}))) for who in people}


def evaluate(
    faces: dict[str, People],
    method: str = "paper",
    angles: Sequence[float] = TEST_ANGLES,
    seed: int = 0,
    day: str = "same",
    mismatch: float = 0,
) -> Results:
    """Test each other take at each angle against the enrolled takes. `faces` is `faces_of`'s.

    `day` is "same" or "other". With a `mismatch`, the enrolled view is that many degrees off.
    The default method's distance is 1 less the cosine of the descriptors.
    """
    if method not in METHODS or day not in ("same", "other"):
        raise InputError(f"choose a method from {METHODS}, and the day 'same' or 'other'")
    people = faces[method]
    enrolled = split(people, seed)
    trained = [people[who][take] for who, take in enrolled.items()]
    names, rows, table = list(enrolled), [], []
    for angle in angles:
        # Takes end a little past the last test angle, so large angles are mismatched downwards.
        wanted = angle + mismatch if angle < max(TEST_ANGLES) / 2 else abs(angle - mismatch)
        views = [_view(each, wanted, method) for each in trained]
        for who, take in _tested(people, enrolled, day):
            test = people[who][take]
            view = _view(test, angle, method)
            pairs = zip(trained, views, strict=True)
            table.append([_distance(method, test, view, *pair) for pair in pairs])
            best = int(np.argmin(table[-1]))
            rows.append((who, take, angle, view, names[best], names[best] == who, views[best]))
    columns = ["person", "take", "angle", "view", "predicted", "right", "matched_view"]
    return Results(
        pd.DataFrame(rows, columns=columns), pd.DataFrame(table, columns=names), enrolled
    )


def enrol(faces: dict[str, People], seed: int = 0, without: str | None = None) -> Index:
    """The default recogniser's gallery of one take a person, in memory."""
    people = faces["default"]
    chosen = {who: people[who][take] for who, take in split(people, seed).items() if who != without}
    return Index.of(chosen, default_recogniser().describe)


def knock(index: Index, visitor: Faces, risk: float = RISK) -> Match:
    """Try the door with one take of the default method. `match.looks` has each step."""
    return decide(index, _described(visitor), visitor.angles, default_recogniser().strangers, risk)


def _tested(people: People, enrolled: dict[str, int], day: str) -> list[tuple[str, int]]:
    takes = [(who, take) for who in people for take in people[who] if take != enrolled[who]]
    if chosen := [(who, take) for who, take in takes if (take == OTHER_DAY) == (day == "other")]:
        return chosen
    raise InputError(f"these people have no take to test on the {day} day; choose the other")


def _view(faces: Faces, angle: float, method: str) -> int:
    return int(nearest(faces.angles if method == "paper" else np.abs(faces.angles), angle))


def _distance(method: str, test: Faces, i: int, train: Faces, j: int) -> float:
    if method == "paper":
        return l1_distance(test.crops[i], train.crops[j])
    return 1 - float(_described(test)[i] @ _described(train)[j])


@lru_cache(maxsize=256)
def _described(faces: Faces) -> np.ndarray:
    return default_recogniser().describe(faces)
