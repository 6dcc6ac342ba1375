import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from tests.rotation.points import dome, film, followed, turns
from workbench import datasets
from workbench.errors import InputError
from workbench.media.clips import open_clip
from workbench.rotation.factorization import measurement_matrix, orthographic
from workbench.rotation.klt import follow_points
from workbench.rotation.turn import OURS, PAPER
from workbench.tracking.pipelines import track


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
    turn = OURS.solve(followed(film(turns(yaw), focal=1200, noise=0.1)))
    assert turn.yaw == pytest.approx(yaw, abs=1.5)
    assert turn.confidence.min() > 0.5


def test_a_steady_turn_is_cut_into_windows_of_fifty_frames_and_rank_three():
    turn = OURS.solve(followed(film(turns(through((0, 0), (49, 45), (98, 0))))))
    assert [window.frames for window in turn.windows] == [range(50), range(49, 99)]
    values = np.linalg.svdvals(measurement_matrix(turn.windows[0].kept))
    assert values[3] < 1e-6 * values[2]


def test_factorization_alone_misreads_a_close_head_and_the_correction_mends_it():
    yaw = np.linspace(-20, 20, 40)
    trajectories = followed(film(turns(yaw), focal=600))
    assert abs(OURS.tuned(perspective=False).solve(trajectories).yaw[-1] - 40) > 2
    assert OURS.solve(trajectories).yaw[-1] == pytest.approx(40, abs=0.3)


def test_a_head_at_rest_has_not_turned():
    assert (OURS.solve(followed(film(turns(np.zeros(70)), noise=0.2))).yaw == 0).all()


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
    turn = OURS.solve(followed(points))
    assert np.isnan(turn.yaw[20:]).all()
    assert turn.confidence[20:].max() < 0.3


@pytest.mark.parametrize("model", [OURS, PAPER], ids=["ours", "paper"])
def test_a_small_head_that_moves_above_a_large_still_body_is_not_at_rest(model):
    head = film(turns(np.linspace(0, 40, 60)), dome(30))
    body = film(turns(np.zeros(60)), dome(170)) + [0, 200]
    yaw = model.solve(followed(np.concatenate([head, body], axis=1))).yaw
    assert not (yaw[5:] == 0).any()


def test_a_head_whose_points_are_lost_is_not_at_rest():
    trajectories = followed(film(turns(np.zeros(30))))
    few = [ids[: 80 if frame < 10 else 30] for frame, ids in enumerate(trajectories.ids)]
    yaw = OURS.solve(replace(trajectories, ids=few)).yaw
    assert (yaw[:10] == 0).all() and np.isnan(yaw[10:]).all()


def test_confidence_falls_as_errors_add_up_and_sooner_on_a_small_face():
    yaw = 30 * np.sin(np.arange(600) / 12)
    large = followed(film(turns(yaw), noise=0.7))
    small = replace(large, points=[points / 8 for points in large.points], size=large.size / 8)
    confidence = OURS.solve(large).confidence
    assert 0.3 < confidence[566] < confidence[38]  # two frontal frames
    assert np.isfinite(OURS.solve(small).yaw[:5]).all()
    assert np.isnan(OURS.solve(small).yaw[500:]).all()


def test_the_papers_windows_are_fifty_frames_whatever_the_head_does_and_its_angle_has_no_sign():
    yaw = through((0, 0), (30, 0), (90, -50), (119, -20))
    turn = PAPER.solve(followed(film(turns(yaw))))
    assert [window.frames for window in turn.windows] == [range(50), range(49, 99), range(98, 120)]
    assert turn.yaw == pytest.approx(-yaw, abs=1e-3)
    used = set(np.concatenate([window.removed_by for window in turn.windows]))
    assert used <= {"", "jumps", "stationary", "hidden"}


def test_a_plain_function_can_be_the_filter_the_factorization_or_the_angle():
    def upper(points):
        return points[0, :, 1] < 0

    def halved(points):
        return turns(np.arange(len(points)) / 2)

    trajectories = followed(film(turns(np.arange(40))))
    (window,) = PAPER.tuned(filters=[upper]).solve(trajectories).windows
    assert ((window.removed_by == "upper") == (dome()[:, 1] < 0)).all()
    assert PAPER.tuned(factorize=halved).solve(trajectories).yaw[-1] == pytest.approx(19.5)
    assert OURS.tuned(factorize=orthographic).solve(trajectories).yaw[-1] == pytest.approx(39, 0.01)
    cosine = PAPER.tuned(angle=lambda rotations: rotations[:, 0, 0]).solve(trajectories).yaw
    assert cosine == pytest.approx(np.cos(np.radians(np.arange(40))))


@pytest.mark.parametrize(
    "change",
    [
        {"window": 2},
        {"window": 20.5},
        {"eta": 1},
        {"filters": len},
        {"filters": ["jumps"]},
        {"filters": [lambda points: points]},
        {"factorize": "svd"},
        {"factorize": lambda points: points},
        {"perspective": "no"},
        {"least_confidence": 2},
    ],
)
def test_a_wrong_setting_or_stage_is_one_line(change):
    with pytest.raises(InputError):
        OURS.tuned(**change).solve(followed(film(turns(np.arange(20)))))


def test_a_model_can_be_sent_to_another_process():
    assert pickle.loads(pickle.dumps([PAPER, OURS])) == [PAPER, OURS]


def test_the_manuals_steps_give_the_angle_and_what_each_filter_took():
    trajectories = follow_points(datasets.load("mannequin").clip)
    turn = OURS.tuned(filters=PAPER.filters, perspective=False).solve(trajectories)
    assert turn.unsigned == pytest.approx(np.arange(91), abs=5)
    assert (
        {"", "hidden"} <= set(turn.windows[0].removed_by) <= {"", "jumps", "stationary", "hidden"}
    )


def test_a_mirrored_clip_turns_the_other_way_and_the_angle_is_lost_with_the_head():
    frames = [frame[:, ::-1] for frame in datasets.load("mannequin").clip[:41]]
    empty = np.full_like(frames[0], frames[0][20, 20])
    yaw = OURS.measure(open_clip([*frames, empty, empty, *frames[:5]], fps=30)).yaw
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


def test_on_small_shaking_faces_few_answers_are_far_off(outside):
    errors = []
    for video in sorted(outside.glob("biwi/*.mp4")):
        truth = pd.read_csv(video.with_suffix(".csv"))["yaw_deg"].to_numpy()
        clip = open_clip(video)
        turn = OURS.measure(clip, lambda clip=clip: track(clip).boxes)
        errors.append(np.abs(turn.yaw - (truth - truth[0])))
        assert not (errors[-1][(turn.yaw == 0) & (turn.confidence == 1)] > 3).any()
    errors = pd.Series(np.concatenate(errors)).dropna()
    assert len(errors) > 1000
    assert (errors > 20).mean() < 0.02
