"""Who a person is and what they wear, drawn at random."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from data.render.makehuman import sliders

SKINS = [(234, 188, 164), (218, 168, 136), (190, 138, 104), (146, 100, 72), (80, 54, 43)]
HAIRS = {
    "black": (30, 26, 25),
    "dark brown": (52, 38, 30),
    "brown": (92, 64, 44),
    "red": (124, 66, 40),
    "blond": (182, 150, 108),
    "grey": (140, 138, 136),
    "white": (205, 202, 196),
}
IRISES = [(48, 28, 18), (84, 52, 28), (104, 96, 56), (88, 116, 140)]
STYLES = {  # how common among women, and among men
    "bald": (0.1, 2),
    "buzz": (0.3, 2),
    "short": (1, 4),
    "parted": (1, 3),
    "swept": (0.5, 2),
    "mop": (1, 2),
    "curly": (1.5, 1.5),
    "bob": (3, 0.3),
    "long": (4, 0.6),
    "wavy": (2.5, 0.4),
    "ponytail": (3, 0.3),
}


@dataclass(frozen=True)
class Person:
    seed: int  # for the small things: freckles, brows, the lie of the hair
    shape: dict[str, float]  # weights of MakeHuman's targets
    male: bool
    age: float  # years
    skin: float  # 0 lightest to 1 darkest
    hair: str  # one of STYLES
    hair_colour: str  # one of HAIRS
    beard: str  # none, stubble, moustache, goatee or full


@dataclass(frozen=True)
class Outfit:
    seed: int  # for the cut and pattern
    colour: tuple[float, ...]  # sRGB, 0 to 255
    glasses: str = "none"  # none, clear or dark
    hat: str = "none"  # none, cap or beanie
    polo_neck: bool = False  # plain, and up to the jaw


def linear(srgb: object) -> np.ndarray:
    return (np.asarray(srgb, float) / 255) ** 2.2


def skin_colour(tone: float) -> np.ndarray:
    return linear([np.interp(tone, np.linspace(0, 1, len(SKINS)), c) for c in np.transpose(SKINS)])


def pick(rng: np.random.Generator, odds: dict[str, float]) -> str:
    return str(rng.choice(list(odds), p=np.array(list(odds.values())) / sum(odds.values())))


def random_shape(
    rng: np.random.Generator, male: bool, age: float, skin: float, spread: float
) -> dict[str, float]:
    """Mix MakeHuman's ancestries, sexes, ages and builds, then move every control of the face."""
    ancestry = rng.dirichlet([0.1 + 1.6 * skin**2, 0.35, 0.15 + 1.2 * (1 - skin) ** 2])
    manly = abs(male - rng.uniform(0, 0.25))
    baby, minor, old = np.clip([(8 - age) / 7, (22 - age) / 14, (age - 28) / 55], 0, 1)
    stages = {"baby": baby, "child": minor - baby, "young": 1 - minor - old, "old": old}
    fat = np.clip(rng.normal(0, 1.7 * spread), -1, 1)
    build = f"averagemuscle-{'max' if fat > 0 else 'min'}weight"
    shape = {}
    for sex, a in ("male", manly), ("female", 1 - manly):
        for stage, b in stages.items():
            shape[f"macrodetails/universal-{sex}-{stage}-{build}"] = a * b * abs(fat)
            for name, c in zip(["african", "asian", "caucasian"], ancestry, strict=True):
                shape[f"macrodetails/{name}-{sex}-{stage}"] = a * b * c
    for ends in sliders():
        value = np.clip(rng.normal(0, spread), -1, 1) * (1 if ends[0] else 0.4)
        value *= 0.5 if any(word in ends[1][0] for word in ("head-scale", "trans", "neck")) else 1
        shape |= dict.fromkeys(ends[int(value > 0)], abs(value))
    shape["head/head-oval"] = rng.uniform(0, 0.5 if male else 0.9)
    shape["chin/chin-bones-decr"] = rng.uniform(0, 0.2 if male else 0.6)
    if fat > 0:
        shape |= {"head/head-fat-incr": 0.7 * fat, "neck/neck-double-incr": 0.7 * fat}
    return shape


def random_person(seed: int, spread: float = 0.3, **fixed: Any) -> Person:
    """Draw a person. `fixed` sets any field but the shape; `spread` makes faces more unusual."""
    rng = np.random.default_rng([seed, 1])
    drawn: dict = {"male": rng.random() < 0.55, "age": rng.triangular(12, 26, 85)}
    drawn = drawn | {"skin": rng.random() ** 1.3} | fixed
    male, age, skin = drawn["male"], drawn["age"], drawn["skin"]
    fair, aged, grown = max(0.05, 1 - 2 * skin), max(0.005, (age - 40) / 12), male and age > 19
    colours = [2, 2, 3 * fair, 0.7 * fair, 2.5 * fair, aged, aged / 2]
    beards = {"stubble": 2.5, "moustache": 0.6, "goatee": 1, "full": 1.8}
    looks: dict = {
        "hair": pick(rng, {style: odds[int(male)] for style, odds in STYLES.items()}),
        "hair_colour": pick(rng, dict(zip(HAIRS, colours, strict=True))),
        "beard": pick(rng, {"none": 5} | {name: odds * grown for name, odds in beards.items()}),
    }
    return Person(seed, random_shape(rng, male, age, skin, spread), **(looks | drawn))


def lookalike(person: Person, seed: int, spread: float) -> Person:
    """Someone else with the same colours and style, whose face is half way to the person's."""
    traits = {name: value for name, value in vars(person).items() if name not in ("seed", "shape")}
    own = random_person(seed, spread, **traits)
    names = own.shape | person.shape
    mean = {name: (own.shape.get(name, 0) + person.shape.get(name, 0)) / 2 for name in names}
    return replace(own, shape=mean)


def random_outfit(rng: np.random.Generator) -> Outfit:
    colour = rng.uniform(25, 235) * (1 - rng.random() * rng.uniform(0, 0.8, 3))
    glasses = pick(rng, {"none": 0.7, "clear": 0.24, "dark": 0.06})
    hat = pick(rng, {"none": 0.9, "cap": 0.05, "beanie": 0.05})
    return Outfit(int(rng.integers(2**31)), tuple(colour), glasses, hat)
