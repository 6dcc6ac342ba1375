"""The script of every bundled clip."""

from dataclasses import replace
from pathlib import Path
from zlib import crc32

import cv2
import numpy as np
import pandas as pd

from data.render import cast, gestures
from data.render.acting import Actor
from data.render.figure import Figure
from data.render.filming import Scene, write_csv
from data.render.geometry import rotation
from data.render.people import Outfit
from data.render.scenery import blue_screen, lamps, room
from data.render.shots import Pose
from data.render.studio import Camera

LOCKS = 700
SHIRTS = [
    (150, 52, 48),
    (58, 92, 66),
    (206, 200, 188),
    (52, 50, 50),
    (196, 150, 62),
    (128, 124, 120),
    (120, 78, 56),
]
TRACKING = {  # person, frames, and the yaws that the head passes through
    "a-training": ("a01", 442, [0, 90, -90, 90, -45, 0]),
    "a-same-person": ("a01", 300, [0, -85, 20, 0, 88, 10]),
    "a-other-person": ("a04", 300, [0, 86, -88, -10, -30, 0]),
    "a-unseen": ("a11", 300, [0, -88, 87, -20, 0]),
}
UNUSUAL = {"a-blond": "a12", "a-white-hair": "a13", "a-bald": "a14"}


def seed(name: str) -> int:
    return crc32(name.encode())


def on_white(who: str, actor: Actor, yaw: np.ndarray, **tilt: np.ndarray) -> Scene:
    """Paper A's set-up. The polo neck is whiter than the camera can tell from the wall.

    The lens is long, so that the ray to the face, from which yaw is measured, stays within
    half a degree of the optical axis, from which the overhead markers measure it.
    """
    person = cast.person(who)
    figure = Figure(person, Outfit(seed(who), (900,) * 3, cast.glasses(who), polo_neck=True), 400)
    place = np.array([0, -0.65, -actor.rng.uniform(115, 125)])
    poses = actor.poses(figure, place, yaw, lively=1, **tilt)
    light = lamps(person, actor.rng.normal(0, 8), 0.35, actor.rng.uniform(1.3, 1.5))
    wall = np.full((120, 160, 3), 253, np.uint8)
    return Scene(figure, poses, [light] * len(poses), Camera(160, 120, 3930), wall, 15)


