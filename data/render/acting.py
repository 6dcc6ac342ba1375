"""How people move: uneven turns, sway, blinks, smiles and talk."""

from collections.abc import Sequence

import numpy as np
from scipy.interpolate import PchipInterpolator
from scipy.ndimage import gaussian_filter1d

from data.render.figure import Figure
from data.render.geometry import facing, rotation
from data.render.shots import Pose


class Actor:
    """Curves with a value for each of `frames` frames. Angles are degrees."""

    def __init__(self, seed: int, frames: int, fps: float) -> None:
        self.rng, self.frames, self.fps = np.random.default_rng(seed), frames, fps

    def wander(self, size: float, seconds: float = 0.7) -> np.ndarray:
        """Smooth noise about 0 with deviation `size`, which changes over about `seconds`."""
        sigma = seconds * self.fps
        margin = int(4 * sigma)
        smooth = gaussian_filter1d(self.rng.normal(size=self.frames + 2 * margin), sigma)
        return smooth[margin : margin + self.frames] * size * np.sqrt(2 * np.sqrt(np.pi) * sigma)

    def through(self, stops: Sequence[float]) -> np.ndarray:
        """Pass through `stops` at an uneven pace, starting and ending at rest."""
        gaps = (abs(np.diff(stops)) + 0.15 * np.ptp(stops)) * self.rng.uniform(
            0.8, 1.25, len(stops) - 1
        )
        times = np.cumsum([0, *gaps]) / gaps.sum()
        pace = np.cumsum(np.exp(self.wander(0.25, 0.25)))
        curve = PchipInterpolator([-1, *times, 2], [stops[0], *stops, stops[-1]])
        return curve((pace - pace[0]) / np.ptp(pace))

    def faces(self, lively: float) -> list[dict[str, float]]:
        time = np.arange(self.frames) / self.fps
        blinks = np.cumsum(self.rng.uniform(1, 5, self.frames))
        smile = np.clip(0.42 + self.wander(0.3 * lively, 0.8), 0, 0.95)
        talk = np.clip(self.wander(2, 0.8), 0, 1) * abs(self.wander(0.14 * lively, 0.06))
        brows = np.clip(self.wander(0.3 * lively, 0.4), 0, 1)
        curves = {
            "eyeBlink": np.exp(-(((time[:, None] - blinks) / 0.08) ** 2)).sum(1),
            "mouthSmile": smile,
            "cheekSquint": smile / 2,
            "mouthUpperUp": smile**2 / 2 + talk,
            "jawOpen": talk,
            "browInnerUp": brows / 2,
            "browOuterUp": brows,
        }
        return [dict(zip(curves, row, strict=True)) for row in np.transpose(list(curves.values()))]

    def poses(
        self,
        figure: Figure,
        place: np.ndarray,
        yaw: np.ndarray,
        pitch: np.ndarray | float = 0,
        roll: np.ndarray | float = 0,
        *,
        lively: float = 1,
        body: np.ndarray | float = 0,
    ) -> list[Pose]:
        """Turn the head on a neck at `place`, with a little pitch, roll and drift added."""
        head = np.column_stack([yaw, pitch + self.wander(2), roll + self.wander(1.3)])
        necks = place + np.column_stack([self.wander(size, 1.2) for size in (0.06, 0.02, 0.06)])
        lead = np.clip(np.gradient(yaw) * self.fps * 0.2, -15, 15)  # the eyes go first
        gazes = np.column_stack([lead + self.wander(3, 0.3), self.wander(2, 0.4)])
        shoulders = body + 0.12 * yaw
        poses = []
        for k, units in enumerate(self.faces(lively)):
            turn = rotation(*head[k])
            ray = facing(turn @ figure.neck - necks[k])
            centre, trunk = necks[k] - ray @ turn @ figure.neck, ray.T @ rotation(shoulders[k])
            poses.append(Pose(turn, trunk, centre, units, tuple(gazes[k])))
        return poses
