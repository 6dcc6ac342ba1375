"""From a video of one's own to a table of yaw: open, scrub, tune, set the zero, save."""

from collections.abc import Iterable, Iterator
from copy import copy
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import ipywidgets as widgets
import numpy as np

from workbench import tracking
from workbench.errors import InputError
from workbench.evaluation.measured import Truth, truth_of
from workbench.heads.follow import Point
from workbench.media.clips import Clip, open_clip
from workbench.media.output import write_video
from workbench.panels.base import Panel
from workbench.panels.capture import Upload, new_file
from workbench.panels.controls import Player, log_slider, slider, switch
from workbench.plots import yaw as plot
from workbench.plots.annotate import annotated
from workbench.plots.pictures import Picture
from workbench.plots.style import RED, Sheet
from workbench.yaw.model import YawModel
from workbench.yaw.scores import mean_error


class OwnVideo(Panel):
    """Track a video or a folder of photos. `.clip`, `.track` and `.model` are what is on show.

    `truth` is a label table or one angle a frame, and `point` (x, y in pixels) picks one of several
    people. Uploads and whatever is saved go to `folder`, always under a name that is not taken.
    """

    height = 4.5

    def __init__(
        self,
        source: Any,
        truth: Truth = None,
        model: tracking.Model = None,
        point: Point | None = None,
        folder: str | Path = ".",
    ) -> None:
        self.given = given = tracking.choose_model(None, model)
        self.folder = Path(folder).expanduser().absolute()
        self._typed = self._note = ""
        self._tuned = lru_cache(1)(self._tune)
        clip = open_clip(source)
        self._take(
            clip, truth, point, tracking.track(clip, model=given, point=point, progress=True)
        )
        hint = "Path of a video or a folder of photos, then Enter"
        super().__init__(
            path=widgets.Text(placeholder=hint, continuous_update=False, layout={"flex": "1"}),
            upload=Upload(self.folder, lambda path: self.respond(partial(self.open, path))),
            csv=self.button("Save CSV", self.save_csv),
            video=self.button("Save video", self.save_video, "With the box and the yaw drawn in"),
            model=self.button("Save model", self.save_model, "For workbench track --model"),
            frame=Player(clip.times),
            eta=log_slider("η", given.eta, 1e-8, 1e-1),
            ahead=switch("look ahead", not given.causal),
            zero=slider("zero (°)", given.zero, -90, 90, 0.1),
            here=self.button("Zero here", self.zero_here, "Call this frame's yaw 0"),
        )

    def open(self, source: Any, truth: Truth = None, point: Point | None = None) -> None:
        """Show another clip. The zero is reset, as the camera may stand elsewhere."""
        with self._holding():
            clip = open_clip(source)
            counted: Any = copy(clip)
            counted.stream = lambda grey: self._count("Tracking", clip.stream(grey), len(clip))
            self._take(clip, truth, point, tracking.track(counted, model=self.given, point=point))
            self.set(path="", frame=0, zero=self.given.zero)
            self.controls["frame"].times = clip.times.round(4).tolist()
            self.rebuild()

    def _take(self, clip: Clip, truth: Truth, point: Point | None, track: tracking.Track) -> None:
        self.truth = truth_of(clip, truth, track)
        self.clip, self.point, self._track = clip, point, track

    def _count(self, doing: str, frames: Iterable[Any], total: int) -> Iterator[Any]:
        """Pass frames on, and show how far the work has got."""
        for number, frame in enumerate(frames):
            if number % 30 == 0:
                self.screen.readout = f"{doing}: {number / total:.0%} of {total} frames"
            yield frame

    @property
    def model(self) -> YawModel:
        return self._tuned(self._track, self["eta"], self["ahead"], self["zero"])[0]

    @property
    def track(self) -> tracking.Track:
        return self._tuned(self._track, self["eta"], self["ahead"], self["zero"])[1]

    def _tune(self, track: tracking.Track, eta: float, ahead: bool, zero: float) -> tuple:
        model = self.given.tuned(eta=eta, causal=not ahead, zero=zero)
        return model, track.refiltered(model)

    def zero_here(self) -> None:
        yaw = self.track.yaw[self["frame"]] + self["zero"]
        if not abs(yaw) <= 90:
            raise InputError("this frame shows no face; go to one where the person looks ahead")
        self.set(zero=round(yaw, 1))

    def save_csv(self) -> Path:
        return self._save("yaw.csv", self.track.to_csv)

    def save_model(self) -> Path:
        return self._save("model.npz", self.model.save)

    def save_video(self) -> Path:
        frames = map(annotated, self.clip, self.track.boxes, self.track.yaw)
        frames_counted = self._count("Saving", frames, len(self.clip))
        write = partial(write_video, frames=frames_counted, times=self.clip.times)
        return self._save("yaw.mp4", write)

    def _save(self, ending: str, write: Any) -> Path:
        with self._holding():
            with new_file(self.folder / f"{Path(self.clip.name).stem}-{ending}") as path:
                write(path)
            self._note = f"Saved {path}"
        return path

    def build(self, figure: Sheet) -> None:
        layout: Any = [["seen", "above"], ["trace", "trace"]]
        axes = figure.subplot_mosaic(layout, height_ratios=[3, 1], width_ratios=[3, 2])
        self.picture = self.moving(Picture(axes["seen"], self.clip[0], self.clip.name[:60]))
        self.dial = plot.Dial(axes["above"])
        ax, track = axes["trace"], self._track
        self.line = plot.trace(ax, track.time, track.yaw, self.truth, track.raw)
        self.raw, self.cursor = ax.lines[0], ax.axvline(0, color=RED, linewidth=1)
        plot.legend(ax)
        if track.files:
            ax.set_xlabel("photo")
        for artist in (*self.dial.artists, *ax.lines):
            self.moving(artist)
        self.clickable(ax, lambda time, _: self.controls["frame"].seek(time))

    def update(self) -> str:
        if self["path"] != self._typed:
            self._typed = self["path"]
            if path := self._typed.strip().strip('"'):  # Windows copies a path in quotes.
                self.open(path)
        number, track = self["frame"], self.track
        yaw, truth = track.yaw[number], np.nan if self.truth is None else self.truth[number]
        self.picture.image = annotated(self.clip[number], track.boxes[number], yaw)
        self.dial.point(yaw, truth)
        self.line.set_ydata(track.yaw)
        self.raw.set_ydata(track.raw)
        self.cursor.set_xdata([track.time[number]] * 2)

        parts = [track.files[number]] if track.files else []
        answer = [f"yaw {plot.degrees(yaw, 1)}", f"confidence {track.confidence[number]:.2f}"]
        parts += answer if np.isfinite(yaw) else ["no answer in this frame"]
        parts += [f"answers for {np.isfinite(track.yaw).sum()} of {len(track)} frames"]
        if self.truth is not None:
            parts += [f"mean error {mean_error(track.yaw, self.truth):.1f}°"]
        note, self._note = self._note, ""
        return note or "  ·  ".join(parts)
