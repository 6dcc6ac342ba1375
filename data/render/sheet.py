"""Draw the contact sheet: `python -m data.render.sheet` writes docs/people.jpg."""

import cv2
import numpy as np

from data.render import cast
from data.render.figure import Figure
from data.render.filming import Scene
from data.render.geometry import rotation
from data.render.people import Outfit
from data.render.scenery import blue_screen, lamps
from data.render.sets import SHIRTS
from data.render.shots import Pose
from data.render.studio import Camera

ROWS = [["b09", "b02", "b07", "b12", "b03", "b17"], ["b08", "b11", "b05", "b06", "b10", "b01"]]


def portrait(who: str, yaw: float, shirt: int) -> np.ndarray:
    person = cast.person(who)
    figure = Figure(person, Outfit(shirt, SHIRTS[shirt % len(SHIRTS)], cast.glasses(who)), 1500)
    smile = {"mouthSmile": 0.6, "cheekSquint": 0.3}
    centre = np.array([0, 0, -14]) + 0.6 * rotation(yaw)[:, 2] * (1, 0, 0)
    pose = Pose(rotation(yaw), rotation(0.3 * yaw), centre, smile)
    screen = blue_screen(np.random.default_rng(shirt), 540, 680, 1)
    scene = Scene(figure, [pose], [lamps(person)], Camera(540, 680, 2400), screen)
    return cv2.resize(next(scene.frames()), (270, 340), interpolation=cv2.INTER_AREA)


def main() -> None:
    yaws = [-80, -45, -12, 12, 45, 80]
    rows = [
        np.hstack([portrait(who, yaws[k], k + 3 * r) for k, who in enumerate(row)])
        for r, row in enumerate(ROWS)
    ]
    cv2.imwrite("docs/people.jpg", np.vstack(rows)[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 88])


if __name__ == "__main__":
    main()
