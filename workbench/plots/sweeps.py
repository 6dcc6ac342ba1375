"""A sweep's scores: as a heat map over two settings, and as a front between two scores."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.collections import QuadMesh
from matplotlib.colors import LogNorm, Normalize
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

from workbench.plots.style import BLUE, GREY, RED

REFUSING: dict = {"marker": "x", "color": RED, "linestyle": "", "markersize": 4}


def short(value: object) -> str:
    """A setting's value as a label."""
    return f"{value:.3g}" if isinstance(value, float) else str(value)


def heat_map(
    ax: Axes,
    values: np.ndarray,
    rows: Sequence,
    columns: Sequence,
    score: str,
    every: np.ndarray | None = None,
) -> QuadMesh:
    """A score (rows, columns), brightest where it is best. Cell (i, j) is at x = j and y = i.

    The colours cover the values in `every`, so that other slices of one sweep can be compared.
    """
    known = np.asarray(values if every is None else every, float)
    known = known[np.isfinite(known)]
    low, high = (known.min(), known.max()) if len(known) else (0, 1)
    wide = low > 0 and high > 4 * low
    cells = ax.pcolormesh(
        np.arange(len(columns) + 1) - 0.5,
        np.arange(len(rows) + 1) - 0.5,
        values,
        norm=LogNorm(low, high) if wide else Normalize(low, high),
        cmap="cividis" if score.startswith(("swing", "answered")) else "cividis_r",
    )
    bar = ax.figure.colorbar(cells, ax=ax, label=score, format="{x:.3g}")
    if wide:
        bar.set_ticks([float(f"{tick:.3g}") for tick in np.geomspace(1.01 * low, 0.99 * high, 4)])
        bar.minorticks_off()
    _ticks(ax.xaxis, columns, most=max(2, 40 // (2 + max(len(short(each)) for each in columns))))
    _ticks(ax.yaxis, rows, most=8)
    if len("".join(label.get_text() for label in ax.get_xticklabels())) > 40:
        ax.tick_params(axis="x", labelrotation=20, labelsize="small")
    ax.grid(False)
    return cells


def _ticks(axis: Axis, values: Sequence, most: int) -> None:
    """Label every name, but at `most` so many numbers."""
    numbers = all(isinstance(value, int | float) for value in values)
    step = 1 + (len(values) - 1) // most if numbers else 1
    axis.set_ticks(range(0, len(values), step), [short(value)[:24] for value in values[::step]])


def front(ax: Axes, x: np.ndarray, y: np.ndarray, best: np.ndarray, refusing: np.ndarray) -> None:
    """A dot for each setting, and steps through those at the places `best`.

    The settings that are `refusing` answer fewer frames than others do, and get a cross.
    """
    ax.plot(x[~refusing], y[~refusing], ".", color=GREY)
    if refusing.any():
        ax.plot(x[refusing], y[refusing], **REFUSING, label="refuses frames")
    ax.plot(x[best], y[best], "o-", color=BLUE, drawstyle="steps-post", label="the front")
    ax.locator_params(axis="x", nbins=5)
    known = y[np.isfinite(y)]
    if len(known) and known.max() > 4 * known.min() > 0:
        ax.set_yscale("log")
        ax.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        ax.yaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
        ax.yaxis.set_minor_formatter(NullFormatter())


def at(values: Sequence, place: float) -> Any:
    """The value whose row or column of a `heat_map` is nearest to a place."""
    return values[int(np.clip(round(place), 0, len(values) - 1))]


def place_of(values: Sequence[float], value: float) -> float:
    """Where on a `heat_map` a number lies, among the rising values of its rows or columns."""
    return float(np.interp(value, values, range(len(values))))
