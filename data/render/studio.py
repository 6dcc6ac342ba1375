"""Lights, a camera and OpenGL."""

from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import cv2
import moderngl
import numpy as np
from numpy.typing import ArrayLike
from scipy.ndimage import gaussian_filter

from data.render import portrait
from data.render.geometry import Part, facing, normals

LAYOUT = {"position": 3, "normal": 3, "rest": 3, "colour": 3, "extra": 4, "sky": 4, "turn": 1}
TEXTURES = {"noise": 0, "shadow": 1, "portrait": 2}
REACH = 3.0  # the shadow map covers this far from the neck


@dataclass(frozen=True)
class Light:
    """A key light that casts shadows, a fill light and the sky. Directions point at the source."""

    key: ArrayLike
    key_colour: ArrayLike
    fill: ArrayLike
    fill_colour: ArrayLike
    sky_colour: ArrayLike
    sky_slope: ArrayLike = (0, 0.5, 0.2)
    softness: float = 0.006


@dataclass(frozen=True)
class Camera:
    """A pinhole at the origin that looks along -z. Lengths are pixels."""

    width: int
    height: int
    focal: float
    shift: np.ndarray = field(default_factory=lambda: np.zeros(2))  # of the optical axis

    def project(self, point: np.ndarray) -> np.ndarray:
        """Return x and y, with the picture's corner at (0, 0)."""
        middle = self.shift + (self.width / 2, self.height / 2)
        return middle + self.focal * point[:2] * [1, -1] / -point[2]

    def matrix(self) -> np.ndarray:
        x, y = 2 / self.width, 2 / self.height  # y is flipped, so that row 0 is the top
        rows = [
            [x * self.focal, 0, -x * self.shift[0], 0],
            [0, -y * self.focal, -y * self.shift[1], 0],
        ]
        return np.array([*rows, [0, 0, -1.002, -2.002], [0, 0, -1, 0]])


def sun_matrix(direction: ArrayLike, centre: ArrayLike) -> np.ndarray:
    matrix = np.eye(4)
    matrix[:3, :3] = facing(direction).T * [[1], [1], [-0.5]] / REACH
    matrix[:3, 3] = -matrix[:3, :3] @ np.asarray(centre)
    return matrix


def noise_texture(side: int = 512) -> np.ndarray:
    """Return tiles of pores, mottling, freckles and streaks as the four channels of a picture."""
    rng = np.random.default_rng(0)

    def blurred(*sigmas: float | tuple[float, float]) -> np.ndarray:
        layers = [gaussian_filter(rng.normal(size=(side, side)), s, mode="wrap") for s in sigmas]
        return sum(layer / layer.std() for layer in layers) / np.sqrt(len(layers))

    freckles = np.clip(0.45 * blurred(1.5) - 0.85, 0, 1) + np.clip(blurred(2.5) - 3, 0, 1)
    pores, mottling, streaks = blurred(0.6, 1.2), blurred(2, 4, 12), blurred((14, 0.6))
    channels = [0.5 + pores / 6, 0.5 + mottling / 6, freckles, 0.5 + streaks / 5]
    return (np.clip(np.dstack(channels), 0, 1) * 255).astype(np.uint8)


