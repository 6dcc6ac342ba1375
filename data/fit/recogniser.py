"""Fit the built-in face network: `python -m data.fit.recogniser`, with WORKBENCH_DATA set.

It makes describer.onnx and describer.json in data/models and, for measuring, in data/folds. Fit the
trackers first.
"""

import json
import os
from concurrent.futures import ProcessPoolExecutor
from copy import deepcopy
from functools import partial
from itertools import islice
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import torch
from torch import nn as layers

from data.fit import describer, identities, networks
from data.fit.identities import Identity
from data.fit.stages import one_thread
from data.render.days import DAYS
from workbench.gallery import find_faces
from workbench.recognition.align import PIXELS, align
from workbench.recognition.descriptor import Strangers, describe
from workbench.recognition.networks import FaceNetwork

BATCH = 500  # rendered people
# The network learns from the first batches while later ones are rendered. Each round has so many
# batches, so many steps, and this learning rate.
ROUNDS = [(12, 4000, 1e-2), (20, 3500, 7e-3), (24, 3600, 4e-3), (24, 9000, 4e-3), (24, 6000, 3e-3)]
LOOKALIKES = 12, 16  # batches whose pairs wear no real face, and so truly look alike
RENDERED, LONDON, PORTRAITS = 0.85, 0.06, 0.09  # their shares of the pictures that it sees
DATA = Path(__file__).parents[1]


def render(outside: Path, people: int, batch: int) -> list[Identity]:
    """Three batches in four wear blends of real faces. Later rounds bring look-alikes."""
    donors = identities.donors(outside) if batch % 4 else None
    numbers = range(batch * people, (batch + 1) * people)
    return identities.rendered(numbers, donors, related=batch >= ROUNDS[0][0])


@torch.no_grad()
def vectors(net: layers.Module, people: list[Identity]) -> list[np.ndarray]:
    """What a whole network makes of each person's pictures, as they are."""
    found = []
    for person in people:
        faces = np.array([*map(align, identities.on_grey(person.pictures), person.landmarks)])
        found.append(net(torch.from_numpy(faces).permute(0, 3, 1, 2).float()).numpy())
    return found


def scatter(rows: np.ndarray) -> np.ndarray:
    """How rows (n, d) spread about 0, as a covariance (d, d) whose variances add up to 1."""
    return rows.T @ rows / np.sum(rows**2)


def within(people: list[np.ndarray]) -> np.ndarray:
    """The `scatter` of each person's vectors about their own mean."""
    return scatter(np.concatenate([each - each.mean(axis=0) for each in people]))


def shared(lookalikes: list[np.ndarray]) -> np.ndarray:
    """The `scatter` of what look-alikes have in common. People 2n and 2n + 1 are a pair."""
    people = np.array([each.mean(axis=0) for each in lookalikes])
    people -= people.mean(axis=0)
    together = people[::2].T @ people[1::2]
    variances, directions = np.linalg.eigh(together + together.T)
    return scatter((directions * np.sqrt(variances.clip(0))).T)


def whitened(
    net: layers.Sequential, lookalikes: list[Identity], *sets: list[Identity]
) -> layers.Sequential:
    """The network as it ships: it takes the usual aligned face, and its last layer is whitened.

    Whitening damps four kinds of direction equally: those in which many people differ alike, such
    as skin tone, those in which one person varies from picture to picture, and from day to day, and
    those that look-alikes share. In the first two, each of the `sets` of people counts equally.
    """
    whole = layers.Sequential(layers.AvgPool2d(2), networks.Standardise(), *net).eval()
    groups, pairs = [vectors(whole, people) for people in sets], vectors(whole, lookalikes)
    everyone = [np.concatenate(group) for group in groups]
    mean = np.mean([each.mean(axis=0) for each in everyone], axis=0)
    scatters = [
        np.mean([scatter(each - mean) for each in everyone], axis=0),
        np.mean([within(group) for group in groups], axis=0),
        within([each.reshape(DAYS, -1, len(mean)).mean(axis=1) for each in pairs]),
        shared(pairs),
    ]
    variances, directions = np.linalg.eigh(len(mean) * np.mean(scatters, axis=0))
    whitening = torch.from_numpy(directions / np.sqrt(variances + 0.1)).float()

    # The last two layers and the whitening are all linear, so one layer can do the work of three.
    last = layers.Linear(networks.FLAT, len(mean))
    with torch.no_grad():
        at_zero = net[-2:](torch.zeros(1, last.in_features))[0]
        last.weight.copy_(((net[-2:](torch.eye(last.in_features)) - at_zero) @ whitening).T)
        last.bias.copy_((at_zero - torch.from_numpy(mean)) @ whitening)
    return layers.Sequential(*list(whole)[:-2], last).eval()


def strangers(file: Path, outside: Path) -> Strangers:
    """Between the CMU people, who are new to the network, and share one room and one camera."""
    network = FaceNetwork(file)
    photos = [sorted(folder.glob("*_open.pgm")) for folder in sorted(outside.glob("cmu_faces/*"))]
    return Strangers.among(describe(network, find_faces(own)) for own in photos if own)


def save(net: layers.Sequential, outside: Path, *sets: list[Identity]) -> None:
    """Whiten by the `sets`, and by Pointing'04 as ordinary video. A fold sees only its half."""
    table = identities.pointing04(outside)
    odd, even = (identities.real(table[table["half"] == half]) for half in (1, 0))
    for folder, people in {"models": odd + even, "folds/0": even, "folds/1": odd}.items():
        file = DATA / folder / "describer.onnx"
        networks.export(whitened(net, *sets, people), file, channels=3, side=PIXELS)
        file.with_suffix(".json").write_text(json.dumps(strangers(file, outside)._asdict()) + "\n")


def main(outside: Path, size: float = 1) -> None:
    os.environ["LP_NUM_THREADS"] = "0"  # Mesa's renderer
    one_thread()
    table = identities.real_faces(outside).query("not kept_back")
    london = identities.real(table.query("set == 'london'"))
    portraits = identities.real(table.query("set != 'london'"))
    torch.manual_seed(0)
    net = networks.new_describer()
    drawn: list[Identity] = []
    with ProcessPoolExecutor(2, get_context("spawn"), one_thread) as pool:
        people = 2 * round(BATCH * size / 2)
        batches = pool.map(partial(render, outside, people), range(ROUNDS[-1][0]))
        for count, steps, rate in ROUNDS:
            for batch in islice(batches, count - len(drawn) // people):
                drawn += batch
            sets = [(drawn, RENDERED), (london, LONDON), (portraits, PORTRAITS)]
            earlier = deepcopy(net.state_dict())
            describer.learn(net, sets, round(steps * size), rate)
    describer.average(net, earlier, sets)
    lookalikes = [one for n in LOOKALIKES for one in drawn[n * people : (n + 1) * people]]
    save(net, outside, lookalikes, drawn[: 5 * people : 4], london + portraits)


if __name__ == "__main__":
    main(Path(os.environ["WORKBENCH_DATA"]))
