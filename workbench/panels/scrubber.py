"""Playing a clip beside what the tracker makes of it."""

from pathlib import Path
from typing import Any

import numpy as np
from ipywidgets import Widget

from workbench.evaluation.measured import COMPARISON, Truth, errors_of, measure, truth_of, wording
from workbench.media.clips import Source
from workbench.panels.base import Panel, quietly
from workbench.panels.capture import RECORDED
from workbench.panels.controls import Player
from workbench.plots import yaw as plot
from workbench.plots.heads import HeadView
from workbench.plots.style import INK, RED, Sheet
from workbench.tracking.methods import Model
from workbench.tracking.observing import reach
from workbench.tracking.tracks import Track, track_of
from workbench.yaw.boxes import crop
from workbench.yaw.model import YawModel
from workbench.yaw.scores import share_answered


class Scrubber(Panel):
    """Play, step through or scrub a clip. Drag on the trace to scrub, and click a face to follow.

    The arguments are those of `wb.measure`. `.clip`, `.track` and `.model` are what is on show.
    """

    def __init__(
        self,
        source: Source,
        truth: Truth = None,
        model: Model = None,
        track: Track | None = None,
        frame: int = 0,
        folder: str | Path = ".",
        **controls: Widget,
    ) -> None:
        self.take(source, truth, model, track)
        super().__init__(folder, frame=Player(self.track.time, frame), **controls)

    def take(self, source: Source, truth: Truth, model: Model, track: Track | None) -> None:
        """Make these the clip and the track on show."""
        with quietly():
            clip, _, model, track = measure(source, None, model, track)
        self.labels = truth_of(clip, truth, track)
        self.truth = self.labels["yaw_deg"].to_numpy() if "yaw_deg" in self.labels else None
        self.clip, self.model, self.warnings = clip, model, track.notes
        self.private = clip.path in RECORDED
        self.kind, self.gap = wording(truth)
        self.warnings += (COMPARISON,) * isinstance(truth, Track)
        self.height = 4.4 if self.truth is None else 5.0
        self.show_track(track)

    def show_track(self, track: Track) -> None:
        self.track, self.errors = track, errors_of(track, self.labels)
        self.share = 0 if self.truth is None else share_answered(track.yaw, self.truth)

    def follow(self, x: float, y: float) -> None:
        """Follow whoever is at this pixel of the frame on show."""
        track, seen = self.track, self.track.everyone
        assert seen
        here = np.flatnonzero(seen.frame == self["frame"])
        distance = reach(seen.boxes[here], (x, y))
        person = seen.person[here[distance.argmin()]] if (distance < 1).any() else track.person
        if person != track.person:
            self.show_track(track_of(self.clip, seen, seen.person == person, self.model))
            self.warnings = self.track.notes
            self.rebuild()
            self.set()

    def build(self, figure: Sheet) -> None:
        track, truth = self.track, self.truth
        rows: Any = figure.subfigures(2, height_ratios=[2.65, self.height - 2.65])
        widths = [3.6, 1.0, 2.0, 2.0] if isinstance(self.model, YawModel) else [3.6, 1.0, 2.0]
        parts = rows[0].subfigures(1, len(widths), width_ratios=widths)
        seen, cut, *answered, above = (part.subplots() for part in parts)
        self.view = HeadView(seen, above, self.clip[0], self.clip.name[:40])
        self.view.others.set(linestyle="--", gapcolor=INK, linewidth=1.4)  # shows on any wall
        self.crop = self.picture(cut, np.zeros((1, 1)), "Crop")
        if isinstance(self.model, YawModel):
            self.responses = self.moving(plot.responses(answered[0], self.model.angles))
            low, high = np.nanmin(track.responses, initial=0), np.nanmax(track.responses, initial=1)
            answered[0].set(title="Responses", ylabel="", ylim=(low - 0.05, high + 0.05))
        self.clickable(seen, self.follow)

        heights = [2] if truth is None else [2, 1]
        axes = np.ravel(rows[1].subplots(len(heights), sharex=True, height_ratios=heights))
        self.yaw = plot.trace(
            axes[0], track.time, track.yaw, truth, track.raw, "yaw", f"{self.kind} yaw"
        )
        self.raw = axes[0].lines[0]
        self.tilts = plot.tilt_traces(axes[0], track.time, track.pitch, track.roll)
        plot.legend(axes[0])
        if truth is not None:
            self.error = plot.error_trace(axes[1], track.time, track.yaw - truth)
            axes[0].set_xlabel("")
            axes[1].set_ylabel(f"{self.gap} (°)")
        if track.files:
            axes[-1].set_xlabel("photo")
        self.cursors = [ax.axvline(0, color=RED, linewidth=1) for ax in axes]
        self.moving(*self.view.artists, *self.cursors)
        for ax in axes:
            self.elastic(ax)
            self.clickable(ax, lambda time, _: self.controls["frame"].seek(time))

    def update(self) -> str:
        number, track = self["frame"], self.track
        image, estimate = self.clip[number], track[number]
        truth = np.nan if self.truth is None else self.truth[number]
        parts = self.view.show(image, estimate, truth)
        if seen := track.everyone:
            self.view.show_others(
                seen.boxes[(seen.frame == number) & (seen.person != track.person)]
            )
        box = estimate.head.box
        pixels, found = getattr(self.model, "resolution", 48), np.isfinite(box.size)
        self.crop.image = crop(image, box, pixels, grey=True) if found else np.full((1, 1), np.nan)
        if isinstance(self.model, YawModel):
            self.responses.set_ydata(track.responses[number])
        for cursor in self.cursors:
            cursor.set_xdata([track.time[number]] * 2)

        if self.truth is not None:
            parts += [
                "no label" if np.isnan(truth) else f"{self.kind} yaw {plot.degrees(truth, 1)}"
            ]
        if self.errors:
            errors = ", ".join(f"{name} {error:.1f}°" for name, error in self.errors.items())
            parts += [f"mean {self.gap}: {errors} ({self.share:.0%} answered)"]
        if track.first:  # the player counts from the start of the part
            parts += [f"frame {track.first + number} of the file"]
        return "  ·  ".join([track.files[number], *parts] if track.files else parts)
