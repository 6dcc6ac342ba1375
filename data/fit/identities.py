"""The people whom the descriptor learns from, as pictures with five landmarks each."""

from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import pandas as pd

from data.fit import sources
from data.render import days, portrait
from data.render.donors import Donors
from workbench import datasets
from workbench.heads.finder import HeadFinder
from workbench.media.pictures import read_picture
from workbench.recognition.align import find_landmarks
from workbench.yaw.boxes import crop

SIDE = 96  # pixels of a stored picture
CONTEXT = 1.5  # its side over its face box's


class Identity(NamedTuple):
    pictures: np.ndarray  # (views, SIDE, SIDE, 4) uint8 RGBA
    landmarks: np.ndarray  # (views, 5, 2) pixels

    @classmethod
    def of(cls, pictures: list[np.ndarray]) -> "Identity":
        """The landmarks are the head finder's, so that the fit meets the errors that users do."""
        stack = np.array(pictures)
        return cls(stack, np.array([find_landmarks(each, CONTEXT) for each in on_grey(stack)]))


def on_grey(pictures: np.ndarray) -> np.ndarray:
    """RGBA pictures as RGB ones."""
    opacity = pictures[..., 3:] / 255
    return (pictures[..., :3] * opacity + 100 * (1 - opacity)).astype(np.uint8)


def real_faces(outside: Path) -> pd.DataFrame:
    """The largest face in each portrait, with its `person`. A fifth are `kept_back`."""
    table = sources.faces(outside).query("set != 'pointing04'")
    table = table.sort_values("width").drop_duplicates("file", keep="last").sort_index()
    folders = [file.parent.name for file in table["file"]]
    stems = [file.stem for file in table["file"]]
    number = np.where(table["set"] == "london", folders, stems).astype(int)
    return table.assign(person=table["set"] + number.astype(str), kept_back=number % 5 == 0)


def pointing04(outside: Path) -> pd.DataFrame:
    """The faces of Pointing'04 that nod by 30 degrees or less, with their `person` and `half`."""
    truth = datasets.pointing04(outside / "pointing04", level=False).truth
    return sources.faces(outside).merge(truth.query("abs(pitch_deg) <= 30"), on="file")


def real(table: pd.DataFrame) -> list[Identity]:
    """The people in some rows of `real_faces` or `pointing04`."""
    people = defaultdict(list)
    for face, image, head in sources.studied(table, HeadFinder()):
        upright = crop(image, head.box.scaled(CONTEXT), SIDE, head.lean)
        people[face.person].append(cv2.cvtColor(upright, cv2.COLOR_RGB2RGBA))
    return [Identity.of(pictures) for pictures in people.values()]


@cache
def donors(outside: Path) -> Donors:
    """The clear frontal portraits that the fit may see."""
    table = real_faces(outside).query("not kept_back and score > 0.88 and width > 50")
    table = table[table["landmarks"].map(portrait.is_frontal)]
    skins = {
        face.file: portrait.skin_map(read_picture(face.file), face.landmarks)
        for face in table.itertuples()
    }
    pairs = [(file.with_stem("neutral_front"), file) for file in skins if "smiling" in file.stem]
    smiles = [(skins[neutral], skins[smiling]) for neutral, smiling in pairs if neutral in skins]
    return Donors.of(list(skins.values()), smiles)


def rendered(numbers: range, donors: Donors | None, related: bool) -> list[Identity]:
    return [Identity.of(list(days.pictures(n, SIDE, CONTEXT, donors, related))) for n in numbers]
