import copy

import numpy as np
import pytest

import workbench as wb
from tests.panels.driving import click, move, move_every_control
from workbench import datasets
from workbench.evaluation.recognition import evaluate
from workbench.evaluation.takes import PAPER, faces_of
from workbench.panels.door import Door
from workbench.panels.openset import OpenSetTest
from workbench.panels.ownvideo import OwnVideo
from workbench.panels.people import Reception
from workbench.panels.recognition import RecognitionTest
from workbench.rotation.matching import view_at


@pytest.fixture(scope="module")
def faces():
    return faces_of({who: takes for who, takes in datasets.takes().items() if who <= "b04"})


@pytest.fixture
def swapped(faces):
    """The same people, with b01's and b02's other days under each other's name."""
    people = {who: dict(takes) for who, takes in faces["paper"].items()}
    people["b01"][4], people["b02"][4] = people["b02"][1], people["b01"][1]
    faces = copy.copy(faces)
    faces["paper"] = people
    return faces


def test_the_experiment_is_the_packages_for_every_control(faces):
    panel = RecognitionTest(faces)
    move_every_control(panel, skip=("angles", "progress"))
    panel.set(test=100)
    panel.set(method="default", day="other", split=3, angles=(20, 30))
    wanted = evaluate(faces, "default", (20, 25, 30), 3, "other")
    assert panel.results.tests.equals(wanted.tests) and "of 12 right" in panel.readout
    np.testing.assert_array_equal(panel.curve.get_ydata(), 100 * wanted.by_angle())
    move(panel.controls["every"])
    mean = np.mean(
        [evaluate(faces, "default", (20, 25, 30), s, "other").accuracy for s in range(10)]
    )
    assert f"{mean:.1%} right on average" in panel.readout


def test_a_click_or_the_button_finds_the_mistake(swapped):
    panel = RecognitionTest(swapped)
    panel.set(day="other")
    click(panel, panel.ring.axes, 0, 1)
    assert panel.readout.endswith("b02 taken for b01") and panel.labels[1].get_text()[:5] == "b01 ✗"
    test = panel.results.tests.iloc[panel["test"]]
    enrolled = swapped["paper"]["b01"][panel.results.enrolled["b01"]]
    matched = enrolled.crops[view_at(enrolled, test["angle"])]
    np.testing.assert_array_equal(panel.shown.image[:, 132:260], matched)
    click(panel, panel.curve.axes, 41, 50)
    assert panel.results.tests["angle"][before := panel["test"]] == 40
    move(panel.controls["mistake"])
    assert panel["test"] > before and not panel.results.tests["right"][panel["test"]]


def test_the_door_opens_to_members_and_waits_on_the_rest(faces):
    door = Door(faces, faces_of({"s01": datasets.takes(strangers=True)["s01"]}))
    move_every_control(door)
    door.set(visitor=[name for name in door.visitors if name.startswith("b02, take")][0])
    assert door.readout.startswith("The door opens to b02, rightly")
    door.set(removed=True, risk=1e-6)
    assert door.match.name is None and door.readout.endswith("shut, rightly.")
    door.set(visitor="s01, a stranger", turned=15)
    assert door.readout.startswith("Not sure yet") and len(door.needed.get_xdata()) == 2


def test_the_threshold_follows_the_pointer_and_runs_from_nobody_to_everyone(faces):
    panel = OpenSetTest(faces)
    panel.set(method="default", day="other", threshold=0)
    results = evaluate(faces, "default", day="other")
    assert panel.rates == (0, 0)
    panel.set(threshold=100)
    assert panel.rates == (1, results.accuracy)
    middle = np.median(results.open_set().strangers)
    click(panel, panel.curve.axes, middle, 1)
    assert panel.curve.get_xdata()[0] == pytest.approx(middle, abs=0.005)
    assert panel.dot.get_xdata() == [pytest.approx(50, abs=3)]
    assert f"{panel.rates[0]:.1%} of strangers" in panel.readout


def test_both_panels_show_a_method_of_ones_own():
    faces = faces_of({who: datasets.takes()[who] for who in ("b01", "b02", "b03")})
    faces.add(mine=PAPER.tuned(pixels=16, descriptor=lambda face, angle: face - face.mean()))
    panel = RecognitionTest(faces)
    panel.set(method="mine")
    assert panel.results.distances.equals(evaluate(faces, "mine").distances)
    door = Door(faces, faces_of({"s01": datasets.takes(strangers=True)["s01"]}), "mine")
    assert door.match.ranking[0][0] == "b01"
    door.set(visitor="s01, a stranger")
    assert door.match.name is None


def test_the_reception_enrolls_identifies_and_forgets(tmp_path):
    def turn(name):
        return wb.open_clip(datasets.load(name).clip[:90:9], fps=3)

    video, gallery = OwnVideo(turn("b02-1")), wb.Gallery(tmp_path / "people.db")
    panel, name = Reception(gallery, video), r"$\nonsense$ <b>"
    for button, complaint in ("identify", "nobody is enrolled"), ("enroll", "no name"):
        move(panel.controls[button])
        assert complaint in panel.screen.error
    panel.set(name=name)
    move(panel.controls["enroll"])
    assert gallery.names == [name] and not panel.screen.error
    for clip, answer in ("b02-2", name), ("b01-1", None):
        video.open(turn(clip))
        move(panel.controls["identify"])
        assert panel.match.name == answer and (answer or "not recognised") in panel.readout
    move(panel.controls["enroll"])  # the wrong person
    assert "press Enroll again" in panel.screen.warning and "Nothing was added" in panel.readout
    move(panel.controls["enroll"])
    assert "Added" in panel.readout
    move(panel.controls["undo"])
    move(panel.controls["identify"])
    assert panel.match.name is None and gallery.names == [name]
    move(panel.controls["forget"])
    assert gallery.names == [] and "0 enrolled" in panel.readout
