"""From a video of one's own to a table of angles: open, scrub, tune, set the zero, save."""

from copy import copy
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from IPython.core.getipython import get_ipython

from workbench.batch.copies import save_copy
from workbench.errors import InputError
from workbench.evaluation.measured import Truth
from workbench.media.clips import Source, open_clip
from workbench.panels.base import quietly
from workbench.panels.capture import Upload
from workbench.panels.controls import Entry, log_slider, slider, switch
from workbench.panels.scrubber import Scrubber
from workbench.plots.style import Sheet
from workbench.tracking import pipelines
from workbench.tracking.methods import Model, frame_model
from workbench.tracking.observing import Point


class OwnVideo(Scrubber):
    """A Scrubber that also opens, tunes and saves a video or a folder of photos.

    `truth` is a label table or one angle a frame, and `point` (x, y in pixels) picks one of several
    people. Uploads and whatever is saved go to `folder`, always under a name that is not taken.
    """

    _newest: ClassVar[dict[str | None, "OwnVideo"]] = {}  # by the cell that made it

    def __init__(
        self,
        source: Source,
        truth: Truth = None,
        model: Model = None,
        point: Point | None = None,
        folder: str | Path = ".",
    ) -> None:
        self.given = given = frame_model(None, model)
        clip = open_clip(source)
        self._settings: dict[str, Any] = {}
        with quietly():
            track = pipelines.track(clip, model=given, point=point, progress=True)
        super().__init__(
            clip,
            truth,
            track=track,
            folder=folder,
            path=Entry("Path of a video or a folder of photos, then Enter", self.entered),
            upload=Upload(Path(folder), self.entered),
            csv=self.button("Save CSV", self.save_csv),
            video=self.button("Save video", self.save_video, "With the answer drawn in"),
            save=self.button("Save model", self.save_model, "For workbench track --model"),
            eta=log_slider("η", given.eta, 1e-8, 1e-1),
            ahead=switch("look ahead", not given.causal),
            zero=slider("zero (°)", given.zero, -90, 90, 0.1),
            here=self.button("Zero here", self.zero_here, "Call this frame's yaw 0"),
        )
        self._cell, self._run = _running_cell()
        self._newest[self._cell] = self

    @property
    def on_screen(self) -> "OwnVideo":
        """This panel or, if its cell has been run again, the one that has taken its place."""
        newest = self._newest[self._cell]
        return self if newest._run == self._run else newest

    def open(self, source: Source, truth: Truth = None, point: Point | None = None) -> None:
        """Show another clip. The zero is reset, as the camera may stand elsewhere."""
        if self.on_screen is not self:
            return self.on_screen.open(source, truth, point)
        with self._holding(), quietly():
            clip = open_clip(source)
            count = len(clip)
            counted: Any = copy(clip)  # the same clip, but reading it shows progress
            counted.stream = lambda grey: self.counting("Tracking", clip.stream(grey), count)
            self.take(clip, truth, None, pipelines.track(counted, model=self.given, point=point))
            self._settings = {}
            self.set(frame=0, zero=self.given.zero)
            self.controls["frame"].times = clip.times.round(4).tolist()
            return self.rebuild()

    def entered(self, path: str | Path) -> None:
        self.begin(lambda: self.open(str(path).strip().strip('"')))  # Windows copies it in quotes.

    def zero_here(self) -> None:
        yaw = self.track.yaw[self["frame"]] + self["zero"]
        if not abs(yaw) <= 90:
            raise InputError("this frame shows no face; go to one where the person looks ahead")
        self.set(zero=round(yaw, 1))

    def save_csv(self) -> Path:
        return self.save(self._name("yaw.csv"), self.track.to_csv)

    def save_model(self) -> Path:
        return self.save(self._name("model.npz"), self.model.save)

    def save_video(self) -> Path:
        frames = self.counting("Saving", self.clip, len(self.clip))
        return self.save(self._name("yaw.mp4"), lambda path: save_copy(path, frames, self.track))

    def _name(self, ending: str) -> str:
        return f"{Path(self.clip.name).stem}-{ending}"

    def build(self, figure: Sheet) -> None:
        super().build(figure)
        self.moving(self.raw, self.yaw, *self.tilts)
        if self.truth is not None:
            self.moving(self.error)

    def update(self) -> str:
        self._tune({"eta": self["eta"], "causal": not self["ahead"], "zero": self["zero"]})
        track = self.track
        self.raw.set_ydata(track.raw)
        self.yaw.set_ydata(track.yaw)
        for line, angle in zip(self.tilts, (track.pitch, track.roll), strict=True):
            line.set_ydata(angle)
        if self.truth is not None:
            self.error.set_ydata(track.yaw - self.truth)
        answers = np.isfinite(track.yaw).sum()
        return f"{super().update()}  ·  answers for {answers} of {len(track)} frames"

    def _tune(self, settings: dict[str, Any]) -> None:
        """Filter again if the controls have moved. Those that this model ignores are greyed out."""
        if settings != self._settings:
            tunable = self.given.tunable
            self.controls["eta"].disabled = "eta" not in tunable
            self.controls["ahead"].disabled = "causal" not in tunable
            self.model = self.given.tuned(**{k: v for k, v in settings.items() if k in tunable})
            self.show_track(self.track.refiltered(self.model))
            self._settings = settings


def _running_cell() -> tuple[str | None, str | None]:
    """The identifiers of the notebook cell that is running and of this run of it, if any."""
    request: dict = getattr(get_ipython(), "get_parent", dict)()
    return request.get("metadata", {}).get("cellId"), request.get("header", {}).get("msg_id")
