"""Yaw, responses and errors. Angles are degrees and times are seconds."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon
from matplotlib.ticker import MaxNLocator

from workbench.evaluation.yaw import Stress
from workbench.plots.style import BLUE, GREEN, GREY, INK, PURPLE
from workbench.yaw.filtering import WIDEST

TRUTH: Any = {"color": INK, "linestyle": (0, (3, 2)), "linewidth": 1.1, "label": "truth"}
RAW: dict = {"color": GREY, "linewidth": 0.8, "label": "unfiltered"}
QUARTERS = (-90, -45, 0, 45, 90)
MARKERS = "os^Dv<>PX"


def degrees(angle: float, digits: int = 0) -> str:
    """An angle as text, with its sign."""
    text = f"{angle:+.{digits}f}°" if round(angle, digits) else f"{0:.{digits}f}°"
    return "none" if np.isnan(angle) else text.replace("-", "\N{MINUS SIGN}")


def legend(ax: Axes) -> None:
    """A legend in one row above the axes, where it hides nothing."""
    ax.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=9, borderaxespad=0, borderpad=0.2)


def trace(
    ax: Axes,
    time: np.ndarray,
    yaw: np.ndarray,
    truth: np.ndarray | None = None,
    raw: np.ndarray | None = None,
    label: str = "estimate",
    truth_label: str = "truth",
) -> Line2D:
    """Yaw against time. Returns the estimate's line."""
    if raw is not None:
        ax.plot(time, raw, **RAW)
    (line,) = ax.plot(time, yaw, color=BLUE, label=label, **_dots(yaw))
    if truth is not None:
        ax.plot(time, truth, **TRUTH | _dots(truth) | {"label": truth_label})
    ax.set(xlabel="time (s)", ylabel="yaw (°)", yticks=QUARTERS, ylim=(-WIDEST, WIDEST))
    ax.set_xlim(time[0], max(time[-1], time[0] + 0.1))
    return line


def tilt_traces(ax: Axes, time: np.ndarray, pitch: np.ndarray, roll: np.ndarray) -> list[Line2D]:
    """Add pitch and roll to a `trace`, if the method gives them. Returns their two lines."""
    known = np.isfinite(pitch).any()
    lines = []
    for name, values, colour in ("pitch", pitch, GREEN), ("roll", roll, PURPLE):
        label = name if known else None
        lines += ax.plot(time, values, color=colour, linewidth=1, label=label, **_dots(values))
    if known:
        ax.set_ylabel("angle (°)")
    return lines


def _dots(values: np.ndarray) -> Any:
    """Mark the values that stand alone between gaps, which a line would not show."""
    known = np.pad(np.isfinite(values), 1)
    return {"marker": ".", "markevery": known[1:-1] & ~known[:-2] & ~known[2:]}


def error_trace(ax: Axes, time: np.ndarray, error: np.ndarray, **style: Any) -> Line2D:
    """The estimate minus the truth, against time."""
    ax.axhline(0, color=INK, linewidth=0.6)
    ax.set(xlabel="time (s)", ylabel="error (°)")
    ax.yaxis.set_major_locator(MaxNLocator(4, symmetric=True))
    return ax.plot(time, error, **{"color": BLUE} | _dots(error) | style)[0]


class Dial:
    """A head seen from above, with the camera below it, so left is the picture's left."""

    def __init__(self, ax: Axes) -> None:
        ax.set(xlim=(-1.45, 1.45), ylim=(-1.5, 0.75), aspect=1, anchor="N", title="From above")
        ax.set_axis_off()
        ax.plot(*self._towards(np.linspace(-90, 90, 37)), color=GREY, linewidth=0.8)
        for angle in QUARTERS:
            ax.plot(*np.outer(self._towards(angle), [0.94, 1]), color=GREY, linewidth=0.8)
            x, y = 1.24 * self._towards(angle)
            ax.text(x, y, degrees(angle), ha="center", va="center", size="small")
        ax.text(0, -1.5, "camera", ha="center", va="center", size="small", style="italic")
        self.head = ax.add_patch(Polygon([(0, 0)], facecolor="#dcebf5", edgecolor=BLUE))
        (self.needle,) = ax.plot([], [], color=BLUE, linewidth=2)
        (self.truth,) = ax.plot([], [], **TRUTH)
        self.artists = self.head, self.needle, self.truth

    @staticmethod
    def _towards(yaw: float | np.ndarray) -> np.ndarray:
        return -np.array([np.sin(np.radians(yaw)), np.cos(np.radians(yaw))])

    def point(self, yaw: float, truth: float = np.nan) -> None:
        around = np.arange(-180, 180, 5)
        bumps = np.interp(abs(around), [0, 15, 80, 90, 105], [0.16, 0, 0, 0.07, 0])  # nose, ears
        radius = 0.5 + 0.05 * np.cos(np.radians(2 * around)) + bumps
        self.head.set(xy=(radius * self._towards(yaw + around)).T)  # type: ignore[call-arg]
        self.needle.set_data(np.outer(self._towards(yaw), [0, 1]))
        self.truth.set_data(np.outer(self._towards(truth), [0, 1]))


def responses(ax: Axes, angles: np.ndarray) -> Line2D:
    """A line for one head's response to each template, whose y is still to be set."""
    ticks = angles[:: 1 + len(angles) // 8]
    ax.set(xlabel="template's angle (°)", ylabel="response", xticks=ticks, ylim=(-0.55, 1.05))
    ax.set_xlim(angles[0] - 10, angles[-1] + 10)
    return ax.plot(angles, np.nan * angles, marker="o", color=BLUE)[0]


def response_curves(ax: Axes, table: pd.DataFrame) -> None:
    """Paper A's figure 3, from `evaluation.yaw.responses_by_angle`."""
    for number, angle in enumerate(table["mean"]):
        marker = MARKERS[number % len(MARKERS)]
        mean, std = table["mean"][angle], table["std"][angle]
        ax.errorbar(table.index, mean, std, marker=marker, capsize=2, label=degrees(angle))
    ax.set(xlabel="the head's true yaw (°)", ylabel="response", xticks=QUARTERS)
    ax.legend(title="template", loc="center left", bbox_to_anchor=(1, 0.5))


def error_by_angle(ax: Axes, table: pd.DataFrame, label: str = "", colour: str = BLUE) -> None:
    """Paper A's figure 7, from `evaluation.yaw.error_by_angle`: the mean and one deviation."""
    mean, std = table["mean"], table["std"]
    ax.fill_between(table.index, mean - std, mean + std, color=colour, alpha=0.15, linewidth=0)
    ax.plot(table.index, mean, marker="o", color=colour, label=label)
    ax.set(xlabel="true yaw (°)", ylabel="absolute error (°)", xticks=QUARTERS, ylim=(0, None))
    ax.set_autoscaley_on(True)


def stress(ax: Axes, result: Stress, name: str) -> None:
    """One part of paper A's figure 8, from `evaluation.yaw.stresses`. Refused answers are grey."""
    order = np.argsort(result.amounts)
    amounts, yaw = result.amounts[order], result.yaw[order]
    ax.axhline(0, **TRUTH)
    ax.plot(amounts, yaw, **RAW)
    ax.plot(amounts, np.where(result.answered[order], yaw, np.nan), color=BLUE)
    reach = max(1.1 * np.abs(yaw).max(), 20)
    ax.set(xlabel=f"{name} ({result.unit})", ylabel="yaw (°)", ylim=(-reach, reach))
