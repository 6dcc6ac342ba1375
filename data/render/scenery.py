"""What is behind the people, and how they are lit."""

import cv2
import numpy as np

from data.render.geometry import rotation
from data.render.people import Person, skin_colour
from data.render.studio import Light


def lamps(
    person: Person, side: float = 30, harsh: float = 0.6, gain: float = 1, warmth: float = 0.05
) -> Light:
    """Portrait lighting with the key `side` degrees to image-left."""
    gain *= (0.34 / skin_colour(person.skin).mean()) ** 0.25
    colour, soft = gain * np.exp(warmth * np.array([1, 0, -1.2])), 0.55 * (1 - harsh)
    key, fill = rotation(side, 30)[:, 2], rotation(-2 * side, 5)[:, 2]
    return Light(key, 1.4 * harsh * colour, fill, soft * colour, soft * colour, softness=0.007)


def blue_screen(rng: np.random.Generator, width: int, height: int, gain: float) -> np.ndarray:
    """A cloth with soft folds, brighter in the middle."""
    y, x = np.mgrid[-1 : 1 : height * 1j, -1 : 1 : width * 1j]
    folds = cv2.resize(rng.normal(size=(3, 16)), (width, height), interpolation=cv2.INTER_CUBIC)
    shade = gain**0.45 * (1 - 0.1 * x**2 - 0.05 * y**2 + 0.02 * folds)
    return np.clip(shade[..., None] * (38, 74, 186), 0, 255).astype(np.uint8)


def room(rng: np.random.Generator, wall: tuple[int, int, int]) -> np.ndarray:
    """A 640 x 480 study, a little out of focus: books, a window, pictures and a plant."""
    picture = np.full((480, 640, 3), wall, np.uint8)

    def block(x: float, y: float, w: float, h: float, colour: object) -> None:
        corners = (int(x), int(y)), (int(x + w), int(y + h))
        cv2.rectangle(picture, *corners, np.array(colour, float).tolist(), cv2.FILLED)
        cv2.rectangle(picture, *corners, (0.6 * np.array(colour)).tolist())

    def dye() -> np.ndarray:
        return rng.uniform(70, 220) * rng.uniform(0.45, 1.1, 3)

    block(8, 10, 210, 470, (62, 44, 32))
    for shelf in range(100, 500, 92):
        x = 16.0
        while x < 195:
            w, h = rng.uniform([7, 48], [19, 76])
            block(x, shelf - h, w, h, dye())
            block(x + 2, shelf - 0.8 * h, w - 4, rng.uniform(3, 14), (215, 205, 180))
            x += w + 25 * (rng.random() < 0.1)
        block(8, shelf, 210, 9, (150, 110, 72))
    for x, y, w, h in (
        (245, 35, 90, 115),
        (352, 60, 75, 60),
        (250, 180, 70, 90),
        (345, 150, 85, 110),
    ):
        block(x, y, w, h, (45, 38, 34))
        art = cv2.resize(rng.uniform(0.4, 1.3, (6, 5, 1)) * dye(), (w - 12, h - 12))
        picture[y + 6 : y + h - 6, x + 6 : x + w - 6] = np.clip(art, 0, 255)
    block(462, 20, 170, 270, (238, 236, 230))
    for x, y in (472, 30), (551, 30), (472, 160), (551, 160):
        block(x, y, 71, 120, (205, 225, 244))
    for y in range(30, 130, 9):
        block(468, y, 158, 4, (226, 222, 210))
    block(225, 395, 415, 85, (120, 86, 58))
    block(545, 335, 56, 62, (168, 92, 62))
    for x, y, tilt, shade in rng.normal([572, 280, 90, 1], [27, 32, 45, 0.2], (70, 4)):
        leaf = (shade * np.array([58, 104, 52])).tolist()
        cv2.ellipse(picture, (int(x), int(y)), (19, 6), tilt, 0, 360, leaf, cv2.FILLED)
    shade = cv2.resize(rng.uniform(0.72, 1, (3, 4)), (640, 480))[..., None]
    return cv2.GaussianBlur((picture * shade).astype(np.uint8), (0, 0), 1.4)
