"""A head's pose, and the convention of its angles.

Angles are degrees, with x to image-right, y up and z towards the camera. For a head whose rotation
has the columns ears, up and nose: yaw = asin(-nose.x), pitch = asin(nose.y) and
roll = atan2(ears.y, up.y). Unlike Euler angles, these stay calm at profile.
"""

from dataclasses import dataclass, field
from typing import Generic, TypeVar

import numpy as np

from workbench.yaw.boxes import Box, Head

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
    zero: float = 0.0  # what the model took off the yaw; with it, 0 is towards the camera


class Estimate(Pose[float]):
    """The answer for one picture."""

    @property
    def box(self) -> Box | None:
        """Where the head is, or None if there is no answer."""
        return None if np.isnan(self.raw) else self.head.box


NOBODY = Estimate(np.nan, np.nan, np.nan, np.nan, 0.0, Head())


def yaw_of(nose: np.ndarray) -> np.ndarray:
    """The yaw in degrees of `nose` axes (..., 3). Past profile it goes on past 90.

    >>> yaw_of(np.array([[-2, 0, 1], [-2, 0, -1]])).round()
    array([ 63., 117.])
    """
    x, y, z = nose.T
    beyond = np.maximum(np.arctan2(-z, np.hypot(x, y)), 0)
    leftward = np.sin(np.arctan2(-x, np.abs(y)))  # 1 or -1 for a level head
    return np.degrees(np.arctan2(-x, np.hypot(y, z)) + 2 * beyond * leftward)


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
