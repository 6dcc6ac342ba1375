"""Turns, shakes and nods, found in a head's filtered angles.

A *stroke* is one movement in one direction, and shows as one peak in the head's speed. Quick
strokes to and fro make a shake if they are in yaw, and a nod if they are in pitch. Any other wide
stroke in yaw is a turn.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy

from workbench.errors import check_number

TURN, SHAKE, NOD = 15.0, 5.0, 4.0  # the least amplitudes, in degrees
SPEED = 15.0  # the least peak speed of a stroke, in degrees a second

REST = 10.0  # degrees a second; a slower head may only be swaying
PAUSE = 0.15  # seconds; a head that rests for longer has finished its movement
QUICK = 0.7  # seconds; a longer stroke is no part of a shake or a nod
ALIKE = 4  # nor is one that is this many times wider or narrower than the one before
PROFILE = 60.0  # degrees of yaw, past which the estimates of a real head wobble by themselves
WOBBLE = 3  # so a shake or a nod must be this many times wider there
STEP = 1 / 30  # seconds either side of a frame, over which its speed is measured
SLOWEST = 8.0  # frames a second; with fewer, a shake or a nod can pass unseen
GAP = 0.25  # seconds without an answer; no event reaches across more

COLUMNS = {
    "kind": str,
    "start_s": float,
    "end_s": float,
    "duration_s": float,
    "amplitude_deg": float,  # from one extreme to the other
    "peak_speed_deg_s": float,
    "direction": str,  # where the nose goes first, in the picture
}


class Stroke(NamedTuple):
    start: float  # seconds
    end: float
    sign: int  # 1 if the angle rises, -1 if it falls


class Curve:
    """One angle (n,) in degrees at times (n,) in seconds, with no gap."""

    def __init__(self, time: np.ndarray, angle: np.ndarray) -> None:
        self.time, self.angle = time, angle
        self.velocity = (self.at(time + STEP) - self.at(time - STEP)) / (2 * STEP)
        self.blur = np.maximum(STEP, usual_steps(time))  # seconds by which that widens a peak

    def at(self, times: np.ndarray | list[float]) -> np.ndarray:
        return np.interp(times, self.time, self.angle)

    def frames(self, stroke: Stroke) -> slice:
        """Those of a stroke, with one more at each end."""
        first, last = self.time.searchsorted([stroke.start, stroke.end])
        return slice(max(first - 1, 0), last + 1)

    def amplitude(self, stroke: Stroke) -> float:
        return float(np.ptp(self.angle[self.frames(stroke)]))

    def peak_speed(self, stroke: Stroke) -> float:
        return float(np.abs(self.velocity[self.frames(stroke)]).max())


def find_events(
    time: np.ndarray,
    yaw: np.ndarray,
    pitch: np.ndarray,
    turn: float = TURN,
    shake: float = SHAKE,
    nod: float = NOD,
    speed: float = SPEED,
) -> pd.DataFrame:
    """A row for each event in these angles (n,), by its start. With a pitch of NaN, no nods.

    >>> time = np.arange(90) / 30
    >>> yaw = np.interp(time, [1, 2], [0, 40])
    >>> find_events(time, yaw, 0 * yaw)[["kind", "amplitude_deg", "peak_speed_deg_s", "direction"]]
       kind  amplitude_deg  peak_speed_deg_s direction
    0  turn           40.0              40.0      left
    """
    for name, value in {"turn": turn, "shake": shake, "nod": nod, "speed": speed}.items():
        check_number(name, value, 1.0, np.inf)
    least, rows = {"turn": turn, "shake": shake, "nod": nod}, []
    for frames in stretches(time, yaw):
        across = Curve(time[frames], yaw[frames])
        upward = Curve(time[frames], np.nan_to_num(pitch[frames]))
        for kind, whole in movements(across, upward, least, speed):
            curve = upward if kind == "nod" else across
            rising, falling = ("up", "down") if kind == "nod" else ("left", "right")
            when = whole.start, whole.end, whole.end - whole.start
            size = curve.amplitude(whole), curve.peak_speed(whole)
            rows.append((kind, *when, *size, rising if whole.sign > 0 else falling))
    table = pd.DataFrame(rows, columns=list(COLUMNS)).astype(COLUMNS)
    return table.sort_values("start_s", ignore_index=True).round(3)


def usual_steps(time: np.ndarray) -> np.ndarray:
    """The seconds (n,) from one frame to the next about each frame, as a camera's rate may vary."""
    steps = np.diff(time) if len(time) > 1 else np.zeros(1)
    usual = scipy.ndimage.median_filter(steps, 7, mode="mirror")
    return np.append(usual, usual[-1])[: len(time)]


