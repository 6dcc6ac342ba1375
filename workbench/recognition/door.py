"""The door of paper B's section 2: look at one view, and ask for more only while in doubt."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from workbench.recognition.descriptor import Strangers
from workbench.recognition.index import Index
from workbench.recognition.views import steps

RISK = 0.002  # the chance of naming a stranger, were strangers' scores normally distributed
CROWD = 20  # a small gallery cannot see that a camera makes people alike, so it counts as larger
LEAD = 1.0  # deviations by which the best must beat the second best
HASTE = 2.0  # further deviations needed to decide while there are views still to see
TRUST = 3  # the fitted `Strangers` count for as much as this many enrolled people


class Look(NamedTuple):
    """The state of the evidence after one more angle."""

    angle: float  # degrees
    views: np.ndarray  # which of the caller's views were at this angle
    scores: dict[str, float]  # deviations above what a stranger would score
    needed: float  # the score that opens the door now

    @property
    def name(self) -> str | None:
        """To whom the door opens now, if anyone."""
        best = max(self.scores, key=self.scores.__getitem__)
        return best if self.scores[best] >= self.needed else None


@dataclass(frozen=True)
class Match:
    name: str | None  # None for a stranger
    ranking: list[tuple[str, float]]  # everyone enrolled and their score, best first
    angles: list[float]  # those that were used, in order
    looks: list[Look] = field(repr=False, compare=False)


def decide(
    index: Index, descriptors: np.ndarray, yaw: np.ndarray, strangers: Strangers, risk: float = RISK
) -> Match:
    """Name the person in some described views, or declare a stranger when the views run out."""
    used = []
    for look in looks(index, descriptors, yaw, strangers, risk):
        used.append(look)
        if look.name is not None:
            break
    ranking = sorted(look.scores.items(), key=lambda pair: -pair[1])
    return Match(look.name, ranking, [each.angle for each in used], used)


def looks(
    index: Index, descriptors: np.ndarray, yaw: np.ndarray, strangers: Strangers, risk: float = RISK
) -> Iterator[Look]:
    """Add up the evidence angle by angle, from the most frontal outwards."""
    step = steps(yaw)
    order = sorted(set(step), key=lambda number: (abs(number), number))
    # The more people are enrolled, the higher the luckiest of them scores against a stranger.
    threshold = -ndtri(risk / (len(index.names) + CROWD))
    similarity, known_there = index.compare(descriptors, yaw)
    shares = np.where(known_there, 1, 1e-3)  # a distant angle counts only for want of any other
    total = weight = np.zeros(len(index.names))
    for number in order:
        views = np.flatnonzero(step == number)
        angle = float(yaw[views].mean())
        total = total + (shares[views] * similarity[views]).mean(axis=0)
        weight = weight + shares[views].mean(axis=0)
        scores = standardise(total / weight, weight.clip(1, index.angle_counts), strangers)
        second = np.partition(scores, -2)[-2] if len(scores) > 1 else -np.inf
        needed = max(threshold, second + LEAD) + HASTE * (number != order[-1])
        by_name = dict(zip(index.names, scores.tolist(), strict=True))
        yield Look(angle, views, by_name, float(needed))


def standardise(similarity: np.ndarray, angles: np.ndarray, strangers: Strangers) -> np.ndarray:
    """Each person's mean similarity over so many angles, in deviations above a stranger's.

    People filmed by one camera look alike. So where all but the best score higher, or scatter
    more, than the fitted strangers do, they are believed instead.
    """
    scores = (similarity - strangers.mean) / strangers.deviation(angles)
    others = np.sort(scores)[:-1]
    centre = max(others.sum() / (len(others) + TRUST), 0)
    variance = (((others - centre).clip(0) ** 2).sum() * 2 + TRUST) / (len(others) + TRUST)
    return (scores - centre) / max(np.sqrt(variance), 1)
