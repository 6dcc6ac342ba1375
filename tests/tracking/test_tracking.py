import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

import workbench as wb
from workbench import datasets
from workbench.results import rotations_from
from workbench.tracking import default_model
from workbench.yaw.boxes import Box, crop
from workbench.yaw.scores import jitter, lag, mean_error, swing_kept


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


def test_a_part_keeps_the_frames_times_and_labels_of_the_whole(room, track):
    start, end = track.time[[20, 35]]
    part = wb.track(room.source, start=start, end=end)
    (only,) = wb.track_all(room.source, start=start, end=end)
    expected = track.to_frame()[20:35].reset_index(drop=True)
    for table in part.to_frame(), only.to_frame():
        pd.testing.assert_frame_equal(table[["frame", "time_s"]], expected[["frame", "time_s"]])
        assert mean_error(table["yaw_raw_deg"], expected["yaw_raw_deg"]) < 1
    labels = pd.DataFrame({"frame": track.frames, "yaw_deg": room.yaw})
    assert wb.measure(room.clip.part(start, end), labels).truth == pytest.approx(room.yaw[20:35])
    with pytest.raises(wb.InputError, match="photos have no times"):
        wb.track(room.clip[0], end=1)


def test_factorization_measures_a_part_from_its_first_frame():
    take = datasets.load("b01-1")
    start, end = take.clip.times[[10, 40]]
    part = wb.track(iter(take.clip), "factorization", fps=take.clip.fps, start=start, end=end)
    assert part.frames.tolist() == list(range(10, 40))
    assert mean_error(part.yaw, take.yaw[10:40] - take.yaw[10]) < 3 < np.nanmax(np.abs(part.yaw))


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


@pytest.mark.parametrize("pixels", [64, 200, 2000])
def test_one_photo_of_any_size(pixels):
    image, yaw = portrait("b03-1", 70, pixels)
    estimate = wb.estimate(image)
    assert estimate.yaw == pytest.approx(yaw, abs=8)
    assert estimate.box.gap(Box(pixels / 2, pixels / 2, pixels / 2)) < 0.15


@pytest.mark.filterwarnings("ignore:.*no head found")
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
    estimates = [live.update(frame, i / 15) for i, frame in enumerate(frames)]
    expected = wb.track(frames, fps=15, model=default_model(method).tuned(causal=True))
    assert np.isnan(expected.yaw).nonzero()[0].tolist() == [20]
    for name in "yaw", "pitch", "roll", "raw", "confidence":
        values = [getattr(estimate, name) for estimate in estimates]
        np.testing.assert_allclose(values, getattr(expected, name), atol=1e-4)


def test_a_live_frame_that_is_not_a_picture_is_named():
    with pytest.raises(wb.InputError, match="give RGB uint8"):
        wb.LiveTracker().update(np.zeros((120, 160, 3)), 0)


def test_a_bad_time_is_refused_and_does_live_tracking_no_harm(room):
    live = wb.LiveTracker()
    live.update(room.clip[0], 0)
    for time in np.nan, None, "1":
        with pytest.raises(wb.InputError, match="time"):
            live.update(room.clip[1], time)
    assert live.update(room.clip[1], 0.03).yaw == pytest.approx(room.yaw[1], abs=6)


@pytest.mark.parametrize(("fps", "hertz"), [(15, 1), (15, 3), (30, 1), (30, 2), (30, 4), (120, 4)])
def test_the_default_filter_keeps_a_shake(fps, hertz):
    assert 0.85 < swing_kept(default_model(), hertz, fps) < 1.10
    assert 0.80 < swing_kept(default_model().tuned(causal=True), hertz, fps) < 1.15


def test_a_filmed_shake_is_kept(room):
    middle = np.abs(room.yaw[100:160]).argmin() + 100
    numbers = middle + np.round(7 * np.sin(np.arange(40) * 2 * np.pi * 3 / 30)).astype(int)
    frames = room.clip[numbers.min() : numbers.max() + 1]
    track = wb.track([frames[number - numbers.min()] for number in numbers], fps=30)
    assert np.ptp(track.yaw[10:30]) == pytest.approx(np.ptp(room.yaw[numbers]), rel=0.15)


