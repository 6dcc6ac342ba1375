"""Teach a network to give two pictures of one person nearly the same vector."""

import numpy as np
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


def learn(
    net: layers.Sequential, sets: list[tuple[list[Identity], float]], steps: int, rate: float
) -> None:
    """Train on sets of people, each with its share of a batch.

    A picture must pick out its person twice: among the batch's other pictures, which is quick to
    learn, and among everyone's `centres`, where the near misses are.
    """
    rng = np.random.default_rng(steps)
    people = [person for some, _ in sets for person in some]
    chances = np.concatenate([np.full(len(some), share / len(some)) for some, share in sets])
    net.eval()
    with torch.no_grad():
        batches = [people[start : start + PEOPLE] for start in range(0, len(people), PEOPLE)]
        centres = torch.cat([describe(net, rng, batch) for batch in batches]).requires_grad_()

    def loss() -> Tensor:
        chosen = rng.choice(len(people), PEOPLE, replace=False, p=chances / chances.sum())
        twice = np.tile(np.sort(chosen), 2)  # so that real people share cameras with real people
        vectors = describe(net, rng, [people[number] for number in twice])
        with networks.quickly(True):
            to_centres = vectors @ normalize(centres).T
        to_pictures = (vectors @ vectors.T).fill_diagonal_(-1)
        partners = torch.arange(2 * PEOPLE).roll(PEOPLE)
        owners = torch.from_numpy(twice)
        return margin_loss(to_pictures, partners) + margin_loss(to_centres.float(), owners)

    networks.train(net, loss, steps, rate, centres)
