"""Complexion, beard and neckline, painted on the base mesh's vertices."""

import numpy as np

from data.render.geometry import ramp
from data.render.hair import azimuth
from data.render.makehuman import bust, mask
from data.render.people import Person, skin_colour


def spot(centre: tuple[float, ...], size: tuple[float, ...]) -> np.ndarray:
    """Return a soft patch on both sides of the face: 1 at `centre`."""
    offsets = (abs(bust().skin) - np.array(centre, "f4")) / np.array(size, "f4")
    return np.exp(-np.einsum("ij,ij->i", offsets, offsets))


def complexion(person: Person) -> np.ndarray:
    """Return linear RGB for each skin vertex."""
    rng = np.random.default_rng([person.seed, 3])
    makeup = 0 if person.male else rng.random() ** 2
    flush, lips = rng.uniform(0.2, 0.9), ramp(0.35, 0.9, mask("lips"))
    tints = [
        (spot((0.45, 6.95, 1.3), (0.22, 0.2, 0.4)) * flush, (1, 0.76, 0.76)),  # cheeks
        (spot((0, 6.92, 1.65), (0.17, 0.15, 0.2)) * flush, (1, 0.78, 0.76)),  # nose
        (mask("ears") * 0.7, (0.95, 0.72, 0.7)),
        (spot((0.26, 7.2, 1.38), (0.17, 0.08, 0.2)) * rng.uniform(0.2, 0.9), (0.6, 0.55, 0.6)),
        (spot((0.3, 7.36, 1.4), (0.2, 0.07, 0.2)) * rng.uniform(0.3, 0.8), (0.6, 0.52, 0.52)),
        (ramp(0.3, 0.8, spot((0.32, 7.3, 1.36), (0.18, 0.08, 0.3))) * makeup, (0.35, 0.3, 0.3)),
        (ramp(0.5, 0.8, spot((0.31, 7.29, 1.36), (0.17, 0.065, 0.3))), (0.55, 0.38, 0.36)),
        (spot((0.085, 6.86, 1.54), (0.04, 0.035, 0.06)), (0.2, 0.1, 0.1)),  # nostrils
        (
            lips * rng.uniform(0.6, 1),
            np.array([0.8, 0.48, 0.5]) * (1 - 0.4 * makeup) ** np.r_[1, 2, 2],
        ),
        (spot((0, 6.61, 1.48), (0.4, 0.014, 0.3)) * 0.8, (0.35, 0.2, 0.2)),  # where lips meet
        (mask("inside-mouth"), (0.5, 0.15, 0.15)),
    ]
    colour = skin_colour(person.skin) * rng.uniform(0.95, 1.05, 3) * np.ones_like(bust().skin)
    for amount, tint in tints:
        colour *= 1 + amount[:, None] * (np.array(tint) - 1)
    return colour


def beard(person: Person) -> np.ndarray:
    """Return how densely the beard covers each skin vertex, 0 to 1."""
    rng = np.random.default_rng([person.seed, 4])
    skin = bust().skin
    x, y, z = abs(skin).T
    cheek = np.interp(x, [0.12, 0.3, 0.55, 0.7], [6.79, 6.73, 6.76, 7.1]) + rng.normal(0, 0.015)
    area = (
        ramp(0.04, -0.08, y - cheek) * ramp(6.25, 6.5, y + 0.35 * z) * ramp(84, 70, azimuth(skin))
    )
    area *= ramp(0.5, 0.1, mask("lips")) * (1 - mask("ears")) * (1 - mask("inside-mouth"))
    area *= 1 - 0.8 * spot((0.16, 6.47, 1.47), (0.1, 0.07, 0.2))
    middle = ramp(0.38, 0.27, x) * ramp(0.9, 1.15, z)
    return (
        area
        * {
            "none": rng.uniform(0, 0.16) * (person.male and person.age > 19),
            "stubble": rng.uniform(0.25, 0.5),
            "moustache": 0.1 + 0.85 * middle * ramp(6.56, 6.64, y),
            "goatee": 0.1 + 0.8 * middle,
            "full": rng.uniform(0.7, 1),
        }[person.beard]
    )


def neckline(points: np.ndarray, scoop: float) -> np.ndarray:
    """Return how far `points` lie below the edge of the shirt."""
    x, y, z = points.T
    dip = scoop * ramp(0.2, 0.7, z) * np.clip(1 - abs(x) / 0.65, 0, 1)
    return 6.0 - 0.42 * np.minimum(z, 0.9) + np.maximum(abs(x) - 0.6, 0) - dip - y
