import cv2
import numpy as np
import pytest

from workbench.rotation.klt import follow_points


def sliding(backdrop, zoom=1):
    """Ten frames of a speckled square that moves 2 * zoom pixels right a frame."""
    speckle = np.random.default_rng(0).integers(60, 250, (20, 20)).astype(np.uint8)
    square = cv2.resize(speckle, (100 * zoom,) * 2, interpolation=cv2.INTER_CUBIC)
    frames = np.full((10, 160 * zoom, 240 * zoom, 3), backdrop, np.uint8)
    for n, frame in enumerate(frames):
        left = (50 + 2 * n) * zoom
        frame[40 * zoom : 140 * zoom, left : left + 100 * zoom] = square[..., None] * [1, 0.8, 0.6]
    return frames


@pytest.mark.parametrize("zoom", [1, 6])
def test_points_on_the_foreground_are_followed_in_the_frames_own_pixels(zoom):
    trajectories = follow_points(
        sliding((20, 50, 200), zoom), lambda: pytest.fail("needs no boxes")
    )
    ids, points = trajectories.through(range(10))
    assert len(ids) > 30
    assert np.median(points[-1] - points[0], axis=0) == pytest.approx(
        [18 * zoom, 0], abs=0.2 * zoom
    )
    assert ((points[0] / zoom > [50, 40]) & (points[0] / zoom < [150, 140])).all()


def test_without_a_screen_the_boxes_say_where_to_look_and_are_asked_for_once():
    answers = [np.column_stack([100 + 2 * np.arange(10), [90] * 10, [60] * 10])]
    trajectories = follow_points(sliding(128), answers.pop)
    assert len(trajectories.ids[0]) > 10
    assert np.abs(trajectories.points[0] - [100, 90]).max() < 36


def test_without_a_screen_or_a_head_nothing_is_tracked():
    for boxes in None, lambda: np.full((10, 3), np.nan):
        assert [len(ids) for ids in follow_points(sliding(128), boxes).ids] == [0] * 10


def test_a_picked_head_is_the_foreground_even_before_a_screen():
    boxes = np.column_stack([75 + 2 * np.arange(10), [90] * 10, [40] * 10])
    points = follow_points(sliding((20, 50, 200)), lambda: boxes, picked=True).points[0]
    assert len(points) > 5 and np.abs(points - [75, 90]).max() < 24


def test_the_papers_klt_begins_afresh_in_each_interval():
    trajectories = follow_points(sliding((20, 50, 200)), interval=4)
    for start in 0, 3, 6:
        ids, points = trajectories.through(range(start, start + 4))
        assert len(ids) > 30
        assert np.median(points[-1] - points[0], axis=0) == pytest.approx([6, 0], abs=0.2)
    assert len(trajectories.through([2, 4])[0]) == 0
