"""Live yaw from the browser's camera, and recording a turn."""

from collections import deque
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from workbench import tracking
from workbench.panels.base import Panel
from workbench.panels.capture import Camera
from workbench.plots import yaw as plot
from workbench.plots.pictures import Picture, corners, outline
from workbench.plots.style import Sheet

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
        self.then, self.model = then, tracking.choose_model(None, model)
        self.path: Path | None = None
        self.history: deque[tuple[float, float]] = deque(maxlen=30 * SECONDS)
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
            self.image, self.estimate = OFF, tracking.Estimate()
            self.tracker = tracking.LiveTracker(model=self.model)
            self.history.clear()
        else:
            self.image, self.estimate = frame, self.tracker.update(frame, time)
            self.history.append((time, self.estimate.yaw))

    def recorded(self, path: Path) -> None:
        self.path = path
        if self.then:
            self.then(path)

    def build(self, figure: Sheet) -> None:
        axes = figure.subplot_mosaic([["seen", "above"], ["seen", "trace"]])
        self.picture = self.moving(Picture(axes["seen"], OFF, "Camera, not mirrored"))
        self.box = self.moving(outline(axes["seen"]))
        self.dial = plot.Dial(axes["above"])
        for artist in self.dial.artists:
            self.moving(artist)
        ends = np.array([-SECONDS, 0.0])
        self.line = self.moving(plot.trace(axes["trace"], ends, 0 * ends))
        self.line.set_marker("")

    def update(self) -> str:
        yaw, _, confidence, box = self.estimate
        self.picture.image = self.image
        self.box.set_data(corners(box))
        self.dial.point(yaw)
        time, trace = np.reshape(self.history, (-1, 2)).T
        self.line.set_data(time - time[-1:], trace)

        parts = [f"yaw {plot.degrees(yaw)}", f"confidence {confidence:.2f}"] if box else ["no head"]
        if self.image is OFF:
            parts = ["The camera is off. The browser will ask before it starts."]
        return "  ·  ".join([*parts, f"saved {self.path.name}"] if self.path else parts)
