"""What the networks learn from: rendered people, real people, and pictures of nobody."""

from collections.abc import Iterator
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import pandas as pd

from data.fit import clutter
from data.fit.heads import COMMON, CONTEXT, SIDE, Heads
from data.render import portrait
from data.render.geometry import ramp
from data.render.stream import samples
from workbench.heads import network as nn
from workbench.heads.finder import LEAST_SCORE, POSSIBLE, Detection, HeadFinder, Place
from workbench.media.pictures import read_picture
from workbench.yaw.boxes import Box, Head, crop, to_grey

POINTS = [
    f"{name}_{axis}" for name in ("eye1", "eye2", "nose", "mouth1", "mouth2") for axis in "xy"
]
# The CC0 and public-domain photographs without people that scikit-image ships.
PHOTOGRAPHS = [
    "brick.png",
    "chelsea.png",
    "clock_motion.png",
    "coffee.png",
    "coins.png",
    "grass.png",
    "gravel.png",
    "hubble_deep_field.jpg",
    "ihc.png",
    "rocket.jpg",
    "text.png",
]
LURE = 72  # pixels of a stored lure


def fairface_half(file: Path) -> int:
    """The fold that may see a picture of FairFace."""
    return int(file.stem) % 2


def faces(outside: Path) -> pd.DataFrame:
    """YuNet's box and landmarks for each real face, with its `set`, `file` and `half`."""
    pointing = pd.read_csv(outside / "pointing04-boxes.csv").query("score > 0.7")
    pointing["half"] = pointing["file"].str[6:8].astype(int) % 2
    pointing["file"] = "pointing04/" + pointing["file"]
    table = pd.concat([pd.read_csv(outside / "portraits-boxes.csv"), pointing], ignore_index=True)
    table["set"] = table["file"].str.split("/").str[0]
    table["file"] = [outside / file for file in table["file"]]
    fairface = table["set"] == "fairface"
    table.loc[fairface, "half"] = table.loc[fairface, "file"].map(fairface_half)
    table["half"] = table["half"].fillna(COMMON).astype(int)
    table["landmarks"] = list(table[POINTS].to_numpy().reshape(-1, 5, 2))
    centres = table["x"] + table["width"] / 2, table["y"] + table["height"] * 0.55
    table["box"] = list(map(Box, *centres, table["height"] * 0.95))
    return table


def portraits(outside: Path, half: int) -> list[np.ndarray]:
    """The clear frontal faces of one half, or of COMMON, as skins for rendered people."""
    table = faces(outside).query("set != 'pointing04' and score > 0.88 and width > 50")
    table = table[(table["half"] == half) & table["landmarks"].map(portrait.is_frontal)]
    return [
        portrait.skin_map(read_picture(face.file), face.landmarks) for face in table.itertuples()
    ]


def rendered(seed: int, count: int, half: int = COMMON, **options: Any) -> Heads:
    """Random rendered people, with exact labels. The options are those of `samples`."""
    rows = []
    for sample in samples(seed, count, SIDE, tilt=0.85, **options):
        opacity = sample.image[..., 3]
        grey = cv2.multiply(cv2.cvtColor(sample.image, cv2.COLOR_RGBA2GRAY), opacity, scale=1 / 255)
        rows.append(
            (np.dstack([grey, opacity]), sample.box, sample.rotation, sample.landmarks, half)
        )
    return Heads.from_rows(rows)


def cut_out(image: np.ndarray, head: Head, landmarks: np.ndarray, half: int) -> list[tuple]:
    """Two rows of `Heads` for a real head: as it is, and with a plain background made clear."""
    frame = head.box.scaled(CONTEXT)
    colour = crop(image, frame, SIDE)
    grey = to_grey(colour)
    wall = np.median(colour[:10, np.r_[:10, -10:0]], axis=(0, 1))
    unlike_wall = ramp(12, 30, np.linalg.norm(colour - wall, axis=2))
    y, x = (np.mgrid[:SIDE, :SIDE] / SIDE - 0.5) * CONTEXT
    opacity = np.maximum(cv2.erode(unlike_wall, np.ones((2, 2))), ramp(0.4, 0.3, np.hypot(x, y)))
    box = SIDE / 2, SIDE / 2, SIDE / CONTEXT
    points = (landmarks - (frame.x, frame.y)) * SIDE / frame.size + SIDE / 2
    return [
        (np.dstack([grey * layer, 255 * layer]).astype(np.uint8), box, head.rotation, points, half)
        for layer in (np.ones_like(opacity), opacity)
    ]


