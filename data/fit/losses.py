"""What each network is shown in a step, and how its answers are marked."""

from collections import deque
from dataclasses import dataclass, field

import numpy as np
import torch
from torch import Tensor
from torch.nn import Sequential
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy
from torch.nn.functional import normalize

from data.fit import examples
from data.fit.heads import Heads
from data.fit.networks import run
from data.fit.props import Rng
from workbench.heads import network as nn

BOX = slice(nn.SHIFT_X, nn.LOG_SIZE + 1)
# A nose that is off by a small distance is off in yaw by this many degrees times it, on average.
DEGREES = np.degrees(2 / np.pi)
# Half a real face misleads far more than half a rendered one, so the inspector is taught to expect
# this many more degrees of error for each share of a face that is behind an obstacle.
HIDDEN = 30.0


@dataclass
class Material:
    """All that the networks learn from."""

    sets: list[tuple[Heads, float]]  # heads, and their share of a batch
    backs: Heads  # heads that are turned too far to count
    backgrounds: np.ndarray
    lures: np.ndarray  # pieces of the backgrounds that look like heads
    fooled: deque[np.ndarray] = field(default_factory=lambda: deque(maxlen=3000))

    def heads(self, rng: Rng, count: int) -> Heads:
        counts = rng.multinomial(count, [share for _, share in self.sets])
        drawn = [heads.sample(rng, n) for (heads, _), n in zip(self.sets, counts, strict=True)]
        return sum(drawn[1:], drawn[0])[rng.permutation(count)]


def scanner_loss(net: Sequential, rng: Rng, material: Material) -> Tensor:
    pictures, answers = examples.scenes(rng, material.heads(rng, 64), material.backgrounds)
    out, wanted = run(net, pictures).movedim(1, -1), torch.from_numpy(answers)
    distance = wanted[..., [nn.SHIFT_X, nn.SHIFT_Y]].norm(dim=-1)
    in_range = wanted[..., nn.LOG_SIZE] < 0.5
    on, near = (distance < 0.22) & in_range, (distance < 0.4) & in_range
    errors = cross_entropy(out[..., nn.HEAD], on.float(), reduction="none")
    hardest = errors[~near].topk(3 * int(on.sum())).values
    miss = (out - wanted)[near]
    box, lean = miss[:, BOX].abs().sum(dim=1), miss[:, nn.UP_X :].norm(dim=1)
    return errors[on].mean() + 2 * hardest.mean() + (2 * box + lean).mean()


def non_heads(rng: Rng, heads: Heads, material: Material) -> np.ndarray:
    """Patches that the inspector must refuse, with some that it lately took for heads."""
    backgrounds = material.backgrounds
    kinds = [
        examples.parts(rng, heads[:8], backgrounds),
        examples.centred(rng, heads[8:11], backgrounds, np.pi),
        examples.centred(rng, examples.faceless(rng, heads[11:13], backgrounds), backgrounds, 0),
        examples.centred(rng, material.backs.sample(rng, 2), backgrounds, 0),
        examples.pieces(rng, backgrounds, 7, nn.PATCH),
        examples.lured(rng, material.lures, 16),
    ]
    return examples.finish(rng, np.concatenate(kinds))


def inspector_loss(net: Sequential, rng: Rng, material: Material) -> Tensor:
    n, fooled = 116, material.fooled
    heads = material.heads(rng, n)
    pictures, answers = examples.patches(rng, heads, material.backgrounds)
    others = non_heads(rng, heads, material)
    again = [fooled[i] for i in rng.integers(len(fooled), size=6)] if fooled else others[:6]
    out = run(net, np.concatenate([pictures, others, again]))
    fooled.extend(others[(out[n : n + len(others), nn.HEAD] > -1).numpy()])

    log_error = out[:n, nn.LOG_ERROR]
    clear = (8 * torch.exp(-log_error.detach())).clamp(
        max=1
    )  # under 1 for a face too hidden to read
    weight = torch.cat([clear, torch.full([len(out) - n], 4.0)])
    found = cross_entropy(out[:, nn.HEAD], (torch.arange(len(out)) < n).float(), weight=weight)

    out, wanted = out[:n], torch.from_numpy(answers)
    miss = out - wanted
    box = miss[:, BOX].abs().sum(dim=1)
    landmarks = miss[:, nn.LANDMARKS].reshape(n, 5, 2).norm(dim=2).mean(dim=1)
    pose = 4 * miss[:, nn.NOSE].norm(dim=1) + 2 * miss[:, nn.UP].norm(dim=1)
    error = DEGREES * (normalize(out[:, nn.NOSE].detach()) - wanted[:, nn.NOSE]).norm(dim=1)
    error += HIDDEN * (wanted[:, nn.LOG_ERROR] - 0.15).clamp(min=0)
    doubt = error * torch.exp(-log_error) + log_error  # learns a Laplace distribution's scale
    return 2 * found + (pose + 1.2 * box + 1.5 * landmarks + 0.25 * doubt).mean()
