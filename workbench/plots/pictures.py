"""Pictures on axes, and boxes on pictures."""

from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.lines import Line2D

from workbench.plots.style import ORANGE


class Picture(Artist):
    """Like `imshow`, and many times quicker to draw again. Set `image` to change it.

    An image is RGB or grey from 0 to 255, or a mask; NaN is white. It may change its shape. Data
    coordinates are its pixels, with (0, 0) at its top-left corner.
    """

    def __init__(self, ax: Axes, image: np.ndarray, title: str = "") -> None:
        super().__init__()
        self.ax, self.image = ax, image
        ax.add_artist(self)
        ax.set(box_aspect=image.shape[0] / image.shape[1], anchor="N", title=title)
        ax.set(xlim=(0, image.shape[1]), ylim=(image.shape[0], 0))
        ax.set_axis_off()

    def draw(self, renderer: RendererBase) -> None:
        image, room = self.image, self.ax.bbox
        if image.dtype != np.uint8:
            scaled = image * (255.0 if image.dtype == bool else 1.0)
            image = np.nan_to_num(scaled, nan=255).clip(0, 255).astype(np.uint8)
        zoom = min(room.width / image.shape[1], room.height / image.shape[0])
        self.ax.viewLim.set_points(np.array([[0, room.height], [room.width, 0]]) / zoom)
        fineness = renderer.get_image_magnification()  # pixels to a unit: over 1 in PDF and SVG
        zoom *= fineness
        how = cv2.INTER_NEAREST if zoom > 3 else cv2.INTER_LINEAR if zoom > 0.5 else cv2.INTER_AREA
        size = [max(1, round(side * zoom)) for side in image.shape[1::-1]]
        image = cv2.flip(cv2.resize(image, size, interpolation=how), 0)
        image = cv2.cvtColor(image, cv2.COLOR_RGB2RGBA if image.ndim == 3 else cv2.COLOR_GRAY2RGBA)
        bottom = round(room.y1) - size[1] / fineness
        renderer.draw_image(renderer.new_gc(), round(room.x0), bottom, image)


def as_picture(sample: np.ndarray) -> np.ndarray:
    """Any stage's sample as a picture: pixels as they are, and other values stretched to grey."""
    if sample.ndim == 3 and sample.shape[2] > 4:
        return edge_strokes(sample)
    if sample.ndim > 1 and sample.min() >= 0 and sample.max() > 1:
        return sample
    values = np.atleast_2d(sample).astype(float)
    return 255 * (values - values.min()) / max(np.ptp(values), 1e-9)


def edge_strokes(histograms: np.ndarray, pixels: int = 12) -> np.ndarray:
    """Histograms of gradient direction (rows, columns, directions), drawn as dark edges.

    A stroke runs along its edge, at right angles to the gradient. It lies on the edge's dark side.
    """
    rows, columns, count = histograms.shape
    angles = np.linspace(0, 2 * np.pi, count, endpoint=False)[:, None, None]
    y, x = np.mgrid[:pixels, :pixels] - (pixels - 1) / 2
    strokes = np.maximum(1 - np.abs(x * np.cos(angles) + y * np.sin(angles) + 1), 0)
    strength = (histograms - histograms.min()) / max(np.ptp(histograms), 1e-9)
    ink = (strength[..., None, None] ** 2 * strokes).max(axis=2)
    return 255 * (1 - ink.swapaxes(1, 2).reshape(rows * pixels, columns * pixels))


def tile(images: Sequence[np.ndarray] | np.ndarray, columns: int = 0, gap: int = 1) -> np.ndarray:
    """Lay pictures of one shape out in rows on white: in one row, unless `columns` is given."""
    columns = columns or len(images)
    height, width = (side + gap for side in images[0].shape[:2])
    shape = (-(-len(images) // columns) * height - gap, columns * width - gap, *images[0].shape[2:])
    sheet = np.full(shape, 255, images[0].dtype)
    for number, image in enumerate(images):
        top, left = number // columns * height, number % columns * width
        sheet[top : top + height - gap, left : left + width - gap] = image
    return sheet


def strip(
    ax: Axes, images: Sequence[np.ndarray] | np.ndarray, labels: Sequence[str], title: str = ""
) -> Picture:
    """Pictures of one shape in a row, each with a label below it."""
    picture = Picture(ax, tile(images, gap=max(1, len(images[0]) // 24)), title)
    for number, label in enumerate(labels):
        ax.text((number + 0.5) / len(labels), -0.04, label, ha="center", va="top",
                transform=ax.transAxes)  # fmt: skip
    return picture


def corners(box: Sequence[float] | np.ndarray | None) -> np.ndarray:
    """The outline (2, 5) of a box given as x, y and size, for a line's `set_data`."""
    x, y, size = (np.nan,) * 3 if box is None else box
    return np.array([[-1, 1, 1, -1, -1], [-1, -1, 1, 1, -1]]) * size / 2 + [[x], [y]]


def outline(
    ax: Axes, box: Sequence[float] | None = None, colour: str = ORANGE, **style: Any
) -> Line2D:
    """Draw a box on a Picture. None or NaN draws nothing."""
    style.setdefault("linewidth", 2)
    return ax.plot(*corners(box), color=colour, **style)[0]
