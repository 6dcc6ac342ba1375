"""A study's events, and its agreement with labels."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgba

from workbench.plots.style import BLUE, GREEN, INK, ORANGE, RED, SKY
from workbench.plots.yaw import TRUTH

COLOURS = {"turn": SKY, "shake": ORANGE, "nod": GREEN}


class Spans:
    """A coloured band behind a trace for each row of `Track.events`."""

    def __init__(self, ax: Axes) -> None:
        self.bands = {}
        for kind, colour in COLOURS.items():
            look: dict = {"facecolor": to_rgba(colour, 0.25), "edgecolor": colour, "linewidth": 0.5}
            band = PolyCollection([], label=kind, transform=ax.get_xaxis_transform(), **look)
            self.bands[kind] = band
            ax.add_collection(band, autolim=False)

    def show(self, events: pd.DataFrame) -> None:
        corners = np.empty((len(events), 4, 2))
        corners[..., 0] = events[["start_s", "start_s", "end_s", "end_s"]]
        corners[..., 1] = 0, 1, 1, 0
        for kind, band in self.bands.items():
            band.set_verts(corners[events["kind"] == kind])


def against_labels(ax: Axes, estimate: np.ndarray, label: np.ndarray) -> None:
    """A dot for each frame. With perfect agreement they would lie on the dashed line."""
    ax.plot(label, estimate, ".", markersize=_dot(label), alpha=0.4, color=BLUE, rasterized=True)
    ax.axline((0, 0), slope=1, **TRUTH)
    ax.set(xlabel="label (°)", ylabel="estimate (°)")


def bland_altman(ax: Axes, estimate: np.ndarray, label: np.ndarray, scores: pd.Series) -> None:
    """Each frame's difference against its mean, with a row of `evaluation.study.agreement`."""
    mean, difference = (estimate + label) / 2, estimate - label
    ax.plot(mean, difference, ".", markersize=_dot(label), alpha=0.4, color=BLUE, rasterized=True)
    ax.axhline(scores["bias_deg"], color=INK, linewidth=1, label="bias")
    ax.axhline(scores["lower_limit_deg"], color=RED, linestyle="--", linewidth=1, label="limits")
    ax.axhline(scores["upper_limit_deg"], color=RED, linestyle="--", linewidth=1)
    ax.set(xlabel="mean of the two (°)", ylabel="estimate − label (°)")


def _dot(values: np.ndarray) -> float:
    return 2 if np.isfinite(values).sum() > 200 else 7
