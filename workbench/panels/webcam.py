"""Live yaw from the browser's camera, and recording a turn."""

from collections import deque
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from workbench import tracking
from workbench.live import LiveTracker
from workbench.panels.base import Panel
from workbench.panels.capture import Camera
from workbench.plots import yaw as plot
from workbench.plots.heads import HeadView
from workbench.plots.style import Sheet
from workbench.results import NOBODY
from workbench.yaw.stages import network_features

SECONDS = 10  # of the trace
OFF = np.full((3, 4), 236, np.uint8)


class Webcam(Panel):
    """Track the browser's camera. Frames go to the kernel, and none is kept unless you record.

    A recording is saved in `folder` under a new name, which is put in `.path` and passed to `then`.
    """

    height = 3.3

    def __init__(
        self,
        then: Callable[[Path], Any] | None = None,
        model: tracking.Model = None,
        folder: str | Path = ".",
    ) -> None:
        self.then, self.model = then, tracking.yaw_model(None, model)
        self.path: Path | None = None
        self.history: deque[tuple[float, ...]] = deque(maxlen=30 * SECONDS)
        self.see(None, 0)
        camera = Camera(
            Path(folder).expanduser().absolute(),
            arrived=lambda path: self.respond(partial(self.recorded, path)),
            seen=lambda frame, time: self.respond(partial(self.see, frame, time)),
        )
        super().__init__(camera=camera)

    def see(self, frame: np.ndarray | None, time: float) -> None:
        """Take the camera's next RGB frame, or None when it is switched off."""
        if frame is None:
            self.image, self.estimate = OFF, NOBODY
            self.tracker = LiveTracker(model=self.model)
            self.history.clear()
        else:
            self.image, self.estimate = frame, self.tracker.update(frame, time)
            self.history.append((time, self.estimate.yaw, self.estimate.pitch, self.estimate.roll))

    def recorded(self, path: Path) -> None:
        self.path = path
        if self.then:
            self.then(path)

    def build(self, figure: Sheet) -> None:
        axes = figure.subplot_mosaic([["seen", "above"], ["seen", "trace"]])
        self.view = HeadView(axes["seen"], axes["above"], OFF, "Camera, not mirrored")
        ends, level = np.array([-SECONDS, 0.0]), np.zeros(2)
        self.lines = [plot.trace(axes["trace"], ends, level, label="yaw")]
        tilts = level if self.model.sample is network_features else level * np.nan
        self.lines += plot.tilt_traces(axes["trace"], ends, tilts, tilts)
        plot.legend(axes["trace"])
        for line in self.lines:
            line.set_marker("")
        for artist in *self.view.artists, *self.lines:
            self.moving(artist)

    def update(self) -> str:
        parts = self.view.show(self.image, self.estimate)
        time, *angles = np.reshape(self.history, (-1, 4)).T
        for line, angle in zip(self.lines, angles, strict=True):
            line.set_data(time - time[-1:], angle)
        if self.image is OFF:
            parts = ["The camera is off. The browser will ask before it starts."]
        return "  ·  ".join([*parts, f"saved {self.path.name}"] if self.path else parts)