def test_pitch_and_roll_follow_their_own_sweeps():
    for name, other in ("pitch", "roll"), ("roll", "pitch"):
        sweep = datasets.load(f"a-{name}")
        track = wb.track(sweep.source)
        assert mean_error(getattr(track, name), sweep.truth[f"{name}_deg"]) < 5
        assert np.nanmean(np.abs(getattr(track, other))) < 5


def test_a_turn_to_profile_leaves_pitch_and_roll_alone():
    track = wb.track(datasets.load("mannequin").source)
    assert np.nanmax(track.yaw) > 75
    assert max(np.ptp(angle[np.isfinite(angle)]) for angle in (track.pitch, track.roll)) < 10


@given(st.floats(-115, 115), st.floats(-60, 60), st.floats(-179, 179))
def test_rotations_are_those_that_the_angles_describe(heading, pitch, roll):
    turn = Rotation.from_euler("YXZ", [-heading, -pitch, roll], degrees=True).as_matrix()
    ears, up, nose = turn.T
    yaw = np.degrees(np.arcsin(-nose[0]))
    yaw = yaw if nose[2] >= 0 else np.copysign(180, yaw) - yaw
    angles = yaw, np.degrees(np.arcsin(nose[1])), np.degrees(np.arctan2(ears[1], up[1]))
    np.testing.assert_allclose(rotations_from(*np.array(angles)[:, None])[0], turn, atol=1e-6)


def test_a_track_is_read_only_by_a_model_with_its_templates(room, track):
    assert track.model is default_model()
    with pytest.raises(wb.InputError, match="made with another"):
        track.refiltered(default_model("templates"))
    with pytest.raises(wb.InputError, match="made with another"):
        wb.measure(room.clip, room.yaw, default_model("templates"), track)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"method": "templates", "point": (80, 60)}, "no effect"),
        ({"point": "80,60"}, "no point"),
        ({"point": (80, None)}, "give a number"),
        ({"point": (np.nan, 3)}, "out of range"),
        ({"model": 3}, "no model"),
        ({"method": ["robust"]}, "no method"),
    ],
)
def test_an_argument_that_cannot_work_is_refused(room, settings, cause):
    with pytest.raises(wb.InputError, match=cause):
        wb.track(room.source, **settings)


def test_a_run_with_few_answers_says_what_the_method_needs(room):
    with pytest.warns(UserWarning, match="no head found; the edge crop needs a plain"):
        track = wb.track(room.clip[:5], "templates", fps=30)
    assert len(track.notes) == 1


@pytest.mark.filterwarnings("ignore:.*edge crop needs")
def test_paper_a_gives_no_wrong_answers_where_its_assumptions_fail(outside):
    assert np.isnan(wb.track(outside / "biwi/11.mp4", "templates").yaw).all()
    for name in datasets.names("unusual"):
        assert np.isnan(wb.track(datasets.load(name).source, "templates").yaw).all()


def test_the_csv_has_a_row_a_frame(room, track, tmp_path):
    track.to_csv(tmp_path / "yaw.csv")
    table = pd.read_csv(tmp_path / "yaw.csv")
    assert list(table)[:5] == ["frame", "time_s", "yaw_deg", "yaw_raw_deg", "confidence"]
    assert list(table)[5:] == ["visit", "pitch_deg", "roll_deg", "x", "y", "size"]
    np.testing.assert_allclose(table.time_s, room.truth.time_s, atol=1e-3)
    np.testing.assert_allclose(table.yaw_deg, track.yaw, atol=1e-6)


def test_a_model_and_a_method_must_agree(room):
    with pytest.raises(wb.InputError, match="not of the robust method"):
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
    assert len(wb.estimate_all(clip[0])) == 3
    track = wb.track(clip)
    boxes = [Box(*box) for box in track.boxes[np.isfinite(track.yaw)]]
    assert len(boxes) > 0.97 * len(track)
    assert max(map(Box.gap, boxes, boxes[1:])) < 0.5


@pytest.mark.filterwarnings("ignore:.*no head found")
def test_a_toy_is_not_a_head(outside):
    assert np.isnan(wb.track(outside / "dino", fps=10).yaw).all()
