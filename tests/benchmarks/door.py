"""The door's risk for women and for men, in galleries of several sizes. Needs WORKBENCH_DATA."""

import os
import warnings
from collections import defaultdict
from pathlib import Path

import numpy as np

from tests.benchmarks.table import heading, row
from workbench.gallery import find_faces
from workbench.recognition.descriptor import default_recogniser
from workbench.recognition.door import RISK, decide
from workbench.recognition.index import Index

# The people who appear to be women, model-labelled from one photo of each.
LFW = (
    "1 11 12 21 24 31 32 37 43 44 48 49 53 55 60 64 70 74 75 80 83 93 94 98 101 102 105 110 "
    "114 121 126 131 132 134 135 146 147 150 153 164 166 168 174 180 182 188 190 191 194 195 "
)
CFP = (
    "0 1 2 22 33 37 40 42 50 52 53 54 55 56 64 65 66 70 79 80 81 84 90 96 97 98 99 102 104 "
    "110 111 115 118 121 123 127 134 136 137 141 144 145 148 149 151 161 162 163 164 166 173 "
    "176 177 180 182 183 184 198 "
)
GALLERIES = {1: 100, 5: 100, 20: 40, 100: 20}  # how many of each size are drawn


def visits(folder, women):
    """Random galleries of the 200 people, each visited by all of them."""
    recogniser, random = default_recogniser(), np.random.default_rng(0)
    photos = {
        (int(each.parent.name), each.name): recogniser.describe(find_faces(each))
        for each in folder.glob("*/*")
    }
    for size, count in GALLERIES.items():
        outcomes = defaultdict(list)
        for _ in range(count):
            members = random.choice(200, size, replace=False)
            index = Index({str(n): photos.get((n, "enrol"), photos[n, "probe"]) for n in members})
            for who in range(200):
                name = decide(index, photos[who, "probe"], recogniser.strangers).name
                if who not in members:
                    outcomes["women" if who in women else "men"].append(name is not None)
                elif (who, "enrol") in photos:
                    outcomes["members"].append(name == str(who))
        for group in "women", "men":
            share = 100 * np.mean(outcomes[group])
            row(f"{size} enrolled: {group} wrongly let in", share, "%", at_most=100 * RISK)
        row(f"{size} enrolled: members named", 100 * np.mean(outcomes["members"]), "%")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for name, women in {"lfw": LFW, "cfp": CFP}.items():
        heading(f"The door, {name} (real people)")
        visits(Path(os.environ["WORKBENCH_DATA"]) / name, set(map(int, women.split())))
