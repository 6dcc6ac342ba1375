"""A sweep to explore: a heat map, a front, and the trace of whichever setting is chosen."""

import warnings
from collections.abc import Iterable
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
from ipywidgets import Widget
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from workbench.errors import InputError
from workbench.evaluation import choosing
from workbench.evaluation.labelled import Videos
from workbench.evaluation.sweeps import ANSWERED, ERROR, JITTER, LAG, SWING, Sweep
from workbench.media.tables import Labels
from workbench.panels.base import Panel
from workbench.panels.controls import choice, steps
from workbench.plots import sweeps as plot
from workbench.plots.style import INK, RED, Sheet
from workbench.plots.yaw import legend, trace
from workbench.rotation.turn import TurnModel
from workbench.tracking.methods import Model
from workbench.yaw.filtering import FrameModel

FEWER = 1.0  # percentage points; a setting that answers this much less than another is crossed
MARK: dict = {"marker": "o", "ms": 9, "mfc": "none", "mew": 2, "color": RED, "clip_on": False}
# How the line of text gives each score.
WORDS = {
    ERROR: "error {:.2f}°",
    JITTER: "jitter {:.2f}°",
    LAG: "lag {:.3f} s",
    SWING: "{:.0f}% of a shake kept",
    ANSWERED: "{:.0f}% answered",
}