def shows_swings(time: np.ndarray) -> bool:
    """Whether nine tenths of a recording have frames enough to show its shakes and nods."""
    steps = usual_steps(time)
    return steps[steps > 1 / SLOWEST].sum() <= steps.sum() / 10


def is_gap(steps: np.ndarray, usual: np.ndarray) -> np.ndarray:
    """Which steps in time are too long to bridge. Those of a slow camera are not gaps."""
    return steps > np.maximum(GAP, 1.5 * usual)


def stretches(time: np.ndarray, angle: np.ndarray) -> list[np.ndarray]:
    """The numbers of the frames that have an answer, split wherever there is a gap."""
    answered = np.flatnonzero(np.isfinite(angle))
    gaps = is_gap(np.diff(time[answered]), usual_steps(time)[answered[:-1]])
    parts = np.split(answered, np.flatnonzero(gaps) + 1)
    return [part for part in parts if len(part) > 1]


def movements(
    yaw: Curve, pitch: Curve, least: dict[str, float], speed: float
) -> Iterator[tuple[str, Stroke]]:
    """Each event's kind and span."""

    def swings(whole: Stroke, curve: Curve, other: Curve, kind: str) -> bool:
        """Whether a movement is wide enough, and wider than what the other angle does meanwhile."""
        sideways = abs(yaw.angle[yaw.frames(whole)].mean()) > PROFILE
        needed = least[kind] * (WOBBLE if sideways else 1)
        return curve.amplitude(whole) >= max(needed, other.amplitude(whole))

    for run in runs(yaw, speed):
        if len(run) >= 3 and swings(joined(run), yaw, pitch, "shake"):
            yield "shake", joined(run)
        else:
            yield from (("turn", each) for each in run if yaw.amplitude(each) >= least["turn"])
    for run in runs(pitch, speed):
        if len(run) >= 2 and swings(joined(run), pitch, yaw, "nod"):
            yield "nod", joined(run)


def joined(run: list[Stroke]) -> Stroke:
    return run[0]._replace(end=run[-1].end)


def runs(curve: Curve, speed: float) -> list[list[Stroke]]:
    """The curve's strokes, grouped so that those in a group go to and fro in one rhythm."""
    groups: list[list[Stroke]] = []
    for stroke in strokes(curve, speed):
        if groups and in_rhythm(curve, groups[-1][-1], stroke):
            groups[-1].append(stroke)
        else:
            groups.append([stroke])
    return groups


def in_rhythm(curve: Curve, first: Stroke, second: Stroke) -> bool:
    narrow, wide = sorted([curve.amplitude(first), curve.amplitude(second)])
    longest = max(first.end - first.start, second.end - second.start)
    return second.start - first.end <= PAUSE and longest <= QUICK and wide <= ALIKE * narrow


def strokes(curve: Curve, speed: float) -> list[Stroke]:
    """Every stroke, in order and without overlap. One that hesitates briefly is still one."""
    found: list[Stroke] = []
    for stroke in sorted([*peaks(curve, 1, speed), *peaks(curve, -1, speed)]):
        if found and found[-1].sign == stroke.sign and stroke.start - found[-1].end <= PAUSE:
            stroke = joined([found.pop(), stroke])
        elif found and found[-1].end > stroke.start:
            found[-1] = found[-1]._replace(end=stroke.start)
        found.append(stroke)
    return found


def peaks(curve: Curve, sign: int, speed: float) -> list[Stroke]:
    """The peaks of the speed in one direction that come down to rest on both sides."""
    onward = np.pad(np.maximum(sign * curve.velocity, 0), 1)  # a peak may be at either end
    above_rest = onward - np.minimum(REST, 0.3 * onward)  # a gentle stroke has a lower rest
    tops, found = scipy.signal.find_peaks(onward, height=speed, prominence=above_rest)
    bases = above_rest[tops], found["left_bases"], found["right_bases"]
    _, rest, *edges = scipy.signal.peak_widths(onward, tops, 1, bases)
    starts, ends = np.interp(edges, np.arange(len(curve.time)) + 1, curve.time)

    # A smooth stroke gathers speed as the square of time, so its ends are hidden below the rest.
    widths = ends - starts
    hidden = np.minimum(widths / 3 * np.sqrt(rest / onward[tops]), PAUSE)
    hidden -= np.minimum(curve.blur[tops - 1], widths / 3)
    starts, ends = np.clip([starts - hidden, ends + hidden], curve.time[0], curve.time[-1])
    return [Stroke(start, end, sign) for start, end in zip(starts, ends, strict=True)]