class Studio:
    def __init__(self) -> None:
        self.gl = moderngl.create_context(standalone=True, backend="egl")  # type: ignore[arg-type]
        self.gl.blend_func = moderngl.ONE, moderngl.ONE_MINUS_SRC_ALPHA
        self.noise = self.gl.texture((512, 512), 4, noise_texture().tobytes())
        self.noise.build_mipmaps()
        self.noise.filter = moderngl.LINEAR_MIPMAP_NEAREST, moderngl.LINEAR
        self.portrait = self.gl.texture((portrait.SIDE, portrait.SIDE), 4, dtype="f4")
        self.program, self.canvas = cache(self.compile), cache(self.framebuffer)
        self.depth = cache(self.depth_map)

    def compile(self, material: str, depth: bool) -> moderngl.Program:
        head = f"#version 330\n#define {material}\n" + "#define DEPTH\n" * depth
        source = Path(__file__).with_name("shader.glsl").read_text()
        return self.gl.program(head + "#define VERTEX\n" + source, head + source)

    def framebuffer(self, width: int, height: int) -> moderngl.Framebuffer:
        return self.gl.simple_framebuffer((width, height))

    def depth_map(self, side: int) -> tuple[moderngl.Framebuffer, moderngl.Texture]:
        texture = self.gl.depth_texture((side, side))
        texture.repeat_x = texture.repeat_y = False
        return self.gl.framebuffer(depth_attachment=texture), texture

    def upload(self, part: Part) -> tuple[moderngl.Buffer, moderngl.Buffer]:
        if part.normal is None:
            part.normal = normals(part.position, part.triangles)
        if part.sky is None:
            part.sky = np.column_stack([0.3 * part.normal, np.full(len(part.rest), 0.8)])
        table, start = np.empty((len(part.rest), sum(LAYOUT.values())), "f4"), 0
        for name, width in LAYOUT.items():
            table[:, start : start + width] = getattr(part, name)
            start += width
        return self.gl.buffer(table), self.gl.buffer(part.triangles.astype("i4", order="C"))

    def draw(self, material: str, buffers: tuple, uniforms: dict, depth: bool = False) -> None:
        program: Any = self.program(material, depth)
        names = set(program)
        for name in uniforms.keys() & names - TEXTURES.keys():
            program[name].write(np.asarray(uniforms[name], "f4").T.tobytes())
        for name in TEXTURES.keys() & names:
            program[name].value = TEXTURES[name]
        used = [name for name in LAYOUT if name in names]
        layout = " ".join(f"{n}f" if name in used else f"{4 * n}x" for name, n in LAYOUT.items())
        array = self.gl.vertex_array(program, [(buffers[0], layout, *used)], buffers[1])
        closed = material in ("skin", "eye_ball") and not depth
        blended = material in ("hair", "lash", "lens") and not depth
        self.gl.enable_only(
            self.gl.DEPTH_TEST | self.gl.CULL_FACE * closed | self.gl.BLEND * blended
        )
        self.gl.front_face = "cw"
        array.render()
        array.release()

    def lit(self, part: Part, points: np.ndarray, direction: np.ndarray) -> np.ndarray:
        """Return which `points` light from `direction` reaches past `part`."""
        side, view = 768, sun_matrix(direction, np.zeros(3))
        (target, texture), buffers = self.depth(side), self.upload(part)
        target.use()
        target.clear()
        self.draw(
            "skin",
            buffers,
            {
                "view": view,
                "body": np.eye(3),
                "twist": (0, 0, 0),
                "neck": (0, 0, 0),
                "place": (0, 0, 0),
            },
            True,
        )
        for buffer in buffers:
            buffer.release()
        x, y, z = (points @ view[:3, :3].T / 2 + 0.5).T
        row, column = np.clip(np.array([y, x]) * side, 0, side - 1).astype(int)
        return z < np.frombuffer(texture.read(), "f4").reshape(side, side)[row, column] + 3e-4

    def render(
        self, parts: list[Part], uniforms: dict, light: Light, camera: Camera, oversample: float = 2
    ) -> np.ndarray:
        """Return an RGBA picture whose colours are multiplied by alpha. Oversample by 1 to 2."""
        sun = sun_matrix(light.key, uniforms["place"])
        uniforms = uniforms | vars(light) | {"sun": sun}
        loaded = [(part.material, self.upload(part)) for part in parts]
        target, texture = self.depth(512 if camera.height > 200 else 192)
        target.use()
        target.clear()
        from_sun = uniforms | {"view": sun, "eye": 1000 * np.asarray(light.key)}
        for material, buffers in loaded:
            if material in ("skin", "hair", "solid"):
                self.draw(material, buffers, from_sun, True)
        size = round(camera.width * oversample), round(camera.height * oversample)
        canvas = self.canvas(*size)
        canvas.use()
        canvas.clear()
        self.noise.use(TEXTURES["noise"])
        texture.use(TEXTURES["shadow"])
        self.portrait.write(uniforms["portrait"])
        self.portrait.use(TEXTURES["portrait"])
        for material, buffers in loaded:
            self.draw(material, buffers, uniforms | {"view": camera.matrix(), "eye": (0, 0, 0)})
            for buffer in buffers:
                buffer.release()
        picture = np.frombuffer(canvas.read(components=4), np.uint8).reshape(size[1], size[0], 4)
        return cv2.resize(picture, (camera.width, camera.height))


@cache
def studio() -> Studio:
    return Studio()
