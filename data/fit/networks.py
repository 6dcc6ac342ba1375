"""The three networks, and the loop that trains them from scratch."""

import copy
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch import nn as layers
from tqdm import trange

from workbench.heads import network as nn

FLAT = 128 * 4 * 4  # numbers that the describer's convolutions give


def convolution(before: int, after: int, kernel: int = 3, stride: int = 2) -> layers.Sequential:
    weights = layers.Conv2d(before, after, kernel, stride, 1, bias=False)
    return layers.Sequential(weights, layers.BatchNorm2d(after), layers.ReLU(inplace=True))


class Residual(layers.Module):
    """A convolution whose result is added to its input."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.change = convolution(channels, channels, stride=1)[:-1]

    def forward(self, x: Tensor) -> Tensor:
        return (self.change(x) + x).relu_()


def new_scanner() -> layers.Sequential:
    return layers.Sequential(
        convolution(1, 16, kernel=6, stride=4),
        convolution(16, 32, kernel=4),
        Residual(32),
        Residual(32),
        Residual(32),
        layers.Conv2d(32, nn.UP_Y + 1, 1),
    )


def new_inspector() -> layers.Sequential:
    return layers.Sequential(
        convolution(1, 16, kernel=4),
        convolution(16, 32),
        Residual(32),
        convolution(32, 64),
        Residual(64),
        Residual(64),
        convolution(64, 96),
        Residual(96),
        layers.Flatten(),
        layers.Linear(96 * 9, 192, bias=False),
        layers.BatchNorm1d(192),
        layers.ReLU(),
        layers.Linear(192, nn.LOG_ERROR + 1),
    )


def new_describer() -> layers.Sequential:
    return layers.Sequential(
        convolution(3, 32, kernel=4),
        convolution(32, 64),
        Residual(64),
        Residual(64),
        convolution(64, 96),
        Residual(96),
        Residual(96),
        Residual(96),
        convolution(96, 128),
        Residual(128),
        layers.Flatten(),
        layers.Linear(FLAT, 256, bias=False),
        layers.BatchNorm1d(256, affine=False),
    )


class Standardise(layers.Module):
    """Give the middle of each face one brightness and contrast, and keep its colour."""

    def forward(self, x: Tensor) -> Tensor:
        middle = x[:, :, 11:-7, 11:-11]
        mean = middle.mean((1, 2, 3), keepdim=True)
        return (x - mean) / (1.3 * (middle - mean).abs().mean((1, 2, 3), keepdim=True) + 3)


def quickly(training: bool) -> torch.autocast:
    """Training uses bfloat16 where the CPU has it."""
    return torch.autocast("cpu", enabled=training and torch.cpu._is_avx512_bf16_supported())


def run(net: layers.Sequential, pictures: np.ndarray) -> Tensor:
    """A network's outputs for grey pictures (n, h, w)."""
    x = torch.from_numpy(pictures).unsqueeze(3).permute(0, 3, 1, 2)  # channels last is quicker
    with quickly(net.training):
        x = net[:-1](x)
    return net[-1](x.float())


def train(
    net: layers.Sequential, loss: Callable[[], Tensor], steps: int, rate: float, *also: Tensor
) -> None:
    """Descend `loss`: Muon for the hidden weights, which halves the steps needed, else AdamW.

    `also` are weights that only the loss uses.
    """
    for module in net.modules():
        if isinstance(module, layers.Conv2d):
            module.weight.data = module.weight.data.to(memory_format=torch.channels_last)
    hidden = [p for p in net[1:-1].parameters() if p.ndim > 1]
    rest = [p for p in net.parameters() if all(p is not q for q in hidden)]
    matrices = [p.data.movedim(1, -1).view(len(p), -1) for p in hidden]  # views, as Muon needs 2-D
    optimisers = [
        torch.optim.Muon(matrices, weight_decay=0.05, adjust_lr_fn="match_rms_adamw", ns_steps=4),
        torch.optim.AdamW([*rest, *also], weight_decay=0, fused=True),
    ]
    net.train()
    bar = trange(steps, mininterval=30)
    for step in bar:
        net.zero_grad()
        optimisers[1].zero_grad()
        value = loss()
        value.backward()
        for matrix, p in zip(matrices, hidden, strict=True):
            assert p.grad is not None
            matrix.grad = p.grad.movedim(1, -1).reshape(matrix.shape)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = rate * min((step + 1) / 50, 1 - step / steps)
            optimiser.step()
        bar.set_postfix(loss=value.item(), refresh=False)
    net.eval()


def export(net: layers.Sequential, path: Path, channels: int = 1, side: int = nn.PATCH) -> None:
    """Write a network as ONNX."""
    free = {"picture": {2: "height", 3: "width"}} if isinstance(net[-1], layers.Conv2d) else None
    example = (torch.zeros(1, channels, side, side),)
    path.parent.mkdir(parents=True, exist_ok=True)
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            copy.deepcopy(net),
            example,
            path,
            input_names=["picture"],
            dynamic_axes=free,
            dynamo=False,
        )
