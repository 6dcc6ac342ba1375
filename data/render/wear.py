"""Glasses, hats and collars, cut to fit the base mesh."""

import numpy as np

from data.render.geometry import Part, ramp, sheets, unit
from data.render.hair import CENTRE, radius
from data.render.people import linear

BRIM = 7.5  # height of a hat's edge above the ears


def tube(path: np.ndarray, thickness: float, colour: np.ndarray) -> Part:
    along = unit(np.gradient(path, axis=0))
    across = unit(np.cross(along, [0.1, 0.3, 1] if np.ptp(path[:, 2]) < 0.5 else [0, 1, 0]))
    turn = np.linspace(0, -2 * np.pi, 6)[:, None, None]
    ring = np.cos(turn) * across + np.sin(turn) * np.cross(across, along)
    part = Part("solid", *sheets(path + thickness * ring), colour, (0.6, 0, 0, 0))
    part.normal = ring.reshape(-1, 3)
    return part


def glasses(dark: bool, rng: np.random.Generator) -> list[Part]:
    wide, tall = rng.uniform(0.23, 0.28), rng.uniform(0.13, 0.21) + 0.03 * dark
    square, thickness = rng.uniform(0.5, 0.95), rng.choice([0.008, 0.012, 0.02, 0.028])
    colour = linear([(20, 20, 22), (60, 34, 22), (30, 30, 40), (165, 155, 135)][rng.integers(4)])
    opacity = rng.uniform(0.75, 0.98) if dark else rng.uniform(0.03, 0.12)
    turn = np.linspace(0, 2 * np.pi, 25)
    u, v = (np.sign(c) * abs(c) ** square for c in (np.cos(turn), np.sin(turn)))
    x, y = 0.08 + wide + wide * u * (0.96 + 0.06 * v), 7.26 + tall * v
    rim = np.column_stack([x, y, 1.62 - 0.3 * x**2 + 0.1 * (y - 7.26)])
    arm = np.array(
        [rim[1], [0.71, 7.33, 1.42], [0.77, 7.35, 0.9], [0.77, 7.35, 0.5], [0.73, 7.15, 0.3]]
    )
    bridge = np.array([rim[11], [0.04, 7.34, 1.63], [0, 7.345, 1.635]])
    lens = np.stack([rim, np.broadcast_to(rim.mean(0) + [0, 0, 0.02], rim.shape)])
    parts = []
    for side in np.array([[1, 1, 1], [-1, 1, 1]]):
        parts += [tube(path * side, thickness, colour) for path in (rim, arm, bridge)]
        parts.append(Part("lens", *sheets(lens * side), (0.004,) * 3, (opacity, 0, 0, 0)))
    return parts


def hat(peaked: bool, rng: np.random.Generator) -> list[Part]:
    colour = linear(rng.uniform(25, 220) * rng.uniform(0.5, 1, 3))
    around, down = np.linspace(0, 2 * np.pi, 33), np.linspace(0.01, 1, 9)[:, None]
    polar = down * (1.55 - rng.uniform(0.2, 0.33) * np.cos(around))
    x, z = np.sin(polar) * np.sin(around), np.sin(polar) * np.cos(around)
    outward = np.stack([x, np.cos(polar), z], -1)
    dome = CENTRE + outward * (radius(outward) + 0.1 + 0.1 * (1 - down))[..., None]
    pieces = [dome]
    if peaked:
        edge = np.roll(dome[-1, :-1], 6, 0)[:13]
        reach = np.sin(np.linspace(0, np.pi, 13))[:, None] ** 0.7 * [
            0,
            rng.uniform(-0.15, 0.1),
            0.65,
        ]
        pieces.append(np.stack([edge, edge + reach]))
    return [Part("solid", *sheets(piece), colour, (0.02, 1, 0, 0)) for piece in pieces]


def collar(colour: np.ndarray, opening: float) -> Part:
    """Return a band that stands round the neck and folds down, open in front by `opening` rad."""
    around = np.linspace(opening, 2 * np.pi - opening, 25)
    out, up = np.array([[0, 0.02, 0.08, 0.17, 0.24], [-0.1, 0.17, 0.18, 0.02, -0.17]])[..., None]
    x, z = (0.53 + out) * np.sin(around), 0.24 + (0.52 + out) * np.cos(around)
    y = 6.02 - 0.42 * z + up - 0.2 * opening * ramp(0.5, 1, np.cos(around))
    return Part("solid", *sheets(np.stack([x, y, z], -1)), colour, (0.02, 1, 0, 0), (0.1,))
