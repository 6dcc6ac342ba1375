"""The two networks, their losses, and the loop that trains them from scratch."""

import copy
import warnings
from collections import deque
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch import nn as layers
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy
from tqdm import trange

from data.fit import examples
from data.fit.examples import Heads, Rng
from workbench.heads import network as nn

NOSE = slice(nn.FEATURES.stop, nn.FEATURES.stop + 3)  # an extra output that only fitting reads
DEGREES_PER_UNIT = 37.0  # the tuning curves move a distance of 1 in about this turn


def convolutions(*plan: tuple[int, int, int]) -> list[layers.Module]:
    """A convolution, batch norm and ReLU for each (channels, kernel, stride)."""
    stack: list[layers.Module] = []
    before = 1
    for channels, kernel, stride in plan:
        convolution = layers.Conv2d(before, channels, kernel, stride, 1, bias=False)
        stack += [convolution, layers.BatchNorm2d(channels), layers.ReLU(inplace=True)]
        before = channels
    return stack


def new_scanner() -> layers.Sequential:
    body = convolutions((8, 4, 2), (16, 4, 2), (32, 4, 2), (32, 3, 1), (32, 3, 1))
    return layers.Sequential(*body, layers.Conv2d(32, 4, 1))


def new_inspector() -> layers.Sequential:
    plan = (16, 4, 2), (32, 3, 2), (32, 3, 1), (64, 3, 2), (64, 3, 1), (64, 3, 1), (96, 3, 2)
    top = layers.Linear(96 * 9, 192, bias=False), layers.BatchNorm1d(192), layers.ReLU()
    return layers.Sequential(
        *convolutions(*plan), layers.Flatten(), *top, layers.Linear(192, NOSE.stop)
    )


def run(net: layers.Module, pictures: np.ndarray) -> Tensor:
    """A network's outputs for pictures (n, h, w). Training uses bfloat16 where the CPU has it."""
    x = torch.from_numpy(pictures[..., None]).permute(0, 3, 1, 2)
    assert isinstance(net, layers.Sequential)
    with torch.autocast("cpu", enabled=net.training and torch.cpu._is_avx512_bf16_supported()):
        x = net[:-1](x)
    return net[-1](x.float())


def scanner_loss(net: layers.Module, rng: Rng, heads: Heads, backgrounds: np.ndarray) -> Tensor:
    pictures, answers = examples.scenes(rng, heads, backgrounds)
    out, wanted = run(net, pictures), torch.tensor(answers).float()
    distance, in_range = wanted[:, :2].norm(dim=1), wanted[:, 2] < 0.5
    on, off = (distance < 0.24) & in_range, (distance > 0.45) | ~in_range
    errors = cross_entropy(out[:, nn.HEAD], on.float(), reduction="none")
    hardest = errors[off].topk(3 * int(on.sum())).values
    box = (out[:, 1:] - wanted).abs().sum(dim=1)[(distance < 0.4) & in_range]
    return errors[on].mean() + 2 * hardest.mean() + 2 * box.mean()


def inspector_loss(
    net: layers.Module, rng: Rng, heads: Heads, backgrounds: np.ndarray, fooled: deque[np.ndarray]
) -> Tensor:
    """`fooled` gathers the non-heads that the network took for heads, to show them again."""
    n = len(heads)
    pictures, answers = examples.patches(rng, heads, backgrounds)
    others = examples.non_heads(rng, heads[-n // 16 :], backgrounds)
    again = [fooled[i] for i in rng.integers(len(fooled), size=16)] if fooled else others[:16]
    out = run(net, np.concatenate([pictures, others, again]))
    fooled.extend(others[(out[n : n + len(others), nn.HEAD] > -2).numpy()])
    wanted = torch.tensor(answers).float()
    is_head = (torch.arange(len(out)) < n).float()
    weight = 4 - 3 * is_head  # and less for a head whose face is too hidden to read
    weight[:n] = (4 * torch.exp(-out[:n, nn.LOG_ERROR].detach())).clamp(max=1) ** 2
    found = 1.5 * cross_entropy(out[:, nn.HEAD], is_head, weight=weight)
    out = out[:n]
    box = (out[:, nn.SHIFT_X : nn.ROLL] - wanted[:, :3]).abs().sum(dim=1)
    roll = (out[:, nn.ROLL] - wanted[:, 3]).abs()
    nose = (out[:, NOSE] - wanted[:, 4:]).norm(dim=1)
    curves = torch.tensor(examples.tuning_curves(examples.yaw_of(answers[:, 4:]))).float()
    miss = (out[:, nn.FEATURES] - curves).norm(dim=1)
    log_error = out[:, nn.LOG_ERROR]  # learnt as the scale of a Laplace distribution
    doubt = miss.detach() * DEGREES_PER_UNIT * torch.exp(-log_error) + log_error
    return found + (3 * miss + 1.5 * box + 0.5 * roll + nose + 0.1 * doubt).mean()


def train(net: layers.Sequential, loss: Callable[[], Tensor], steps: int, rate: float) -> None:
    """Descend `loss`: Muon for the hidden weights, which halves the steps needed, else AdamW."""
    for module in net:
        if isinstance(module, layers.Conv2d):
            module.weight.data = module.weight.data.contiguous(memory_format=torch.channels_last)
    hidden = [p for p in net[1:-1].parameters() if p.ndim > 1]
    rest = [p for p in net.parameters() if all(p is not q for q in hidden)]
    matrices = [p.data.movedim(1, -1).view(len(p), -1) for p in hidden]  # views, as Muon needs 2-D
    optimisers = [
        torch.optim.Muon(matrices, weight_decay=0.05, adjust_lr_fn="match_rms_adamw", ns_steps=4),
        torch.optim.AdamW(rest, weight_decay=0),
    ]
    net.train()
    for step in (bar := trange(steps, mininterval=30)):
        net.zero_grad()
        (value := loss()).backward()
        for matrix, p in zip(matrices, hidden, strict=True):
            assert p.grad is not None
            matrix.grad = p.grad.movedim(1, -1).reshape(matrix.shape)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = rate * min((step + 1) / 50, 1 - step / steps)
            optimiser.step()
        bar.set_postfix(loss=value.item(), refresh=False)
    net.eval()


def export(net: layers.Sequential, path: Path) -> None:
    """Write a network as ONNX, for OpenCV to run."""
    free = {"picture": {2: "height", 3: "width"}} if isinstance(net[-1], layers.Conv2d) else None
    example = (torch.zeros(1, 1, nn.PATCH, nn.PATCH),)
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