class SweepMap(Panel):
    """`wb.sweep`, with the same arguments, as a panel. Click a cell or a dot to choose a setting.

    `.table` is the sweep's table. `.setting` and `.model` are the ones on the sliders, which start
    at the best. Save puts that model in `folder` under a new name.
    """

    height, layout = 4.5, ("map", "colour", "against", "video")

    def __init__(
        self,
        videos: Videos,
        method: str | None = None,
        *,
        model: Model | Iterable[Model] = None,
        labels: Labels | None = None,
        progress: bool = False,
        folder: str | Path = ".",
        **settings: object,
    ) -> None:
        work = Sweep(videos, method, model, labels, settings)
        self.grid = work.grid
        self.swept = {name: list(each) for name, each in self.grid.choices.items() if len(each) > 1}
        if not self.swept:
            raise InputError("there is nothing to compare; give several values, as in eta=[...]")
        with warnings.catch_warnings(record=True, action="always", category=UserWarning) as notes:
            traces = list(work.traces(progress))
        self.warnings = tuple(dict.fromkeys(str(note.message) for note in notes))
        self.table = work.table(traces)
        self.traces = {
            (row, each.video.name): (each.time, yaw, each.truth)
            for each in traces
            for row, yaw in zip(each.rows, each.yaw, strict=True)
        }

        # A row for each of the grid's settings. A lead on one video must not cancel another's lag.
        self.means = choosing.means(self.table.assign(**{LAG: self.table[LAG].abs()}))
        self.scores = [name for name in WORDS if name in self.means]
        self.refusing = (self.means[ANSWERED] < self.means[ANSWERED].max() - FEWER).to_numpy()
        self.rows = np.arange(len(self.means)).reshape([len(v) for v in self.swept.values()])
        self.best = choosing.best(self.table)
        self.best_row = self.grid.settings.index(self.best)
        super().__init__(
            folder, **self._sliders(), **self._menus([video.name for video in work.videos])
        )

    def _sliders(self) -> dict[str, Widget]:
        return {
            name: steps(name, self.best[name], [(plot.short(value), value) for value in values])
            for name, values in self.swept.items()
        }

    def _menus(self, videos: list[str]) -> dict[str, Widget]:
        names = list(self.swept)
        pairs = combinations(names, min(2, len(names)))
        return {
            "map": choice("map of", [(" and ".join(pair), pair) for pair in pairs]),
            "colour": choice("colour", self.scores),
            "against": choice(
                "jitter against", [n for n in (LAG, SWING, ERROR) if n in self.scores]
            ),
            "video": choice("video", videos),
            "best": self.button("Best", lambda: self.choose(self.best_row), "The least error"),
            "save": self.button("Save model", self.save_model, "Under a new name"),
        }

    @property
    def row(self) -> int:
        """The place in the grid of the setting on the sliders."""
        return int(self.rows[*(values.index(self[name]) for name, values in self.swept.items())])

    @property
    def setting(self) -> dict[str, Any]:
        return dict(self.grid.settings[self.row])

    @property
    def model(self) -> FrameModel | TurnModel:
        return self.grid.models[self.row]

    def choose(self, row: int) -> None:
        self.set(**{name: self.grid.settings[row][name] for name in self.swept})

    def save_model(self) -> Path:
        return self.save("tuned.npz", self.model.save)

    def _cells(self) -> np.ndarray:
        """The row of each cell of the map (up, across), with the other settings as they are."""
        place = [
            slice(None) if name in self["map"] else values.index(self[name])
            for name, values in self.swept.items()
        ]
        return np.atleast_2d(self.rows[*place].T)

    def build(self, figure: Sheet) -> None:
        parts: Any = figure.subfigures(2, height_ratios=[2.8, 1.7])
        self.map_axes, self.front_axes = parts[0].subplots(1, 2, width_ratios=[1.15, 1])
        self._build_map(self.map_axes)
        self._build_front(self.front_axes)
        ax = parts[1].subplots()
        time, yaw, truth = self.traces[self.row, self["video"]]
        self.curve = self.moving(trace(ax, time, yaw, truth, label="this setting"))
        self.curve.set_marker("")
        self.truth = self.moving(ax.lines[-1])
        ax.set(title=self["video"], ylim=(np.nanmin(truth) - 15, np.nanmax(truth) + 15))
        ax.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 1.5, 3, 4.5, 9, 10]))
        legend(ax)
        self.elastic(ax)

    def _build_map(self, ax: Axes) -> None:
        across, *up = self["map"]
        self.colours = self.means[self["colour"]].to_numpy()
        rows, columns = self.swept[up[0]] if up else [""], self.swept[across]
        values = self.colours[self._cells()]
        self.cells = self.moving(
            plot.heat_map(ax, values, rows, columns, self["colour"], self.colours)
        )
        ax.set(title="Mean of the videos: click or drag", xlabel=across, ylabel="".join(up))
        self.crosses = self.line(ax, **plot.REFUSING)
        self.star = self.line(ax, "*", color="white", mec=INK, ms=9, mew=0.7)
        self.cell_mark = self.line(ax, **MARK)

        self.clickable(ax, lambda x, y: self.choose(plot.at(plot.at(list(self._cells()), y), x)))

    def _build_front(self, ax: Axes) -> None:
        against = self["against"]
        x, y = self.means[against].to_numpy(), self.means[JITTER].to_numpy()
        cost = np.where(self.refusing, np.nan, -x if against == SWING else x)
        plot.front(ax, x, y, choosing.front(cost, y), self.refusing)
        ax.set(xlabel=against, ylabel=JITTER)
        legend(ax)
        self.dots = np.column_stack([x, y])
        if not np.isfinite(x + y).any():
            excuse = "too few labels in a row,\nor too little movement"
            ax.text(0.5, 0.5, excuse, ha="center", va="center", transform=ax.transAxes)
        self.dot_mark = self.line(ax, **MARK)

        def clicked(*point: float) -> None:
            gaps = np.hypot(*(ax.transData.transform(self.dots) - ax.transData.transform(point)).T)
            if np.isfinite(gaps).any():
                self.choose(int(np.nanargmin(gaps)))

        self.clickable(ax, clicked)

    def update(self) -> str:
        row, cells = self.row, self._cells()
        self.cells.set_array(self.colours[cells])
        marked = {
            self.crosses: self.refusing[cells],
            self.star: cells == self.best_row,
            self.cell_mark: cells == row,
        }
        for line, where in marked.items():
            up, across = np.nonzero(where)
            line.set_data(across, up)
        self.dot_mark.set_data(self.dots[[row]].T)
        _, yaw, truth = self.traces[row, self["video"]]
        self.curve.set_ydata(yaw)
        self.truth.set_ydata(truth)

        means = self.means.iloc[row]
        known = [name for name in self.scores if np.isfinite(means[name])]
        unscored = (
            [f"{count:.0f} videos have no score"] if (count := means[choosing.UNSCORED]) else []
        )
        return "  ·  ".join([*(WORDS[name].format(means[name]) for name in known), *unscored])
