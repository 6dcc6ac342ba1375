"""Open-set identification: what each threshold costs in members and in strangers."""

from functools import cache
from itertools import cycle

import numpy as np

from workbench.evaluation.recognition import OpenSet
from workbench.evaluation.takes import Takes
from workbench.panels.controls import slider
from workbench.panels.recognition import Experiment
from workbench.plots import recognition as plot
from workbench.plots.style import BLUE, GREEN, GREY, INK, ORANGE, PURPLE, RED, SKY, Sheet


class OpenSetTest(Experiment):
    """Every method in `faces`, and a threshold to drag for one of them. See `.rates`.

    The slider runs from the least distance of any visit to the greatest.
    """

    height, layout = 2.9, ("method", "day")

    def __init__(self, faces: Takes) -> None:
        self._open_set = cache(lambda method, day: self.run(method, day=day).open_set())
        super().__init__(faces, threshold=slider("threshold (%)", 40.0, 0, 100, 0.5))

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
        self.set(threshold=round(2 * np.interp(distance, self._span, [0, 100])) / 2)

    def build(self, figure: Sheet) -> None:
        ranks, spread, trade = figure.subplots(1, 3, width_ratios=[3, 4, 4])
        for name, colour in zip(self.methods, cycle([ORANGE, BLUE, GREEN, RED, PURPLE])):
            look = {"color": colour, "linewidth": 2.4 if name == self["method"] else 1.1}
            results = self.run(name, day=self["day"])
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
        self.curve = self.moving(spread.axvline(bins[0], ymax=0.88, color=INK, linestyle="--"))
        self.dot = self.line(trade, "o", color=INK, mfc="none", ms=10, clip_on=False)
        self.clickable(spread, self._drag)

    def update(self) -> str:
        strangers, members = self.rates
        self.curve.set_xdata([self.distance] * 2)
        self.dot.set_data([100 * strangers], [100 * members])
        return (
            f"{members:.1%} of members are named rightly, and {strangers:.1%} of strangers are "
            f"accepted  ·  {len(self.visits.members)} visits of each kind"
        )
