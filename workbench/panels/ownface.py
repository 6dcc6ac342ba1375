"""Paper A on the face before the camera: record its five views, then track it by them."""

from collections import deque
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from workbench import tracking
from workbench.errors import InputError
from workbench.live import LiveTracker
from workbench.panels.base import Panel
from workbench.panels.capture import Camera
from workbench.panels.webcam import OFF, SECONDS
from workbench.plots import yaw as plot
from workbench.plots.pictures import Picture, as_picture, corners, outline, strip, tile
from workbench.plots.style import ORANGE, Sheet
from workbench.results import NOBODY
from workbench.yaw.model import YawModel
from workbench.yaw.sitting import LEAST_TURN, Sitting
from workbench.yaw.templates import WIDTH

NO_WALL = (
    "The paper's crop needs a plain white wall and no shoulders, and did not find your head. "
    "The head finder, a neural network, supplies the box instead; the angle is still read from "
    "your templates."
)


class OwnFace(Panel):
    """Guide a head through five views, make its own templates, and track it live by paper A.

    The default method labels the views, and is drawn for comparison. `model` gives the stages and
    settings, by default the paper's. Once the views are recorded, `.model` is the one fitted to
    them. Nothing is written unless you save it or record a turn, which go to `folder`.
    """

    height = 4.3

    def __init__(self, model: tracking.Model = None, folder: str | Path = ".") -> None:
        self.given = tracking.yaw_model("templates" if model is None else None, model)
        self.folder = Path(folder).expanduser().absolute()
        self.history: deque[tuple[float, float, float]] = deque(maxlen=30 * SECONDS)
        self.forget()
        self.see(None, 0)
        camera = Camera(
            self.folder,
            arrived=lambda path: self.respond(partial(self._wrote, path)),
            seen=lambda frame, time: self.respond(partial(self.see, frame, time)),
        )
        super().__init__(
            camera=camera,
            again=self.button("Start again", self.forget, "Forget the five views"),
            save=self.button("Save model", self.save_model, "For workbench track --model"),
        )

    def forget(self) -> None:
        """Drop the views and what was fitted to them."""
        self.sitting = Sitting(self.given)
        self.model: YawModel | None = None
        self.tracker: LiveTracker | None = None
        self.estimate, self.warnings, self.saved = NOBODY, (), ""
        self.history.clear()

    def see(self, frame: np.ndarray | None, time: float) -> None:
        """Take the camera's next RGB frame, or None when it is switched off."""
        if frame is None:
            self.image, self.estimate, self.reference = OFF, NOBODY, NOBODY
            self.default = LiveTracker()
            self.tracker = LiveTracker(model=self.model) if self.model else None
            self.history.clear()
            return
        self.image, self.reference = frame, self.default.update(frame, time)
        if not self.model and self.reference.box:
            self._record(frame)
        if self.tracker:
            self.estimate = self.tracker.update(frame, time)
        self.history.append((time, self.estimate.yaw, self.reference.yaw))

    def _record(self, frame: np.ndarray) -> None:
        """Add a frame to the views. Fit once all five are there and the head is back in front."""
        self.sitting.add(frame, self.reference.head, self.reference.raw)
        if (
            all(self.sitting.views)
            and len(self.sitting.finished) == 2
            and abs(self.reference.raw) < WIDTH
        ):
            self.model = self.sitting.fit()
            self.tracker = LiveTracker(model=self.model)
            self.warnings = () if self.model.crop is self.given.crop else (NO_WALL,)

    def save_model(self) -> None:
        if self.model is None:
            raise InputError("there is no model to save yet; record the five views first")
        self._wrote(self.save(self.folder / "my-face.npz", self.model.save))

    def _wrote(self, path: Path) -> None:
        self.saved = f"saved {path.name}"

    def build(self, figure: Sheet) -> None:
        rows: Any = figure.subfigures(2, height_ratios=[2.7, 1.6])
        left, right = rows[0].subfigures(1, 2, width_ratios=[1, 1.4])
        seen, (views, answered) = left.subplots(), right.subplots(2, height_ratios=[1.3, 1])
        self.picture = Picture(seen, OFF, "Camera, not mirrored")
        self.box = outline(seen)
        self.strip = strip(views, self._templates(), ["\n"] * 5, "Your five templates")
        self.labels = list(views.texts)
        self.responses = self.moving(answered.plot(np.full(5, np.nan), marker="o")[0])
        answered.set(xlim=(-0.5, 4.5), xticks=[], ylim=(-0.55, 1.1), ylabel="response")
        ax = rows[1].subplots()
        ends, level = np.array([-SECONDS, 0.0]), np.zeros(2)
        own = plot.trace(ax, ends, level, label="your templates")
        own.set_marker("")
        self.lines = [own, *ax.plot(ends, level, color=ORANGE, label="the default method")]
        plot.legend(ax)
        for artist in self.picture, self.box, self.strip, *self.labels, *self.lines:
            self.moving(artist)

    def update(self) -> str:
        self.picture.image = self.image
        self.box.set_data(corners((self.estimate if self.model else self.reference).head.box))
        templates = self._templates()
        self.strip.image = tile(templates, gap=max(1, len(templates[0]) // 24))
        views = zip(self.labels, self.sitting.angles, self.sitting.views, strict=True)
        for label, angle, view in views:
            pictures = f"{len(view)} pictures" if view else "not yet"
            label.set_text(f"{plot.degrees(angle)}\n{pictures}")
        self.responses.set_ydata(self._responses())
        time, *angles = np.reshape(self.history, (-1, 3)).T
        for line, angle in zip(self.lines, angles, strict=True):
            line.set_data(time - time[-1:], angle)
        return "  ·  ".join(filter(None, [self._status(), self.saved]))

    def _templates(self) -> list[np.ndarray]:
        """The fitted templates or, until then, each view's mean."""
        if self.model:
            return [as_picture(template) for template in self.model.templates]
        blank = np.full(self.given.templates.shape[1:], float(OFF[0, 0]))
        means = [
            np.mean([self.sitting.shots[n].in_box for n in view], axis=0) if view else blank
            for view in self.sitting.views
        ]
        return [as_picture(mean) for mean in means]

    def _responses(self) -> np.ndarray:
        if not (self.model and self.estimate.box):
            return np.full(5, np.nan)
        sample = self.model.call(self.model.sample, self.image, self.estimate.head)
        return self.model.respond(sample[None])[0]

    def _status(self) -> str:
        if self.image is OFF:
            then = "to be tracked by your templates" if self.model else "and follow the four steps"
            return f"The camera is off. Start it {then}."
        if not self.reference.box:
            return "No head is in view. Sit in front of the camera, with light on your face."
        if not self.model:
            return self._next_step()
        default = f"the default method {plot.degrees(self.reference.yaw)}"
        if np.isnan(self.estimate.yaw):
            return f"No answer: this is like none of your templates  ·  {default}"
        return f"Your templates read {plot.degrees(self.estimate.yaw)}  ·  {default}"

    def _next_step(self) -> str:
        if not self.sitting.views[2]:
            return "Step 1 of 4: face the camera, with your head level."
        for step, side, name in (2, 1, "right"), (3, -1, "left"):
            if side not in self.sitting.finished:
                return f"Step {step} of 4: {self._advice(side, name)}"
        return "Step 4 of 4: face the camera again."

    def _advice(self, side: int, name: str) -> str:
        reached = self.sitting.reached(side)
        if reached < LEAST_TURN / 2:
            return f"turn slowly to your {name}, as far as is comfortable, and back."
        if reached < LEAST_TURN:
            return f"turn further to your {name}: {LEAST_TURN:.0f}° is needed, not {reached:.0f}°."
        if not all(self.sitting.views[3:] if side > 0 else self.sitting.views[:2]):
            return f"turn more slowly to your {name} and back, so that both views are filled."
        return f"go on to your {name} as far as is comfortable, and then come back."
