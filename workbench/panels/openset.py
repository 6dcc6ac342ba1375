"""Open-set identification: what each threshold costs in members and in strangers."""

from functools import cache
from itertools import cycle

import numpy as np

from workbench.evaluation.recognition import OpenSet, evaluate
from workbench.evaluation.takes import Takes
from workbench.panels.base import Panel
from workbench.panels.controls import choice, slider
from workbench.panels.recognition import days, testable
from workbench.plots import recognition as plot
from workbench.plots.style import BLUE, GREEN, GREY, INK, ORANGE, PURPLE, RED, SKY, Sheet


class OpenSetTest(Panel):
    """Every method in `faces`, and a threshold to drag for one of them. See `.rates`.

    The slider runs from the least distance of any visit to the greatest.
    """

    height = 2.9

    def __init__(self, faces: Takes) -> None:
        self.methods = testable(faces)
        self._results = cache(lambda method, day: evaluate(faces, method, day=day))
        self._open_set = cache(lambda method, day: self._results(method, day).open_set())
        self.warnings = tuple(faces.left_out[:5])
        super().__init__(
            method=choice("method", self.methods),
            day=choice("tested on", days(faces)),
            threshold=slider("threshold (%)", 40.0, 0, 100, 0.5),
        )

    @property
    def visits(self) -> OpenSet:
        return self._open_set(self["method"], self["day"])

    @property
    def distance(self) -> float:
        """The threshold, in the chosen method's own distance."""
        return float(np.interp(self["threshold"], [0, 100], self._span))

    @property
    def rates(self) -> tuple[float, float]:
        return self.visits.rates(self.distance)

    def _drag(self, distance: float, _: float) -> None:
        self.set(threshold=float(np.interp(distance, self._span, [0, 100])))

    def build(self, figure: Sheet) -> None:
        self._built = self["method"], self["day"]
        ranks, spread, trade = figure.subplots(1, 3, width_ratios=[3, 4, 4])
        for name, colour in zip(self.methods, cycle([ORANGE, BLUE, GREEN, RED, PURPLE])):
            look = {"color": colour, "linewidth": 2.4 if name == self["method"] else 1.1}
            results = self._results(name, self["day"])
            plot.rank_curve(ranks, results.rank_curve(), label=name, **look)
            plot.open_set(trade, results.open_set().curve(), **look)
        ranks.set_ylim(min(ranks.get_ylim()[0], 90), 100.5)
        ranks.legend(loc="lower right")

        both = self.visits.members, self.visits.strangers
        bins = np.histogram_bin_edges(np.concatenate(both), 30)
        self._span = bins[0], np.nextafter(bins[-1], np.inf)
        for distances, label, colour in zip(
            both, ["members", "strangers"], [SKY, GREY], strict=True
        ):
            spread.hist(distances, bins.tolist(), color=colour, alpha=0.65, label=label)
        spread.set(
            title="Drag the threshold", xlabel="distance to the nearest person", ylabel="visits"
        )
        spread.locator_params("x", nbins=4)
        spread.margins(y=0.25)
        spread.legend(loc="upper center", ncols=2)
        self.line = self.moving(spread.axvline(bins[0], ymax=0.88, color=INK, linestyle="--"))
        self.dot = self.moving(
            trade.plot([], [], "o", color=INK, mfc="none", ms=10, clip_on=False)[0]
        )
        self.clickable(spread, self._drag)

    def update(self) -> str:
        if self._built != (self["method"], self["day"]):
            self.rebuild()
        strangers, members = self.rates
        self.line.set_xdata([self.distance] * 2)
        self.dot.set_data([100 * strangers], [100 * members])
        return (
            f"{members:.1%} of members are named rightly, and {strangers:.1%} of strangers are "
            f"accepted  ·  {len(self.visits.members)} visits of each kind"
        )
