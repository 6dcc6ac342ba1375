"""Playing a clip beside what the tracker makes of it."""

from typing import Any

import numpy as np

from workbench import tracking
from workbench.evaluation.measured import Truth, measure
from workbench.heads.boxes import Box, crop, to_grey
from workbench.panels.base import Panel
from workbench.panels.controls import Player
from workbench.plots import yaw as plot
from workbench.plots.pictures import Picture, corners, outline
from workbench.plots.style import RED, Sheet
from workbench.yaw.scores import mean_error


class Scrubber(Panel):
    """Play, step through or scrub a clip. Dragging on the yaw trace scrubs too.

    The arguments are those of `evaluation.measured.measure`, and the result is in `.track`.
    """

    def __init__(
        self,
        source: Any,
        truth: Truth = None,
        model: tracking.Model = None,
        track: tracking.Track | None = None,
        frame: int = 0,
    ) -> None:
        self.clip, self.truth, self.model, self.track = measure(source, truth, model, track)
        self.height = 4.1 if self.truth is None else 4.7
        super().__init__(frame=Player(self.track.time, frame))

    def build(self, figure: Sheet) -> None:
        track, truth = self.track, self.truth
        rows: Any = figure.subfigures(2, height_ratios=[2.35, self.height - 2.35])
        parts = rows[0].subfigures(1, 4, width_ratios=[3.2, 1.1, 2.1, 2.2])
        seen, cut, answered, above = (part.subplots() for part in parts)
        self.frame = self.moving(Picture(seen, self.clip[0], "Frame"))
        self.box = self.moving(outline(seen))
        self.crop = self.moving(Picture(cut, np.zeros((1, 1)), "Crop"))
        views = self.model.views
        self.responses = self.moving(plot.responses(answered, views, views * np.nan))
        answered.set(title="Responses", ylabel="")
        answered.set_ylim(np.nanmin(track.responses, initial=0) - 0.05)
        self.dial = plot.Dial(above)
        for artist in self.dial.artists:
            self.moving(artist)

        heights = [2] if truth is None else [2, 1]
        axes = rows[1].subplots(len(heights), sharex=True, squeeze=False, height_ratios=heights)[
            :, 0
        ]
        plot.trace(axes[0], track.time, track.yaw, truth, track.raw)
        plot.legend(axes[0])
        if truth is not None:
            plot.error_trace(axes[1], track.time, track.yaw - truth)
            axes[0].set_xlabel("")
        if track.files:
            axes[-1].set_xlabel("photo")
        self.cursors = [self.moving(ax.axvline(0, color=RED, linewidth=1)) for ax in axes]
        for ax in axes:
            self.clickable(ax, lambda time, _: self.controls["frame"].seek(time))

    def update(self) -> str:
        number, track = self["frame"], self.track
        yaw, box = track.yaw[number], Box(*track.boxes[number])
        truth = np.nan if self.truth is None else self.truth[number]
        self.frame.image = image = self.clip[number]
        self.box.set_data(corners(box))
        pixels = self.model.templates.shape[-1] if self.model.templates.ndim == 3 else 48
        found = np.isfinite(box.size)
        self.crop.image = to_grey(crop(image, box, pixels)) if found else np.full((1, 1), np.nan)
        self.responses.set_ydata(track.responses[number])
        self.dial.point(yaw, truth)
        for cursor in self.cursors:
            cursor.set_xdata([track.time[number]] * 2)

        parts = [f"yaw {plot.degrees(yaw, 1)}", f"confidence {track.confidence[number]:.2f}"]
        if np.isnan(yaw):
            parts = ["no answer: " + ("the responses are like no head's" if found else "no head")]
        if self.truth is not None:
            parts += [f"truth {plot.degrees(truth, 1)}", f"error {plot.degrees(yaw - truth, 1)}"]
            parts += [f"mean error of the clip {mean_error(track.yaw, self.truth):.1f}°"]
        return "  ·  ".join([track.files[number], *parts] if track.files else parts)
