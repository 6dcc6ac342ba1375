"""Paper B's angle, with everything that goes into it on show."""

from functools import lru_cache, partial
from typing import Any

import numpy as np

from workbench import tracking
from workbench.errors import InputError
from workbench.media.clips import open_clip
from workbench.panels.base import Panel
from workbench.panels.controls import Player, steps, switch
from workbench.plots import rotation as plot
from workbench.plots.pictures import Picture
from workbench.plots.style import RED, Sheet
from workbench.plots.yaw import degrees, legend, trace
from workbench.rotation.klt import Tracks, follow_points
from workbench.rotation.outliers import Filters
from workbench.rotation.turn import WINDOW, Turn, solve_turn

SWITCHES = ("jumps", "stationary", "hidden", "nonrigid")
LENGTHS = (10, 15, 20, 30, 40, 50, 70, 100)
SHORT = 600  # frames; for a clip this short, every length is solved before the slider is touched


class RotationTuner(Panel):
    """Switch the outlier filters and change the window's length. The result is in `.turn`.

    `truth` is one angle a frame, from any zero. Pass `tracks` if the points have been followed.
    """

    height = 4.4

    def __init__(
        self,
        source: Any,
        truth: np.ndarray | None = None,
        tracks: Tracks | None = None,
        frame: int = 0,
    ) -> None:
        self.clip = clip = open_clip(source)
        self.tracks = tracks or follow_points(clip, lambda: tracking.track(clip).boxes)
        points = np.concatenate(self.tracks.points)
        if not len(points):
            raise InputError(f"{clip.name}: no head to follow; give a video of one turning")
        if truth is not None and np.shape(truth) != (len(clip),):
            raise InputError(f"{clip.name} has {len(clip)} frames; give one true angle for each")
        self.truth = None if truth is None else np.subtract(truth, truth[0])
        self.corner = np.maximum(points.min(axis=0) - 15, 0).astype(int)
        (left, top), (right, bottom) = self.corner, (points.max(axis=0) + 15).astype(int)
        self.part = np.s_[top:bottom, left:right]
        self._solved = lru_cache(32)(partial(solve_turn, self.tracks))
        for length in LENGTHS if len(clip) <= SHORT else ():
            self._solved(length, Filters(), False)
        super().__init__(
            frame=Player(clip.times, frame),
            window=steps("window (frames)", WINDOW, LENGTHS),
            **{name: switch(name) for name in SWITCHES},
            perspective=switch("perspective", False),
        )

    @property
    def turn(self) -> Turn:
        filters = Filters(**{name: self[name] for name in SWITCHES})
        return self._solved(self["window"], filters, self["perspective"])

    def build(self, figure: Sheet) -> None:
        rows: Any = figure.subfigures(2, height_ratios=[2.75, 1.65])
        seen, values, above = rows[0].subplots(1, 3, width_ratios=[3.1, 1.4, 1.9])
        self.picture = self.moving(Picture(seen, self.clip[0][self.part], "Tracks"))
        self.trails = plot.Trails(seen)
        self.values_line = plot.singular_values(values, np.empty(0))
        self.shape = plot.shape_from_above(above, 0.55 * self.tracks.size)
        ax, times = rows[1].subplots(), self.clip.times
        self.line = trace(ax, times, self.turn.yaw, self.truth, self.turn.raw)
        self.raw = ax.lines[0]
        self.raw.set_label("not trusted")
        (self.joins,) = ax.plot([], [], "|", color=RED, markersize=9, label="window ends")
        reach = np.nan_to_num(self.turn.raw if self.truth is None else self.truth)
        ax.set(ylabel="turn (°)", yticks=range(-180, 181, 30 if np.ptp(reach) < 120 else 60))
        ax.set_ylim(reach.min() - 20, reach.max() + 20)
        legend(ax)
        self.cursor = ax.axvline(0, color=RED, linewidth=1)
        for artist in (*self.trails.artists, self.values_line, self.shape, *ax.lines):
            self.moving(artist)
        self.clickable(ax, lambda time, _: self.controls["frame"].seek(time))

    def update(self) -> str:
        number, turn, times = self["frame"], self.turn, self.clip.times
        self.picture.image = self.clip[number][self.part]
        self.line.set(ydata=turn.yaw, marker="")
        self.raw.set_ydata(turn.raw)
        ends = [window.frames[-1] for window in turn.windows]
        self.joins.set_data(times[ends], turn.raw[ends])
        self.cursor.set_xdata([times[number]] * 2)

        parts = [f"turn {degrees(turn.yaw[number], 1)}", self._show_window(number)]
        parts += [f"{np.isfinite(turn.yaw).mean():.0%} of frames trusted"]
        if self.truth is not None and np.isfinite(turn.raw - self.truth).any():
            parts += [f"largest error {np.nanmax(np.abs(turn.raw - self.truth)):.1f}°"]
        return "  ·  ".join(parts)

    def _show_window(self, number: int) -> str:
        """Draw the window that holds a frame, and describe it."""
        window = next((each for each in self.turn.windows if number in each.frames), None)
        self.shape.set_data([], [])
        if window is None:
            self.trails.show(np.empty((1, 0, 2)), np.empty(0, str))
            self.values_line.set_data([], [])
            return "no window reaches this frame"
        step = number - window.frames.start
        self.trails.show(window.tracks[: step + 1] - self.corner + 0.5, window.removed_by)
        self.values_line.set_data(*plot.shares(window.singular_values))
        if window.factors:
            self.shape.set_data(window.factors.rotations[step, ::2] @ window.factors.shape.T)
        kept = f"{np.sum(window.removed_by == '')} of {len(window.ids)} points kept"
        return f"frames {window.frames.start} to {window.frames[-1]}: {kept}"
