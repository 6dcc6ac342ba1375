"""Paper B's angle, with everything that goes into it on show."""

from concurrent.futures import ThreadPoolExecutor
from functools import cache, lru_cache
from typing import Any

import numpy as np

from workbench.errors import InputError
from workbench.errors.settings import name_of
from workbench.evaluation.rotation import true_turn
from workbench.evaluation.sweeps import FEW
from workbench.media.clips import Source, open_clip
from workbench.panels.base import Panel
from workbench.panels.controls import Player, steps, switch
from workbench.plots import rotation as plot
from workbench.plots.style import RED, Sheet
from workbench.plots.yaw import degrees, legend, trace
from workbench.rotation.factorization import measurement_matrix
from workbench.rotation.klt import follow_points
from workbench.rotation.turn import OURS, Turn, TurnModel
from workbench.tracking.pipelines import track
from workbench.yaw.scores import share_answered

LENGTHS = {10, 15, 20, 30, 40, 50, 70, 100}
SHORT = 600  # frames; for a clip this short, the other lengths are solved in the background
NO_TURN = (
    "No window could be factorized, so there is no shape to show. "
    "It needs a head that turns steadily, and enough points left by the filters."
)


class RotationTuner(Panel):
    """Switch a model's outlier filters and change its window. See `.model` and `.turn`.

    `truth` is one angle a frame, from any zero, and NaN where there is no label. It is made to
    agree with the turn at the first frame that has both.
    """

    height = 4.4

    def __init__(
        self,
        source: Source,
        truth: np.ndarray | None = None,
        model: TurnModel = OURS,
        frame: int = 0,
    ) -> None:
        self.clip = clip = open_clip(source)
        if truth is not None and np.shape(truth) != (len(clip),):
            raise InputError(f"{clip.name} has {len(clip)} frames; give one true angle for each")
        self._labels = np.full(len(clip), np.nan) if truth is None else np.asarray(truth, float)
        self._given = model
        self._names = list(dict.fromkeys(map(name_of, model.filters)))
        boxes = cache(lambda: track(clip).boxes)
        follow = cache(lambda interval: follow_points(clip, boxes, interval=interval))
        self._solve = lru_cache(32)(lambda model: model.solve(follow(model.interval)))

        self.trajectories = follow(model.interval)
        points = np.concatenate(self.trajectories.points)
        if not len(points):
            raise InputError(f"{clip.name}: no head to follow; give a video of one turning")
        left, top = self.corner = np.maximum(points.min(axis=0) - 15, 0).astype(int)
        right, bottom = (points.max(axis=0) + 15).astype(int)
        self.part = np.s_[top:bottom, left:right]
        super().__init__(
            frame=Player(clip.times, frame),
            window=steps("window (frames)", model.window, sorted(LENGTHS | {model.window})),
            **{name: switch(name) for name in self._names},
            perspective=switch("perspective", model.perspective),
        )
        if len(clip) <= SHORT:  # Begin once, when a browser has the first picture at rest.
            begin = cache(lambda: ThreadPoolExecutor(1).submit(self.solve_every_length))
            self.screen.on_msg(lambda *_: begin())

    def solve_every_length(self) -> None:
        """Do the window slider's work before it is moved, nearest lengths first."""
        for length in sorted(LENGTHS, key=lambda length: abs(length - self._given.window)):
            self._solve(self._given.tuned(window=length))

    @property
    def model(self) -> TurnModel:
        """What the controls say. `wb.track(clip, model=panel.model)` gives the same angles."""
        return self._given.tuned(
            window=self["window"],
            filters=[rule for rule in self._given.filters if self[name_of(rule)]],
            perspective=self["perspective"],
        )

    @property
    def turn(self) -> Turn:
        return self._solve(self.model)

    @property
    def truth(self) -> np.ndarray | None:
        known = np.isfinite(self._labels + self.turn.raw).any()
        return true_turn(self._labels, self.turn.raw, self.model) if known else None

    def build(self, figure: Sheet) -> None:
        rows: Any = figure.subfigures(2, height_ratios=[2.75, 1.65])
        seen, values, above = rows[0].subplots(1, 3, width_ratios=[3.1, 1.4, 1.9])
        self.shown = self.picture(seen, self.clip[0][self.part], "Trajectories")
        self.trails = plot.Trails(seen, self._names)
        self.values_line = plot.singular_values(values, np.empty(0))
        self.shape = plot.shape_from_above(above, 0.55 * self.trajectories.size)
        self.excuses = [
            self.moving(ax.text(0.5, 0.5, "", ha="center", transform=ax.transAxes))
            for ax in (values, above)
        ]
        ax, times = rows[1].subplots(), self.clip.times
        self.curve = trace(ax, times, self.turn.yaw, self.truth, self.turn.raw)
        self.raw = ax.lines[0]
        self.raw.set_label("not trusted")
        self.true_lines = ax.lines[2:]
        (self.joins,) = ax.plot([], [], "|", color=RED, markersize=9, label="window ends")
        reach = np.nan_to_num(self.turn.raw if self.truth is None else self.truth)
        ax.set(ylabel="turn (°)", yticks=range(-180, 181, 30 if np.ptp(reach) < 120 else 60))
        ax.set_ylim(reach.min() - 20, reach.max() + 20)
        self.elastic(ax)
        legend(ax)
        self.cursor = ax.axvline(0, color=RED, linewidth=1)
        self.moving(*self.trails.artists, self.values_line, self.shape, *ax.lines)
        self.clickable(ax, lambda time, _: self.controls["frame"].seek(time))

    def update(self) -> str:
        number, turn, truth, times = self["frame"], self.turn, self.truth, self.clip.times
        self.shown.image = self.clip[number][self.part]
        self.curve.set(ydata=turn.yaw, marker="")
        self.raw.set_ydata(turn.raw)
        for line in self.true_lines:
            line.set_ydata(np.full(len(times), np.nan) if truth is None else truth)
        ends = [window.frames[-1] for window in turn.windows]
        self.joins.set_data(times[ends], turn.raw[ends])
        self.cursor.set_xdata([times[number]] * 2)

        self.warnings = () if any(window.body for window in turn.windows) else (NO_TURN,)
        parts = [f"turn {degrees(turn.yaw[number], 1)}", self._show_window(number)]
        parts += [f"{np.isfinite(turn.yaw).mean():.0%} of frames trusted"]
        if truth is not None and (share := share_answered(turn.raw, truth)) >= FEW:
            largest = np.nanmax(np.abs(turn.raw - truth))
            parts += [f"largest error {largest:.1f}° ({share:.0%} answered)"]
        return "  ·  ".join(parts)

    def _show_window(self, number: int) -> str:
        """Draw the window that holds a frame, and describe it."""
        window = next((each for each in self.turn.windows if number in each.frames), None)
        self.shape.set_data([], [])
        self.values_line.set_data([], [])
        for excuse in self.excuses:
            excuse.set_text("" if window and window.body else "not factorized")
        if window is None:
            self.trails.show(np.empty((1, 0, 2)), np.empty(0, str))
            return "no window reaches this frame"
        step = number - window.frames.start
        self.trails.show(window.points[: step + 1] - self.corner + 0.5, window.removed_by)
        if window.kept.size:
            values = np.linalg.svdvals(measurement_matrix(window.kept))
            self.values_line.set_data(*plot.shares(values))
        if window.body:
            self.shape.set_data(window.rotations[step, ::2] @ window.body.shape.T)
        kept = f"{np.sum(window.removed_by == '')} of {len(window.ids)} points kept"
        return f"frames {window.frames.start} to {window.frames[-1]}: {kept}"
