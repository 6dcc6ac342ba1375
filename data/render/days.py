"""One person on several days, so that a network must learn what stays the same in a face."""

from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np

from data.render.donors import Donors
from data.render.figure import Figure
from data.render.people import Person, lookalike, random_outfit, random_person
from data.render.shots import shoot
from data.render.stream import FIRST_PERSON, random_light, random_pose
from data.render.studio import Camera

DAYS, VIEWS = 3, 3
SPREAD = 0.35  # of the face's controls, from person to person
CHANGES = {"hair": 0.35, "hair_colour": 0.15, "beard": 0.2}  # the chance of each on a new day


def born(number: int, related: bool, **age: float) -> Person:
    """If people are `related`, numbers 2n and 2n + 1 share their looks and half of their shape."""
    elder = random_person(100 * FIRST_PERSON + number - number % 2 * related, SPREAD, **age)
    if related and number % 2:
        return lookalike(elder, 100 * FIRST_PERSON + number, SPREAD)
    return elder


def on_another_day(rng: np.random.Generator, number: int, related: bool) -> Person:
    """Older or younger, a little changed in shape, and perhaps with other hair or another beard."""
    person = born(number, related)
    age = max(person.age + rng.normal(0, 4), 10)
    aged = born(number, related, age=age)
    model = random_person(int(rng.integers(2**31)), male=person.male, age=age, skin=person.skin)
    looks = {
        name: getattr(model if rng.random() < chance else person, name)
        for name, chance in CHANGES.items()
    }
    shape = {name: weight * rng.normal(1, 0.1) for name, weight in aged.shape.items()}
    skin = np.clip(person.skin + rng.normal(0, 0.04), 0, 1)
    return replace(aged, shape=shape, skin=skin, **looks)


def pictures(
    number: int, pixels: int, boxes: float, donors: Donors | None, related: bool
) -> Iterator[np.ndarray]:
    """Yield DAYS x VIEWS upright RGBA pictures of a person, each so many face `boxes` wide.

    With `donors`, the person wears a face that is blended from real ones.
    """
    rng = np.random.default_rng([number, 6])
    person = born(number, related)
    face = donors.new_face(rng) if donors else None
    glasses = random_outfit(rng).glasses
    for _ in range(DAYS):
        outfit = random_outfit(rng)
        outfit = replace(outfit, glasses=glasses) if rng.random() < 0.5 else outfit
        today = on_another_day(rng, number, related)
        figure = Figure(today, outfit, locks=int(rng.integers(120, 180)))
        for _ in range(VIEWS):
            if donors and face is not None:
                figure.uniforms["portrait"] = donors.skin(rng, face)
            pose = random_pose(rng, tilt=0.55, turn=95)
            if rng.random() < 0.4:  # most photos are taken from the front
                pose = random_pose(rng, tilt=0.55, turn=35)
            camera = Camera(pixels, pixels, pixels / boxes * -pose.centre[2] / figure.size)
            picture = shoot(figure, pose, random_light(rng, person), camera, oversample=1.5)
            yield cv2.cvtColor(picture, cv2.COLOR_mRGBA2RGBA)
