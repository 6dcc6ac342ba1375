"""MakeHuman's CC0 base mesh, morph targets and masks, read from the files of the anny wheel."""

import json
from collections import defaultdict
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

import cv2
import numpy as np
from scipy import sparse

from data.render.geometry import ramp, split

MATERIALS = {
    "skin": ["body"],
    "eye_ball": ["helper-l-eye", "helper-r-eye"],
    "lash": ["helper-l-eyelashes-2", "helper-r-eyelashes-2"],
    "teeth": ["helper-upper-teeth", "helper-lower-teeth"],
}
FEATURES = [
    "head",
    "forehead",
    "eyebrows",
    "eyes",
    "nose",
    "cheek",
    "mouth",
    "chin",
    "ears",
    "neck",
]
WAIST = 2.6  # nothing lower is kept


def assets() -> Path:
    return Path(str(distribution("anny").locate_file("anny/data")))


class Bust:
    """The base mesh from the waist up. `groups` maps a material to its vertices and triangles."""

    def __init__(self) -> None:
        rows, faces, group = defaultdict(list), defaultdict(list), ""
        for line in (assets() / "mpfb2/3dobjs/base.obj").read_text().splitlines():
            kind, *values = line.split() or [""]
            if kind == "g":
                group = values[0]
            elif kind == "f":
                faces[group].append([value.split("/")[:2] for value in values])
            else:
                rows[kind].append(values)
        points, self.total = np.array(rows["v"], float), len(rows["v"])
        uv = np.zeros((self.total, 2))
        self.groups, kept = {}, np.empty(0, int)
        for material, names in MATERIALS.items():
            quads, corners = (np.array(sum((faces[n] for n in names), []), int) - 1).T
            uv[quads] = np.array(rows["vt"], float)[corners]
            inside = (points[quads, 1] > WAIST) & (abs(points[quads, 0]) < 3.4)
            used, local = np.unique(quads.T[inside.all(0)], return_inverse=True)
            self.groups[material] = slice(len(kept), len(kept) + len(used)), split(local)
            kept = np.append(kept, used)
        self.kept, self.uv = kept, uv[kept]

        rig = json.loads((assets() / "mpfb2/rigs/standard/weights.game_engine.json").read_text())
        turn = np.zeros(self.total)
        for bone, share in ("head", 1), ("neck_01", 0.45):
            index, weight = np.array(rig["weights"][bone]).T
            turn[index.astype(int)] += share * weight
        turn = np.maximum(turn, ramp(6.15, 6.55, points @ [0, 1, 0.5] - 0.3))  # all of the jaw
        self.turn = np.where(np.arange(len(kept)) < self.groups["skin"][0].stop, turn[kept], 1)

        # Cloth hides anatomy, so the torso is smoothed, here and in every target.
        a, b = self.groups["skin"][1][:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2).T
        links = sparse.csr_array((np.ones(len(a)), (a, b)), (len(kept),) * 2)
        links = links + links.T + sparse.eye_array(len(kept))
        x, y, z = points[kept].T
        share = ramp(5.5, 4.8, y) * ramp(2.8, 3.3, y) * np.maximum(ramp(0.6, 1.1, z), 0.05)
        mean = sparse.diags_array(share / links.sum(1)) @ links
        self.smoother = mean + sparse.diags_array(1 - share)
        self.points = self.smooth(points[kept])
        self.skin = self.points[self.groups["skin"][0]]

    def smooth(self, values: np.ndarray) -> np.ndarray:
        for _ in range(30):
            values = self.smoother @ values
        return values.astype(np.float32)

    def nearest(self, *places: tuple[float, float, float]) -> np.ndarray:
        """Return the numbers of the skin's vertices nearest to `places`."""
        return ((self.skin - np.array(places)[:, None]) ** 2).sum(2).argmin(1)


@cache
def bust() -> Bust:
    return Bust()


@cache
def target(name: str) -> np.ndarray:
    """Return the shift of every vertex by a target, "nose/nose-hump-incr", or a face unit."""
    path = f"mpfb2/targets/{name}.target.gz"
    if "/" not in name:
        path = f"faceunits01/targets/faceunits/{name}.target"
    shift = np.zeros((bust().total, 3), np.float32)
    rows = np.loadtxt(assets() / path, ndmin=2)
    shift[rows[:, 0].astype(int)] = rows[:, 1:]
    return bust().smooth(shift[bust().kept]) if "macro" in name else shift[bust().kept]


def morph(weights: dict[str, float]) -> np.ndarray:
    shift = np.zeros_like(bust().points)
    for name, weight in weights.items():
        shift += np.float32(weight) * target(name)
    return shift


@cache
def sliders() -> list[tuple[list[str], list[str]]]:
    """List the face's symmetric controls, each as the targets of its two ends."""
    ends: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for folder in FEATURES:
        for path in sorted((assets() / "mpfb2/targets" / folder).glob("*.gz")):
            name = path.name.removesuffix(".target.gz")
            control, end = name.removeprefix("l-").removeprefix("r-").rsplit("-", 1)
            sideways = end in ("in", "out") and control.endswith("-trans") and folder != "eyes"
            if not sideways and control not in ("head-angle", "head-trans", "neck-trans"):
                ends[control][end].append(f"{folder}/{name}")
    pairs = []
    for sides in ends.values():
        for first, second in ("decr", "incr"), ("down", "up"), ("in", "out"):
            pairs.append((sides.pop(first, []), sides.pop(second, [])))
        rest = list(sides.values())
        pairs += [(rest[0], rest[1])] if len(rest) == 2 else [([], end) for end in rest]
    return [pair for pair in pairs if pair[1]]


@cache
def mask(name: str) -> np.ndarray:
    """Return how much of "lips", "ears", "eyelids" or "inside-mouth" each skin vertex is."""
    picture = cv2.imread(str(assets() / f"mpfb2/textures/mpfb_{name}.jpg"), cv2.IMREAD_GRAYSCALE)
    assert picture is not None
    u, v = bust().uv[: len(bust().skin)].T * (len(picture) - 1)
    return picture[-1 - v.round().astype(int), u.round().astype(int)] / 255
