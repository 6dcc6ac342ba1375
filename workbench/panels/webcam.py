"""Live yaw from the browser's camera, and recording a turn."""

from collections import deque
from collections.abc import Callable
from functools import partial
from pathlib import Path

import ipywidgets as widgets
import numpy as np
from matplotlib.axes import Axes

from workbench.panels.base import Panel
from workbench.panels.capture import Camera
from workbench.plots import yaw as plot
from workbench.plots.heads import HeadView
from workbench.plots.style import BLUE, GREEN, PURPLE, Sheet
from workbench.results import NOBODY
from workbench.tracking.live import LiveTracker
from workbench.tracking.methods import Model, frame_model
from workbench.yaw.filtering import WIDEST
from workbench.yaw.model import YawModel

SECONDS = 10  # of the trace
OFF = np.full((3, 4), 236, np.uint8)


class CameraPanel(Panel):
    """A camera's picture, and a trace of the last seconds. A subclass writes `watch`."""

    def __init__(self, folder: str | Path, **controls: widgets.Widget) -> None:
        self.path: Path | None = None  # of the last recording
        self.history: deque[tuple[float, ...]] = deque(maxlen=30 * SECONDS)
        self.see(None, 0)
        camera = Camera(
            Path(folder),
            arrived=lambda path: self.respond(partial(self.recorded, path)),
            seen=lambda frame, time: self.respond(partial(self.see, frame, time), again=True),
        )
        super().__init__(folder, camera=camera, **controls)

    def start(self) -> None:
        """Get ready for a new run of frames."""
        raise NotImplementedError

    def watch(self, frame: np.ndarray, time: float) -> tuple[float, ...]:
        """Track one frame, and return the angles to trace."""
        raise NotImplementedError

    def see(self, frame: np.ndarray | None, time: float) -> None:
        """Take the camera's next RGB frame, or None when it is switched off."""
        if frame is None:
            self.image, self.estimate = OFF, NOBODY
            self.history.clear()
            self.start()
        else:
            self.image, self.private = frame, True
            self.history.append((time, *self.watch(frame, time)))

    def recorded(self, path: Path) -> None:
        self.path = path

    def traces(self, ax: Axes, colours: dict[str, str]) -> None:
        """Make a line for each of the angles that `watch` returns."""
        self.lines = [self.line(ax, color=colour, label=name) for name, colour in colours.items()]
        ax.set(xlabel="time (s)", xlim=(-SECONDS, 0))
        ax.set(ylabel="angle (°)", ylim=(-WIDEST, WIDEST), yticks=plot.QUARTERS)
        plot.legend(ax)

    def show(self, parts: list[str]) -> str:
        """Draw the history, and return a line of text."""
        for column, line in enumerate(self.lines, 1):
            line.set_data(
                [row[0] - self.history[-1][0] for row in self.history],
                [row[column] for row in self.history],
            )
        return "  ·  ".join([*parts, f"saved {self.path.name}"] if self.path else parts)


class Webcam(CameraPanel):
    """Track the browser's camera. Frames go to the kernel, and none is kept unless you record.

    A recording is saved in `folder` under a new name, which is put in `.path` and passed to `then`.
    """

    height = 3.3

    def __init__(
        self,
        then: Callable[[Path], object] | None = None,
        model: Model = None,
        folder: str | Path = ".",
    ) -> None:
        self.then, self.model = then, frame_model(None, model)
        super().__init__(folder)

    def start(self) -> None:
        self.tracker = LiveTracker(model=self.model)

    def watch(self, frame: np.ndarray, time: float) -> tuple[float, ...]:
        seen = self.estimate = self.tracker.update(frame, time)
        return seen.yaw, seen.pitch, seen.roll

    def recorded(self, path: Path) -> None:
        self.path = path
        if self.then:
            self.then(path)

    def build(self, figure: Sheet) -> None:
        axes = figure.subplot_mosaic([["seen", "above"], ["seen", "trace"]])
        self.view = HeadView(axes["seen"], axes["above"], OFF, "Camera, not mirrored")
        self.moving(*self.view.artists)
        tilts = {} if isinstance(self.model, YawModel) else {"pitch": GREEN, "roll": PURPLE}
        self.traces(axes["trace"], {"yaw": BLUE} | tilts)

    def update(self) -> str:
        parts = self.view.show(self.image, self.estimate)
        off = ["The camera is off. The browser will ask before it starts."]
        return self.show(off if self.image is OFF else parts)
