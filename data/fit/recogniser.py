"""Fit the default recogniser: `python -m data.fit.recogniser`, with WORKBENCH_DATA set.

It makes data/models/recogniser.npz, and for the benchmark one in each of data/folds/0 and 1 that
never saw the odd-numbered, or the even-numbered, people of Pointing'04. Fit the trackers first.
"""

import os
from collections.abc import Iterator
from dataclasses import replace
from itertools import permutations
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import pandas as pd
from scipy.linalg import eigh

from data.fit import clutter, examples
from data.render.geometry import angles
from data.render.stream import Sample, samples
from workbench import datasets
from workbench.gallery import views_of
from workbench.heads.boxes import Box, crop
from workbench.heads.finder import HeadFinder
from workbench.media.clips import open_clip
from workbench.recognition.descriptor import (
    ANGLES,
    Recogniser,
    Strangers,
    aligned_features,
    blend,
    clues,
    to_bytes,
)
from workbench.recognition.index import Index
from workbench.recognition.views import CROP_MARGIN, CROP_PIXELS
from workbench.tracking import track
from workbench.yaw.model import YawModel

SEED = 41
PEOPLE, DAYS, VIEWS, PIXELS = 450, 2, 6, 144
DIRECTIONS = 400
REAL_WEIGHT = 8  # a real person counts for about this many rendered ones
DATA = Path(__file__).parents[1]
LEFT_OUT = {"models": range(0), "folds/0": range(1, 16, 2), "folds/1": range(2, 16, 2)}


class Drawn(NamedTuple):
    """What the rendered people teach."""

    aligner: np.ndarray
    means: np.ndarray
    scatter: np.ndarray


def photograph(
    rng: np.random.Generator, sample: Sample, rooms: np.ndarray, off: np.ndarray
) -> np.ndarray:
    """A rendered head's crop in a random room and light, from a box `off` in x, y and log size."""
    opacity, clutter_share = sample.image[..., 3] / 255, min(rng.uniform(0, 1.3) ** 2, 1)
    room = examples.pieces(rng, rooms, 1, PIXELS)[0]
    room = clutter_share * room + (1 - clutter_share) * rng.uniform(0, 255)
    grey = cv2.cvtColor(sample.image, cv2.COLOR_RGBA2GRAY) * opacity + room * (1 - opacity)
    grey = 255 * (grey / 255) ** 2 ** rng.uniform(-0.5, 0.5) * 2 ** rng.uniform(-0.8, 0.3)
    grey = cv2.GaussianBlur(grey, (0, 0), rng.uniform(0.2, 1))
    grey = (grey + rng.normal(0, rng.uniform(0, 2.5), grey.shape)).clip(0, 255).astype(np.uint8)
    x, y, size = sample.box
    box = Box(x + off[0] * size, y + off[1] * size, size * np.exp(off[2]) * CROP_MARGIN)
    roll = np.degrees(np.arctan2(-sample.rotation[0, 1], sample.rotation[1, 1]))
    return crop(grey, box, CROP_PIXELS, roll + rng.normal(0, 2.5))


def rendered(outside: Path) -> pd.DataFrame:
    """Two photographs of each rendered view, with a yaw as rough as the tracker's."""
    rng, rooms, rows = np.random.default_rng(SEED), clutter.backgrounds(outside, 100, SEED), []
    for sample in samples(SEED, PEOPLE * DAYS * VIEWS, PIXELS, views=VIEWS, days=DAYS, tilt=0.7):
        for yaw in angles(sample.rotation)[0] + rng.normal(0, 4, 2):
            off = rng.normal(0, 0.035, 3)
            nod = np.arcsin(sample.rotation[2, 1])
            correction = -off[0] * np.sign(yaw), -off[1], -off[2], nod
            rows.append((str(sample.person), yaw, photograph(rng, sample, rooms, off), correction))
    return pd.DataFrame(rows, columns=["person", "yaw", "crop", "correction"])


def fit_aligner(drawn: pd.DataFrame) -> np.ndarray:
    """Ridge regression from a crop's clues to its known correction."""
    x, y = np.array(list(map(clues, drawn["crop"], drawn["yaw"]))), np.stack(drawn["correction"])
    return np.linalg.solve(x.T @ x + 5 * np.eye(x.shape[1]), x.T @ y).astype(np.float32)


def with_features(table: pd.DataFrame, aligner: np.ndarray) -> pd.DataFrame:
    views = zip(table["crop"], table["yaw"], strict=True)
    return table.assign(features=[aligned_features(*view, aligner) for view in views])


