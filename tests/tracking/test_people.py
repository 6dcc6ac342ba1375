"""Several people in one picture, put together from the bundled heads."""

import tracemalloc
from functools import cache

import numpy as np
import pytest

import workbench as wb
from tests.panels.driving import click
from workbench import datasets
from workbench.gallery import find_faces
from workbench.panels.scrubber import Scrubber
from workbench.tracking.observing import Observations, combine
from workbench.tracking.tracks import table_of, track_of
from workbench.yaw.boxes import Box, crop

pytestmark = pytest.mark.filterwarnings("ignore:.*other faces were in view")
FPS = 15


@cache
def turning(name, pixels):
    """Sixty frames of one head, cut out, and their true yaw."""
    take = datasets.load(name)
    frames, boxes = take.clip[:60], take.boxes
    return [crop(frames[n], Box(*boxes[n]).scaled(2), pixels) for n in range(60)], take.yaw[:60]


def scene(*placed):
    """A grey wall with (picture, left edge) pairs on it."""
    wall = np.full((260, 640, 3), 110, np.uint8)
    for picture, left in placed:
        wall[10 : 10 + len(picture), left : left + len(picture)] = picture
    return wall


@pytest.fixture(scope="module")
def pair():
    """A large head that leaves for two seconds, beside a small one that stays."""
    (big, _), (small, _) = turning("b01-1", 240), turning("b02-1", 160)
    return [scene((small[n], 400), *[(big[n], 0)] * (not 30 <= n < 45)) for n in range(60)]


def test_everyone_has_a_track_that_is_empty_while_they_are_away(pair):
    big, small = wb.track_all(pair, fps=FPS)
    assert np.isnan(big.yaw[30:45]).all() and np.isfinite(big.yaw[50:]).all()
    assert np.nanmean(np.abs(big.yaw - turning("b01-1", 240)[1])) < 5
    assert np.mean(np.abs(small.yaw - turning("b02-1", 160)[1])) < 5
    table = table_of([big, small])
    assert table["person"][table["frame"] == 0].tolist() == [0, 1]
    assert table["person"][table["frame"] == 35].tolist() == [1]


def test_the_largest_is_followed_with_a_word_about_the_others(pair):
    with pytest.warns(UserWarning, match="other faces were in view"):
        track = wb.track(pair, fps=FPS)
    assert np.nanmax(track.boxes[:, 0]) < 240 and np.isnan(track.yaw[30:45]).all()


def test_a_point_or_a_click_picks_another_person(pair):
    picked = wb.track(pair, fps=FPS, point=(480, 90))
    assert picked.boxes[:, 0].min() > 400 and not picked.notes
    panel = Scrubber(wb.open_clip(pair, fps=FPS))
    click(panel, panel.view.picture.ax, 480, 90)
    np.testing.assert_array_equal(panel.track.yaw, picked.yaw)
    with pytest.warns(UserWarning, match="no head found at 320,250"):
        assert np.isnan(wb.track(pair[:3], fps=FPS, point=(320, 250)).yaw).all()


def test_live_tracking_waits_for_its_person_and_does_not_take_a_neighbour(pair):
    live = wb.LiveTracker()
    boxes = [live.update(frame, n / FPS).box for n, frame in enumerate(pair)]
    assert not any(boxes[30:45]) and boxes[0].x < 240 and boxes[-1].x < 240


def test_a_photo_has_an_estimate_for_each_head_largest_first(pair):
    big, small = wb.estimate_all(pair[20])
    assert big.box.x < 240 < small.box.x and big.yaw == wb.estimate(pair[20]).yaw
    assert wb.estimate_all(scene()) == []


def test_a_larger_face_on_the_wall_is_not_followed():
    poster, (person, _) = turning("b01-1", 240)[0][0], turning("b02-1", 160)
    frames = [scene((poster, 0), *[(person[n], 400)] * (n > 0)) for n in range(60)]
    noise = np.random.default_rng(0).normal(0, 8, (60, 260, 640, 1))
    frames = (frames + noise).clip(0, 255).astype(np.uint8)
    assert np.nanmin(wb.track(frames, fps=FPS).boxes[:, 0]) > 400
    live = wb.LiveTracker()
    assert [live.update(frame, n / FPS) for n, frame in enumerate(frames)][-1].box.x > 400


def test_a_cut_is_a_new_person_who_is_neither_smoothed_in_nor_enrolled():
    (first, _), (second, _) = turning("b01-1", 240), turning("b02-1", 240)
    frames = [scene((picture, 200)) for picture in first[:40] + second[:20]]
    before, after = wb.track_all(frames, fps=FPS)
    assert np.isnan(before.yaw[40:]).all() and np.isnan(after.yaw[:40]).all()
    assert abs(before.yaw[39] - before.raw[39]) < 2
    assert find_faces(frames, fps=FPS).frames.max() < 40


def test_everyones_tracks_take_memory_as_the_heads_seen_and_not_as_people_times_frames():
    frames, people, each = 50_000, 100, 20
    one = wb.track(datasets.load("room").clip[:each], fps=30).everyone
    seen = Observations(
        times=np.arange(frames) / 30,
        frame=np.concatenate([one.frame + 500 * person for person in range(people)]),
        person=np.repeat(range(people), each),
        head=combine(np.concatenate, [one.head] * people),
        readings=np.tile(one.readings, (people, 1)),
    )
    clip, model = wb.open_clip([np.zeros((8, 8, 3), np.uint8)] * 2, fps=30), wb.default_model()
    tracemalloc.start()
    table = table_of([track_of(clip, seen, seen.person == who, model) for who in seen.people])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(table) == people * each and peak < 8 * people * frames  # under one number for each
