"""Paper B's door: one more view, and one more, until it is sure."""

from functools import lru_cache

import numpy as np

from workbench.errors import InputError
from workbench.evaluation.recognition import OTHER_DAY, Doorway, split
from workbench.evaluation.takes import Takes
from workbench.panels.base import Panel
from workbench.panels.controls import choice, log_slider, slider, switch
from workbench.plots.pictures import strip, tile
from workbench.plots.style import BLUE, GREY, INK, Sheet
from workbench.plots.yaw import legend
from workbench.recognition.door import RISK, Match
from workbench.recognition.views import STEP, steps
from workbench.rotation.matching import Faces

TURNS = range(0, 76, STEP)


class Door(Panel):
    """A method meets a visitor. Its verdict, once they have turned, is in `.match`.

    `faces` and `strangers` are what `evaluation.takes.faces_of` returned.
    """

    height = 3.9

    def __init__(
        self, faces: Takes, strangers: Takes | None = None, method: str = "default"
    ) -> None:
        people, enrolled = faces[method], split(faces[method])
        if strangers:
            strangers.add(**{method: faces.methods[method]})
            people = people | strangers[method]
        self.visitors: dict[str, tuple[str, Faces]] = {}
        for who, takes in people.items():
            for take in sorted(set(takes) - {enrolled.get(who)}, key=str):
                when = "another day" if take == OTHER_DAY else f"take {take}"
                label = f"{who}, {when if who in enrolled else 'a stranger'}"
                self.visitors[label] = who, takes[take]
        if not self.visitors:
            raise InputError("nobody has a second take to visit with; film everyone twice")
        self._without = lru_cache(4)(lambda who: Doorway(faces, method, without=who))
        self.unseen = np.full((faces.methods[method].pixels,) * 2 + (3,), 236, np.uint8)
        super().__init__(
            visitor=choice("visitor", self.visitors),
            removed=switch("remove their entry", False),
            turned=slider("turned (°)", TURNS[-1], 0, TURNS[-1], STEP),
            risk=log_slider("risk", RISK, 1e-8, 0.5),
        )

    @property
    def doorway(self) -> Doorway:
        who, _ = self.visitors[self["visitor"]]
        return self._without(who if self["removed"] else None)

    @property
    def match(self) -> Match:
        _, faces = self.visitors[self["visitor"]]
        return self.doorway.knock(faces, self["risk"])

    def build(self, figure: Sheet) -> None:
        seen, ax = figure.subplots(2, height_ratios=[1.3, 2])
        self.shown = self.moving(strip(seen, [self.unseen] * len(TURNS), []))
        self.others = self.line(ax, ".-", color=GREY, linewidth=0.7, label="other people")
        self.own = self.line(ax, "o-", color=BLUE, label="the visitor's own entry")
        self.needed = self.line(ax, "_--", color=INK, markersize=14, label="needed to enter")
        self.opened = self.line(ax, "o", color=INK, mfc="none", ms=13, label="opens")
        ax.set(xlim=(-STEP / 2, TURNS[-1] + STEP / 2), xticks=TURNS, xlabel="turned (°)")
        ax.set(ylim=(-2, 15), yticks=range(0, 16, 3), ylabel="score (deviations)")
        legend(ax)

    def update(self) -> str:
        who, faces = self.visitors[self["visitor"]]
        match, names = self.match, self.doorway.index.names
        every = self.doorway.looks(faces, self["risk"])
        turns = STEP * np.abs(steps(np.array([look.angle for look in every])))
        x = [turn for turn in turns.clip(0, TURNS[-1]).tolist() if turn <= self["turned"]]
        seen = every[: len(x)]
        views = {turn: faces.crops[look.views[0]] for turn, look in zip(x, seen, strict=True)}
        self.shown.image = tile([views.get(angle, self.unseen) for angle in TURNS], gap=4)

        def scores(name: str) -> list[float]:
            return [np.clip(look.scores.get(name, np.nan), -1.8, 14.6) for look in seen]

        others = [[*scores(name), np.nan] for name in names if name != who]
        self.others.set_data([*x, np.nan] * len(others), np.ravel(others))
        self.own.set_data(x, scores(who))
        self.needed.set_data(x, [look.needed for look in seen])
        self.opened.set_data([], [])
        if len(seen) < len(match.looks):
            return "Not sure yet: please turn your head further."
        if match.name is None:
            verdict = "wrongly" if who in names else "rightly"
            near = f" {match.near_miss} is a near miss." if match.near_miss else ""
            return f"The views have run out, and the door stays shut, {verdict}.{near}"
        last = len(match.looks) - 1
        self.opened.set_data([x[last]], [scores(match.name)[last]])
        verdict = "rightly" if match.name == who else "wrongly"
        return f"The door opens to {match.name}, {verdict}, at look {last + 1} of {len(every)}."
