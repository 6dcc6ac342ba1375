"""A panel's picture: live in the browser, and still in the saved notebook."""

from pathlib import Path
from textwrap import wrap
from typing import Any

import anywidget
import numpy as np
import traitlets

from workbench.plots import style

# The output between a panel's widget and its still picture. In a reopened notebook the cell's
# widgets are error messages, which this hides. While the panel runs, panel.css hides this output
# and the picture.
ASLEEP = """<style>
.jp-OutputArea:has(.wb-asleep) .jp-OutputArea-output.lm-Panel:not(:has(*)) {
  display: none !important;
}
</style>
<p class="wb-asleep"><em>A still picture. To wake this panel, choose Run All Cells.</em></p>"""


class Screen(anywidget.AnyWidget):
    """Shows a panel's picture with a line of text, and reports where the pointer presses.

    It also says when the picture is behind the controls, and keeps the buttons until it is not.
    It sends "rest" whenever the picture has come to rest, and "cancel" from its button.
    """

    _esm = Path(__file__).with_suffix(".js")
    _css = Path(__file__).with_name("panel.css")
    picture = traitlets.Unicode().tag(sync=True)  # a JPEG, in base64
    readout = traitlets.Unicode().tag(sync=True)
    error = traitlets.Unicode().tag(sync=True)
    warning = traitlets.Unicode().tag(sync=True)
    progress = traitlets.Unicode().tag(sync=True)  # of long work
    drawn: Any = traitlets.Dict().tag(sync=True)  # by widget, the state that the picture is of
    page = traitlets.Float().tag(sync=True)  # when the page that shows it was loaded
    width = traitlets.Int(round(style.WIDTH * style.DPI)).tag(sync=True)  # in the display's pixels
    # Both in fractions of the figure, from its bottom-left corner.
    targets: Any = traitlets.List().tag(sync=True)  # left, bottom, right, top of what takes clicks
    pointer: Any = traitlets.List().tag(sync=True, echo_update=False)  # x, y and the time


def caption(paragraphs: list[str], dpi: float) -> np.ndarray:
    """Text as RGBA pixels, to stand above a figure."""
    lines = [line for paragraph in paragraphs for line in wrap(paragraph, 135)]
    sheet = style.Sheet(0.12 + 0.18 * len(lines))
    look: dict = {"size": 8.5, "family": style.FONTS, "color": style.INK, "parse_math": False}
    sheet.text(0.007, 0.5, "\n".join(lines), va="center", **look)
    sheet.set_dpi(dpi)
    sheet.agg.draw()
    return sheet.pixels()
