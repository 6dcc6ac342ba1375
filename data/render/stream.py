"""Any number of random people, poses and lights with exact labels, for fitting models."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from data.render.figure import Figure
from data.render.geometry import rotation, unit
from data.render.people import Person, random_outfit, random_person, skin_colour
from data.render.shots import Pose, face_box, landmarks, shoot
from data.render.studio import Camera, Light

FIRST_PERSON = 1_000_000  # the bundled people have smaller numbers
EXPRESSIONS = [  # chance, and the face units at their strongest
    (0.35, {"mouthSmile": 0.9, "cheekSquint": 0.5, "eyeSquint": 0.3}),
    (0.25, {"jawOpen": 0.4, "mouthUpperUp": 0.3, "mouthLowerDown": 0.3}),
    (0.15, {"browInnerUp": 0.8, "browOuterUp": 0.8, "eyeWide": 0.5}),
    (0.15, {"browDown": 0.8, "mouthFrown": 0.4, "noseSneer": 0.2}),
    (0.1, {"eyeBlink": 1.0}),
    (0.3, {"eyeWide": 0.3}),
    (0.08, {"mouthPucker": 0.7}),
    (0.08, {"mouthPress": 0.8, "mouthStretch": 0.5}),
    (0.06, {"mouthLeft": 0.4}),
    (0.06, {"mouthRight": 0.4}),
]


@dataclass(frozen=True)
class Sample:
    image: np.ndarray  # (pixels, pixels, 4) uint8 RGBA, straight alpha
    box: tuple[float, float, float]  # the face's centre x and y, and side, in pixels
    rotation: np.ndarray  # (3, 3) the head's axes as columns, relative to the camera's ray
    person: int
    skin: float  # 0 lightest to 1 darkest
    hair: str
    day: int  # a person's outfit and light change from day to day
    landmarks: np.ndarray  # (5, 2) pixels: the eyes, the nose and the corners of the mouth


def random_light(rng: np.random.Generator, person: Person) -> Light:
    """Draw a light from flat to harsh, exposed partly for the skin as a camera would."""
    harsh, fill = rng.uniform(0.05, 0.9), rng.uniform(0, 0.5)
    key = rotation(rng.normal(0, 55), np.clip(rng.normal(28, 28), -40, 85))[:, 2]
    gain = rng.uniform(0.6, 1.35) * (0.45 / skin_colour(person.skin).mean()) ** rng.uniform(
        0.1, 0.7
    )
    warmth = gain * np.exp(rng.normal(0, 0.1, (3, 1)) * [1, 0, -1.3])
    return Light(
        key=key,
        key_colour=warmth[0] * harsh * 1.4,
        fill=unit(rng.normal([0, 0.2, 0.6], 0.7)),
        fill_colour=warmth[1] * (1 - harsh) * fill * 1.5,
        sky_colour=warmth[2] * (1 - harsh) * (1 - fill),
        sky_slope=rng.normal([0, 0.55, 0.2], 0.35),
        softness=rng.uniform(0.003, 0.016),
    )


def random_pose(rng: np.random.Generator, tilt: float, turn: float) -> Pose:
    anywhere = rng.random() < 0.65
    yaw = rng.uniform(-turn, turn) if anywhere else np.clip(rng.normal(0, 30), -turn, turn)
    spread = [30, 25] if rng.random() < 0.35 else [15, 9]
    pitch, roll = tilt * np.clip(rng.normal(0, spread), -60, 60)
    twist = np.clip(yaw * rng.uniform(0, 1.1) + rng.normal(0, 15), -72, 72)
    body = rotation(yaw - twist, pitch * rng.uniform(0, 0.6), roll * rng.uniform(0.1, 0.7))
    units: dict[str, float] = {}
    for chance, expression in EXPRESSIONS:
        if rng.random() < chance:
            strength = rng.uniform(0.2, 1)
            units |= {name: strength * most for name, most in expression.items()}
    gaze = rng.normal(0, [13, 8]) + rng.choice([-0.6, 0, 0, 0.2]) * np.array([yaw, pitch])
    across, up = np.clip(gaze, [-32, -22], [32, 18])
    centre = np.array([0, 0, -4 * 6.25 ** rng.random()])
    return Pose(rotation(yaw, pitch, roll), body, centre, units, (across, up))


def samples(
    seed: int,
    count: int,
    pixels: int = 128,
    *,
    views: int = 8,
    days: int = 1,
    steady: bool = False,
    tilt: float = 1,
    turn: float = 105,
    ages: tuple[float, float] | None = None,
    portraits: Sequence[np.ndarray] = (),
) -> Iterator[Sample]:
    """Yield `count` pictures, each about 2.2 face boxes wide. No two seeds share a person.

    Each person is seen in `views` poses on each of `days` days. A new day brings new clothes,
    glasses and hat. The light changes with every view, or only with the day if `steady`.
    `tilt` scales pitch and roll, and `turn` is the greatest yaw. `ages` is a range of years to
    draw from. With `portraits`, from `portrait.skin_map`, the people wear those faces in turn.
    """
    rng = np.random.default_rng(seed)
    for index in range(count):
        number, day = divmod(index // views, days)
        if index % views == 0:
            fixed: dict = {"age": rng.uniform(*ages)} if ages else {}
            person = random_person(FIRST_PERSON * (seed + 1) + number, **fixed)
            figure = Figure(person, random_outfit(rng), locks=2 * pixels)
            if portraits:
                figure.uniforms["portrait"] = portraits[number % len(portraits)]
        if index % views == 0 or not steady:
            light = random_light(rng, person)
        pose = random_pose(rng, tilt, turn)
        if portraits:  # a photograph brings its own expression
            pose = replace(pose, units={}, gaze=(0, 0))
        focal = pixels / 2.2 * -pose.centre[2] / figure.size
        camera = Camera(pixels, pixels, focal, rng.normal(0, 0.01 * pixels, 2))
        picture, box = shoot(figure, pose, light, camera), face_box(figure, pose, camera)
        image = cv2.cvtColor(picture, cv2.COLOR_mRGBA2RGBA)
        points = landmarks(figure, pose, camera)
        yield Sample(image, box, pose.head, person.seed, person.skin, person.hair, day, points)
