import numpy as np
import pandas as pd
import pytest

from workbench import datasets
from workbench.errors import InputError
from workbench.evaluation.recognition import enrol, evaluate, knock, split
from workbench.evaluation.takes import METHODS, PLACE, faces_of, locate
from workbench.recognition.matching import distance
from workbench.resources import shipped

PEOPLE = ["b01", "b02", "b03", "b04"]


@pytest.fixture(scope="module")
def faces():
    told = []
    found = faces_of({who: datasets.takes()[who] for who in PEOPLE}, lambda *n: told.append(n))
    assert told == [(done, 16) for done in range(1, 17)]
    return found


@pytest.mark.parametrize("method", METHODS)
def test_the_stored_places_are_what_a_fresh_run_measures(method):
    """If this fails, run `python -m workbench.evaluation.takes`."""
    stored = pd.read_csv(shipped("data/bundled") / "faces.csv")
    assert set(stored["name"]) == {*datasets.names("takes"), *datasets.names("strangers")}
    stored = stored[(stored["name"] == "b07-2") & (stored["method"] == method)]
    fresh = locate(datasets.load("b07-2").clip, method)
    for column in ["angle", *PLACE]:  # another processor may round its way to a neighbouring frame
        between = np.interp(stored["frame"], fresh["frame"], fresh[column])
        assert between == pytest.approx(stored[column].to_numpy(), abs=2.5)


@pytest.mark.parametrize("method", METHODS)
def test_the_papers_protocol(faces, method):
    results = evaluate(faces, method)
    assert len(results.tests) == 2 * 4 * 13
    assert results.accuracy > 0.95
    assert np.trace(results.confusion()) == results.tests["right"].sum()
    assert results.by_angle().index.tolist() == list(range(0, 61, 5))
    tested = set(zip(results.tests["person"], results.tests["take"], strict=True))
    assert not tested & {*results.enrolled.items(), *((who, 4) for who in PEOPLE)}
    assert set(evaluate(faces, method, day="other").tests["take"]) == {4}


def test_distances_are_the_papers_and_grow_with_a_mismatch(faces):
    people, results = faces["paper"], evaluate(faces, angles=[20])
    first, enrolled = results.tests.iloc[0], people["b03"][results.enrolled["b03"]]
    assert results.distances.at[0, "b03"] == distance(people["b01"][first["take"]], enrolled, 20)
    mismatched = evaluate(faces, angles=[20], mismatch=30)
    assert mismatched.distances.at[0, "b01"] > 1.5 * results.distances.at[0, "b01"]


def test_the_split_follows_its_seed(faces):
    splits = [tuple(split(faces["paper"], seed).values()) for seed in (0, 0, 1, 2, 3)]
    assert splits[0] == splits[1]
    assert len(set(splits)) > 2


def test_the_door_knows_a_person_only_while_enrolled(faces):
    visitor = faces["default"]["b02"][split(faces["default"])["b02"] % 3 + 1]
    assert knock(enrol(faces), visitor).name == "b02"
    assert knock(enrol(faces, without="b02"), visitor).name is None


def test_real_photos_take_the_same_road(outside):
    takes = datasets.pointing04_takes(outside / "pointing04")
    faces = faces_of({who: takes[who] for who in ("p01", "p02", "p03")})
    assert evaluate(faces, "default").accuracy > 0.9
    assert evaluate(faces, "paper").accuracy > 0.5
    with pytest.raises(InputError, match="no take to test"):
        evaluate(faces, day="other")
