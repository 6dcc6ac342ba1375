"""Who was taken for whom, and by how much."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import QuadMesh
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from workbench.plots.style import BLUE, GREY, INK
from workbench.plots.yaw import legend


def accuracy(ax: Axes, shares: pd.Series, xlabel: str = "angle (°)", **style: Any) -> Line2D:
    """A Series of shares named rightly, in percent, against its index."""
    ax.set(xlabel=xlabel, ylabel="named rightly (%)", ylim=(0, 105))
    return ax.plot(shares.index, 100 * shares, marker=style.pop("marker", "o"), **style)[0]


def confusion(ax: Axes, counts: pd.DataFrame) -> QuadMesh:
    """A table of counts, true people by answers. Cell (row, column) is at y = row, x = column."""
    places, names = np.arange(len(counts)), list(counts.index)
    cells = ax.pcolormesh(places, places, shades(counts), cmap="RdBu", vmin=-1.15, vmax=1.15)
    ax.set_xticks(places, names, rotation=90, size="x-small")
    ax.set_yticks(places, names, size="x-small")
    ax.set(xlabel="taken for", ylabel="who it was", title="Confusion: blue is right, red wrong")
    ax.set(aspect=1, ylim=(len(names) - 0.5, -0.5))
    ax.tick_params(length=0)
    ax.grid(False)
    return cells


def shades(counts: pd.DataFrame) -> np.ndarray:
    """That plot's cells: the root of each row's shares, so that one mistake shows."""
    shares = counts.to_numpy() / np.maximum(counts.to_numpy().sum(axis=1, keepdims=True), 1)
    return np.sqrt(shares) * (2 * np.eye(len(shares)) - 1)


def rank_curve(ax: Axes, shares: pd.Series, **style: Any) -> Line2D:
    """A Series of the share of tests whose own entry is within each rank."""
    ax.set(title="Rank curve", xlabel="rank", ylabel="own entry within it (%)")
    ax.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    return ax.plot(shares.index, 100 * shares, marker=".", **style)[0]


def open_set(ax: Axes, curve: pd.DataFrame, **style: Any) -> Line2D:
    """The table of `OpenSet.curve`. The scale is stretched near 0, where a door must work."""
    ax.set_xscale("symlog", linthresh=1)
    ax.set_xticks([0, 1, 10, 100], ["0", "1", "10", "100"])
    ax.set(xlim=(-0.1, 110), ylim=(0, 103), title="Identification against false accepts")
    ax.set(xlabel="strangers accepted (%)", ylabel="members named rightly (%)")
    percent = 100 * curve
    return ax.plot(percent["false_accepts"], percent["identified"], ds="steps-post", **style)[0]


def ranking(ax: Axes, scores: Sequence[tuple[str, float]], needed: float) -> None:
    """People's scores, best at the top, and the score that it takes to be named."""
    places, values = range(len(scores)), [score for _, score in scores]
    ax.barh(places, values, 0.6, color=[BLUE if value >= needed else GREY for value in values])
    ax.set_yticks(places, [name[:30] for name, _ in scores])
    ax.axvline(needed, label="needed", color=INK, linestyle="--", linewidth=1)
    ax.set(xlabel="score (deviations above a stranger's)", ylim=(max(len(scores), 3) - 0.5, -0.5))
    legend(ax)
