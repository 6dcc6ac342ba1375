"""From poses to files: a backdrop, sensor noise, H.264 and the table of truth."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
import pandas as pd

from data.render.figure import Figure
from data.render.geometry import Part, angles, facing, rotation, sheets
from data.render.shots import Pose, face_box, shoot
from data.render.studio import Camera, Light
from workbench.media.output import csv_text, write_video
from workbench.results import yaw_of

NOISE = 1.5  # grey levels


@dataclass(frozen=True)
class Scene:
    figure: Figure
    poses: list[Pose]
    lights: list[Light]  # one for each pose
    camera: Camera
    backdrop: np.ndarray  # RGB, the camera's size
    fps: float = 30
    crf: int = 20  # H.264's quality: lower is better

    def frames(self) -> Iterator[np.ndarray]:
        rng, height = np.random.default_rng(0), self.camera.height
        noise = rng.normal(0, NOISE, (3 * height, self.camera.width, 3)).round().astype(np.int8)
        for pose, light in zip(self.poses, self.lights, strict=True):
            picture = shoot(self.figure, pose, light, self.camera, 2 if height < 200 else 1.5)
            clear = cv2.cvtColor(255 - picture[..., 3], cv2.COLOR_GRAY2RGB)
            behind = cv2.multiply(self.backdrop, clear, scale=1 / 255)
            frame = cv2.add(cv2.cvtColor(picture, cv2.COLOR_RGBA2RGB), behind)
            yield cv2.add(frame, noise[rng.integers(2 * height) :][:height], dtype=cv2.CV_8U)

    def truth(self) -> pd.DataFrame:
        """Return angles and face boxes, empty while the face's centre is outside the picture."""
        rows = [(*angles(p.head), *face_box(self.figure, p, self.camera)) for p in self.poses]
        columns = ["yaw_deg", "pitch_deg", "roll_deg", "box_x", "box_y", "box_size"]
        table = pd.DataFrame(rows, columns=columns)
        table["yaw_deg"] = [yaw_of(pose.head[:, 2]) for pose in self.poses]  # not Euler's
        table = table.round(2) + 0.0  # no "-0.0"
        return table.where(table["box_x"].between(0, self.camera.width))

    def save(self, video: Path, **columns: np.ndarray) -> None:
        """Write the video, and beside it the truth with any further `columns`."""
        self.film(video)
        truth = self.truth().assign(**columns)
        truth.insert(0, "time_s", (truth.index / self.fps).round(4))
        write_csv(truth.reset_index(names="frame"), video.with_suffix(".csv"))

    def film(self, video: Path) -> None:
        video.parent.mkdir(parents=True, exist_ok=True)
        write_video(video, self.frames(), fps=self.fps, crf=self.crf)

    def from_above(self) -> "Scene":
        """Put two green markers on the head, and look down with the nose to the picture's foot."""
        top = max(part.position[:, 1].max() for part in self.figure.parts) + 0.08
        around = np.linspace(0, 2 * np.pi, 17)
        disc = np.column_stack([np.cos(around), 0 * around, np.sin(around)]) * [[[0]], [[0.14]]]
        discs = np.stack([disc + (0, top, z) for z in (0.15, -1.15)])
        self.figure.parts.append(Part("solid", *sheets(discs), (0.02, 0.8, 0.04)))
        middle = np.mean([pose.centre for pose in self.poses], 0) - (0, 0, 0.3)
        down, poses = rotation(0, -90), []
        for pose in self.poses:
            centre = down @ (pose.centre - middle) - (0, 0, 35)
            turn = facing(-centre).T @ down @ facing(-pose.centre)
            poses.append(replace(pose, head=turn @ pose.head, body=turn @ pose.body, centre=centre))
        floor = np.full((240, 320, 3), (132, 124, 116), np.uint8)
        return replace(self, poses=poses, camera=Camera(320, 240, 2400), backdrop=floor, crf=26)


def write_csv(table: pd.DataFrame, path: Path) -> None:
    path.write_bytes(csv_text(table).encode())
