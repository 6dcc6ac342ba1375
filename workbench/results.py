"""What tracking gives: an Estimate for a picture, and a Track for a clip.

Angles are degrees, with x to image-right, y up and z towards the camera. For a head whose rotation
has the columns ears, up and nose: yaw = asin(-nose.x), pitch = asin(nose.y) and
roll = atan2(ears.y, up.y). Unlike Euler angles, these stay calm at profile.
"""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO, Any, Generic, TypeVar

import numpy as np
import pandas as pd

from workbench.errors import InputError
from workbench.heads.boxes import Box, Head, combine
from workbench.media.output import write_csv
from workbench.observing import Observations
from workbench.rotation.turn import TurnModel
from workbench.yaw.events import find_events
from workbench.yaw.model import YawModel
from workbench.yaw.stages import network_features

ABSENCE = 0.5  # seconds out of view that start a new visit

Value = TypeVar("Value", float, np.ndarray)


@dataclass(frozen=True, eq=False)
class Pose(Generic[Value]):
    """Which way a head is turned, in degrees. NaN means that there is no answer."""

    yaw: Value  # positive when the nose points to image-left
    pitch: Value  # positive when it points up
    roll: Value  # positive anticlockwise, as the camera sees it
    raw: Value  # the yaw, unfiltered
    confidence: Value  # 0 to 1
    head: Head = field(repr=False)  # as it was found, with its landmarks


class Estimate(Pose[float]):
    """The answer for one picture."""

    @property
    def box(self) -> Box | None:
        """Where the head is, or None if there is no answer."""
        return None if np.isnan(self.raw) else Box(*map(float, self.head.box))


NOBODY = Estimate(np.nan, np.nan, np.nan, np.nan, 0.0, Head())


@dataclass(frozen=True, eq=False)
class Track(Pose[np.ndarray]):
    """One person's answers, with a value for each frame. `track[i]` is one frame's Estimate."""

    time: np.ndarray  # seconds
    responses: np.ndarray  # (n, templates), unfiltered
    model: YawModel | TurnModel  # what made it
    files: list[str] | None = None  # the names, if the frames are independent photos
    person: int = 0  # in order of appearance; in photos, in order of size
    notes: tuple[str, ...] = ()  # what its user should know, such as why it has few answers
    everyone: Observations | None = None  # the other heads too, which the same pass found
    span: tuple[float | None, float | None] = (None, None)  # `start` and `end`, for a part
    first: int = 0  # the file's number for the frame of `track[0]`

    def __len__(self) -> int:
        return len(self.time)

    def __repr__(self) -> str:
        return f"<Track: {len(self)} frames, {np.isfinite(self.yaw).sum()} with an answer>"

    def __getitem__(self, frame: int) -> Estimate:
        values = self.yaw, self.pitch, self.roll, self.raw, self.confidence
        yaw, pitch, roll, raw, confidence = (float(value[frame]) for value in values)
        head = combine(lambda rows: rows[0][frame], [self.head])
        return Estimate(yaw, pitch, roll, raw, confidence, head)

    @property
    def frames(self) -> np.ndarray:
        """(n,): each frame's number in the file."""
        return self.first + np.arange(len(self))

    @property
    def boxes(self) -> np.ndarray:
        """(n, 3): the x and y of the head's centre, and its size, in pixels."""
        return np.asarray(self.head.box)

    @property
    def rotations(self) -> np.ndarray:
        """(n, 3, 3), with the columns ears, up and nose: for any other convention of angles."""
        return rotations_from(self.yaw, self.pitch, self.roll)

    @property
    def visit(self) -> np.ndarray:
        """(n,), rising by 1 each time that the head returns after half a second or more."""
        seen = np.flatnonzero(np.isfinite(self.boxes[:, 0]))
        away = (np.diff(seen) > 1) & (np.diff(self.time[seen]) > ABSENCE)
        return np.cumsum(np.isin(np.arange(len(self)), seen[1:][away]))

    def refiltered(self, model: YawModel) -> "Track":
        """The same responses, read with a tuned copy of `self.model`: no frame is read again."""
        if not (isinstance(self.model, YawModel) and isinstance(model, YawModel)):
            raise InputError("factorization has no responses to filter; track the clip again")
        if not model.responds_like(self.model):
            raise InputError(
                "the track was made with another crop, sample, similarity or templates; "
                "give track.model.tuned(...), or track the clip again"
            )
        pose = read_pose(model, self.head, self.responses, None if self.files else self.time)
        return replace(self, model=model, **vars(pose))

    def events(self, **least: float) -> pd.DataFrame:
        """A row for each turn, shake and nod. `least` sets the thresholds of `find_events`."""
        if self.files is not None:
            raise InputError("photos have no times, and so no events; give a video, or their fps")
        return find_events(self.time, self.yaw, self.pitch, **least)

    def to_frame(self) -> pd.DataFrame:
        """A table with the CSV's columns."""
        x, y, size = np.where(np.isnan(self.raw), np.nan, self.boxes.T)
        columns: dict[str, Any] = {
            "frame": self.frames,
            "time_s": self.time,
            "yaw_deg": self.yaw,
            "yaw_raw_deg": self.raw,
            "confidence": self.confidence,
        }
        columns |= {"file": self.files} if self.files else {"visit": self.visit}
        columns |= {"pitch_deg": self.pitch, "roll_deg": self.roll, "x": x, "y": y, "size": size}
        return pd.DataFrame(columns)

    def to_csv(self, path: str | Path | IO[str]) -> None:
        write_csv(self.to_frame(), path)


