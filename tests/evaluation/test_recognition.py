import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import workbench as wb
from data.fit.takes import measure_bundled
from workbench import datasets
from workbench.errors import InputError
from workbench.evaluation import takes
from workbench.evaluation.choosing import held_out
from workbench.evaluation.recognition import Doorway, Results, evaluate, split, sweep
from workbench.evaluation.takes import DEFAULT, METHODS, PAPER, Takes, faces_of
from workbench.heads.finder import HeadFinder
from workbench.media.output import write_video
from workbench.media.resources import shipped
from workbench.recognition.descriptor import default_recogniser
from workbench.rotation.matching import Faces

PEOPLE = ["b01", "b02", "b03", "b04"]


@pytest.fixture(scope="module")
def faces():
    return faces_of({who: datasets.takes()[who] for who in PEOPLE})


def test_every_stored_take_is_what_a_fresh_run_measures():
    """If this fails, run `python -m data.fit.takes` and refresh lessons 7 and 9."""
    stored = pd.read_csv(shipped("data/bundled") / "faces.csv").groupby(["name", "method"])
    fresh = measure_bundled().groupby(["name", "method"])
    assert stored.groups.keys() == fresh.groups.keys()
    gaps = {}
    for key, then in stored:
        now = fresh.get_group(key).sort_values("frame")
        # Another processor may round its way to a neighbouring frame.
        between = {c: np.interp(then["frame"], now["frame"], now[c]) for c in now.columns[3:]}
        gaps[key] = (then[list(between)] - pd.DataFrame(between, then.index)).abs().mean().max()
    for method, gap in pd.Series(gaps).groupby(level=1):
        assert gap.median() < 0.1 and (gap > 1).sum() <= 2, method  # or tip a doubtful window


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
    pair = people["b01"][results.tests.at[0, "take"]], people["b03"][results.enrolled["b03"]]
    test, train = (each.crops[np.abs(each.angles - 20).argmin()].astype(int) for each in pair)
    assert test.shape == (128, 128, 3)
    assert results.distances.at[0, "b03"] == np.abs(test - train).sum()
    mismatched = evaluate(faces, angles=[20], mismatch=30)
    assert mismatched.distances.at[0, "b01"] > 1.5 * results.distances.at[0, "b01"]


def test_the_split_follows_its_seed(faces):
    splits = [tuple(split(faces["paper"], seed).values()) for seed in (0, 0, 1, 2, 3)]
    assert splits[0] == splits[1]
    assert len(set(splits)) > 2


def test_a_distance_or_a_descriptor_of_ones_own_is_scored_without_reading_a_video(
    faces, monkeypatch
):
    monkeypatch.delattr(takes, "open_clip")
    faces.add(farthest=PAPER.tuned(distance=lambda a, b: -np.abs(a - b).sum()))
    faces.add(blind=PAPER.tuned(descriptor=lambda face, angle: [0]))
    assert evaluate(faces, "farthest").accuracy == 0
    assert evaluate(faces, "blind").accuracy == 1 / len(PEOPLE)


def test_a_crop_or_a_rotation_of_ones_own_is_used():
    def halved(rotations):
        return PAPER.model.angle(rotations) / 2

    take = datasets.load("b01-1")
    faces = faces_of({"b01": {1: take}})
    faces.add(
        corner=PAPER.tuned(crop=lambda frames, heads: [frame[:128, :128] for frame in frames]),
        slow=PAPER.tuned(model=PAPER.model.tuned(angle=halved)),
    )
    corner, slow = faces["corner"]["b01"][1], faces["slow"]["b01"][1]
    assert np.array_equal(corner.crops[3], take.clip[corner.frames[3]][:128, :128])
    assert slow.angles == pytest.approx(
        PAPER.model.measure(take.clip).yaw[slow.frames] / 2, abs=0.01
    )


def test_ones_own_video_is_measured_whatever_it_is_called(faces, tmp_path):
    video = shutil.copy(datasets.load("b02-1").source, tmp_path / "b01-1.mp4")
    own, stored = faces_of({"Ann": {1: video}})["paper"]["Ann"][1], faces["paper"]["b02"][1]
    assert own.frames == pytest.approx(stored.frames, abs=1)


@pytest.mark.parametrize(
    "mistake",
    [
        lambda faces: evaluate(faces, "mine"),
        lambda faces: evaluate(faces, day="next"),
        lambda faces: faces.add(mine=len),
        lambda faces: faces_of({"Ann": ["a1.mp4"]}),
        lambda faces: PAPER.tuned(metric=len),
        lambda faces: PAPER.tuned(distance="l2"),
        lambda faces: faces.add(mine=PAPER.tuned(crop=lambda frames, heads: frames[:1])),
        lambda faces: [
            faces.add(each=PAPER.tuned(distance=np.subtract)),
            evaluate(faces, "each", [0]),
        ],
    ],
)
def test_a_mistake_is_one_line(faces, mistake):
    with pytest.raises(InputError):
        mistake(faces)


def test_the_door_knows_a_person_only_while_enrolled(faces):
    visitor = faces["default"]["b02"][split(faces["default"])["b02"] % 3 + 1]
    assert Doorway(faces).knock(visitor).name == "b02"
    assert Doorway(faces, without="b02").knock(visitor).name is None


