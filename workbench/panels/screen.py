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

    It sends a message of its own whenever the picture has come to rest.
    """

    _esm = Path(__file__).with_suffix(".js")
    _css = Path(__file__).with_name("panel.css")
    picture = traitlets.Unicode().tag(sync=True)  # a JPEG, in base64
    readout = traitlets.Unicode().tag(sync=True)
    error = traitlets.Unicode().tag(sync=True)
    warning = traitlets.Unicode().tag(sync=True)
    width = traitlets.Int(round(style.WIDTH * style.DPI)).tag(sync=True)  # in the display's pixels
    # Both in fractions of the figure, from its bottom-left corner.
    targets: Any = traitlets.List().tag(sync=True)  # left, bottom, right, top of what takes clicks
    pointer: Any = traitlets.List().tag(sync=True, echo_update=False)  # x, y and the time


def captioned(figure: style.Sheet, paragraphs: list[str]) -> np.ndarray:
    """The RGBA pixels of a figure that has been drawn, with text above them."""
    lines = [line for paragraph in paragraphs for line in wrap(paragraph, 135)]
    caption = style.Sheet(0.12 + 0.18 * len(lines))
    look: Any = {"size": 8.5, "family": style.FONTS, "color": style.INK, "parse_math": False}
    caption.text(0.007, 0.5, "\n".join(lines), va="center", **look)
    caption.set_dpi(figure.dpi)
    caption.agg.draw()
    return np.vstack([caption.pixels(), figure.pixels()])
