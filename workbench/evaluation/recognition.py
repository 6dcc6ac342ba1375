"""Paper B's experiment (section 6.2) and its door (section 2), for any method."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd

from workbench.errors import InputError, check_number
from workbench.evaluation.grids import combinations, options
from workbench.evaluation.takes import VIEW_ANGLES, People, Take, Takes, fitted_descriptor
from workbench.recognition.descriptor import Strangers, default_recogniser, describe
from workbench.recognition.door import RISK, Look, Match, decide, looks
from workbench.recognition.index import Described, Index
from workbench.rotation.matching import Faces, view_at

TEST_ANGLES = tuple(range(0, 61, 5))
OTHER_DAY = 4  # the number of the take that was filmed on another day


@dataclass(frozen=True, eq=False)
class Results:
    """`tests` has a row a test: person, take, angle, view, predicted, right.

    The view is a place in the test take's `Faces`.
    `distances` has the same rows and a column a person; `enrolled` is each person's training take.
    """

    tests: pd.DataFrame
    distances: pd.DataFrame
    enrolled: dict[str, Take]

    @property
    def accuracy(self) -> float:
        return float(self.tests["right"].mean())

    def by_angle(self) -> pd.Series:
        return self.tests.groupby("angle")["right"].mean()

    def confusion(self) -> pd.DataFrame:
        """Counts: a row for each true person, a column for each answer."""
        counts = pd.crosstab(self.tests["person"], self.tests["predicted"])
        return counts.reindex(index=list(self.enrolled), columns=list(self.enrolled), fill_value=0)

    def rank_curve(self) -> pd.Series:
        """For each rank k, the share of tests whose own entry is among the k nearest."""
        own, others = self._own_and_others()
        ranks = np.arange(1, len(self.enrolled) + 1)
        place = 1 + (others <= own[:, None]).sum(axis=1)  # a tie counts against it
        return pd.Series([np.mean(place <= rank) for rank in ranks], ranks)

    def open_set(self) -> "OpenSet":
        """Each test twice: as a member's and, with their own entry removed, as a stranger's."""
        own, others = self._own_and_others()
        nearest_other = others.min(axis=1)
        return OpenSet(np.minimum(own, nearest_other), own < nearest_other, nearest_other)

    def errors_by_take(self, threshold: float | None = None) -> pd.DataFrame:
        """The rows that `sweep` gives for one setting."""
        person = self.tests["person"]
        table = pd.DataFrame({"video": person + "-" + self.tests["take"].astype(str)})
        table = table.assign(person=person, error=~self.tests["right"])
        if threshold is not None:
            check_number("threshold", threshold, 0.0, np.inf)
            visits = self.open_set()
            table["missed"] = ~visits.right | (visits.members >= threshold)
            table["admitted"] = visits.strangers < threshold
            table["error"] = table[["missed", "admitted"]].mean(axis=1)
        shares = table.groupby(["video", "person"], sort=False).mean()
        return (100 * shares).add_suffix(" (%)").reset_index()

    def _own_and_others(self) -> tuple[np.ndarray, np.ndarray]:
        """The distances (tests,) to the own entry, and (tests, people - 1) to the others."""
        is_own = self.tests["person"].to_numpy()[:, None] == self.distances.columns.to_numpy()
        table = self.distances.to_numpy()
        return table[is_own], table[~is_own].reshape(len(table), -1)


@dataclass(frozen=True, eq=False)
class OpenSet:
    """Visits to a door that names the nearest person if their distance is under a threshold."""

    members: np.ndarray  # for each member's visit, the distance of the nearest person
    right: np.ndarray  # and whether that is the member
    strangers: np.ndarray  # for each stranger's visit, the distance of the nearest person

    def rates(self, threshold: float) -> tuple[float, float]:
        """The shares of strangers who are falsely accepted, and of members named rightly."""
        named = self.right & (self.members < threshold)
        return float(np.mean(self.strangers < threshold)), float(np.mean(named))

    def curve(self) -> pd.DataFrame:
        """Those rates at the highest threshold that admits no stranger, one stranger, and so on."""
        thresholds = np.append(np.unique(self.strangers), np.inf)
        rates = [self.rates(threshold) for threshold in thresholds]
        return pd.DataFrame(rates, thresholds, ["false_accepts", "identified"])

    def identified_at(self, false_accepts: float) -> float:
        """The share of members named rightly when at most this share of strangers gets in."""
        curve = self.curve()
        return float(curve["identified"][curve["false_accepts"] <= false_accepts].max())


def split(people: People, seed: int = 0) -> dict[str, Take]:
    """One random take of the first day for each person to be enrolled with."""
    if len(people) < 2:
        raise InputError("fewer than two people have a take that could be used; film more")
    random, enrolled = np.random.default_rng(seed), {}
    for who, takes in people.items():
        first_day = sorted(set(takes) - {OTHER_DAY} or takes, key=str)
        enrolled[who] = first_day[random.integers(len(first_day))]
    return enrolled


def evaluate(
    faces: Takes,
    method: str = "paper",
    angles: float | Sequence[float] = TEST_ANGLES,
    seed: int = 0,
    day: str = "same",
    mismatch: float = 0,
) -> Results:
    """Test each other take at each angle against the enrolled takes. `faces` is `faces_of`'s.

    `day` is "same" or "other". With a `mismatch`, the enrolled view is that many degrees off, and
    the angles that have no view so far off are not tested.
    """
    check_number("mismatch", mismatch, 0.0, TEST_ANGLES[-1])
    people, stages = faces[method], faces.methods[method]
    enrolled = split(people, seed)
    names, rows, table = list(enrolled), [], []
    for angle in np.atleast_1d(angles).tolist():
        # Takes run from 0 to a little past the last test angle, so large angles go downwards.
        wanted = (
            angle - mismatch if angle >= max(mismatch, TEST_ANGLES[-1] / 2) else angle + mismatch
        )
        if mismatch and wanted > VIEW_ANGLES[-1]:
            continue
        trained = [people[who][take] for who, take in enrolled.items()]
        known = [_described(stages.descriptor, each, view_at(each, wanted)) for each in trained]
        for who, take in _tested(people, enrolled, day):
            view = view_at(people[who][take], angle)
            test = _described(stages.descriptor, people[who][take], view)
            distances = np.array([stages.distance(test, each) for each in known], float)
            if distances.ndim != 1 or np.isnan(distances).any():
                raise InputError(f"{method}: the distance must be one number, and not NaN")
            predicted = names[distances.argmin()]
            rows.append((who, take, angle, view, predicted, predicted == who))
            table.append(distances)
    tests = pd.DataFrame(rows, columns=["person", "take", "angle", "view", "predicted", "right"])
    return Results(tests, pd.DataFrame(table, columns=names), enrolled)


def sweep(faces: Takes, method: str = "paper", **settings: object) -> pd.DataFrame:
    """`evaluate` every combination of the settings, with a row for each setting and tested take.

    A setting is `angles`, `mismatch`, `day`, `seed`, `threshold`, or a stage of the method. The
    error is the share of tests that are not named rightly. With a threshold it is the mean of that
    and of the share that would be let in as a stranger, since either alone is won by a fixed door.
    """
    choices = {name: options(name, values) for name, values in settings.items()}
    variants = Takes(faces.people)  # so that the user's own stay as they are
    variants[method], variants.methods[method] = faces[method], faces.methods[method]
    tables = []
    for setting in combinations(choices):
        values = {name: choices[name][shown] for name, shown in setting.items()}
        threshold = values.pop("threshold", None)
        arguments = {n: values.pop(n) for n in ("angles", "mismatch", "day", "seed") if n in values}
        variants.add(**{str(setting): faces.methods[method].tuned(**values)})
        errors = evaluate(variants, str(setting), **arguments).errors_by_take(threshold)
        tables.append(pd.DataFrame(setting, errors.index).join(errors))
    return pd.concat(tables, ignore_index=True)


class Doorway:
    """A door with one take of each person enrolled, in memory, and perhaps `without` one of them.

    It compares a method's descriptors by their cosine. What strangers score comes with the built-in
    descriptor, and for any other is measured between the enrolled people.
    """

    def __init__(
        self, faces: Takes, method: str = "default", seed: int = 0, without: str | None = None
    ) -> None:
        people, self.descriptor = faces[method], faces.methods[method].descriptor
        takes = split(people, seed)
        enrolled = {who: self.describe(people[who][take]) for who, take in takes.items()}
        fitted = self.descriptor is fitted_descriptor
        self.strangers = (
            default_recogniser().strangers if fitted else Strangers.among(enrolled.values())
        )
        self.index = Index({who: enrolled[who] for who in enrolled if who != without})

    def describe(self, faces: Faces) -> Described:
        return _all_described(self.descriptor, faces)

    def knock(self, visitor: Faces, risk: float = RISK) -> Match:
        """The door's verdict on one take."""
        return decide(self.index, self.describe(visitor), self.strangers, risk)

    def looks(self, visitor: Faces, risk: float = RISK) -> list[Look]:
        """The evidence after each angle, also after the door has opened."""
        return list(looks(self.index, self.describe(visitor), self.strangers, risk))


def _tested(people: People, enrolled: dict[str, Take], day: str) -> list[tuple[str, Take]]:
    if day not in ("same", "other"):
        raise InputError(f"there is no day {day!r}; choose 'same' or 'other'")
    others = [(who, take) for who in people for take in people[who] if take != enrolled[who]]
    chosen = [(who, take) for who, take in others if (take == OTHER_DAY) == (day == "other")]
    if not chosen:
        raise InputError(f"these people have no take to test on the {day} day; choose the other")
    return chosen


_all_described = lru_cache(256)(describe)


@lru_cache(maxsize=1024)
def _described(descriptor: Callable, faces: Faces, view: int) -> np.ndarray:
    return np.asarray(descriptor(faces.crops[view].copy(), faces.angles[view]), np.float32)
