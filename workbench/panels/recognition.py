"""Paper B's experiment, with every one of its tests there to look at."""

from functools import cache, lru_cache, partial
from typing import Any

import ipywidgets as widgets
import numpy as np
import pandas as pd

from workbench.errors import InputError
from workbench.evaluation.recognition import OTHER_DAY, Results, evaluate
from workbench.evaluation.takes import VIEW_ANGLES, Takes
from workbench.panels.base import Panel
from workbench.panels.controls import choice, slider
from workbench.plots import recognition as plot
from workbench.plots.pictures import tile
from workbench.plots.style import BLUE, INK, RED, Sheet
from workbench.plots.sweeps import at
from workbench.rotation.matching import view_at

SPLITS = 10
SHOWN = 3  # best matches


class Experiment(Panel):
    """A panel on paper B's experiment, with menus of the methods in `faces` and of the days."""

    def __init__(self, faces: Takes, **controls: widgets.Widget) -> None:
        self.faces, self.warnings = faces, tuple(faces.left_out[:5])
        # A method must have kept two people, and a second take of somebody.
        self.methods = [
            n for n, people in faces.items() if 1 < len(people) < sum(map(len, people.values()))
        ]
        if not self.methods:
            raise InputError("too few takes could be used; film two people or more, twice each")
        days = [("the same day", "same"), ("another day", "other")]
        days = days[: 1 + any(OTHER_DAY in takes for takes in faces.people.values())]
        self.run = cache(partial(evaluate, faces))
        super().__init__(
            method=choice("method", self.methods), day=choice("tested on", days), **controls
        )


class RecognitionTest(Experiment):
    """Run the experiment on what `evaluation.takes.faces_of` returned. See `.results`.

    The menu has every method that was added to `faces`. Click an angle or a cell of the confusion
    matrix to see a test of that kind.
    """

    height = 4.1

    def __init__(self, faces: Takes) -> None:
        self._within = lru_cache(32)(self._results)
        self._shades = lru_cache(1)(lambda results: plot.shades(results.confusion()))
        super().__init__(
            faces,
            split=choice("split", range(SPLITS)),
            every=self.button(f"Run all {SPLITS} splits", self.run_all),
            mistake=self.button("Next mistake", self.next_mistake),
            angles=widgets.IntRangeSlider(
                value=(0, 60), max=int(VIEW_ANGLES[-1]), step=5, description="angles (°)"
            ),
            test=slider("test", 0, 0, 1),
        )

    @property
    def results(self) -> Results:
        return self._within(self["method"], self["angles"], self["split"], self["day"])

    def _results(self, method: str, span: tuple[int, int], seed: int, day: str) -> Results:
        """Every angle is tested once, and a change of the range only picks among those tests."""
        every = self.run(method, tuple(VIEW_ANGLES), seed, day)
        kept = every.tests["angle"].between(*span)
        tests, distances = (t[kept].reset_index(drop=True) for t in (every.tests, every.distances))
        return Results(tests, distances, every.enrolled)

    def run_all(self) -> None:
        seeds = self.counting("Testing", range(SPLITS), SPLITS)
        shares = [
            self._within(self["method"], self["angles"], n, self["day"]).accuracy for n in seeds
        ]
        spread = f"{min(shares):.1%} to {max(shares):.1%}"
        self.message = f"{SPLITS} splits: {np.mean(shares):.1%} right on average, from {spread}"

    def next_mistake(self) -> None:
        wrong = ~self.results.tests["right"]
        self.message = "" if wrong.any() else "There is no mistake in this run."
        self._go(wrong)

    def _go(self, wanted: pd.Series) -> None:
        """Move to the next of the wanted tests, going round at the end."""
        numbers = np.flatnonzero(wanted)
        later = numbers[numbers > self["test"]]
        if len(numbers):
            self.set(test=int(later[0] if len(later) else numbers[0]))

    def _pick_angle(self, angle: float, _: float) -> None:
        tests = self.results.tests
        here = tests["angle"] == 5 * round(angle / 5)
        self._go(here if tests["right"][here].all() else here & ~tests["right"])

    def _pick_cell(self, x: float, y: float) -> None:
        tests, names = self.results.tests, list(self.results.enrolled)
        self._go((tests["person"] == at(names, y)) & (tests["predicted"] == at(names, x)))

    def build(self, figure: Sheet) -> None:
        halves: Any = figure.subfigures(1, 2, width_ratios=[4.8, 3.8])
        by_angle, seen = halves[0].subplots(2, height_ratios=[1, 1.3])
        self.curve = self.moving(plot.accuracy(by_angle, self.results.by_angle()))
        by_angle.set(
            title="Accuracy by angle", xlim=(-3, VIEW_ANGLES[-1] + 3), xticks=VIEW_ANGLES[::3]
        )
        self.cursor = self.moving(by_angle.axvline(0, color=RED, linewidth=1))
        cells = halves[1].subplots()
        self.cells = self.moving(plot.confusion(cells, self.results.confusion()))
        self.ring = self.line(cells, "s", color=INK, mfc="none", ms=17, clip_on=False)
        title = "One test, and the nearest enrolled views with their distances"
        self.shown = self.picture(seen, np.zeros((1, SHOWN + 1)), title)
        where = {"transform": seen.transAxes, "ha": "center", "va": "top"}
        places = (np.arange(SHOWN + 1) + 0.5) / (SHOWN + 1)
        self.labels = [self.moving(seen.text(x, -0.04, "b\n0", **where)) for x in places]
        self.clickable(by_angle, self._pick_angle)
        self.clickable(cells, self._pick_cell)

    def update(self) -> str:
        results, people = self.results, self.faces[self["method"]]
        tests, names = results.tests, list(results.enrolled)
        self.controls["test"].max = len(tests) - 1
        test, shares = tests.iloc[self["test"]], results.by_angle()
        self.curve.set_data(shares.index, 100 * shares)
        self.cursor.set_xdata([test["angle"]] * 2)
        self.cells.set_array(self._shades(results))
        self.ring.set_data([names.index(test["predicted"])], [names.index(test["person"])])

        crops = [people[test["person"]][test["take"]].crops[test["view"]]]
        self.labels[0].set_text(f"{test['person']}, take {test['take']}\nat {test['angle']}°")
        best = results.distances.iloc[self["test"]].nsmallest(SHOWN)
        for label, (who, distance) in zip(self.labels[1:], best.items(), strict=False):
            enrolled, same = people[who][results.enrolled[who]], who == test["person"]
            crops.append(enrolled.crops[view_at(enrolled, test["angle"])])
            far = f"{distance:,.0f}" if distance >= 100 else f"{distance:.3g}"
            label.set(text=f"{who} {'✓' if same else '✗'}\n{far}", color=BLUE if same else RED)
        self.shown.image = tile(crops, SHOWN + 1, gap=4)

        right = f"{tests['right'].sum()} of {len(tests)} right ({results.accuracy:.1%})"
        return f"{right}  ·  this test: {test['person']} taken for {test['predicted']}"
