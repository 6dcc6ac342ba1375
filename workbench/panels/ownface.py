"""Paper A on the face before the camera: record its five views, then track it by them."""

from pathlib import Path
from typing import Any

import numpy as np

from workbench.errors import InputError
from workbench.errors.settings import name_of
from workbench.panels.webcam import OFF, CameraPanel
from workbench.plots import yaw as plot
from workbench.plots.pictures import as_picture, corners, outline, strip, tile
from workbench.plots.style import BLUE, ORANGE, Sheet
from workbench.results import NOBODY
from workbench.tracking.live import LiveTracker
from workbench.tracking.methods import Model, default_model, frame_model
from workbench.tracking.own_views import LEAST_TURN, ViewCollector
from workbench.tracking.robust import templates_only
from workbench.tracking.saved import OWN
from workbench.yaw.model import YawModel
from workbench.yaw.templates import WIDTH

NO_WALL = (
    "The paper's crop needs a plain white wall and no shoulders, and did not find your head. "
    "The head finder, a neural network, supplies the box instead; the angle is still read from "
    "your templates."
)


class OwnFace(CameraPanel):
    """Guide a head through five views, make its own templates, and track it live by paper A.

    The default method labels the views, and is drawn for comparison. `model` gives the stages and
    settings. By default they are the paper's, with no filter: a person's own templates jitter
    little, and any live filter lags on a quick turn. Once the views are recorded, `.model` is the
    one fitted to them. Nothing is written unless you save it or record a turn, into `folder`.
    """

    height = 4.3

    def __init__(self, model: Model = None, folder: str | Path = ".") -> None:
        given = frame_model(
            None, model or default_model("templates").tuned(kalman=False, average=False)
        )
        if not isinstance(given, YawModel):
            raise templates_only("templates")
        self.given = given
        self.forget()
        buttons = {"again": self.button("Start again", self.forget, "Forget the five views")}
        stages = [value for value in given.stored().values() if callable(value)] + [given.regressor]
        if all(name_of(stage) in OWN for stage in stages):  # A model's file holds no code.
            buttons["save"] = self.button("Save model", self.save_model, "For workbench track")
        super().__init__(folder, **buttons)

    def forget(self) -> None:
        """Drop the views and what was fitted to them."""
        self.collector = ViewCollector(self.given)
        self.model: YawModel | None = None
        self.estimate, self.warnings = NOBODY, ()

    def start(self) -> None:
        self.default, self.reference = LiveTracker(), NOBODY
        self.tracker = LiveTracker(model=self.model)

    def watch(self, frame: np.ndarray, time: float) -> tuple[float, ...]:
        """Collect views until all five are there and the head is back in front. Then track."""
        seen = self.reference = self.default.update(frame, time)
        if not self.model and seen.box:
            self.collector.add(frame, seen.head, seen.raw)
            if (
                len(self.collector.finished) == 2
                and self.collector.views[2]
                and abs(seen.raw) < WIDTH
            ):
                self.model = self.collector.fit()
                self.tracker = LiveTracker(model=self.model)
                self.warnings = () if self.model.crop is self.given.crop else (NO_WALL,)
        if self.model:
            self.estimate = self.tracker.update(frame, time)
        return self.estimate.yaw, seen.yaw

    def save_model(self) -> None:
        if self.model is None:
            raise InputError("there is no model to save yet; record the five views first")
        self.path = self.save("my-face.npz", self.model.save)

    def build(self, figure: Sheet) -> None:
        rows: Any = figure.subfigures(2, height_ratios=[2.7, 1.6])
        left, right = rows[0].subfigures(1, 2, width_ratios=[1, 1.4])
        seen, (views, answered) = left.subplots(), right.subplots(2, height_ratios=[1.3, 1])
        self.shown = self.picture(seen, OFF, "Camera, not mirrored")
        self.box = self.moving(outline(seen))
        self.strip = strip(views, self._templates(), ["\n"] * 5, "Your five templates")
        self.labels = list(views.texts)
        self.moving(self.strip, *self.labels)
        self.responses = self.line(answered, "o-")
        answered.set(xlim=(-0.5, 4.5), xticks=[], ylim=(-0.55, 1.1), ylabel="response")
        self.traces(rows[1].subplots(), {"your templates": BLUE, "the default method": ORANGE})

    def update(self) -> str:
        self.shown.image = self.image
        self.box.set_data(corners((self.estimate if self.model else self.reference).head.box))
        self.strip.image = tile(self._templates())
        views = zip(self.labels, self.collector.angles, self.collector.views, strict=True)
        for label, angle, view in views:
            label.set_text(f"{plot.degrees(angle)}\n{len(view)} pictures")
        self.responses.set_data([], [])
        if self.model and self.estimate.box:
            sample = self.model.sample_of(self.image, self.estimate.head)
            self.responses.set_data(range(5), self.model.respond(sample[None])[0])
        return self.show([self._status()])

    def _templates(self) -> list[np.ndarray]:
        """The fitted templates or, until then, each view's mean."""
        blank = np.full(self.given.templates.shape[1:], float(OFF[0, 0]))
        means = (
            np.mean([self.collector.shots[n].in_box for n in view] or [blank], axis=0)
            for view in self.collector.views
        )
        return list(map(as_picture, self.model.templates if self.model else means))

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
        if not self.collector.views[2]:
            return "Step 1 of 4: face the camera, with your head level."
        for step, side, name in (2, 1, "right"), (3, -1, "left"):
            if side not in self.collector.finished:
                return f"Step {step} of 4: {self._advice(side, name)}"
        return "Step 4 of 4: face the camera again."

    def _advice(self, side: int, name: str) -> str:
        reached = self.collector.reached(side)
        if reached < LEAST_TURN / 2:
            return f"turn slowly to your {name}, as far as is comfortable, and back."
        if reached < LEAST_TURN:
            return f"turn further to your {name}: {LEAST_TURN:.0f}° is needed, not {reached:.0f}°."
        if not all(self.collector.views[3:] if side > 0 else self.collector.views[:2]):
            return f"turn more slowly to your {name} and back, so that both views are filled."
        return f"go on to your {name} as far as is comfortable, and then come back."
