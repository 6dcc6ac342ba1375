import numpy as np
import pytest
from matplotlib.figure import Figure

from workbench.plots.pictures import Picture, tile
from workbench.plots.style import Sheet
from workbench.plots.yaw import Dial, degrees


@pytest.mark.parametrize("shape", [(30, 40), (90, 20), (2000, 3000)])
def test_a_pixel_is_drawn_at_its_data_coordinates_whatever_the_shape(shape):
    figure = Sheet()
    ax = figure.subplots()
    picture = Picture(ax, np.zeros((30, 40)))
    height, width = shape
    picture.image = np.zeros((*shape, 3), np.uint8)
    picture.image[: height // 2, width // 2 :] = 255, 0, 0
    figure.agg.draw()
    for point, colour in (
        ((0.55, 0.45), [255, 0, 0]),
        ((0.45, 0.45), [0, 0, 0]),
        ((0.55, 0.55), [0, 0, 0]),
    ):
        x, y = ax.transData.transform(np.multiply(point, (width, height))).astype(int)
        assert figure.pixels()[-y, x, :3].tolist() == colour


def test_tiles_go_in_rows_on_white():
    sheet = tile(np.arange(3).reshape(3, 1, 1), columns=2)
    assert sheet.tolist() == [[0, 255, 1], [255, 255, 255], [2, 255, 255]]


def test_the_dial_points_to_the_pictures_left_for_a_positive_yaw():
    dial = Dial(Figure().subplots())
    dial.point(90, truth=0)
    assert dial.needle.get_xydata()[-1] == pytest.approx([-1, 0])
    assert dial.truth.get_xydata()[-1] == pytest.approx([0, -1])


def test_angles_as_text():
    assert [degrees(a) for a in (12.4, -0.2, -45, np.nan)] == ["+12°", "0°", "−45°", "none"]
