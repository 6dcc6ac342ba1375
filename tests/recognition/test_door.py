import numpy as np
import pytest

from workbench.recognition.descriptor import Strangers
from workbench.recognition.door import decide
from workbench.recognition.enrolment import odd_ones
from workbench.recognition.index import Described, Index
from workbench.yaw.templates import unit_length

YAW = np.arange(0.0, 91, 15)
LENGTH = 200


def person(seed, take=0, noise=1.0, shared=0.0):
    """A face, what each view adds to it, and what a camera adds to everyone."""
    face = np.random.default_rng(seed).normal(size=LENGTH)
    views = np.random.default_rng([seed, take, 1]).normal(0, noise, (len(YAW), LENGTH))
    return Described(YAW, unit_length(face + views + shared))


def part(views, which):
    return Described(views.angles[which], views.descriptors[which])


def like(seed, cosine):
    mixed = cosine * person(seed).descriptors + np.sqrt(1 - cosine**2) * person(99_999).descriptors
    return Described(YAW, unit_length(mixed))


def gallery(count, **how):
    return Index({str(n): person(n, **how) for n in range(count)})


STRANGERS = Strangers.among(person(n) for n in range(1000, 1060))


def test_a_clear_frontal_view_is_enough_wherever_it_comes_in_the_clip():
    match = decide(gallery(5), part(person(3, take=1), slice(None, None, -1)), STRANGERS)
    assert (match.name, match.angles, match.near_miss, match.verdict) == ("3", [0], None, "3")
    assert match.looks[0].views.tolist() == [6]
    assert [name for name, _ in match.ranking][0] == "3"
    assert [score for _, score in match.ranking] == sorted(match.looks[0].scores.values())[::-1]


def test_a_doubtful_view_makes_it_ask_for_more():
    match = decide(gallery(5), person(3, take=1, noise=4), STRANGERS)
    assert match.name == "3"
    assert match.angles[:2] == [0, 15]


def test_a_turn_to_the_other_side_matches():
    turned = part(person(3, take=1), slice(3, None))
    left, right = (Described(sign * turned.angles, turned.descriptors) for sign in (1, -1))
    assert (
        decide(gallery(5), left, STRANGERS).ranking == decide(gallery(5), right, STRANGERS).ranking
    )


@pytest.mark.parametrize("count", [1, 2, 30, 1000])
def test_normally_distributed_strangers_get_in_at_under_half_the_risk_at_any_size(count):
    index = gallery(count)
    matches = [decide(index, person(5000 + n), STRANGERS, risk=0.5) for n in range(300)]
    assert np.mean([match.name is not None for match in matches]) < 0.25
    refused = decide(index, person(5000), STRANGERS)
    assert (len(refused.ranking), refused.angles) == (count, YAW.tolist())
    assert decide(index, person(0, take=1), STRANGERS).name == "0"


def test_two_people_who_match_equally_get_no_name():
    twins = Index({"a": person(0), "b": person(0)} | {str(n): person(n) for n in range(1, 40)})
    match = decide(twins, person(0, take=1), STRANGERS)
    assert (match.name, match.near_miss) == (None, "a") and "b matches too" in match.verdict


def test_a_camera_that_makes_everyone_alike_lets_no_stranger_in():
    index = gallery(10, shared=0.8)
    assert not any(decide(index, person(n, shared=0.8), STRANGERS).name for n in range(10, 60))
    assert decide(index, person(4, take=1, shared=0.8), STRANGERS).name == "4"


def test_an_enrolled_face_that_resembles_everyone_needs_more_likeness():
    common = np.random.default_rng(7).normal(size=LENGTH)
    people = {str(n): person(n, shared=0.7 * common) for n in range(1, 30)}
    people |= {
        "rare": person(50, noise=0),
        "common": Described(YAW, unit_length(0 * YAW[:, None] + common)),
    }
    between = unit_length(people["rare"].descriptors + people["common"].descriptors)
    scores = dict(decide(Index(people), Described(YAW, between), STRANGERS).ranking)
    assert scores["rare"] > scores["common"] + 1


def test_a_large_gallery_corrects_strangers_that_were_thought_too_alike():
    fearful, visitor = Strangers(0.5, STRANGERS.deviation), like(0, 0.5)
    assert decide(gallery(1), visitor, fearful).name is None
    assert decide(gallery(100), visitor, fearful).name == "0"


def test_a_fading_likeness_is_a_name_then_a_near_miss_and_then_nobody():
    matches = [
        decide(gallery(5), like(3, cosine), STRANGERS) for cosine in np.linspace(1, -0.2, 40)
    ]
    assert [*dict.fromkeys(match.verdict for match in matches)] == [
        "3",
        "not recognised: 3 is a near miss; enroll today's look",
        "not recognised: nobody enrolled comes close",
    ]
    frontal = [decide(gallery(5), part(like(3, c / 20), [0]), STRANGERS) for c in range(20)]
    assert {match.advice for match in frontal} == {"", "turn further, or enroll today's look"}


def test_a_view_at_the_same_angle_counts_for_most():
    front, side = np.eye(2)
    index = Index(
        {
            "a": Described(np.array([0.0, 60]), np.array([front, side])),
            "b": Described(np.array([0.0, 60]), np.array([side, front])),
        }
    )
    assert index.similarity(Described(np.array([-55.0]), side[None])).argmax() == 0
    assert index.similarity(Described(np.array([5.0]), side[None])).argmax() == 1


def test_the_smaller_group_of_unlike_photos_is_odd_unless_they_are_profiles():
    mixed = np.vstack([person(1).descriptors[:2], person(2).descriptors[:3]])
    strangers = Strangers(0.4, 0.15)
    assert odd_ones(Described(np.zeros(5), mixed), strangers).tolist() == [0, 1]
    assert not len(odd_ones(Described(np.array([80, 80, 0, 0, 0]), mixed), strangers))
    assert not len(odd_ones(Described(np.zeros(3), mixed[2:]), strangers))
