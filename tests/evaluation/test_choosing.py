import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench import InputError
from workbench.evaluation.choosing import best, front, held_out, means

seeds = st.integers(0, 10_000)


def table_of(errors, answered=100.0):
    """A sweep's table, from errors (settings, videos). The videos are a, b, c and so on."""
    errors = np.array(errors, float)
    videos = list("abcdef")[: errors.shape[1]]
    table = pd.DataFrame({"bases": range(len(errors)), "eta": 0.1, "filter": "mine"})
    table = table.merge(pd.DataFrame({"video": videos, "person": videos}), how="cross")
    answered = np.broadcast_to(answered, errors.shape)
    return table.assign(**{"error (°)": errors.ravel(), "answered (%)": answered.ravel()})


def test_the_best_has_the_least_mean_and_its_values_suit_tuned():
    table = table_of([[1, 9], [4, 4], [9, 1]])
    assert best(table) == {"bases": 1, "eta": 0.1, "filter": "mine"}
    assert type(best(table)["bases"]) is int
    assert means(table)["error (°)"].tolist() == [5, 4, 5]


@given(seeds)
def test_refusing_the_worst_frames_never_wins(seed):
    rng = np.random.default_rng(seed)
    errors = np.sort(rng.uniform(0, rng.uniform(1, 179), 200))
    kept = rng.integers(1, 200)
    table = table_of([[errors[:kept].mean()], [errors.mean()]], [[kept / 2], [100]])
    assert best(table)["bases"] == 1


def test_a_video_with_no_answer_or_no_row_counts_against_a_setting():
    table = table_of([[1, np.nan], [20, 20]], [[100, 0], [100, 100]])
    assert best(table)["bases"] == best(table.dropna())["bases"] == 1
    assert held_out(table.dropna())["error (°)"].isna().tolist() == [False, True]


@given(seeds)
def test_a_persons_own_videos_do_not_reach_their_choice(seed):
    errors = np.random.default_rng(seed).uniform(1, 9, (5, 4))
    rows = held_out(table_of(errors), people={"a": "Ann", "b": "Ann"})
    others = [[2, 3], [2, 3], [0, 1, 3], [0, 1, 2]]
    chosen = [errors[:, videos].mean(axis=1).argmin() for videos in others]
    assert rows["video"].tolist() == list("abcd") and rows["bases"].tolist() == chosen
    assert rows["error (°)"].tolist() == errors[chosen, range(4)].tolist()


def test_a_choice_on_some_videos_is_scored_only_on_other_people():
    table = table_of([[1, 9, 9], [2, 1, 1]])
    rows = held_out(table, choose_on=["a"], people={"b": "a"})
    assert rows[["bases", "video", "error (°)"]].to_numpy().tolist() == [[0, "c", 9]]


def test_mistakes_are_one_line():
    table = table_of([[1, 2], [2, 1]])
    mistakes = {
        "no such video": lambda: held_out(table, choose_on=["z"]),
        "nobody is left": lambda: held_out(table, people={"a": "b"}),
        "cannot be chosen by": lambda: best(table, by="answered (%)"),
        "no settings": lambda: best(table.iloc[:, 3:]),
        "a setting twice": lambda: best(pd.concat([table, table])),
    }
    for message, mistake in mistakes.items():
        with pytest.raises(InputError, match=message):
            mistake()


@given(seeds)
def test_the_front_is_the_points_that_none_beats(seed):
    x, y = np.random.default_rng(seed).integers(0, 6, (2, 20)).astype(float)
    x[0] = y[1] = np.nan
    points = {point for point in zip(x, y, strict=True) if np.isfinite(point).all()}
    unbeaten = [p for p in points if not any(q[0] <= p[0] and q[1] <= p[1] for q in points - {p})]
    assert [(x[n], y[n]) for n in front(x, y)] == sorted(unbeaten)


def test_a_name_with_other_capitals_is_the_same_person():
    table = table_of([[1, 1, 9], [2, 2, 2]]).replace({"person": {"a": "Ann", "b": "ann"}})
    assert held_out(table)["bases"].tolist() == [1, 1, 0]
