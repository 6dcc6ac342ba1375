"""The heads that the networks learn from: rendered people, and the two sets of real ones."""

import re
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
import torch

from data.fit.examples import SIDE, Heads, yaw_of
from data.fit.networks import NOSE, run
from data.render.stream import samples
from workbench.heads import network as nn
from workbench.heads.boxes import Box, crop, to_grey
from workbench.heads.finder import HeadFinder
from workbench.media.pictures import read_picture
from workbench.yaw.templates import unit_length

CONTEXT = 2.2  # a stored picture's side over its box's


def rendered(seed: int, count: int) -> Heads:
    """Random rendered people, with exact labels."""
    rows = []
    for sample in samples(seed, count, SIDE, views=6):
        opacity = sample.image[..., 3]
        grey = cv2.multiply(cv2.cvtColor(sample.image, cv2.COLOR_RGBA2GRAY), opacity, scale=1 / 255)
        up, nose = sample.rotation[:, 1], sample.rotation[:, 2]
        roll = np.arctan2(-up[0], up[1])
        rows.append((np.dstack([grey, opacity]), sample.box, nose, roll, sample.person))
    return Heads(*map(np.array, zip(*rows, strict=True)))


def model_labelled(
    net: torch.nn.Module, photos: list[tuple[Path, Box]], people: list[int]
) -> Heads:
    """Cut out real heads, and take their exact boxes and poses from an inspector.

    Its answers for each photo and its mirror image are averaged.
    """
    greys = [crop(to_grey(read_picture(f)), box.scaled(CONTEXT), SIDE) for f, box in photos]
    boxes = np.tile([SIDE / 2, SIDE / 2, SIDE / CONTEXT], (len(greys), 1))
    mirror = np.ones(NOSE.stop)
    mirror[[nn.SHIFT_X, nn.ROLL, NOSE.start]] = -1
    for _ in range(3):
        cuts = zip(greys, boxes * [1, 1, nn.MARGIN], strict=True)
        patches = np.array([nn.standardise(crop(g, Box(*box), nn.PATCH)) for g, box in cuts])
        with torch.no_grad():
            out = run(net, patches).numpy() + mirror * run(net, patches[..., ::-1].copy()).numpy()
        out /= 2
        boxes[:, :2] += out[:, [nn.SHIFT_X, nn.SHIFT_Y]] * boxes[:, 2:]
        boxes[:, 2] *= np.exp(out[:, nn.LOG_SIZE])
    pictures = np.stack([greys, np.full_like(greys, 255)], axis=-1)
    return Heads(pictures, boxes, unit_length(out[:, NOSE]), out[:, nn.ROLL], np.array(people))


def pointing04(outside: Path, net: torch.nn.Module, people: range) -> Heads:
    """Some of Pointing'04's people.

    Its angles are nominal and run large, so they are scaled to agree, on the whole, with an
    inspector that learnt from exact angles.
    """
    table = pd.read_csv(outside / "pointing04-boxes.csv")
    table["person"] = table.file.str[6:8].astype(int)
    table = table[table.person.isin(people) & (table.score > 0.7)]
    photos = [
        (outside / "pointing04" / file, Box(x + width / 2, y + height * 0.55, height * 0.95))
        for file, x, y, width, height in table[["file", "x", "y", "width", "height"]].to_numpy()
    ]
    heads = model_labelled(net, photos, table.person.tolist())
    tilt, pan = np.array([re.findall(r"[+-]\d+", file) for file in table.file], int).T
    terms = pd.DataFrame({"product": pan * yaw_of(heads.noses), "square": pan**2})
    sums = terms.groupby(tilt).transform("sum")
    scale = (sums["product"] / sums["square"]).fillna(0).to_numpy()  # least squares at each tilt
    x = -np.sin(np.radians(scale * pan))
    y_and_z = unit_length(heads.noses[:, 1:]) * np.sqrt(1 - x**2)[:, None]
    return replace(heads, noses=np.column_stack([x, y_and_z]))


def cmu_faces(outside: Path, net: torch.nn.Module, finder: HeadFinder) -> Heads:
    """The CMU people whom `finder` finds. They have no angles of their own."""
    files = sorted(outside.glob("cmu_faces/*/*.pgm"))
    photos = [
        (file, max(heads, key=lambda head: head.confidence).box)
        for file in files
        if (heads := finder.find(read_picture(file)))
    ]
    return model_labelled(net, photos, [0] * len(photos))
