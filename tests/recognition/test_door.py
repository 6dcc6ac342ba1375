import numpy as np
import pytest

from workbench.recognition.descriptor import Strangers
from workbench.recognition.door import decide
from workbench.recognition.index import Index
from workbench.yaw.templates import unit_length

YAW = np.arange(0.0, 91, 15)
LENGTH = 400
STRANGERS = Strangers(0, 0.03, 0.05)


def person(seed):
    """Views whose cosines with another person's follow STRANGERS, near enough."""
    random = np.random.default_rng(seed)
    return unit_length(random.normal(size=(len(YAW), LENGTH)) + random.normal(size=LENGTH))


def gallery(count):
    views = np.concatenate([person(n) for n in range(count)])
    return Index([str(n) for n in range(count) for _ in YAW], np.tile(YAW, count), views)


def like(seed, cosine):
    return unit_length(cosine * person(seed) + np.sqrt(1 - cosine**2) * person(99_999))


def test_a_clear_frontal_view_is_enough_wherever_it_comes_in_the_clip():
    match = decide(gallery(5), like(3, 0.9)[::-1], YAW[::-1], STRANGERS)
    assert (match.name, match.angles) == ("3", [0])
    assert match.looks[0].views.tolist() == [6]
    assert [name for name, _ in match.ranking][0] == "3"
    assert [score for _, score in match.ranking] == sorted(match.looks[0].scores.values())[::-1]


def test_a_doubtful_view_makes_it_ask_for_more():
    match = decide(gallery(5), like(3, 0.25), YAW, STRANGERS)
    assert match.name == "3"
    assert match.angles[:2] == [0, 15]


def test_a_turn_to_the_other_side_matches():
    assert decide(gallery(5), like(3, 0.9)[3:], -YAW[3:], STRANGERS).name == "3"


@pytest.mark.parametrize("count", [1, 2, 30, 1000])
def test_strangers_are_turned_away_at_any_size(count):
    index = gallery(count)
    matches = [decide(index, person(5000 + n), YAW, STRANGERS) for n in range(50)]
    assert sum(match.name is not None for match in matches) <= 1
    assert len(matches[0].ranking) == count
    assert matches[0].angles == YAW.tolist()
    assert decide(index, like(0, 0.5), YAW, STRANGERS).name == "0"


def test_two_people_who_match_equally_get_no_name():
    twins = Index(["a"] * 7 + ["b"] * 7, np.tile(YAW, 2), np.tile(person(0), (2, 1)))
    assert decide(twins, person(0), YAW, STRANGERS).name is None


def test_a_camera_that_makes_everyone_alike_lets_no_stranger_in():
    views = [unit_length(person(n) + 0.7 * person(777)) for n in range(11)]
    index = Index([str(n) for n in range(10) for _ in YAW], np.tile(YAW, 10), np.vstack(views[:10]))
    assert decide(index, views[10], YAW, STRANGERS).name is None
    assert decide(index, views[4], YAW, STRANGERS).name == "4"


def test_views_are_compared_at_the_nearest_angle():
    index = Index(["a", "a", "b"], np.array([0.0, 60, 0]), np.eye(3))
    similarity, known = index.compare(np.array([[0.8, 0.1, 0.3]]), np.array([-55.0]))
    assert similarity[0] == pytest.approx([0.1, 0.3])
    assert known.tolist() == [[True, False]]
