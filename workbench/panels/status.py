"""What stands between a panel and its kernel, when anything does."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import anywidget
import ipywidgets as widgets
import traitlets

from workbench.panels.capture import Upload
from workbench.panels.controls import Entry

SLOW = widgets.Button, widgets.Text, Entry, Upload  # what may start long work, or feed it


class Status(anywidget.AnyWidget):
    """A line that shows while the kernel is working, busy with cells, out of reach or gone.

    It also chooses a thread for each control. The `quick` ones get a subshell, a second thread of
    the kernel, so that they answer while cells run. The `slow` ones wait for the main thread,
    which is the only one that Interrupt and Cancel can stop.
    """

    _esm = Path(__file__).with_suffix(".js")
    quick: Any = traitlets.List().tag(sync=True)  # the identifiers of widgets
    slow: Any = traitlets.List().tag(sync=True)
    progress = traitlets.Unicode().tag(sync=True)

    def __init__(self, controls: Iterable[widgets.Widget]) -> None:
        each = list(_unboxed(controls))
        for control in each:
            # ipykernel would use whichever thread last wrote to the control.
            control.comm._reply_subshell_for = lambda data, chosen: chosen
            # It would also run IPython's end-of-cell hooks, and so close a running cell's figures.
            control.comm.handle_msg = control._handle_msg
        super().__init__(
            quick=[control.model_id for control in each if not isinstance(control, SLOW)],
            slow=[control.model_id for control in each if isinstance(control, SLOW)],
        )


def _unboxed(controls: Iterable[widgets.Widget]) -> Iterator[widgets.Widget]:
    for control in controls:
        yield from _unboxed(control.children) if isinstance(control, widgets.Box) else [control]
