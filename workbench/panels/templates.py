"""Browsing the templates, the samples behind them and a sample's responses."""

from functools import lru_cache

import numpy as np

from workbench.datasets import Views
from workbench.errors import InputError
from workbench.evaluation import yaw as experiments
from workbench.heads.boxes import to_grey
from workbench.heads.edges import PIXELS
from workbench.panels.base import Panel
from workbench.panels.controls import choice, steps
from workbench.plots import yaw as plot
from workbench.plots.pictures import Picture, corners, outline, strip, tile
from workbench.plots.style import Sheet
from workbench.yaw.model import YawModel
from workbench.yaw.templates import VIEWS, correlate, mean_templates

RESOLUTIONS = (3, 4, 6, 8, 12, 16, 24, 32, 48)
VIEW_SETS = {
    "all five": VIEWS,
    "front and profiles": (-90.0, 0.0, 90.0),
    "front and ±45°": (-45.0, 0.0, 45.0),
    "profiles alone": (-90.0, 90.0),
}
AVERAGED = ("everyone", "everyone else", "this person alone", "the next person alone")
COLUMNS, ROWS = 10, 2


class TemplateBrowser(Panel):
    """Templates made from labelled pictures. `.model` is paper A fitted with the controls' values.

    The pictures are cropped by their edges, as in the paper.
    """

    height = 3.3

    def __init__(self, views: Views) -> None:
        boxes = experiments.edge_boxes(views.images)
        found = np.flatnonzero(np.isfinite(boxes[:, 0]))
        self.person, self.yaw = views.person[found], views.yaw[found]
        self.angle = np.round(self.yaw / 15) * 15 + 0.0
        self.people, angles = np.unique(self.person).tolist(), np.unique(self.angle).tolist()
        grey = [to_grey(views.images[i]) for i in found]
        self.samples = {
            pixels: experiments.crops(grey, boxes[found], pixels).astype(np.uint8)
            for pixels in RESOLUTIONS
        }
        usual = self.samples[PIXELS]
        self.lowest = correlate(usual, mean_templates(usual, self.yaw)).min() - 0.15
        self.chosen = 0  # among the samples on show
        self.averages = lru_cache(64)(self._averages)
        views_menu = choice("templates", VIEW_SETS.items())
        views_menu.observe(lambda _: self.rebuild(), "value")
        frontal = min(angles, key=abs)
        super().__init__(
            person=steps("person", self.people[0], self.people),
            view=steps("view", frontal, [(plot.degrees(angle), angle) for angle in angles]),
            pixels=steps("resolution", PIXELS, [(f"{n} × {n}", n) for n in RESOLUTIONS]),
            views=views_menu,
            averaged=choice("averaged over", AVERAGED),
        )

    @property
    def model(self) -> YawModel:
        rows = np.isin(self.person, self._averaged())
        return YawModel.fit(self.samples[self["pixels"]][rows], self.yaw[rows], views=self["views"])

    def choose(self, x: float, y: float) -> None:
        """Pick the sample at a point of the sheet of samples."""
        column, row = (max(0, int(value // (self["pixels"] + 1))) for value in (x, y))
        self.chosen = row * COLUMNS + min(column, COLUMNS - 1)
        self.set()

    def _averaged(self) -> tuple[str, ...]:
        at = self.people.index(self["person"])
        others = self.people[at + 1 :] + self.people[:at]
        groups = self.people, others, [self["person"]], others[:1]
        if not (group := groups[AVERAGED.index(self["averaged"])]):
            raise InputError("these pictures show one person alone; average over everyone")
        return tuple(group)

    def _averages(self, pixels: int, views: tuple, people: tuple) -> np.ndarray:
        rows = np.isin(self.person, people)
        return mean_templates(self.samples[pixels][rows], self.yaw[rows], views)

    def build(self, figure: Sheet) -> None:
        views = np.array(self["views"])
        figure.set_layout_engine("none")  # Pictures of fixed shapes defeat it.
        top, below = (figure.add_axes((0.015, bottom, 0.64, 0.35)) for bottom in (0.57, 0.03))
        right = figure.add_axes((0.74, 0.14, 0.245, 0.78))
        labels = [plot.degrees(view) for view in views]
        self.templates = self.moving(strip(top, np.zeros((len(views), 24, 24)), labels))
        top.set(title="Templates", anchor="NW")
        title = "This person's samples at this view: click one"
        self.sheet = self.moving(Picture(below, np.zeros((ROWS, COLUMNS)), title))
        self.frame = self.moving(outline(below, clip_on=False))
        self.clickable(below, self.choose)
        self.others = self.moving(right.plot([], [], **plot.RAW)[0])
        self.responses = self.moving(plot.responses(right, views, views * np.nan))
        right.set(title="The sample's responses", ylim=(self.lowest, 1.02))

    def update(self) -> str:
        pixels, views = self["pixels"], np.array(self["views"])
        templates = self.averages(pixels, self["views"], self._averaged())
        own = self.person == self["person"]
        responses = correlate(self.samples[pixels][own], templates)
        rows = np.flatnonzero(self.angle[own] == self["view"])[: ROWS * COLUMNS]
        if not len(rows):
            raise InputError(f"{self['person']} has no picture at this view; choose another")
        chosen = min(self.chosen, len(rows) - 1)

        self.templates.image = tile(templates)
        sheet = np.full((ROWS * COLUMNS, pixels, pixels), 255, np.uint8)
        sheet[: len(rows)] = self.samples[pixels][own][rows]
        self.sheet.image = tile(sheet, COLUMNS)
        x, y = np.array(divmod(chosen, COLUMNS)[::-1]) * (pixels + 1) + pixels / 2
        self.frame.set_data(corners((x, y, pixels)))
        apart = np.column_stack([responses[rows], np.full(len(rows), np.nan)])
        self.others.set_data(np.tile([*views, np.nan], len(rows)), apart.ravel())
        self.responses.set_ydata(best := responses[rows[chosen]])

        gaps = np.abs(self.angle[own, None] - views)
        wins = gaps[np.arange(len(gaps)), responses.argmax(axis=1)] == gaps.min(axis=1)
        return (
            f"strongest response {best.max():.3f}, at {plot.degrees(views[best.argmax()])}  ·  "
            f"the nearest template wins for {wins.mean():.0%} of {self['person']}'s pictures"
        )