def views(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    tables = []
    for who in cast.NAMES[:10]:
        for yaw in -90, -45, 0, 45, 90:
            scene = on_white(who, Actor(seed(f"{who}{yaw}"), 20, 5), np.full(20, yaw))
            files = [f"{who}_{yaw:+03}_{k:02}.jpg" for k in range(20)]
            for file, frame in zip(files, scene.frames(), strict=True):
                cv2.imwrite(
                    str(folder / file),
                    frame[..., ::-1],
                    [cv2.IMWRITE_JPEG_QUALITY, 80, cv2.IMWRITE_JPEG_OPTIMIZE, 1],
                )
            truth = scene.truth().assign(yaw_deg=float(yaw))  # nominal, as the paper's labels are
            tables.append(pd.DataFrame({"file": files, "person": who}).join(truth))
    write_csv(pd.concat(tables), folder / "labels.csv")


def tracking(video: Path, who: str) -> None:
    _, frames, stops = TRACKING.get(video.stem, (who, 240, [0, 88, -88, 0]))
    actor = Actor(seed(video.stem), frames, 15)
    scene = on_white(who, actor, actor.through(stops))
    scene.save(video)
    if video.stem in TRACKING:
        scene.from_above().film(video.parent.with_name("overhead") / video.name)


def sweep(video: Path, who: str) -> None:
    """Figure 8: yaw stays 0 while pitch, roll or a spotlight goes from one side to the other."""
    actor, what = Actor(seed(video.stem), 91, 15), video.stem.removeprefix("a-")
    swing = np.linspace(-45, 45, 91)
    if what != "spotlight":
        on_white(who, actor, 0 * swing, **{what: swing}).save(video)
        return
    lights = [lamps(cast.person(who), 2 * side, 0.85, 1.4) for side in swing]
    replace(on_white(who, actor, 0 * swing), lights=lights).save(video, light_deg=2 * swing)


def take_scene(name: str, who: str) -> Scene:
    """Paper B's set-up. Look-alikes dress alike; take 4 changes light, clothes and distance."""
    frames = int(np.random.default_rng(seed(name)).integers(133, 200))
    actor, person, glasses = Actor(seed(name), frames, 30), cast.person(who), cast.glasses(who)
    rng, wardrobe = actor.rng, seed(cast.LOOKALIKES.get(who, who))
    distance, gain = rng.uniform(13.7, 14.3), rng.uniform(0.97, 1.03)
    light = lamps(person, gain=gain)
    if name.endswith("-4"):
        wardrobe, gain = wardrobe + int(rng.integers(1, len(SHIRTS))), rng.uniform(0.7, 1.15)
        distance = rng.choice([12.6, 16.5]) + rng.uniform(-0.3, 0.3)
        light = lamps(person, rng.uniform(-45, 0), rng.uniform(0.35, 0.7), gain, rng.normal(0, 0.1))
        if int(who[1:]) % 3 == 0 or glasses == "clear":
            glasses = "none" if glasses == "clear" else "clear"
    figure = Figure(person, Outfit(wardrobe, SHIRTS[wardrobe % len(SHIRTS)], glasses), LOCKS)
    start = rng.choice([-1, 1]) * rng.uniform(1, 5)
    yaw = actor.through([start, rng.uniform(35, 55), rng.uniform(82, 92)])
    place = np.array([rng.normal(0.1, 0.1), -0.75, -distance])
    poses = actor.poses(figure, place, yaw, lively=0.5, body=8)
    screen = blue_screen(rng, 720, 480, gain)
    return Scene(figure, poses, [light] * frames, Camera(720, 480, 1500), screen, crf=22)


def take(video: Path, who: str) -> None:
    take_scene(video.stem, who).save(video)


def turntable(video: Path, who: str) -> None:
    person = cast.person(who)
    figure = Figure(person, Outfit(1, SHIRTS[5], polo_neck=True))
    figure.uniforms["density"] = 0
    poses = [Pose(rotation(yaw), rotation(yaw), np.array([0, 0, -13.0])) for yaw in range(91)]
    screen = blue_screen(np.random.default_rng(0), 720, 480, 1)
    Scene(figure, poses, [lamps(person)] * 91, Camera(720, 480, 1500), screen).save(video)


def room_scene(name: str, who: str) -> Scene:
    """A webcam at a desk. In "room-return" the person goes out to image-left and comes back."""
    leaves, person = name == "room-return", cast.person(who)
    actor = Actor(seed(name), 360 if leaves else 300, 30)
    figure = Figure(
        person, Outfit(4 + leaves, SHIRTS[2 if leaves else 1], cast.glasses(who)), LOCKS
    )
    time, place = np.arange(actor.frames) / 30, np.tile([0, -0.6, -8.0], (actor.frames, 1))
    yaw, body = actor.through([0, 70, -75, 35, -20, 0]), 0 * time
    backdrop = room(actor.rng, (176, 190, 186) if leaves else (214, 200, 178))
    if leaves:
        away = (1 - np.cos(np.pi * np.interp(time, [3.5, 5.5, 6.5, 8.5], [0, 1, 1, 0]))) / 2
        body = np.where(time < 6, 60, -60) * np.sqrt(away)
        yaw = yaw * 0.7 * (1 - np.sqrt(away)) + body
        place += np.outer(away, [-7.5, 0.5, 0])
        backdrop = np.ascontiguousarray(backdrop[:, ::-1])
    poses = actor.poses(figure, place, yaw, actor.wander(5), actor.wander(3), body=body)
    lights = [lamps(person, 35 if leaves else -35)] * actor.frames
    return Scene(figure, poses, lights, Camera(640, 480, 720), backdrop, crf=23)


def in_room(video: Path, who: str) -> None:
    room_scene(video.stem, who).save(video)


def scripted(video: Path, who: str) -> None:
    gestures.film(video, cast.person(who), seed=1)  # a script with some of each kind


FILMERS = {
    "tracking": tracking,
    "unusual": tracking,
    "sweeps": sweep,
    "rooms": in_room,
    "gestures": scripted,
    "turntable": turntable,
    "takes": take,
    "strangers": take,
}


def catalogue() -> pd.DataFrame:
    rows: list[tuple] = [(name, "tracking", who) for name, (who, *_) in TRACKING.items()]
    rows += [(name, "unusual", who) for name, who in UNUSUAL.items()]
    rows += [(f"a-{what}", "sweeps", "a01") for what in ("pitch", "roll", "spotlight")]
    rows += [("room", "rooms", "r01"), ("room-return", "rooms", "r02")]
    rows += [("gestures", "gestures", "r01")]
    rows += [("mannequin", "turntable", "m01")]
    for letter, group, count in ("b", "takes", 4), ("s", "strangers", 1):
        people = [who for who in cast.NAMES if who[0] == letter]
        rows += [(f"{who}-{k}", group, who, k) for who in people for k in range(1, count + 1)]
    return pd.DataFrame(rows, columns=["name", "set", "person", "take"]).astype({"take": "Int64"})