def real(outside: Path, tracker: Path, left_out: range) -> pd.DataFrame:
    """Pointing'04 and the CMU faces, as a folder's tracker sees them. `level` views calibrate."""
    pointing = datasets.pointing04(outside / "pointing04", level=False).truth
    kept = ~pointing["person"].isin([f"p{number:02}" for number in left_out])
    pointing = pointing[kept & (pointing["pitch_deg"].abs() <= 30)]
    pointing = pointing.assign(level=pointing["pitch_deg"] == 0)
    files = sorted(outside.glob("cmu_faces/*/*_open.pgm"))
    cmu = pd.DataFrame({"file": files, "person": [file.parent.name for file in files]})
    table = pd.concat([pointing, cmu.assign(level=False)], ignore_index=True)
    clip = open_clip(list(table["file"]))
    found = track(clip, model=YawModel.load(tracker / "robust.npz").tuned(crop=HeadFinder(tracker)))
    seen = np.flatnonzero(np.isfinite(found.yaw))
    faces = views_of(clip, found, seen)
    return table.iloc[seen].assign(yaw=faces.angles, crop=list(faces.crops))


def mean_faces(table: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """The mean features at each of the recogniser's angles, and each view less its angle's."""
    mix, raw = blend(table["yaw"].to_numpy()), np.stack(table["features"])
    means = np.linalg.solve(mix.T @ mix + 0.01 * np.eye(mix.shape[1], dtype="f"), mix.T @ raw)
    return means, raw - mix @ means


def scatter(table: pd.DataFrame) -> np.ndarray:
    """The sum over people of the covariance of their own views, with a little of the mean's."""
    own = pd.DataFrame(mean_faces(table)[1]).groupby(table["person"].to_numpy())
    counts = own[0].transform("size").to_numpy(np.float32)[:, None]
    varying = (own.obj - 0.7 * own.transform("mean")).to_numpy(np.float32) / np.sqrt(counts)
    return varying.T @ varying


def whitening(drawn: Drawn, people: pd.DataFrame) -> Recogniser:
    """Damp the strongest directions of variation to the level of the weakest of them."""
    means = mean_faces(people)[0]
    # What all rendered faces share would otherwise make any two of them look alike.
    look = blend(ANGLES) @ (drawn.means - means)
    covariance = drawn.scatter + REAL_WEIGHT * scatter(people) + PEOPLE * look.T @ look
    strongest = len(covariance) - DIRECTIONS, len(covariance) - 1
    variances, directions = eigh(covariance, subset_by_index=strongest)
    damping = 1 - np.sqrt(variances[0] / variances)
    return Recogniser(drawn.aligner, means, to_bytes(directions.T), damping, Strangers(0, 0, 0))


def stranger_scores(recogniser: Recogniser, people: pd.DataFrame) -> Iterator[np.ndarray]:
    """For each pair of level sweeps of two different people, the similarity at each angle."""
    sweeps = []
    for (person, _), rows in people[people["level"]].groupby(["person", "take"]):
        yaw = rows["yaw"].to_numpy()
        sweeps.append((person, yaw, recogniser.whiten(np.stack(rows["features"]), yaw)))
    for (one, yaw, described), (other, other_yaw, enrolled) in permutations(sweeps, 2):
        if one != other:
            index = Index([other] * len(other_yaw), other_yaw, enrolled)
            yield index.by_angle(described, yaw).ravel()


def fit(drawn: Drawn, people: pd.DataFrame) -> Recogniser:
    """Fit to everyone. Strangers are measured on groups of people left out of a fit in turn."""
    rng, names = np.random.default_rng(SEED), people.loc[people["level"], "person"].unique()
    scores: list[np.ndarray] = []
    for _ in range(8):
        out = people["person"].isin(rng.choice(names, len(names) // 3 + 1, replace=False))
        scores += stranger_scores(whitening(drawn, people[~out]), people[out])
    return replace(whitening(drawn, people), strangers=Strangers.of(scores))


def learn_from_renders(outside: Path) -> Drawn:
    aligner = fit_aligner(renders := rendered(outside))
    renders = with_features(renders, aligner)
    return Drawn(aligner, mean_faces(renders)[0], scatter(renders))


def main(outside: Path) -> None:
    drawn = learn_from_renders(outside)
    for folder, numbers in LEFT_OUT.items():
        recogniser = fit(drawn, with_features(real(outside, DATA / folder, numbers), drawn.aligner))
        recogniser.save(DATA / folder / "recogniser.npz")
        print(folder, recogniser.strangers)


if __name__ == "__main__":
    main(Path(os.environ["WORKBENCH_DATA"]))
