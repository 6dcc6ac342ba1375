"""The steps of the fit. Each leaves its result in a work folder, for the later ones to read."""

import pickle
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from scipy.spatial.transform import Rotation
from threadpoolctl import threadpool_limits

from data.fit import clutter, losses, networks, sources
from data.fit.heads import COMMON, Heads
from data.fit.losses import Material
from workbench.heads.finder import HeadFinder

FIRST, SECOND = 10, 20  # the seeds of the two batches of renders
NETWORKS = {
    "scanner": (networks.new_scanner, losses.scanner_loss),
    "inspector": (networks.new_inspector, losses.inspector_loss),
}
# The share of a batch that each set of heads has, once real people have joined in.
SHARES = {
    "figures": 0.34,
    "portraits": 0.2,
    "fairface portraits": 0.13,
    "fairface": 0.11,
    "london": 0.07,
    "congress": 0.04,
    "pointing04": 0.09,
    "cmu_faces": 0.02,
}
# Real people who hold their heads level read about this many degrees higher than level figures.
LEVEL = 3.0


def one_thread() -> None:
    """The networks are so small that two jobs side by side beat one job on two cores."""
    cv2.setNumThreads(1)
    torch.set_num_threads(1)
    threadpool_limits(1)


@dataclass(frozen=True)
class Fit:
    work: Path
    outside: Path  # the real people
    size: float = 1.0  # scales every count of pictures and of steps

    def count(self, full: int) -> int:
        return round(full * self.size)

    def store(self, name: str, value: Any) -> None:
        (self.work / f"{name}.pickle").write_bytes(pickle.dumps(value))

    def load(self, name: str) -> Any:
        return pickle.loads((self.work / f"{name}.pickle").read_bytes())

    def heads(self, name: str) -> Heads:
        """All the batches of one set of heads."""
        first, *rest = (self.load(file.stem) for file in sorted(self.work.glob(f"{name}-*.pickle")))
        return sum(rest, first)

    def render_figures(self, seed: int) -> None:
        """People of all ages, and the backs of their heads."""
        heads = sources.rendered(seed, self.count(8000), turn=115)
        heads += sources.rendered(seed + 1, self.count(800), ages=(0, 8))
        heads += sources.rendered(seed + 2, self.count(1200), turn=180)
        facing = heads.rotations[:, 2, 2]
        self.store(f"figures-{seed}", heads[facing > -0.45])
        self.store(f"backs-{seed}", heads[facing < -0.75])

    def render_portraits(self, seed: int) -> None:
        """Figures that wear the faces of the London and Congress sets."""
        skins = sources.portraits(self.outside, COMMON)
        heads = sources.rendered(seed + 3, self.count(6 * len(skins)), views=6, portraits=skins)
        self.store(f"portraits-{seed}", heads)

    def render_fairface(self) -> None:
        for half in (0, 1):
            skins = sources.portraits(self.outside, half)
            count = self.count(16 * len(skins))
            heads = sources.rendered(half, count, half, portraits=skins, ages=(1, 70))
            self.store(f"fairface portraits-{half}", heads)

    def draw_backgrounds(self) -> None:
        """Pictures of nobody, for each half."""
        rng, faces = np.random.default_rng(0), sources.faces(self.outside)
        common = [
            *clutter.backgrounds(self.outside, self.count(4000), seed=0),
            *sources.photographs(rng, self.count(600)),
            *sources.surroundings(rng, faces.query("set == 'congress'")[::3]),
        ]
        backgrounds = {COMMON: np.array(common)}
        for half, table in faces.query("set == 'fairface'").groupby("half"):
            backgrounds[half] = np.array(
                [p for _ in range(3) for p in sources.surroundings(rng, table)]
            )
        self.store("backgrounds", backgrounds)

    def learn_from_renders(self, name: str, steps: int) -> None:
        """A network first sees rendered people only, whose exact angles fix its scale."""
        sets = [(self.load(f"figures-{FIRST}"), 0.75), (self.load(f"portraits-{FIRST}"), 0.25)]
        backgrounds = self.load("backgrounds")[COMMON]
        torch.manual_seed(0)
        net = NETWORKS[name][0]()
        material = Material(sets, self.load(f"backs-{FIRST}"), backgrounds, lures=backgrounds)
        self._train(name, net, material, steps, 1e-2, self.work)
        torch.save(net.state_dict(), self.work / f"{name}.pt")

    def label(self) -> None:
        """With those networks, label the real people and find the clutter that looks like heads."""
        finder = HeadFinder(self.work)
        for name, table in sources.faces(self.outside).groupby("set"):
            self.store(f"{name}-0", sources.model_labelled(table, finder))
        self.store("cmu_faces-0", sources.cmu_faces(self.outside, finder))
        backgrounds = self.load("backgrounds").items()
        self.store("lures", {half: sources.lures(some, finder) for half, some in backgrounds})

    def material(self, halves: list[int]) -> Material:
        """Everything that a network which sees these halves may learn from."""
        allowed, sets = [COMMON, *halves], []
        nod = Rotation.from_euler("x", LEVEL, degrees=True).as_matrix()
        for name, share in SHARES.items():
            heads = self.heads(name)
            if name != "figures":
                heads = replace(heads, rotations=heads.rotations @ nod)
            sets.append((heads[np.isin(heads.halves, allowed)], share))
        backgrounds, lures = self.load("backgrounds"), self.load("lures")
        return Material(
            sets,
            self.heads("backs"),
            np.concatenate([backgrounds[half] for half in allowed]),
            np.concatenate([lures[half] for half in allowed]),
        )

    def learn_from_everyone(self, name: str, steps: int, halves: list[int], folder: Path) -> None:
        """Go on with the real people too, and write the network to a folder of models."""
        net = NETWORKS[name][0]()
        net.load_state_dict(torch.load(self.work / f"{name}.pt"))
        self._train(name, net, self.material(halves), steps, 7e-3, folder)

    def _train(
        self,
        name: str,
        net: torch.nn.Sequential,
        material: Material,
        steps: int,
        rate: float,
        folder: Path,
    ) -> None:
        rng, loss = np.random.default_rng(steps), NETWORKS[name][1]
        networks.train(net, lambda: loss(net, rng, material), self.count(steps), rate)
        networks.export(net, folder / f"{name}.onnx")
