"""One look for every figure: colours that colour-blind readers can tell apart, on a laptop."""

import logging
from typing import Any

import cv2
import matplotlib
import numpy as np
from cycler import cycler
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import get_font_names
from matplotlib.layout_engine import ConstrainedLayoutEngine

WIDTH = 8.6  # inches of 100 screen pixels: a notebook's column on a screen 1366 pixels wide
DPI = 150  # finer than the screen, so that it stays sharp on a dense one

# Okabe and Ito's palette. An estimate is BLUE, its rival ORANGE, a raw value GREY, the truth INK.
BLUE, ORANGE, GREEN, RED, PURPLE = "#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7"
SKY, YELLOW, GREY, INK = "#56b4e9", "#f0e442", "#a0a6ad", "#22262b"

# Matplotlib's own font has no Chinese, Japanese, Korean or Thai. It borrows from those of the
# following that are installed: Windows's, then macOS's, then Linux's.
BORROWED = (
    *("Microsoft YaHei", "Malgun Gothic", "Leelawadee UI", "Nirmala UI"),
    *("Arial Unicode MS", "Hiragino Sans GB"),
    *("Noto Sans CJK JP", "WenQuanYi Micro Hei", "Noto Sans Thai"),
)
FONTS = ["sans-serif", *sorted(set(BORROWED) & set(get_font_names()))]
# Some have no bold face, which Matplotlib would report at every title.
logging.getLogger("matplotlib.font_manager").addFilter(
    lambda record: not any(font in record.getMessage() for font in BORROWED)
)

STYLE: Any = {
    "axes.prop_cycle": cycler(color=[BLUE, ORANGE, GREEN, RED, PURPLE, SKY]),
    "axes.edgecolor": GREY,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.titlesize": "medium",
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "font.family": FONTS,
    "font.size": 8.5,
    "grid.color": "#eceef0",
    "image.cmap": "cividis",
    "legend.frameon": False,
    "legend.columnspacing": 1.2,
    "legend.handlelength": 1.6,
    "lines.linewidth": 1.4,
    "lines.markersize": 4,
}


def use() -> None:
    """Give this look to every plot made from now on."""
    matplotlib.rcParams.update(STYLE)


class Sheet(Figure):
    """A figure as wide as the notebook and `height` inches high, that needs no pyplot.

    It shows itself when it is the last line of a cell. `alt` says what it shows, for readers who
    cannot see it.
    """

    def __init__(self, height: float = 2.8, alt: str = "") -> None:
        super().__init__(
            (WIDTH, height), DPI, layout=ConstrainedLayoutEngine(w_pad=0.07, h_pad=0.06)
        )
        self.agg = FigureCanvasAgg(self)
        self.alt = alt

    def description(self) -> str:
        """`alt` or, without one, what the titles and the axes' labels say."""
        return self.alt or "; ".join(dict.fromkeys(filter(None, map(_described, self.axes))))

    def pixels(self) -> np.ndarray:
        """What has been drawn so far, as RGBA (h, w, 4)."""
        return np.asarray(self.agg.buffer_rgba())

    def savefig(self, *arguments: Any, **options: Any) -> None:
        """Matplotlib's own, for "figure.pdf" or "figure.svg", with a panel's moving parts too."""
        moving = self.findobj(Artist.get_animated)
        # Journals refuse the Type 3 fonts that a PDF would otherwise have.
        with matplotlib.rc_context(STYLE | {"pdf.fonttype": 42}):
            try:
                for artist in moving:
                    artist.set_animated(False)
                super().savefig(*arguments, **options)
            finally:
                for artist in moving:
                    artist.set_animated(True)

    def _repr_mimebundle_(self, **_: object) -> tuple[dict, dict]:
        self.agg.draw()
        return bundle(self.pixels(), "<Figure>", alt=self.description())


def _described(ax: Axes) -> str:
    titles = [ax.get_title(place) for place in ("left", "center")]
    labels = " against ".join(filter(None, [ax.get_ylabel(), ax.get_xlabel()]))
    return ": ".join(filter(None, [*titles, labels]))


def jpeg(pixels: np.ndarray, quality: int = 80) -> bytes:
    """Encode RGBA pixels, with colour at full resolution so that thin lines keep theirs."""
    sampling = cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444
    options = [cv2.IMWRITE_JPEG_QUALITY, quality, *sampling]
    return cv2.imencode(".jpg", cv2.cvtColor(pixels, cv2.COLOR_RGBA2BGR), options)[1].tobytes()


def bundle(pixels: np.ndarray, text: str, **about: str) -> tuple[dict, dict]:
    """RGBA pixels as a notebook's output: the data, and metadata such as the `alt` text."""
    metadata = {"width": round(WIDTH * 100), **about}
    return {"image/jpeg": jpeg(pixels), "text/plain": text}, {"image/jpeg": metadata}
