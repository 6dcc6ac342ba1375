"""Teach a network to give two pictures of one person nearly the same vector."""

import numpy as np
import pandas as pd
import torch
from torch import Tensor
from torch import nn as layers
from torch.nn.functional import cross_entropy, normalize

from data.fit import networks
from data.fit.identities import Identity
from data.fit.photographs import photograph
from data.fit.props import Rng

PEOPLE = 128  # in a batch, each in two pictures
SCALE = 22.0  # turns cosines into log-odds
MARGIN = 0.1  # of cosine, by which the right answer must win

Sets = list[tuple[list[Identity], float]]  # people, and their share of a batch


def describe(net: layers.Sequential, rng: Rng, people: list[Identity]) -> Tensor:
    """The unit vector of a random photograph of each of some people."""
    views = rng.integers([len(person.pictures) for person in people])
    pictures = [person.pictures[view] for person, view in zip(people, views, strict=True)]
    landmarks = [person.landmarks[view] for person, view in zip(people, views, strict=True)]
    faces = networks.Standardise()(photograph(rng, pictures, np.array(landmarks)))
    with networks.quickly(net.training):
        return normalize(net(faces.contiguous(memory_format=torch.channels_last)).float())


def margin_loss(cosines: Tensor, right: Tensor) -> Tensor:
    """CosFace (Wang et al., 2018): each row's `right` column must beat the rest by the MARGIN."""
    cosines = cosines.scatter_add(1, right[:, None], torch.full((len(right), 1), -MARGIN))
    return cross_entropy(SCALE * cosines, right)


def with_rivals(rng: Rng, centres: Tensor, chances: np.ndarray) -> np.ndarray:
    """The numbers of a batch's PEOPLE. Each who is drawn brings the one who is most like them."""
    drawn = np.sort(rng.choice(len(chances), PEOPLE // 2, replace=False, p=chances))
    with torch.no_grad(), networks.quickly(True):
        likeness = centres[drawn] @ centres.T
    likeness[:, drawn] = -1
    pairs = np.column_stack([drawn, likeness.argmax(1).numpy()])  # neighbours share a camera
    spares = rng.permutation(len(chances))[: 2 * PEOPLE]  # for when two have the same rival
    return pd.unique(np.append(pairs, spares))[:PEOPLE]


def mixed(sets: Sets) -> tuple[list[Identity], np.ndarray]:
    """Everyone, and each one's chance of being drawn."""
    people = [person for some, _ in sets for person in some]
    chances = np.concatenate([np.full(len(some), share / len(some)) for some, share in sets])
    return people, chances / chances.sum()


@torch.no_grad()
def average(net: layers.Sequential, earlier: dict[str, Tensor], sets: Sets) -> None:
    """Move half way back to earlier weights, which evens out the luck of the last steps."""
    net.load_state_dict({name: (now + earlier[name]) / 2 for name, now in net.state_dict().items()})
    rng, (people, chances) = np.random.default_rng(0), mixed(sets)
    net.train()
    for _ in range(60):  # The batch normalisations must measure their inputs again.
        describe(net, rng, [people[n] for n in rng.choice(len(people), 2 * PEOPLE, p=chances)])
    net.eval()


def learn(net: layers.Sequential, sets: Sets, steps: int, rate: float) -> None:
    """Train on sets of people.

    A picture must pick out its person twice: among the batch's other pictures, which is quick to
    learn, and among everyone's `centres`, where the near misses are.
    """
    rng = np.random.default_rng(steps)
    people, chances = mixed(sets)
    net.eval()
    with torch.no_grad():
        batches = [people[start : start + PEOPLE] for start in range(0, len(people), PEOPLE)]
        centres = torch.cat([describe(net, rng, batch) for batch in batches]).requires_grad_()

    def loss() -> Tensor:
        unit = normalize(centres)
        twice = np.tile(with_rivals(rng, unit, chances), 2)
        vectors = describe(net, rng, [people[number] for number in twice])
        with networks.quickly(True):
            to_centres = vectors @ unit.T
        to_pictures = (vectors @ vectors.T).fill_diagonal_(-1)
        partners = torch.arange(2 * PEOPLE).roll(PEOPLE)
        owners = torch.from_numpy(twice)
        return margin_loss(to_pictures, partners) + margin_loss(to_centres.float(), owners)

    networks.train(net, loss, steps, rate, centres)
