"""Paper A's figure 8, with a slider for each stress."""

from functools import partial

import numpy as np

from workbench.evaluation.yaw import stresses
from workbench.panels.base import Panel
from workbench.panels.controls import steps
from workbench.plots import yaw as plot
from workbench.plots.style import RED, Sheet
from workbench.yaw.filtering import FrameModel


class StressTest(Panel):
    """A frontal head under six stresses, each apart from the others. The curves take clicks.

    A slider's value is its stress's amount.
    """

    height = 3.5

    def __init__(self, model: FrameModel) -> None:
        self.stresses = {name.replace(" ", "_"): s for name, s in stresses(model).items()}
        sliders = {}
        for name, stress in self.stresses.items():
            amounts = np.unique(stress.amounts).tolist()
            options = [(f"{amount:z.1f}{'°' * (stress.unit == '°')}", amount) for amount in amounts]
            sliders[name] = steps(name.replace("_", " "), min(amounts, key=abs), options)
        super().__init__(**sliders)

    def go(self, name: str, amount: float, *_: float) -> None:
        """Move a stress's slider to the amount nearest to this one."""
        amounts = self.stresses[name].amounts
        self.set(**{name: amounts[np.abs(amounts - amount).argmin()]})

    def build(self, figure: Sheet) -> None:
        pairs = figure.subplots(2, 6, width_ratios=[1, 2] * 3).reshape(6, 2)
        self.shown = {}
        for (name, stress), (left, ax) in zip(self.stresses.items(), pairs, strict=True):
            picture = self.picture(left, stress.crops[0])
            plot.stress(ax, stress, name.replace("_", " "))
            dot = self.line(ax, "o", color=RED, markersize=6, clip_on=False)
            self.clickable(ax, partial(self.go, name))
            self.shown[name] = picture, dot

    def update(self) -> str:
        parts = []
        for name, stress in self.stresses.items():
            at = int(np.argmax(stress.amounts == self[name]))
            picture, dot = self.shown[name]
            picture.image = stress.crops[at]
            dot.set_data([self[name]], [stress.yaw[at]])
            dot.set_markerfacecolor(RED if stress.answered[at] else "white")
            yaw = plot.degrees(stress.yaw[at]) if stress.answered[at] else "refused"
            parts.append(f"{name.replace('_', ' ')} {yaw}")
        return "yaw read (truly 0°; grey is refused):  " + "  ·  ".join(parts)
