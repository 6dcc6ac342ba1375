"""Trajectories, singular values and shape: the inside of paper B's factorization."""

from collections.abc import Iterable
from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import FormatStrFormatter

from workbench.evaluation.rotation import TOY_GRID
from workbench.plots.style import BLUE, GREEN, INK, ORANGE, PURPLE, RED, SKY, YELLOW

# For each filter in turn. The markers differ too, for readers who confuse the colours.
LOOKS = [(RED, "X"), (YELLOW, "s"), (PURPLE, "^"), (ORANGE, "D"), (GREEN, "v"), (BLUE, "P")]
TAIL = 8  # frames
VALUES = 8  # singular values on show


class Trails:
    """Points with short tails, on a Picture, coloured by the filter that removed them."""

    def __init__(self, ax: Axes, filters: Iterable[str]) -> None:
        self.tails, self.heads = {}, {}
        looks = {"": (SKY, "o")} | dict(zip(filters, cycle(LOOKS)))
        for name, (colour, marker) in looks.items():
            (self.tails[name],) = ax.plot([], [], color=colour, linewidth=0.6)
            look: dict = {"color": colour, "markeredgecolor": INK, "markeredgewidth": 0.3}
            (self.heads[name],) = ax.plot([], [], marker, ms=3, label=name or "kept", **look)
        ax.legend(loc="upper left", bbox_to_anchor=(1, 1), markerscale=2, handletextpad=0.2)
        self.artists = [*self.tails.values(), *self.heads.values()]

    def show(self, points: np.ndarray, removed_by: np.ndarray) -> None:
        """`points` (F, P, 2) end at the frame on show."""
        for name in self.heads:
            recent = points[-TAIL:, removed_by == name]
            self.tails[name].set_data(apart(recent))
            self.heads[name].set_data(recent[-1].T)


def apart(points: np.ndarray) -> np.ndarray:
    """The paths of points (F, P, 2) as the x and y of one line, with a gap after each path."""
    padded = np.pad(points, [(0, 1), (0, 0), (0, 0)], constant_values=np.nan)
    return padded.transpose(2, 1, 0).reshape(2, -1)


def paths(ax: Axes, points: np.ndarray) -> None:
    """The whole trajectories of points (F, P, 2) on a Picture, with a dot where each ends."""
    ax.plot(*apart(points), color=YELLOW, linewidth=0.6)
    ax.plot(*points[-1].T, ".", color="white", markersize=3)


def wireframe(ax: Axes, points: np.ndarray, title: str) -> None:
    """One view (63, 2) of `evaluation.rotation.toy_head`, with lines between neighbours."""
    grid = points.reshape(*TOY_GRID, 2)
    for lines in grid, grid.transpose(1, 0, 2):
        ax.plot(*apart(lines), ".-", color=BLUE, linewidth=0.5, markersize=3)
    ax.set(title=title, xlim=(-135, 135), ylim=(135, -135), aspect=1, anchor="N")
    ax.set_axis_off()


def singular_values(ax: Axes, values: np.ndarray) -> Line2D:
    """The first singular values as shares of the largest, on a logarithmic axis."""
    ax.axvspan(0.5, 3.5, color=GREEN, alpha=0.1, linewidth=0)
    ax.set(yscale="log", ylim=(1e-4, 1.6), xlim=(0.5, VALUES + 0.5), xticks=range(1, VALUES + 1))
    ax.set(title="Singular values", xlabel="number", ylabel="share of the largest")
    ax.yaxis.set_major_formatter(FormatStrFormatter("%g"))
    ax.minorticks_off()
    return ax.plot(*shares(values), marker="o", color=BLUE)[0]


def shares(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The x and y of that line."""
    first = values[:VALUES]
    return np.arange(len(first)) + 1, first / np.maximum(first[:1], 1e-12)


def shape_from_above(ax: Axes, reach: float) -> Line2D:
    """Axes, `reach` pixels each way, for points' x and depth. The camera is below them."""
    ax.set(xlim=(-reach, reach), ylim=(-reach, reach), aspect=1, anchor="N")
    ax.set(title="Shape, from above", xlabel="x (pixels)", ylabel="depth (pixels)")
    return ax.plot([], [], ".", color=BLUE, markersize=3)[0]
