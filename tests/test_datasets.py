"""The bundled sets are what they claim to be, and the papers' methods work on them."""

import numpy as np
import pytest

from workbench import datasets
from workbench.errors import InputError
from workbench.heads.finder import HeadFinder
from workbench.media.resources import shipped
from workbench.tracking.pipelines import track
from workbench.yaw.boxes import Box
from workbench.yaw.model import YawModel
from workbench.yaw.overhead import overhead_yaw
from workbench.yaw.templates import unit_length

TRACKING = ["a-training", "a-same-person", "a-other-person", "a-unseen"]


@pytest.fixture(scope="module")
def views():
    return datasets.views()


@pytest.fixture(scope="module")
def paper_a(views):
    return YawModel().fit_views(views)


def test_the_bundle_is_under_25_megabytes():
    files = [path for path in shipped("data/bundled").rglob("*") if path.is_file()]
    assert len(files) > 1000
    assert sum(path.stat().st_size for path in files) <= 25_000_000


def test_every_clip_has_a_row_of_truth_for_each_frame():
    for name in datasets.names():
        recording = datasets.load(name)
        np.testing.assert_allclose(recording.clip.times, recording.truth["time_s"], atol=1e-3)


def test_views_are_ten_people_by_five_angles_by_twenty_frames(views):
    counts = views.truth.groupby(["person", "yaw_deg"]).size()
    assert counts.tolist() == [20] * 50
    assert set(views.yaw) == {-90, -45, 0, 45, 90}
    assert {image.shape for image in views.images} == {(120, 160, 3)}
    assert datasets.load("a-other-person").person in views.person
    assert datasets.load("a-unseen").person not in views.person


def test_picking_views_keeps_pictures_and_labels_together(views):
    chosen = views[(views.person == "a02") & (views.yaw == 45)]
    assert len(chosen) == 20
    np.testing.assert_array_equal(chosen.images[0], views.images[160])


def test_takes_go_from_near_frontal_to_about_profile():
    people, strangers = datasets.takes(), datasets.takes(strangers=True)
    assert [list(takes) for takes in people.values()] == [[1, 2, 3, 4]] * 18
    assert len(strangers) == 6 and not strangers.keys() & people.keys()
    for takes in (people | strangers).values():
        for take in takes.values():
            assert 133 <= len(take) <= 199
            assert 0.5 < abs(take.yaw[0]) < 6 and 80 < take.yaw[-1] < 95
    assert people["b01"][1].overhead is None


def test_truth_is_empty_while_the_person_is_away():
    away = np.isnan(datasets.load("room-return").yaw)
    assert np.count_nonzero(np.diff(away)) == 2 and not away[0] and away.sum() > 30


@pytest.mark.parametrize("name", TRACKING)
def test_paper_a_tracks_its_videos(paper_a, name):
    recording = datasets.load(name)
    assert np.abs(track(recording.clip, model=paper_a).yaw - recording.yaw).mean() < 10


@pytest.mark.parametrize("name", ["a-blond", "a-white-hair", "a-bald"])
def test_paper_a_fails_without_dark_hair(paper_a, name):
    recording = datasets.load(name)
    yaw = paper_a.predict(paper_a.respond(paper_a.samples(recording.clip)))
    assert np.abs(yaw - recording.yaw).mean() > 20


def test_responses_peak_at_their_own_view_and_fall_away_as_in_figure_3(paper_a, views):
    responses = unit_length(paper_a.train_responses)
    means = np.array([responses[views.yaw == view].mean(axis=0) for view in paper_a.angles])
    np.testing.assert_allclose(means, means[::-1, ::-1], atol=0.02)
    for k, curve in enumerate(means.T):
        assert (np.diff(curve[max(k - 2, 0) : k + 1]) > 0).all()
        assert (np.diff(curve[k : k + 3]) < 0).all()
        assert curve.argmax() == k


@pytest.mark.parametrize("name", TRACKING)
def test_the_overhead_markers_give_true_yaw_within_a_degree(name):
    recording = datasets.load(name)
    heading, pitch = np.radians([overhead_yaw(recording.overhead), recording.truth.pitch_deg])
    yaw = np.degrees(np.arcsin(np.sin(heading) * np.cos(pitch)))  # the markers see no pitch
    np.testing.assert_allclose(yaw, recording.yaw, atol=1)


def test_the_head_finder_finds_the_rendered_heads():
    finder, rng, found = HeadFinder(), np.random.default_rng(0), []
    for name in datasets.names():
        recording = datasets.load(name)
        for k in rng.choice(np.flatnonzero(~np.isnan(recording.yaw)), 2):
            heads = finder.find(recording.clip[int(k)])
            found.append(any(head.box.gap(Box(*recording.boxes[k])) < 0.4 for head in heads))
    assert np.mean(found) >= 0.97


def test_mistakes_name_the_remedy(tmp_path):
    with pytest.raises(InputError, match=r"nobody.*names\(\)"):
        datasets.load("nobody")
    with pytest.raises(InputError, match="tracking, unusual"):
        datasets.names("faces")
    with pytest.raises(InputError, match="holds Person01"):
        datasets.pointing04(tmp_path)


def test_pointing04_is_read_from_either_spelling_of_its_names(tmp_path):
    (tmp_path / "Personne03").mkdir()
    for name in "personne03246+0-15.jpg", "person03160+15+90.jpg", "personne03246+0-15.txt":
        (tmp_path / "Personne03" / name).touch()
    truth = datasets.pointing04(tmp_path, level=False).truth.drop(columns="file")
    assert truth.to_numpy().tolist() == [["p03", 1, 90, 15], ["p03", 2, -15, 0]]
    assert datasets.pointing04(tmp_path).yaw.tolist() == [-15]


def test_pointing04_has_the_shapes_of_the_bundled_sets(outside):
    views = datasets.pointing04(outside / "pointing04")
    assert len(views) == 15 * 2 * 13 and views[:1].images[0].shape == (288, 384, 3)
    take = datasets.pointing04_takes(outside / "pointing04")["p15"][2]
    assert take.yaw.tolist() == [0, 15, 30, 45, 60, 75, 90] and len(take.clip) == 7
