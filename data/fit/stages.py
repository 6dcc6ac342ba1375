"""The steps of the fit. Each leaves its result in a work folder, for the later ones to read."""

import shutil
from collections import deque
from pathlib import Path

import numpy as np
import torch

from data.fit import clutter, examples, networks, sources
from data.fit.examples import Heads
from workbench.heads import network as nn
from workbench.heads.finder import HeadFinder
from workbench.yaw.model import YawModel

RENDERS = 18_000  # for each of the SEEDS
SEEDS = (1, 2)
BATCH = 192
REAL = 60  # of a batch, once real people join in


def render(work: Path, outside: Path, seed: int) -> None:
    backgrounds = clutter.backgrounds(outside, 4000, seed)
    heads = sources.rendered(seed, RENDERS)
    np.savez(work / f"renders{seed}.npz", backgrounds=backgrounds, **vars(heads))


def load_renders(work: Path) -> tuple[Heads, np.ndarray]:
    first, second = (dict(np.load(work / f"renders{seed}.npz")) for seed in SEEDS)
    backgrounds = np.concatenate([first.pop("backgrounds"), second.pop("backgrounds")])
    return Heads(**first) + Heads(**second), backgrounds


def fit_scanner(work: Path, steps: int = 5000) -> None:
    """The scanner sees rendered people only."""
    (heads, backgrounds), rng = load_renders(work), np.random.default_rng(0)
    torch.manual_seed(0)
    net = networks.new_scanner()

    def loss() -> torch.Tensor:
        return networks.scanner_loss(net, rng, heads.sample(rng, 64), backgrounds)

    networks.train(net, loss, steps, rate=4e-3)
    networks.export(net, work / "scanner.onnx")


def fit_inspector(work: Path, steps: int = 14_000) -> None:
    """The inspector first sees rendered people only, whose exact angles fix its scale."""
    heads, backgrounds = load_renders(work)
    torch.manual_seed(0)
    net = networks.new_inspector()
    _train_inspector(net, [(heads, BATCH)], backgrounds, steps, 4e-3, work)
    torch.save(net.state_dict(), work / "inspector.pt")


def add_real_people(
    work: Path, outside: Path, people: range, folder: Path, steps: int = 3000
) -> None:
    """Go on with the CMU people and some of Pointing'04's, and write a folder of models."""
    heads, backgrounds = load_renders(work)
    net = networks.new_inspector().eval()
    net.load_state_dict(torch.load(work / "inspector.pt"))
    real = sources.pointing04(outside, net, people)
    real += sources.cmu_faces(outside, net, HeadFinder(work))
    _train_inspector(net, [(heads, BATCH - REAL), (real, REAL)], backgrounds, steps, 1.5e-3, folder)
    shutil.copy(work / "scanner.onnx", folder)


def _train_inspector(
    net: torch.nn.Sequential,
    mix: list[tuple[Heads, int]],
    backgrounds: np.ndarray,
    steps: int,
    rate: float,
    folder: Path,
) -> None:
    """Train on so many heads a batch from each set, then fit the templates and RBFN on top."""
    rng = np.random.default_rng(steps)
    fooled: deque[np.ndarray] = deque(maxlen=4000)

    def loss() -> torch.Tensor:
        first, *rest = (heads.sample(rng, count) for heads, count in mix)
        return networks.inspector_loss(net, rng, sum(rest, first), backgrounds, fooled)

    networks.train(net, loss, steps, rate)
    networks.export(net, folder / "inspector.onnx")

    patches, answers = examples.patches(rng, mix[0][0].sample(rng, 4000), backgrounds)
    with torch.no_grad():
        out = networks.run(net, patches).numpy()
    clear = out[:, nn.LOG_ERROR] < np.quantile(out[:, nn.LOG_ERROR], 0.8)
    features, yaw = out[clear, nn.FEATURES], examples.yaw_of(answers[clear, 4:])
    model = YawModel.fit(features, yaw, "network", eta=1e-3, average=False, causal=False)
    model.save(folder / "robust.npz")
