"""The door of paper B's section 2: look at one view, and ask for more only while in doubt."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from workbench.recognition.descriptor import Strangers
from workbench.recognition.index import Described, Index
from workbench.recognition.views import steps

RISK = 0.01  # the chance of naming a stranger
FREEDOM = 20  # degrees of freedom of a stranger's score; with fewer, high ones are commoner
NEAR = 1.0  # deviations by which a near miss may fall short
LEAD = 1.0  # deviations by which the best must beat the second best
EARLY_MARGIN = 2.0  # further deviations needed to decide while there are views still to see
TRUST = 3  # `Strangers` count for as much as this many enrolled people
CAUTION = 0.7  # and their variance keeps this weight against a smaller one
TURNED = 40  # degrees; a visitor who has turned less has more to show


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
    name: str | None  # None if nobody was recognised
    ranking: list[tuple[str, float]]  # everyone enrolled and their score, best first
    angles: list[float]  # those that were used, in order
    looks: list[Look] = field(repr=False, compare=False)
    near_miss: str | None = None  # who leads but falls short
    advice: str = ""  # what would help them

    @property
    def verdict(self) -> str:
        """The name or, in words, why there is none."""
        if self.near_miss is None:
            return self.name or "not recognised: nobody enrolled comes close"
        return f"not recognised: {self.near_miss} is a near miss; {self.advice}"


def decide(index: Index, visitor: Described, strangers: Strangers, risk: float = RISK) -> Match:
    """Name a visitor as soon as the door is sure, or say how near they came."""
    used = []
    for look in looks(index, visitor, strangers, risk):
        used.append(look)
        if look.name is not None:
            break
    ranking = sorted(look.scores.items(), key=lambda pair: -pair[1])
    angles, (leader, best) = [each.angle for each in used], ranking[0]
    least = threshold(risk, len(ranking))
    if look.name is not None or best < least - NEAR:
        return Match(look.name, ranking, angles, used)
    if best >= least:
        advice = f"{ranking[1][0]} matches too, so if they are one person, forget one name"
    elif np.ptp(visitor.angles) < TURNED:
        advice = "turn further, or enroll today's look"
    else:
        advice = "enroll today's look"
    return Match(None, ranking, angles, used, leader, advice)


def looks(
    index: Index, visitor: Described, strangers: Strangers, risk: float = RISK
) -> Iterator[Look]:
    """Add the views angle by angle, from the most frontal outwards."""
    step = steps(visitor.angles)
    order = sorted(set(step), key=lambda number: (abs(number), number))
    least, seen = threshold(risk, len(index.names)), np.zeros(len(step), bool)
    # Some faces resemble everyone a little, be it an enrolled one or the visitor's.
    enrolled = usual(index.mutual, strangers)
    for number in order:
        views = np.flatnonzero(step == number)
        seen[views] = True
        so_far = Described(visitor.angles[seen], visitor.descriptors[seen])
        similarity = index.similarity(so_far)
        both = usual(similarity, strangers), enrolled
        scores = np.mean([(similarity - mean) / deviation for mean, deviation in both], axis=0)
        second = np.partition(scores, -2)[-2] if len(scores) > 1 else -np.inf
        needed = max(least, second + LEAD) + EARLY_MARGIN * (number != order[-1])
        by_name = dict(zip(index.names, scores.tolist(), strict=True))
        yield Look(float(visitor.angles[views].mean()), views, by_name, float(needed))


def threshold(risk: float, people: int) -> float:
    """The score that a stranger reaches with half this chance. Each person enrolled is a try.

    Faces of one sex, age and colouring resemble each other more than those of a mixed crowd do. So
    high scores are commoner than a normal distribution says, and Student's t is used for them.

    >>> [round(threshold(0.01, people), 1) for people in (1, 10, 100)]
    [2.8, 3.8, 4.8]
    """
    return float(-stdtrit(FREEDOM, risk / (2 * people)))


def usual(crowd: np.ndarray, strangers: Strangers) -> tuple[np.ndarray, np.ndarray]:
    """The mean and the deviation of a stranger's similarity to a face.

    `crowd` is one face's similarity to many people (m,), or each person's (n, m). All but the best
    of those are strangers to that face, so the more there are, the more they say what a stranger
    scores here. But the few who resemble a face scatter more than a mixed crowd does, so a small
    variance is only partly believed.
    """
    others = np.sort(crowd)[..., :-1]
    count, expected = others.shape[-1] + TRUST, strangers.deviation**2
    mean = (others.sum(axis=-1) + TRUST * strangers.mean) / count
    variance = (np.sum((others - mean[..., None]) ** 2, axis=-1) + TRUST * expected) / count
    variance += CAUTION * np.maximum(expected - variance, 0)
    return mean, np.sqrt(variance)
