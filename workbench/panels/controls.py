"""The kinds of control, in one look. Each has a `value`."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import anywidget
import ipywidgets as widgets
import numpy as np
import traitlets


class _Unrounded:
    """The browser rounds a value that Python sets to the slider's step, and sends it back.

    Ignoring that keeps a model's own values, the paper's and the optimiser's exactly as they are.
    """

    def set_state(self: Any, state: dict) -> None:
        scale = np.log10 if isinstance(self, widgets.FloatLogSlider) else float
        if (
            "value" not in state
            or abs(scale(state["value"]) - scale(self.value)) > 0.501 * self.step
        ):
            super().set_state(state)  # type: ignore[misc]


# The stock sliders echo each value back to the browser, which holds up the picture behind it.
class _IntSlider(widgets.IntSlider):
    value = traitlets.CInt().tag(sync=True, echo_update=False)


class _FloatSlider(_Unrounded, widgets.FloatSlider):
    value = traitlets.CFloat().tag(sync=True, echo_update=False)


class _LogSlider(_Unrounded, widgets.FloatLogSlider):
    value = traitlets.CFloat(1.0).tag(sync=True, echo_update=False)


class _StepSlider(widgets.SelectionSlider):
    index = traitlets.Int().tag(sync=True, echo_update=False)


def slider(label: str, value: float, low: float, high: float, step: float = 1) -> Any:
    """A slider, over whole numbers if `step` is an int. Its range stretches to hold `value`."""
    kind = _IntSlider if isinstance(step, int) else _FloatSlider
    return kind(value, min=min(low, value), max=max(high, value), step=step, description=label)


def log_slider(label: str, value: float, low: float, high: float, format: str = ".2g") -> Any:
    """A slider on which equal steps are equal ratios."""
    low, high = np.log10([min(low, value), max(high, value)])
    return _LogSlider(value, min=low, max=high, step=0.01, description=label, readout_format=format)


def steps(label: str, value: Any, options: Iterable[Any]) -> Any:
    """A slider over a list of values, or of (name, value) pairs."""
    return _StepSlider(options=list(options), value=value, description=label)


def choice(label: str, options: Iterable[Any]) -> Any:
    """A menu of values, or of (name, value) pairs, with the first one chosen."""
    return widgets.Dropdown(options=list(options), description=label)


def switch(label: str, value: bool = True) -> Any:
    return widgets.Checkbox(value, description=label, indent=False)


class Entry(anywidget.AnyWidget):
    """A box whose text becomes its `value` at each press of Enter, even if it is the same text."""

    _esm = Path(__file__).parent / "entry.js"
    value = traitlets.Unicode().tag(sync=True)
    hint = traitlets.Unicode().tag(sync=True)

    def __init__(self, hint: str) -> None:
        super().__init__(hint=hint)
        self.on_msg(lambda _, message, buffers: self.enter(message["text"]))

    def enter(self, text: str | Path) -> None:
        self.value = ""
        self.value = str(text)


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

    def _play(self, _: Any, frame: int, buffers: list) -> None:
        """Show a frame for the playing browser, and tell it that there is room for another."""
        self.set_state({"value": frame})
        self.send({})

    @traitlets.validate("value")
    def _within_the_clip(self, proposal: Any) -> int:
        return min(max(proposal.value, 0), len(self.times) - 1)

    def seek(self, time: float, *_: float) -> None:
        """Go to the frame nearest to a time in seconds. It suits `Panel.clickable`."""
        self.value = np.abs(np.subtract(self.times, time)).argmin()
