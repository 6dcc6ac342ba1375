import warnings
from functools import cache

import numpy as np
import pytest
from PIL import Image

import workbench as wb
from tests.recognition.galleries import column
from workbench import datasets
from workbench.gallery import find_faces

PEOPLE = ["b01", "b02", "b03"]
pytestmark = pytest.mark.filterwarnings("ignore:.*has no view near")


@cache
def faces(name):
    return find_faces(datasets.load(name).source)


@pytest.fixture
def gallery(tmp_path):
    gallery = wb.Gallery(tmp_path / "people.db")
    for who in PEOPLE:
        gallery.enroll(who, faces(f"{who}-1"))
    return gallery


def test_people_are_known_again_in_a_reopened_file_and_strangers_are_not(gallery):
    gallery = wb.Gallery(gallery.path)
    assert gallery.names == PEOPLE
    assert [gallery.identify(faces(f"{who}-2")).name for who in PEOPLE] == PEOPLE
    assert [gallery.identify(faces(f"{who}-4")).ranking[0][0] for who in PEOPLE] == PEOPLE
    assert [gallery.identify(faces(name)).name for name in ("b04-1", "b05-1")] == [None, None]


def test_photos_and_a_turn_to_the_other_side_with_no_frontal_view(gallery, tmp_path):
    clip = datasets.load("b02-3").clip
    assert gallery.identify([frame[:, ::-1] for frame in clip[70:110:2]], fps=15).name == "b02"
    (tmp_path / "photos").mkdir()
    for frame in 0, 60:
        Image.fromarray(clip[frame]).save(tmp_path / f"photos/{frame}.jpg")
    assert gallery.identify(tmp_path / "photos").name == "b02"
    assert gallery.identify(tmp_path / "photos/0.jpg").name == "b02"


def test_a_gallery_of_one_frontal_photo(tmp_path):
    gallery = wb.Gallery(tmp_path / "one.db")
    assert gallery.enroll("b01", datasets.load("b01-1").clip[0]) == 1
    assert [gallery.identify(faces(f"{who}-2")).name for who in PEOPLE] == ["b01", None, None]


def test_enrolling_again_adds_only_new_views(gallery):
    before = len(column(gallery.path, "id"))
    assert before <= 3 * 24
    assert gallery.enroll("b01", faces("b01-1")) == 0
    assert gallery.enroll("b01", faces("b01-4")) == len(column(gallery.path, "id")) - before > 0
    assert gallery.names == PEOPLE
    assert gallery.identify(faces("b01-4")).name == "b01"


def test_the_forgotten_are_strangers_to_every_open_gallery(gallery):
    assert gallery.identify(faces("b01-2")).name == "b01"
    wb.Gallery(gallery.path).forget("b01")
    assert gallery.identify(faces("b01-2")).name is None
    for who in gallery.names:
        gallery.forget(who)
    assert gallery.identify(faces("b02-2")).ranking == []


@pytest.mark.parametrize("name", ["007", "x'); DROP TABLE views;--", "李\n🙂", "a\0b", "../%_"])
def test_any_name_is_just_text(gallery, name):
    gallery.enroll(name, faces("b04-1"))
    assert wb.Gallery(gallery.path).identify(faces("b04-1")).name == name
    gallery.forget(name)
    assert gallery.names == PEOPLE


@pytest.mark.parametrize("name", ["", " ", None, "x" * 1001, "\udcff"])
def test_what_is_no_name_is_refused(gallery, name):
    with pytest.raises(wb.InputError):
        gallery.enroll(name, faces("b04-1"))


def test_no_face_and_no_gallery_are_errors_that_make_no_file(tmp_path):
    gallery = wb.Gallery(tmp_path / "new.db")
    with pytest.raises(wb.InputError, match="no face"):
        gallery.enroll("a", np.full((3, 120, 160, 3), 90, np.uint8), fps=30)
    with pytest.raises(wb.InputError, match="no such gallery"):
        gallery.identify(faces("b01-1"))
    assert gallery.names == []
    assert not list(tmp_path.iterdir())


def test_someone_who_comes_after_an_absence_is_not_enrolled_too():
    first, second = datasets.load("b01-1").clip[:20], datasets.load("b02-1").clip[:8]
    found = find_faces([*first, *[0 * first[0]] * 10, *second], fps=10)
    assert found.frames.max() < 20


def test_enrolling_says_which_angles_the_person_still_lacks(tmp_path):
    gallery, turn = wb.Gallery(tmp_path / "a.db"), faces("b01-1")
    with pytest.warns(UserWarning, match="b01 has no view near 30° or 60°"):
        gallery.enroll("b01", turn[np.abs(turn.angles) < 10])
    with pytest.warns(UserWarning, match="b01 has no view near 30°;"):
        gallery.enroll("b01", turn[np.abs(turn.angles) > 50])
    with warnings.catch_warnings(action="error"):
        gallery.enroll("b01", turn)


def test_a_folder_with_someone_elses_photos_is_refused(tmp_path):
    photos = [("b01-1", 0), ("b01-4", 20), ("b01-2", 30), ("b04-1", 0), ("b04-4", 10)]
    for name, frame in photos:
        Image.fromarray(datasets.load(name).clip[frame]).save(tmp_path / f"{name}.jpg")
    gallery = wb.Gallery(tmp_path / "a.db")
    with pytest.raises(wb.InputError, match="b04-1.jpg, b04-4.jpg: not the same face"):
        gallery.enroll("b01", tmp_path)
    assert not gallery.path.exists()
    assert gallery.enroll("b01", sorted(tmp_path.glob("b01*"))) == 3


def test_a_descriptor_of_ones_own_is_not_stored(tmp_path):
    with pytest.raises(wb.InputError, match="of your own"):
        wb.Gallery(tmp_path / "people.db", lambda crop, yaw: crop.ravel())


def test_undoing_a_wrong_enrollment_makes_that_person_a_stranger_again(gallery):
    gallery.enroll("b01", faces("b04-1"))
    assert "b01" in gallery.identify(faces("b04-2")).verdict
    assert gallery.undo() == "b01"
    assert "nobody" in gallery.identify(faces("b04-2")).verdict
    assert gallery.identify(faces("b01-2")).name == "b01"


def test_real_people_on_another_day(outside, tmp_path):
    gallery = wb.Gallery(tmp_path / "real.db")
    for who in "01", "02", "03", "08":
        gallery.enroll(who, outside / f"biwi/{who}.mp4")
    gallery.enroll("day 1", outside / "vidtimit/fadg0-head.mp4")
    assert gallery.identify(outside / "vidtimit/fadg0-head2.mp4").name == "day 1"
    for clip, who in ("15", "03"), ("21", "02"):
        match = gallery.identify(outside / f"biwi/{clip}.mp4")
        assert match.ranking[0][0] == who
        assert match.name in (who, None)
    assert gallery.identify(outside / "biwi/24.mp4").name is None
