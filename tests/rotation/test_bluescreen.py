import cv2
import numpy as np
import pytest

from workbench import datasets
from workbench.errors import InputError
from workbench.rotation import bluescreen
from workbench.rotation.crops import cut, face_windows, head_top

SKIN, SCREEN = (200, 150, 130), (30, 60, 190)


def studio(x=160, shoulders=True):
    """A head 80 wide and 110 tall with its top at row 45, on a noisy, unevenly lit screen."""
    frame = np.full((240, 320, 3), SCREEN, np.uint8)
    cv2.ellipse(frame, (x, 100), (40, 55), 0, 0, 360, SKIN, -1)
    if shoulders:
        frame[140:, x - 20 : x + 20] = SKIN
        frame[180:, 40:280] = (90, 120, 70)
    noise = np.random.default_rng(0).normal(0, 1.5, frame.shape)
    return (frame * np.linspace(0.6, 1, 320)[:, None] + noise).clip(0, 255).astype(np.uint8)


def test_normalised_blue_ignores_brightness_and_survives_black():
    pixels = np.array([[[10, 20, 70], [30, 60, 210], [0, 0, 0]]], np.uint8)
    assert bluescreen.normalised_blue(pixels)[0] == pytest.approx([0.7, 0.7, 0])


def test_background_is_above_the_mean_less_five_deviations():
    blue = np.full((120, 120), 150)
    blue[::2] = 180  # b is 0.5 or 0.6: mean 0.55, deviation 0.05, so the limit is 0.3
    blue[100, :2] = 87, 93
    frame = np.dstack([150 - blue // 2, 150 - (blue + 1) // 2, blue]).astype(np.uint8)
    assert bluescreen.background(frame)[100, :2].tolist() == [False, True]


def test_foreground_drops_specks_and_fills_blue_eyes():
    frame = studio()
    frame[90:96, 140:150], frame[60:68, 20:28] = SCREEN, SKIN
    mask = bluescreen.foreground(frame)
    assert mask[90:96, 140:150].all()
    assert not mask[:170, :100].any()


def test_a_black_band_in_one_corner_does_no_harm():
    frame = studio()
    frame[:, -14:] = 0
    assert bluescreen.has_blue_screen(frame)
    assert head_top(bluescreen.foreground(frame)) == pytest.approx(45, abs=2)


def test_rooms_and_walls_are_not_blue_screens():
    assert not bluescreen.has_blue_screen(datasets.load("room").clip[0])
    for grey in 0, 128, 255:
        assert not bluescreen.has_blue_screen(np.full((60, 80, 3), grey, np.uint8))


@pytest.mark.parametrize("shoulders", [True, False])
def test_the_window_is_as_wide_as_the_head_and_lies_on_its_middle(shoulders):
    (window,) = face_windows([studio(160, shoulders)])
    assert (window.left, window.width) == pytest.approx((120, 81), abs=2)
    assert 0.9 <= window.height / window.width <= 1.105
    assert window.top + window.height / 2 == pytest.approx(100, abs=6)


def test_the_window_follows_the_head():
    frames = studio(160), studio(190)
    windows = face_windows(frames)
    assert np.subtract(windows[1], windows[0]) == pytest.approx([30, 0, 0, 0], abs=1)
    assert (bluescreen.normalised_blue(cut(frames[1], windows[1])) < 0.4).mean() > 0.8


def test_every_persons_window_holds_their_eyes_and_mouth():
    """The eyes are 0.2 of a true box above its centre, and the lower lip ends 0.3 below it."""
    for takes in datasets.takes().values():
        (window,) = face_windows([takes[1].clip[0]])
        _, y, size = takes[1].boxes[0]
        assert window.top < y - 0.4 * size and y + 0.3 * size < window.top + window.height


def test_an_empty_screen_has_no_window():
    with pytest.raises(InputError, match="blue screen"):
        face_windows([np.full((60, 80, 3), SCREEN, np.uint8)])
