"""The kinds of control, in one look. Each has a `value`."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import anywidget
import ipywidgets as widgets
import numpy as np
import traitlets


# The stock sliders echo each value back to the browser, which holds up the picture behind it.
class _IntSlider(widgets.IntSlider):
    value = traitlets.CInt().tag(sync=True, echo_update=False)


class _StepSlider(widgets.SelectionSlider):
    index = traitlets.Int().tag(sync=True, echo_update=False)


class Decimals(_StepSlider):
    """A slider over a list of numbers, to which any other can be added.

    The stock sliders of decimals round what Python gives them, and send that back as the user's.
    """

    options: tuple

    def offer(self, value: float) -> None:
        """Make sure that the slider can stand at exactly this value."""
        if value not in (known := [number for _, number in self.options]):
            self.options = tuple(_labelled([*known, value]))


def _labelled(values: Iterable[float]) -> list[tuple[str, float]]:
    return [(f"{value:.3g}", value) for value in sorted(set(values))]


def slider(label: str, value: float, low: float, high: float, step: float = 1) -> widgets.Widget:
    """A slider, over whole numbers if `step` is an int. Its range stretches to hold `value`."""
    if isinstance(step, int):
        low, high = min(low, value), max(high, value)
        return _IntSlider(value, min=low, max=high, step=step, description=label)
    values = np.arange(low, high + step / 2, step).round(6) + 0.0
    return Decimals(options=_labelled([*values.tolist(), value]), value=value, description=label)


def log_slider(label: str, value: float, low: float, high: float) -> Decimals:
    """A slider on which equal steps are equal ratios."""
    values = [float(f"{each:.2g}") for each in np.geomspace(low, high, 200)]
    return Decimals(options=_labelled([*values, value]), value=value, description=label)


def steps(label: str, value: object, options: Iterable) -> widgets.SelectionSlider:
    """A slider over a list of values, or of (name, value) pairs."""
    return _StepSlider(options=list(options), value=value, description=label)


def choice(label: str, options: Iterable) -> widgets.Dropdown:
    """A menu of values, or of (name, value) pairs, with the first one chosen."""
    return widgets.Dropdown(options=list(options), description=label)


def switch(label: str, value: bool = True) -> widgets.Checkbox:
    return widgets.Checkbox(value, description=label, indent=False)


class Entry(anywidget.AnyWidget):
    """A box that calls `entered(text)` at each press of Enter, even if it is the same text."""

    _esm = Path(__file__).parent / "entry.js"
    hint = traitlets.Unicode().tag(sync=True)

    def __init__(self, hint: str, entered: Callable[[str], object]) -> None:
        super().__init__(hint=hint)
        self.on_msg(lambda _, text, buffers: entered(text))


class Player(anywidget.AnyWidget):
    """Play, pause, step and scrub; `value` is the frame's number.

    The browser keeps the clock, so a slow kernel skips frames and never slows the clip down.
    """

    _esm = Path(__file__).parent / "player.js"
    value = traitlets.CInt().tag(sync=True, echo_update=False)
    times: Any = traitlets.List().tag(sync=True)

    def __init__(self, times: np.ndarray, value: int = 0) -> None:
        super().__init__(times=np.round(times, 4).tolist(), value=value)
        self.on_msg(self._play)

    def _play(self, _: object, frame: int, buffers: list) -> None:
        """Show a frame for the playing browser, and tell it that there is room for another."""
        self.set_state({"value": frame})
        self.send({})

    @traitlets.validate("value")
    def _within_the_clip(self, proposal: traitlets.Bunch) -> int:
        return min(max(proposal.value, 0), len(self.times) - 1)

    def seek(self, time: float, *_: float) -> None:
        """Go to the frame nearest to a time in seconds. It suits `Panel.clickable`."""
        self.value = np.abs(np.subtract(self.times, time)).argmin()
