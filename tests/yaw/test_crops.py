import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench.yaw.boxes import Box, crop
from workbench.yaw.edges import edge_box, edge_crop

PICTURE = np.random.default_rng(0).integers(0, 256, (60, 80, 3), np.uint8)


@given(st.integers(0, 50), st.integers(0, 30), st.integers(2, 30))
def test_a_crop_at_its_own_size_is_a_slice(left, top, size):
    cut = crop(PICTURE, Box(left + size / 2, top + size / 2, size), size)
    assert np.array_equal(cut, PICTURE[top : top + size, left : left + size])


@given(st.floats(-200, 200), st.floats(-200, 200), st.floats(1, 500))
def test_any_box_crops_alike_in_a_mirror(x, y, size):
    cut = crop(PICTURE, Box(x, y, size), 16).astype(int)
    mirrored = crop(PICTURE[:, ::-1], Box(80 - x, y, size), 16)[:, ::-1]
    assert np.abs(cut - mirrored).max() <= 2


def test_roll_sets_a_leaning_head_upright():
    square = PICTURE[:40, :40]
    assert np.array_equal(crop(np.rot90(square), Box(20, 20, 40), 40, roll=90), square)


def test_the_edge_crop_is_the_tightest_square_and_keeps_proportions():
    image = np.full((120, 160), 255, np.uint8)
    image[20:100, 50:90] = 60
    assert edge_box(image) == pytest.approx((70, 60, 82))
    dark = crop(image, edge_crop(image), 24) < 160
    assert (dark.any(axis=1).sum(), dark.any(axis=0).sum()) == (24, 12)


def test_a_blank_picture_has_no_edge_crop():
    assert edge_crop(np.full((30, 40, 3), 255, np.uint8)) is None


def test_the_edge_crop_needs_a_plain_background():
    image = np.tile(np.linspace(60, 255, 160, dtype=np.uint8), (120, 1))  # shaded, with no edges
    image[20:100, 50:90] = 20
    assert edge_box(image) == pytest.approx((70, 60, 82))
    assert edge_crop(image) is None
