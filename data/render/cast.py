"""The people who ship. A letter and a number name each: a for paper A, b for paper B, s for
paper B's strangers, r for the rooms."""

import pandas as pd

from data.render.people import Person, lookalike, random_person

TRAITS = ["male", "age", "skin", "hair", "hair_colour", "beard", "glasses"]
CAST = {
    "a01": (True, 29, 0.3, "short", "dark brown", "none", "none"),
    "a02": (False, 26, 0.1, "ponytail", "brown", "none", "none"),
    "a03": (True, 34, 0.7, "short", "black", "none", "none"),
    "a04": (False, 31, 0.35, "short", "black", "none", "clear"),
    "a05": (True, 45, 0.15, "parted", "dark brown", "full", "none"),
    "a06": (True, 24, 0.25, "mop", "black", "none", "clear"),
    "a07": (False, 38, 0.6, "curly", "black", "none", "none"),
    "a08": (True, 27, 0.5, "swept", "black", "none", "none"),
    "a09": (False, 23, 0.2, "ponytail", "dark brown", "none", "none"),
    "a10": (True, 40, 0.1, "short", "brown", "none", "clear"),
    "a11": (True, 32, 0.35, "parted", "black", "none", "none"),
    "a12": (False, 28, 0.45, "bob", "blond", "none", "none"),
    "a13": (True, 70, 0.85, "short", "white", "none", "none"),
    "a14": (True, 55, 0.4, "bald", "grey", "none", "none"),
    "b01": (False, 27, 0.12, "wavy", "red", "none", "none"),
    "b02": (True, 33, 0.9, "buzz", "black", "goatee", "none"),
    "b03": (False, 30, 0.32, "bob", "black", "none", "clear"),
    "b04": (True, 66, 0.15, "bald", "grey", "full", "clear"),
    "b05": (False, 25, 0.8, "curly", "black", "none", "none"),
    "b06": (True, 22, 0.08, "mop", "blond", "none", "none"),
    "b07": (False, 68, 0.2, "short", "white", "none", "clear"),
    "b08": (True, 41, 0.55, "swept", "black", "moustache", "none"),
    "b09": (False, 35, 0.55, "long", "dark brown", "none", "none"),
    "b10": (True, 58, 0.75, "short", "grey", "stubble", "none"),
    "b11": (False, 24, 0.05, "ponytail", "blond", "none", "none"),
    "b12": (True, 37, 0.22, "parted", "brown", "full", "none"),
    "b13": (True, 28, 0.3, "short", "black", "none", "none"),
    "b15": (False, 29, 0.25, "ponytail", "dark brown", "none", "none"),
    "b17": (True, 31, 0.7, "curly", "black", "stubble", "clear"),
    "s01": (True, 30, 0.28, "parted", "black", "none", "none"),
    "s02": (False, 33, 0.85, "ponytail", "black", "none", "none"),
    "s03": (True, 48, 0.12, "swept", "brown", "stubble", "clear"),
    "s04": (False, 26, 0.15, "long", "blond", "none", "none"),
    "s05": (True, 36, 0.85, "bald", "black", "full", "none"),
    "s06": (False, 56, 0.4, "bob", "grey", "none", "none"),
    "r01": (False, 29, 0.4, "wavy", "dark brown", "none", "none"),
    "r02": (True, 38, 0.72, "short", "black", "full", "clear"),
    "m01": (False, 25, 0.18, "bald", "brown", "none", "none"),
}
LOOKALIKES = {"b14": "b13", "b16": "b15", "b18": "b17"}
SPREAD = 0.2
NAMES = sorted(CAST | LOOKALIKES)


def person(name: str) -> Person:
    if name in LOOKALIKES:
        return lookalike(person(LOOKALIKES[name]), int(name, 36), SPREAD)
    return random_person(int(name, 36), SPREAD, **dict(zip(TRAITS[:-1], CAST[name], strict=False)))


def glasses(name: str) -> str:
    return CAST[LOOKALIKES.get(name, name)][-1]


def table() -> pd.DataFrame:
    pairs = LOOKALIKES | {first: second for second, first in LOOKALIKES.items()}
    rows = [(name, *CAST[LOOKALIKES.get(name, name)], pairs.get(name)) for name in NAMES]
    return pd.DataFrame(rows, columns=["person", *TRAITS, "lookalike"])
