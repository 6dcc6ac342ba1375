"""One picture of a figure in a pose, with its exact labels."""

from dataclasses import dataclass, field

import numpy as np
from scipy.spatial.transform import Rotation

from data.render.figure import Figure
from data.render.geometry import facing, rotation
from data.render.studio import Camera, Light, studio


@dataclass(frozen=True)
class Pose:
    head: np.ndarray  # rotation relative to the ray from the camera to the face
    body: np.ndarray  # likewise
    centre: np.ndarray  # of the face box, in the camera's frame
    units: dict[str, float] = field(default_factory=dict)  # "mouthSmile" moves both sides
    gaze: tuple[float, float] = (0, 0)  # yaw and pitch of the eyes in the head


def face_units(pose: Pose) -> dict[str, float]:
    """Name MakeHuman's units for both sides of the face, and let the lids follow the gaze."""
    lids = "eyeLookUp" if pose.gaze[1] > 0 else "eyeLookDown"
    units: dict[str, float] = {}
    for name, weight in (pose.units | {lids: abs(pose.gaze[1]) / 35}).items():
        single = name.endswith(("Left", "Right", "Open", "InnerUp", "Pucker", "Funnel"))
        units |= dict.fromkeys([name] if single else [f"{name}Left", f"{name}Right"], weight)
    return units


def shoot(
    figure: Figure, pose: Pose, light: Light, camera: Camera, oversample: float = 2
) -> np.ndarray:
    """Return an RGBA picture whose colours are multiplied by alpha."""
    figure.express(face_units(pose))
    ray = facing(-pose.centre)
    uniforms = figure.uniforms | {
        "body": ray @ pose.body,
        "twist": Rotation.from_matrix(pose.body.T @ pose.head).as_rotvec(),
        "neck": figure.neck,
        "place": pose.centre + ray @ pose.head @ figure.neck,
        "gaze": rotation(*pose.gaze)[:, 2],
    }
    return studio().render(figure.parts, uniforms, light, camera, oversample)


def face_box(figure: Figure, pose: Pose, camera: Camera) -> tuple[float, float, float]:
    """Return the centre's x and y, and the side, in pixels."""
    x, y = camera.project(pose.centre)
    return float(x), float(y), camera.focal * figure.size / -float(pose.centre[2])


def landmarks(figure: Figure, pose: Pose, camera: Camera) -> np.ndarray:
    """Return the five landmarks (5, 2) in pixels, with the expression of the last shot."""
    points = pose.centre + figure.landmarks() @ (facing(-pose.centre) @ pose.head).T
    return np.array([camera.project(point) for point in points])