def studied(table: pd.DataFrame, finder: HeadFinder) -> Iterator[tuple[Any, np.ndarray, Detection]]:
    """The row, picture and head of each of some `faces` that the finder too sees, large enough."""
    for face in table.itertuples():
        image = read_picture(face.file)
        grey = to_grey(image)
        head = finder.study(grey, Place(face.box))
        head = finder.study(grey, head.place)
        if head.box.gap(face.box) < 0.45 and head.box.size > 30:
            yield face, image, head


def model_labelled(table: pd.DataFrame, finder: HeadFinder) -> Heads:
    """Some of the `faces`, with boxes and poses from a finder that learnt from exact ones."""
    rows = []
    for face, image, head in studied(table, finder):
        if abs(head.place.lean) < 70:
            frontal = head.rotation[2, 2] > 0.6  # YuNet's landmarks are poor towards profile
            rows += cut_out(image, head, face.landmarks if frontal else head.landmarks, face.half)
    return Heads.from_rows(rows)


def cmu_faces(outside: Path, finder: HeadFinder) -> Heads:
    """The CMU people. They have no boxes, so each picture's likeliest head is taken."""
    rows = []
    for file in sorted(outside.glob("cmu_faces/*/*.pgm")):
        image = read_picture(file)
        for head in sorted(finder.find(image), key=lambda head: -head.confidence)[:1]:
            rows += cut_out(image, head, head.landmarks, COMMON)[:1]
    return Heads.from_rows(rows)


def photographs(rng: np.random.Generator, count: int) -> list[np.ndarray]:
    """Pieces of the PHOTOGRAPHS, large and small."""
    folder = Path(str(distribution("scikit-image").locate_file("skimage/data")))
    greys = [to_grey(read_picture(folder / name)) for name in PHOTOGRAPHS]
    pieces = []
    for index in rng.integers(len(greys), size=count):
        height, width = greys[index].shape
        size = min(height, width) * rng.uniform(0.4, 1)
        x, y = rng.uniform(size / 2, [width - size / 2, height - size / 2])
        pieces.append(crop(greys[index], Box(x, y, size), clutter.SIDE))
    return pieces


def surroundings(rng: np.random.Generator, table: pd.DataFrame) -> list[np.ndarray]:
    """The pictures of some `faces`, with drawn clutter in place of every head."""
    pictures = []
    for file, rows in table.groupby("file"):
        grey = to_grey(read_picture(file))
        covered = np.zeros(grey.shape, np.float32)
        for box in rows["box"]:
            cv2.circle(covered, (int(box.x), int(box.y)), int(0.7 * box.size), 1, -1)
        grey = grey + cv2.blur(covered, (15, 15)) * (
            cv2.resize(clutter.scene(rng), grey.shape[::-1]) - grey.astype("f")
        )
        square = clutter.SIDE, clutter.SIDE
        pictures.append(cv2.resize(grey, square, interpolation=cv2.INTER_AREA).astype(np.uint8))
    return pictures


def lures(backgrounds: np.ndarray, finder: HeadFinder) -> np.ndarray:
    """The places in the backgrounds that a finder most nearly takes for heads, cut out upright."""
    found = []
    for index, grey in enumerate(backgrounds):
        for place in finder.candidates(grey, grey.size, POSSIBLE, np.sqrt(2))[:8]:
            head = finder.settle(grey, place, close=0.08)
            found.append((head.score, index, head.place if head.score > LEAST_SCORE else place))
    zoom = nn.MARGIN * LURE / nn.PATCH
    best = sorted(found, reverse=True)[: len(backgrounds)]
    return np.array([crop(backgrounds[i], at.box.scaled(zoom), LURE, at.lean) for _, i, at in best])
