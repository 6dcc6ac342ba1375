"""Browsing the templates, the samples behind them and a sample's responses."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from workbench.datasets import Views
from workbench.errors import InputError
from workbench.panels.base import Panel
from workbench.panels.controls import choice, steps
from workbench.plots import yaw as plot
from workbench.plots.pictures import as_picture, corners, outline, strip, tile
from workbench.plots.style import Sheet
from workbench.tracking.robust import templates_only
from workbench.yaw.model import YawModel
from workbench.yaw.templates import ANGLES, mean_templates

RESOLUTIONS = (3, 4, 6, 8, 12, 16, 24, 32, 48)
ANGLE_SETS = {
    "all five": ANGLES,
    "front and profiles": (-90.0, 0.0, 90.0),
    "front and ±45°": (-45.0, 0.0, 45.0),
    "profiles alone": (-90.0, 90.0),
}
AVERAGED = ("everyone", "everyone else", "this person alone", "the next person alone")
COLUMNS, ROWS = 10, 2


class TemplateBrowser(Panel):
    """Templates made from labelled pictures. `.model` is fitted with the controls' values.

    The crop, the sample and the similarity are those of `model`: by default, paper A's.
    """

    height, layout = 3.3, ("angles",)

    def __init__(self, views: Views, model: YawModel | None = None) -> None:
        self.start = start = model or YawModel()
        if not isinstance(start, YawModel):
            raise templates_only("templates")
        heads = {n: head for n, image in enumerate(views.images) if (head := start.find(image))}
        found = list(heads)
        self.person, self.yaw = views.person[found], views.yaw[found]
        self.angle = np.round(self.yaw / 15) * 15 + 0.0
        self.people, angles = np.unique(self.person).tolist(), np.unique(self.angle).tolist()
        resolutions = {start.resolution, *(RESOLUTIONS if "resolution" in start.tunable else ())}
        self.samples = {}
        for pixels in sorted(resolutions):
            sized = replace(start, resolution=pixels)
            samples = [sized.sample_of(views.images[i], heads[i]) for i in found]
            self.samples[pixels] = np.array(samples)
        self.chosen = 0  # among the samples on show
        self.averages = lru_cache(64)(self._averages)
        usual = self.averages(start.resolution, ANGLES, tuple(self.people))
        self.usual = usual.respond(self.samples[start.resolution])
        frontal = min(angles, key=abs)
        super().__init__(
            person=steps("person", self.people[0], self.people),
            view=steps("view", frontal, [(plot.degrees(angle), angle) for angle in angles]),
            pixels=steps("resolution", start.resolution, [(f"{n} × {n}", n) for n in self.samples]),
            angles=choice("templates", ANGLE_SETS.items()),
            averaged=choice("averaged over", AVERAGED),
        )

    @property
    def model(self) -> YawModel:
        rows = np.isin(self.person, self._averaged())
        model = replace(self.start, resolution=self["pixels"], angles=np.array(self["angles"]))
        return model.fit(self.samples[self["pixels"]][rows], self.yaw[rows])

    def choose(self, x: float, y: float) -> None:
        """Pick the sample at a point of the sheet of samples."""
        height, width = (np.add(self.sheet.image.shape[:2], 1) / (ROWS, COLUMNS)).tolist()
        column, row = max(0, int(x // width)), max(0, int(y // height))
        self.chosen = row * COLUMNS + min(column, COLUMNS - 1)
        self.set()

    def _averaged(self) -> tuple[str, ...]:
        at = self.people.index(self["person"])
        others = self.people[at + 1 :] + self.people[:at]
        groups = self.people, others, [self["person"]], others[:1]
        if not (group := groups[AVERAGED.index(self["averaged"])]):
            raise InputError("these pictures show one person alone; average over everyone")
        return tuple(group)

    def _averages(self, pixels: int, angles: tuple, people: tuple) -> YawModel:
        """The model with these templates, and nothing else fitted."""
        rows = np.isin(self.person, people)
        templates = mean_templates(self.samples[pixels][rows], self.yaw[rows], angles)
        return replace(self.start, templates=templates)

    def build(self, figure: Sheet) -> None:
        angles = np.array(self["angles"])
        figure.set_layout_engine("none")  # Pictures of fixed shapes defeat it.
        top, below = (figure.add_axes((0.015, bottom, 0.64, 0.35)) for bottom in (0.57, 0.03))
        right = figure.add_axes((0.74, 0.14, 0.245, 0.78))
        labels = [plot.degrees(angle) for angle in angles]
        self.templates = self.moving(strip(top, np.zeros((len(angles), 24, 24)), labels))
        top.set(title="Templates", anchor="NW")
        title = "This person's samples at this view: click one"
        self.sheet = self.picture(below, np.zeros((ROWS, COLUMNS)), title)
        self.frame = self.moving(outline(below, clip_on=False))
        self.clickable(below, self.choose)
        self.others = self.line(right, **plot.RAW)
        self.responses = self.moving(plot.responses(right, angles))
        right.set(title="The sample's responses", ylim=self._limits())
        self.elastic(right)

    def _limits(self) -> tuple[float, float]:
        low, high = self.usual.min(), self.usual.max()
        return low - (high - low) / 4, high + (high - low) / 15

    def update(self) -> str:
        angles = np.array(self["angles"])
        model = self.averages(self["pixels"], self["angles"], self._averaged())
        own = self.person == self["person"]
        samples = self.samples[self["pixels"]][own]
        responses = model.respond(samples)
        rows = np.flatnonzero(self.angle[own] == self["view"])[: ROWS * COLUMNS]
        if not len(rows):
            raise InputError(f"{self['person']} has no picture at this view; choose another")
        chosen = min(self.chosen, len(rows) - 1)

        self.templates.image = tile([as_picture(template) for template in model.templates])
        shown = [as_picture(sample) for sample in samples[rows]]
        blanks = [np.full_like(shown[0], 255)] * (ROWS * COLUMNS - len(shown))
        self.sheet.image = tile(shown + blanks, COLUMNS)
        height, width = shown[0].shape[:2]
        row, column = divmod(chosen, COLUMNS)
        centre = column * (width + 1) + width / 2, row * (height + 1) + height / 2
        self.frame.set_data(corners((*centre, width)))
        apart = np.column_stack([responses[rows], np.full(len(rows), np.nan)])
        self.others.set_data(np.tile([*angles, np.nan], len(rows)), apart.ravel())
        best = responses[rows[chosen]]
        self.responses.set_ydata(best)

        gaps = np.abs(self.angle[own, None] - angles)
        wins = gaps[np.arange(len(gaps)), responses.argmax(axis=1)] == gaps.min(axis=1)
        return (
            f"strongest response {best.max():.3f}, at {plot.degrees(angles[best.argmax()])}  ·  "
            f"the nearest template wins for {wins.mean():.0%} of {self['person']}'s pictures"
        )
