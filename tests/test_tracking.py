import numpy as np
import pandas as pd
import pytest

import workbench as wb
from workbench import datasets
from workbench.heads.boxes import Box, crop
from workbench.heads.finder import HeadFinder
from workbench.tracking import default_model
from workbench.yaw.scores import jitter, lag, mean_error


@pytest.fixture(scope="module")
def room():
    return datasets.load("room")


@pytest.fixture(scope="module")
def track(room):
    return wb.track(room.source)


def portrait(name, frame, pixels):
    """A bundled head, cut out, and its true yaw."""
    take = datasets.load(name)
    return crop(take.clip[frame], Box(*take.boxes[frame]).scaled(2), pixels), take.yaw[frame]


def test_a_head_in_a_cluttered_room_is_tracked_without_lag(room, track):
    assert np.isfinite(track.yaw).all()
    assert mean_error(track.yaw, room.yaw) < 4
    assert jitter(track.yaw, room.yaw) < jitter(track.raw, room.yaw) / 2
    assert abs(lag(track.yaw, track.raw, track.time)) < 0.01


def test_a_mirror_negates_the_yaw(room, track):
    mirrored = wb.track([frame[:, ::-1] for frame in room.clip], fps=room.clip.fps)
    assert mean_error(mirrored.yaw, -track.yaw) < 2


def test_someone_who_leaves_has_no_yaw_until_they_return():
    recording = datasets.load("room-return")
    track, away = wb.track(recording.clip), np.isnan(recording.yaw)
    assert np.isnan(track.yaw[away]).mean() > 0.9
    assert np.isfinite(track.yaw[~away]).mean() > 0.95
    table = track.to_frame()
    assert (table.confidence[table.yaw_deg.isna()] == 0).all()
    assert table.visit.iloc[[0, -1]].tolist() == [0, 1]


def test_the_point_picks_a_person_and_a_neighbour_is_not_taken_for_them():
    (big, big_yaw), (small, small_yaw) = portrait("b01-1", 0, 240), portrait("b02-1", 90, 180)
    both = np.hstack([big, np.pad(small, [(30, 30), (30, 30), (0, 0)], mode="edge")])
    one_left = both.copy()
    one_left[:, :240] = 90
    frames = [both] * 5 + [one_left] * 30 + [both] * 10
    largest = wb.track(frames, fps=30).yaw
    assert np.isnan(largest[5:35]).all()
    assert largest[[0, -1]] == pytest.approx(big_yaw, abs=8)
    assert wb.track(frames, fps=30, point=(360, 120)).yaw == pytest.approx(small_yaw, abs=8)


@pytest.mark.parametrize("pixels", [64, 200, 2000])
def test_one_photo_of_any_size(pixels):
    image, yaw = portrait("b03-1", 70, pixels)
    estimate = wb.estimate(image)
    assert estimate.yaw == pytest.approx(yaw, abs=8)
    assert estimate.box.gap(Box(pixels / 2, pixels / 2, pixels / 2)) < 0.15


@pytest.mark.parametrize("method", ["robust", "templates"])
@pytest.mark.parametrize("shape", [(1, 1, 3), (3, 900, 3), (120, 160, 3)])
def test_noise_and_blank_pictures_have_no_yaw(method, shape):
    noise = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    track = wb.track([noise, np.zeros(shape, np.uint8), noise], method, fps=15)
    assert np.isnan([track.yaw, track.raw]).all()
    assert np.isnan(wb.estimate(noise, method).yaw)


@pytest.mark.parametrize("method", ["robust", "templates"])
def test_live_tracking_is_the_causal_filter(method):
    frames = datasets.load("a-unseen").clip[:40]
    frames[20] = np.full_like(frames[0], 255)
    live = wb.LiveTracker(method)
    yaw = [live.update(frame, i / 15).yaw for i, frame in enumerate(frames)]
    expected = wb.track(frames, fps=15, model=default_model(method).tuned(causal=True)).yaw
    assert np.isnan(yaw).nonzero()[0].tolist() == [20]
    np.testing.assert_allclose(yaw, expected, atol=1e-6)


def test_a_live_frame_that_is_not_a_picture_is_named():
    with pytest.raises(wb.InputError, match="give RGB uint8"):
        wb.LiveTracker().update(np.zeros((120, 160, 3)), 0)


def test_the_csv_has_a_row_a_frame(room, track, tmp_path):
    track.to_csv(tmp_path / "yaw.csv")
    table = pd.read_csv(tmp_path / "yaw.csv")
    assert list(table)[:5] == ["frame", "time_s", "yaw_deg", "yaw_raw_deg", "confidence"]
    np.testing.assert_allclose(table.time_s, room.truth.time_s, atol=1e-3)
    np.testing.assert_allclose(table.yaw_deg, track.yaw, atol=1e-6)


def test_a_model_and_a_method_must_agree(room):
    with pytest.raises(wb.InputError, match="for the templates method"):
        wb.track(room.clip, "robust", model=default_model("templates"))
    with pytest.raises(wb.InputError, match="no method 'fast'"):
        wb.track(room.clip, "fast")


def test_real_heads_from_sequences_that_design_choices_may_use(outside):
    truth = pd.read_csv(outside / "biwi/03.csv").yaw_deg.to_numpy()
    track = wb.track(outside / "biwi/03.mp4")
    assert np.isfinite(track.yaw).mean() > 0.99
    assert mean_error(track.yaw, truth) < 5.5
    sure = track.confidence > np.median(track.confidence)
    assert mean_error(track.raw[sure], truth[sure]) < mean_error(track.raw[~sure], truth[~sure])


def test_one_of_three_real_people_is_followed_throughout(outside):
    clip = wb.open_clip(outside / "rooms/multi_face.avi")
    assert len(HeadFinder().find(clip[0])) == 3
    track = wb.track(clip)
    boxes = [Box(*box) for box in track.boxes[np.isfinite(track.yaw)]]
    assert len(boxes) > 0.97 * len(track)
    assert max(map(Box.gap, boxes, boxes[1:])) < 0.5


def test_a_toy_is_not_a_head(outside):
    assert np.isnan(wb.track(outside / "dino", fps=10).yaw).all()
