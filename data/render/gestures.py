"""People who talk, and turn, shake and nod to a script, so that every event is known."""

from pathlib import Path

import cv2
import numpy as np
import pandas as pd
from scipy.signal.windows import tukey

from data.render.acting import Actor
from data.render.figure import Figure
from data.render.filming import Scene, write_csv
from data.render.people import Person, random_outfit
from data.render.scenery import lamps, room
from data.render.studio import Camera

SECONDS = 24
TICKS = 600  # a second; the script is finer than any camera


def stroke(rng: np.random.Generator, seconds: float) -> np.ndarray:
    """From 0 to 1, at rest at both ends: with the least jerk, or as half a cosine."""
    t = np.linspace(0, 1, round(seconds * TICKS))
    return 10 * t**3 - 15 * t**4 + 6 * t**5 if rng.random() < 0.5 else (1 - np.cos(np.pi * t)) / 2


def turn(rng: np.random.Generator, yaw: float) -> np.ndarray:
    """A change of 20 degrees or more from this yaw. Wider turns take longer."""
    changes = np.arange(-65, 66) - yaw
    change = rng.choice(changes[np.abs(changes) >= 20])
    return change * stroke(rng, rng.uniform(0.3, 1.1) + abs(change) / 200)


def shake(rng: np.random.Generator) -> np.ndarray:
    """Two to three swings of 5 to 15 degrees each way, which build up and die down."""
    swings, hertz = rng.choice([2, 2.5, 3]), rng.uniform(1.5, 3.5)
    phase = np.linspace(0, 2 * np.pi * swings, round(swings / hertz * TICKS))
    size = rng.choice([-1, 1]) * rng.uniform(5, 15)
    return size * np.sin(phase) * tukey(len(phase), rng.uniform(0.1, 0.4))


def nod(rng: np.random.Generator) -> np.ndarray:
    """Down by 8 to 20 degrees and up again, one to three times."""
    down = -rng.uniform(8, 20) * stroke(rng, rng.uniform(0.17, 0.4))
    return np.concatenate(
        [0.85**n * np.append(down, down[::-1]) for n in range(rng.integers(1, 4))]
    )


def script(rng: np.random.Generator, times: np.ndarray) -> tuple[np.ndarray, pd.DataFrame]:
    """The yaw and pitch (2, n) at these times, and the events that they are made of."""
    angles, events, start = np.zeros((2, len(times))), [], rng.uniform(0.7, 1.5)
    while start < times[-1] - 2.5:
        kind = rng.choice(["turn", "shake", "nod"], p=[0.5, 0.25, 0.25])
        moves = {"turn": turn(rng, angles[0, -1]), "shake": shake(rng), "nod": nod(rng)}
        during = start + np.arange(len(moves[kind])) / TICKS
        angles[int(kind == "nod")] += np.interp(times, during, moves[kind])
        events.append((kind, start, during[-1], np.ptp(moves[kind])))
        start = during[-1] + rng.uniform(0.4, 1.5)
    return angles, pd.DataFrame(events, columns=["kind", "start_s", "end_s", "amplitude_deg"])


def film(video: Path, person: Person, seed: int, fps: float = 30, moves: bool = True) -> None:
    """Write a video, its angles, and its events as NAME-events.csv. Without `moves`, only talk."""
    actor = Actor(seed, round(SECONDS * fps), fps)
    rng = actor.rng
    (yaw, pitch), events = script(rng, np.arange(actor.frames) / fps)
    if not moves:
        yaw, pitch, events = 0 * yaw + rng.uniform(-40, 40), 0 * pitch, events[:0]
    figure = Figure(person, random_outfit(rng), 200)
    place = np.array([0, -0.6, -rng.uniform(6.5, 9)])
    poses = actor.poses(figure, place, yaw + actor.wander(1), pitch, lively=1.5)
    lights = [lamps(person, rng.uniform(-40, 40))] * actor.frames
    backdrop = cv2.resize(room(rng, (190, 196, 204)), (320, 240), interpolation=cv2.INTER_AREA)
    Scene(figure, poses, lights, Camera(320, 240, 360), backdrop, fps, crf=23).save(video)
    write_csv(events.round(3), video.with_name(f"{video.stem}-events.csv"))