def table_of(tracks: list[Track]) -> pd.DataFrame:
    """Several people's tracks in one table, with a row for each person that each frame shows."""
    tables = [each.to_frame().assign(person=each.person).dropna(subset="x") for each in tracks]
    return pd.concat(tables).sort_values(["frame", "person"], ignore_index=True)


def track_of(
    seen: Observations,
    rows: np.ndarray,
    times: np.ndarray,
    model: YawModel,
    files: list[str] | None,
) -> Track:
    """Lay some rows of the observations out with a row for each frame, and read their angles."""
    row_of_frame = np.full(len(times), -1)
    row_of_frame[seen.frame[rows]] = np.arange(len(seen.frame))[rows]
    head = combine(lambda values: values[0][row_of_frame], [seen.head])
    responses = seen.responses[row_of_frame]
    return Track(
        **vars(read_pose(model, head, responses, None if files else times)),
        time=times,
        responses=responses,
        model=model,
        files=files,
        person=int(seen.person[rows].max(initial=0)),
        everyone=seen,
    )


def read_pose(
    model: YawModel, head: Head, responses: np.ndarray, times: np.ndarray | None = None
) -> Pose[np.ndarray]:
    """The angles of stacked heads with responses (n, k). Given their times, they are filtered."""
    if times is None:  # photos
        model, times = replace(model, kalman=False, average=False), np.arange(len(responses))
    filtered = model.filtered(responses, times)
    answered = np.isfinite(filtered.raw)
    judged = own_part(model, head)
    vertical = np.where(answered[:, None], judged.rotation[..., 1, :], np.nan)
    if model.kalman:
        vertical = for_vertical(model).run(model.filter, vertical, times)
    if model.average:
        vertical = model.averaged(vertical.T, times).T
    pitch, roll = pitch_and_roll(vertical)
    confidence = np.where(answered, confidence_of(judged, responses), 0.0)
    return Pose(filtered.yaw, pitch, roll, filtered.raw, confidence, head)


def own_part(model: YawModel, head: Head) -> Head:
    """What of a head a model may report. Templates are lent the finder's box, and not its pose."""
    return head if model.sample is network_features else Head(head.box)


def confidence_of(head: Head, responses: np.ndarray) -> np.ndarray:
    """For responses (n, k): the finder's own or, as a plain crop has none, the best response."""
    likeness = responses.max(axis=1).clip(0, 1)
    return np.where(np.isnan(head.confidence), likeness, head.confidence)


def for_vertical(model: YawModel) -> YawModel:
    """The model, with the noise to filter a head's vertical by.

    The vertical is the rotation's middle row, which fixes pitch and roll. Like the responses it
    has unit length and moves about 0.02 a degree, so the same filter treats it alike.
    """
    return replace(model, R=np.linalg.eigvalsh(model.R).max() * np.eye(3))


def pitch_and_roll(vertical: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Degrees, from the middle rows (..., 3) of rotations: the y of ears, up and nose."""
    ears, up, nose = vertical.T
    return np.degrees(np.arctan2(nose, np.hypot(ears, up))), np.degrees(np.arctan2(ears, up))


def rotations_from(yaw: np.ndarray, pitch: np.ndarray, roll: np.ndarray) -> np.ndarray:
    """The rotations (n, 3, 3) with these angles (n,). Past 90 of yaw, the nose points away.

    >>> rotations_from(np.array([90]), np.array([0]), np.array([0]))[0, :, 2].round() + 0
    array([-1.,  0.,  0.])
    """
    yaw, pitch, roll = np.radians([yaw, pitch, roll])
    heading = np.arcsin(np.clip(np.sin(yaw) / np.cos(pitch), -1, 1))  # about the vertical
    heading = np.where(np.abs(yaw) > np.pi / 2, np.pi - heading, heading)
    level_ears = np.stack([np.cos(heading), 0 * heading, np.sin(heading)], axis=1)
    ahead = np.stack([-np.sin(heading), 0 * heading, np.cos(heading)], axis=1)
    nose = ahead * np.cos(pitch)[:, None] + np.outer(np.sin(pitch), [0, 1, 0])
    ears = level_ears * np.cos(roll)[:, None] + np.cross(nose, level_ears) * np.sin(roll)[:, None]
    return np.stack([ears, np.cross(nose, ears), nose], axis=2)
