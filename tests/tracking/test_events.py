import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import workbench as wb
from workbench import datasets
from workbench.tracking.events import COLUMNS, find_events, shows_swings

TIME = np.arange(300) / 30
STILL = 0 * TIME


def turn(start, seconds, degrees, time=TIME):
    return degrees * (1 - np.cos(np.pi * np.clip((time - start) / seconds, 0, 1))) / 2


def swing(start, swings, hertz, degrees):
    return degrees * np.sin(2 * np.pi * np.clip((TIME - start) * hertz, 0, swings))


@pytest.mark.parametrize("fps", [10, 15, 30, 240])
def test_a_turn_has_its_known_size_and_speed_at_any_frame_rate(fps):
    time = np.arange(4 * fps) / fps
    (event,) = find_events(time, turn(1, 1, -60, time), 0 * time).itertuples()
    assert (event.kind, event.direction) == ("turn", "right")
    assert (event.start_s, event.end_s) == pytest.approx((1, 2), abs=0.06)
    assert event.amplitude_deg == pytest.approx(60, abs=0.5)
    assert event.peak_speed_deg_s == pytest.approx(60 * np.pi / 2, rel=0.03)


def test_a_slow_camera_still_shows_a_turn():
    time = np.arange(12) / 2
    assert find_events(time, turn(2, 1, 60, time), 0 * time)["amplitude_deg"].tolist() == [60]


def test_each_kind_is_told_from_the_others():
    glance = turn(0.5, 0.4, 40) - turn(0.9, 0.4, 40)
    nod = turn(6, 0.3, -12) - turn(6.3, 0.3, -12)
    found = find_events(TIME, glance + swing(3, 3, 2.5, 8), nod + turn(8, 0.5, 20))
    assert found["kind"].tolist() == ["turn", "turn", "shake", "nod"]
    assert found["direction"].tolist() == ["left", "right", "left", "down"]
    assert found["start_s"].tolist() == pytest.approx([0.5, 0.9, 3, 6], abs=0.05)
    assert found["amplitude_deg"].tolist() == pytest.approx([40, 40, 16, 12], abs=0.5)


def test_a_shake_that_moves_the_pitch_a_little_is_no_nod():
    assert find_events(TIME, swing(3, 3, 2, 15), swing(3, 3, 2, 4))["kind"].tolist() == ["shake"]


def test_a_small_wobble_near_profile_is_no_shake():
    for yaw, degrees, count in (40, 4, 1), (70, 4, 0), (70, 10, 1):
        assert len(find_events(TIME, yaw + swing(3, 3, 2, degrees), STILL)) == count


def test_a_hesitation_joins_two_strokes_and_a_rest_parts_them():
    for rest, amplitudes in (0.0, [60]), (0.5, [30, 30]):
        found = find_events(TIME, turn(1, 0.6, 30) + turn(1.6 + rest, 0.6, 30), STILL)
        assert found["amplitude_deg"].tolist() == pytest.approx(amplitudes, abs=0.5)


def test_a_jump_across_an_absence_is_no_turn_but_a_lost_frame_breaks_none():
    yaw = turn(2, 1, 60)
    assert find_events(TIME, np.where(abs(TIME - 2.5) < 0.6, np.nan, yaw), STILL).empty
    assert len(find_events(TIME, np.where(TIME == 2.5, np.nan, yaw), STILL * np.nan)) == 1


@pytest.mark.parametrize(("name", "value"), [("turn", 41), ("speed", 200)])
def test_a_threshold_leaves_out_what_is_under_it(name, value):
    assert len(find_events(TIME, turn(1, 0.5, 40), STILL)) == 1
    assert find_events(TIME, turn(1, 0.5, 40), STILL, **{name: value}).empty
    with pytest.raises(wb.InputError, match=name):
        find_events(TIME, STILL, STILL, **{name: -1})


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.integers(0, 10**6), st.integers(0, 200), st.floats(0, 0.5))
def test_any_angles_give_an_orderly_table_that_a_mirror_only_relabels(seed, frames, lost):
    rng = np.random.default_rng(seed)
    time = np.cumsum(rng.choice([0, 1 / 60, 1 / 30, 0.1], frames))
    yaw, pitch = np.cumsum(rng.normal(0, 4, (2, frames)), axis=1)
    yaw[rng.random(frames) < lost] = np.nan
    found, mirrored = find_events(time, yaw, pitch), find_events(time, -yaw, pitch)
    assert list(found) == list(COLUMNS) and found.notna().all(axis=None)
    assert (found["start_s"] < found["end_s"]).all()
    for _, tier in found.groupby(found["kind"] == "nod"):  # ELAN allows no overlap on a tier
        assert (tier["start_s"].to_numpy()[1:] >= tier["end_s"].to_numpy()[:-1]).all()
    pd.testing.assert_frame_equal(found.iloc[:, :-1], mirrored.iloc[:, :-1])


def test_photos_have_no_events():
    with pytest.raises(wb.InputError, match="photos have no times"):
        wb.track(datasets.views().files[:2]).events()


def test_a_turn_is_still_found_where_a_variable_rate_drops():
    time = np.append(np.arange(240) / 30, 8 + np.arange(24) / 3)
    found = find_events(time, turn(2, 1, 40, time) - turn(11, 1.5, 60, time), 0 * time)
    assert found["amplitude_deg"].tolist() == pytest.approx([40, 60], abs=1)
    assert shows_swings(time[:240]) and not shows_swings(time)


@pytest.mark.parametrize("held", [3, 11])
def test_repeated_frames_neither_split_a_turn_nor_speed_it_up(held):
    frames = datasets.load("gestures").clip[285:345]  # one turn, which is half over at 27
    shown = np.arange(len(frames))
    shown = shown // held * held if held == 3 else np.where((shown // held) == 2, 21, shown)
    clean, (event,) = (
        wb.track([frames[n] for n in order], fps=30).events().to_dict("records")
        for order in (range(len(frames)), shown)
    )
    assert event["amplitude_deg"] == pytest.approx(clean[0]["amplitude_deg"], abs=2)
    assert event["peak_speed_deg_s"] == pytest.approx(clean[0]["peak_speed_deg_s"], rel=0.2)
