"""A Track: one person's angles through a clip."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import IO

import numpy as np
import pandas as pd

from workbench.errors import InputError
from workbench.media.base import Clip
from workbench.media.output import write_csv
from workbench.results import NOBODY, Estimate, Pose, pitch_and_roll, rotations_from
from workbench.rotation.turn import TurnModel
from workbench.tracking.events import find_events
from workbench.tracking.observing import Observations, combine
from workbench.tracking.robust import templates_only
from workbench.yaw.boxes import Box, Head
from workbench.yaw.filtering import Filter, FrameModel
from workbench.yaw.model import YawModel

ABSENCE = 0.5  # seconds out of view that start a new visit


def read_pose(
    model: FrameModel, head: Head, readings: np.ndarray, times: np.ndarray, *live: Filter
) -> Pose[np.ndarray]:
    """The filtered angles of n stacked heads, from their readings (n, k) and times (n,)."""
    filtered = model.filtered(readings, times, *live)
    whole = filtered.others.shape[1] > 0  # Templates give yaw alone.
    pitch, roll = pitch_and_roll(filtered.others if whole else np.full((len(times), 3), np.nan))
    confidence = np.where(np.isnan(filtered.raw), 0.0, model.confidence(head, readings))
    return Pose(filtered.yaw, pitch, roll, filtered.raw, confidence, head, model.zero)


def estimate_in(poses: Pose[np.ndarray], row: int) -> Estimate:
    """One row of stacked poses."""
    values = poses.yaw, poses.pitch, poses.roll, poses.raw, poses.confidence
    yaw, pitch, roll, raw, confidence = (float(value[row]) for value in values)
    head = combine(lambda rows: rows[0][row], [poses.head])
    head = replace(head, box=Box(*map(float, head.box)))
    return Estimate(yaw, pitch, roll, raw, confidence, head, poses.zero)


@dataclass(frozen=True, eq=False)
class Track:
    """One person's answers. Each array has a value for every frame, which is NaN with no answer.

    `track[i]` is one frame's Estimate. Only the frames that show the person are stored, and an
    array is laid out over all the frames when it is first asked for.
    """

    time: np.ndarray  # (n,) seconds
    seen: np.ndarray  # (m,) the frames in which the head was found, counted from the first here
    poses: Pose[np.ndarray]  # in those frames
    seen_readings: np.ndarray  # (m, k)
    model: FrameModel | TurnModel  # what made it
    files: list[str] | None = None  # the names, if the frames are independent photos
    person: int = 0  # in order of appearance; in photos, in order of size
    notes: tuple[str, ...] = ()  # what its user should know, such as why it has few answers
    everyone: Observations | None = None  # the other heads too, which the same pass found
    span: tuple[float | None, float | None] = (None, None)  # `start` and `end`, for a part
    first: int = 0  # the file's number for the frame of `track[0]`

    def __len__(self) -> int:
        return len(self.time)

    def __repr__(self) -> str:
        return f"<Track: {len(self)} frames, {np.isfinite(self.poses.yaw).sum()} with an answer>"

    def __getitem__(self, frame: int) -> Estimate:
        frame = range(len(self))[frame]
        row = int(self.seen.searchsorted(frame))
        return estimate_in(self.poses, row) if frame in self.seen[row : row + 1] else NOBODY

    def _laid_out(self, values: np.ndarray) -> np.ndarray:
        everywhere = np.full((len(self), *values.shape[1:]), np.nan)
        everywhere[self.seen] = values
        return everywhere

    @cached_property
    def yaw(self) -> np.ndarray:
        """(n,) degrees, filtered; positive when the nose points to image-left."""
        return self._laid_out(self.poses.yaw)

    @cached_property
    def pitch(self) -> np.ndarray:
        """(n,) degrees, filtered; positive when the nose points up."""
        return self._laid_out(self.poses.pitch)

    @cached_property
    def roll(self) -> np.ndarray:
        """(n,) degrees, filtered; positive anticlockwise, as the camera sees it."""
        return self._laid_out(self.poses.roll)

    @cached_property
    def raw(self) -> np.ndarray:
        """(n,) the yaw, unfiltered."""
        return self._laid_out(self.poses.raw)

    @cached_property
    def confidence(self) -> np.ndarray:
        """(n,) from 0 to 1, and 0 with no answer."""
        return np.nan_to_num(self._laid_out(self.poses.confidence))

    @cached_property
    def head(self) -> Head:
        """What the crop found, with a row a frame in each of its values."""
        return combine(lambda values: self._laid_out(values[0]), [self.poses.head])

    @cached_property
    def readings(self) -> np.ndarray:
        """(n, k): what the model read in each frame, before it was filtered."""
        return self._laid_out(self.seen_readings)

    @property
    def responses(self) -> np.ndarray:
        """(n, templates), unfiltered, for a method that has templates."""
        if not isinstance(self.model, YawModel):
            raise templates_only("responses")
        return self.readings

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
        away = (np.diff(self.seen) > 1) & (np.diff(self.time[self.seen]) > ABSENCE)
        return self.seen[1:][away].searchsorted(np.arange(len(self)), "right")

    def refiltered(self, model: FrameModel) -> "Track":
        """The same readings, through a tuned copy of `self.model`: no frame is read again."""
        if not (isinstance(model, FrameModel) and model.responds_like(self.model)):
            raise InputError(
                "the track was made with another method, crop, sample, similarity or templates; "
                "give track.model.tuned(...), or track the clip again"
            )
        times, used = self.time[self.seen], as_used(model, self.files)
        poses = read_pose(used, self.poses.head, self.seen_readings, times)
        return replace(self, model=model, poses=poses)

    def events(self, **least: float) -> pd.DataFrame:
        """A row for each turn, shake and nod. `least` sets the thresholds of `find_events`."""
        if self.files is not None:
            raise InputError("photos have no times, and so no events; give a video, or their fps")
        yaw = self._laid_out(self.poses.yaw + self.poses.zero)  # A profile is the camera's.
        return find_events(self.time, yaw, self._laid_out(self.poses.pitch), **least)

    def to_frame(self) -> pd.DataFrame:
        """A table with the CSV's columns."""
        x, y, size = np.where(np.isnan(self.raw), np.nan, self.boxes.T)
        columns: dict[str, object] = {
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
        write_csv(self.to_frame(), path, "track")


def table_of(tracks: list[Track]) -> pd.DataFrame:
    """Several people's tracks in one table, with a row for each person that each frame shows."""
    # Each is laid out in a copy, which is dropped before the next is made.
    tables = [replace(t).to_frame().assign(person=t.person).dropna(subset="x") for t in tracks]
    return pd.concat(tables).sort_values(["frame", "person"], ignore_index=True)


def track_of(clip: Clip, seen: Observations, rows: np.ndarray, model: FrameModel) -> Track:
    """The track of some rows of a clip's observations."""
    head = combine(lambda values: values[0][rows], [seen.head])
    frames, readings = seen.frame[rows], seen.readings[rows]
    return Track(
        time=seen.times,
        seen=frames,
        poses=read_pose(as_used(model, clip.files), head, readings, seen.times[frames]),
        seen_readings=readings,
        model=model,
        files=clip.files,
        person=int(seen.person[rows].max(initial=0)),
        notes=tuple(clip.notes),
        everyone=seen,
        span=clip.span,
        first=clip.first,
    )


def as_used(model: FrameModel, photos: object) -> FrameModel:
    """The model or, for photos, which are each read alone, the same without its filters."""
    return model.tuned(kalman=False, average=False) if photos else model
