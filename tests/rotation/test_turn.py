import numpy as np
import pandas as pd
import pytest

from tests.rotation.points import as_tracks, dome, film, turns
from workbench import datasets
from workbench.errors import InputError
from workbench.media.clips import open_clip
from workbench.rotation.turn import measure_turn, solve_turn
from workbench.tracking import track


def through(*stops):
    """Yaw for each frame, from (frame, yaw) pairs."""
    frames, yaw = zip(*stops, strict=True)
    return np.interp(np.arange(frames[-1] + 1), frames, yaw)


@pytest.mark.parametrize(
    "yaw",
    [
        through((0, 0), (60, 40), (180, -40), (240, 0)),
        through((0, 0), (80, 0), (120, -40), (300, -40), (340, 0), (420, 0)),
        through((0, 0), (600, 30)),
        through((0, 0), (4, 40)),
        np.concatenate([1.5 * np.sin(np.arange(300) / 4), np.arange(40)]),
    ],
    ids=["both ways and back", "with rests", "slow", "fast", "after fidgeting"],
)
def test_windows_are_chained_into_a_signed_angle(yaw):
    turn = solve_turn(as_tracks(film(turns(yaw), focal=1200, noise=0.1)))
    assert turn.yaw == pytest.approx(yaw, abs=1.5)
    assert turn.confidence.min() > 0.5


def test_a_steady_turn_is_cut_into_windows_of_fifty_frames_and_rank_three():
    turn = solve_turn(as_tracks(film(turns(through((0, 0), (49, 45), (98, 0))))))
    assert [window.frames for window in turn.windows] == [range(50), range(49, 99)]
    values = turn.windows[0].singular_values
    assert values[3] < 1e-6 * values[2]


def test_factorization_alone_misreads_a_close_head_and_the_correction_mends_it():
    yaw = np.linspace(-20, 20, 40)
    tracks = as_tracks(film(turns(yaw), focal=600))
    assert abs(solve_turn(tracks, perspective=False).yaw[-1] - 40) > 2
    assert solve_turn(tracks).yaw[-1] == pytest.approx(40, abs=0.3)


def test_a_head_at_rest_has_not_turned():
    assert (solve_turn(as_tracks(film(turns(np.zeros(70)), noise=0.2))).yaw == 0).all()


@pytest.mark.parametrize(
    "points",
    [
        film(turns(np.arange(40)), dome(6)),
        film(turns(np.arange(40)), dome() * [1, 1, 0], noise=0.1),
        film(turns(np.zeros(40)), noise=0.2) + 2 * np.arange(40)[:, None, None],
        np.random.default_rng(0).normal(0, 1.5, (40, 80, 2)).cumsum(axis=0) + dome()[:, :2],
    ],
    ids=["too few points", "flat", "sliding", "not rigid"],
)
def test_no_angle_is_made_up(points):
    turn = solve_turn(as_tracks(points))
    assert np.isnan(turn.yaw[20:]).all()
    assert turn.confidence[20:].max() < 0.3


def test_a_window_needs_three_frames():
    with pytest.raises(InputError, match="3 or more"):
        solve_turn(as_tracks(film(turns([0, 1]))), window=2)


def test_a_mirrored_clip_turns_the_other_way_and_the_angle_is_lost_with_the_head():
    frames = [frame[:, ::-1] for frame in datasets.load("mannequin").clip[:41]]
    empty = np.full_like(frames[0], frames[0][20, 20])
    yaw = measure_turn(open_clip([*frames, empty, empty, *frames[:5]], fps=30)).yaw
    assert yaw[:41] == pytest.approx(-np.arange(41), abs=2.3)
    assert np.isnan(yaw[41:]).all()


def test_in_a_room_the_head_finder_gives_the_foreground():
    room = datasets.load("room")
    yaw, truth = track(room.source, "factorization").yaw, room.yaw - room.yaw[0]
    assert np.corrcoef(yaw, truth)[0, 1] > 0.98
    assert np.abs(yaw - truth).mean() < 8


def test_a_real_turntable_seen_from_above(outside):
    truth = pd.read_csv(outside / "dino/angles.csv")["turn_deg"].to_numpy()
    error = np.abs(track(outside / "dino", "factorization", fps=1).yaw) - truth
    assert np.abs(error[:10]).max() < 2
    assert np.abs(error).max() < 8


@pytest.mark.parametrize(("name", "back"), [("fadg0-head", 105), ("fadg0-head2", 100)])
def test_a_real_head_turns_and_comes_back(outside, name, back):
    peers = pd.read_csv(outside / f"peers/vidtimit-{name}.csv", index_col="frame").mean(axis=1)
    yaw = track(outside / f"vidtimit/{name}.mp4", "factorization").yaw
    assert np.corrcoef(yaw[:back], peers[:back])[0, 1] > 0.97
    assert abs(yaw[back]) < 10