def test_the_door_measures_what_strangers_score_by_a_descriptor_of_ones_own(faces):
    def shifted(face, angle):
        """The fitted descriptor with a part that everyone shares, which halves every gap."""
        return np.append(DEFAULT.descriptor(face, angle), 1)

    faces.add(shifted=DEFAULT.tuned(descriptor=shifted))
    visitor = faces["shifted"]["b02"][split(faces["shifted"])["b02"] % 3 + 1]
    assert np.tanh(Doorway(faces, "shifted").strangers.mean) == pytest.approx(0.55, abs=0.1)
    assert Doorway(faces, "shifted").knock(visitor).name == "b02"
    assert Doorway(faces, "shifted", without="b02").knock(visitor).name is None


def test_rank_curve_and_open_set_on_a_table_worked_by_hand():
    distances = pd.DataFrame([[1, 4, 6], [2, 3, 9], [5, 7, 5], [8, 6, 3]], columns=list("abc"))
    results = Results(pd.DataFrame({"person": list("abcc")}), distances, dict.fromkeys("abc", 1))
    assert results.rank_curve().to_dict() == {1: 0.5, 2: 1, 3: 1}
    visits = results.open_set()
    assert visits.strangers.tolist() == [4, 2, 5, 6]
    assert [visits.rates(t) for t in (1, 2, 3.5, 99)] == [(0, 0), (0, 0.25), (0.25, 0.5), (1, 0.5)]
    assert [visits.identified_at(share) for share in (0, 0.2, 0.25)] == [0.25, 0.25, 0.5]


def test_a_folder_is_a_data_set_and_a_take_with_no_turn_is_named_and_left_out(tmp_path):
    files = {"Ann/1.mp4": "b01-1", "Ann/IMG 7.MOV": "b01-2", "Bo/01.mp4": "b02-1"}
    for file, name in files.items():
        (tmp_path / file).parent.mkdir(exist_ok=True)
        shutil.copy(datasets.load(name).source, tmp_path / file)
    write_video(tmp_path / "Bo/2.mp4", [datasets.load("b02-1").clip[0]] * 20, fps=30)
    for litter in "Bo/._1.mp4", "Bo/notes.txt", "loose.mp4":
        (tmp_path / litter).write_text("not a take")
    people = datasets.folder_takes(tmp_path)
    assert {who: list(takes) for who, takes in people.items()} == {
        "Ann": [1, "IMG 7.MOV"],
        "Bo": [1, 2],
    }
    with pytest.warns(UserWarning, match="Bo, take 2: no turn .* by paper or default"):
        faces = faces_of(people)
    for method in METHODS:
        results = evaluate(faces, method)
        assert set(results.tests["person"]) == {"Ann"} and results.accuracy == 1
    with pytest.raises(InputError, match="Ann/1.mp4"):
        datasets.folder_takes(tmp_path / "Ann")


def test_real_people_whom_neither_the_tracker_nor_the_recogniser_was_fitted_on(outside):
    fold = Path(__file__).parents[2] / "data/folds/0"  # it never saw the odd-numbered people
    model = wb.default_model().tuned(crop=HeadFinder(fold))
    people = datasets.pointing04_takes(outside / "pointing04")
    faces = faces_of({who: people[who] for who in people if int(who[1:]) % 2})
    faces.add(unseen=DEFAULT.tuned(model=model, descriptor=default_recogniser(fold).descriptor))
    assert evaluate(faces, "unseen").accuracy > 0.9
    assert evaluate(faces, "paper").accuracy > 0.5
    with pytest.raises(InputError, match="no take to test"):
        evaluate(faces, day="other")


def test_a_sweep_of_angles_and_thresholds_gives_what_evaluate_does(faces):
    results = evaluate(faces, angles=[0, 30], mismatch=20)
    threshold, methods = np.median(results.distances), list(faces)
    settings = {"angles": [[0, 30], 60], "mismatch": 20, "threshold": [0, threshold, np.inf]}
    table = sweep(faces, distance=[takes.l1_distance, takes.cosine_distance], **settings)
    assert list(faces) == methods and len(table) == 2 * 2 * 3 * 8
    own = table.query("distance == 'l1_distance' and angles == '[0, 30]'")
    shut, between, wide = own.groupby("threshold").mean(numeric_only=True).to_dict("records")
    admitted, named = results.open_set().rates(threshold)
    assert between["admitted (%)"] == pytest.approx(100 * admitted)
    assert between["missed (%)"] == pytest.approx(100 - 100 * named)
    assert wide["missed (%)"] == pytest.approx(100 - 100 * results.accuracy)
    assert shut["error (%)"] == 50 <= wide["error (%)"]
    assert len(held_out(table)) == 8


@pytest.mark.parametrize("mismatch", [15, 45, 60])
def test_a_mismatch_is_as_large_as_it_is_said_to_be(mismatch):
    angles = np.arange(0.0, 76, 5)
    take = Faces(angles, np.zeros((len(angles), 1, 1, 3), np.uint8), np.arange(len(angles)))
    faces = Takes({})
    faces["angle"] = dict.fromkeys("ab", {1: take, 2: take})
    faces.methods["angle"] = PAPER.tuned(descriptor=lambda face, angle: [angle])
    assert (evaluate(faces, "angle", mismatch=mismatch).distances == mismatch).all(axis=None)
