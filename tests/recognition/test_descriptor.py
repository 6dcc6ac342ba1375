from dataclasses import replace

import numpy as np
import pytest

from workbench import datasets
from workbench.errors import InputError
from workbench.gallery import find_faces
from workbench.heads.boxes import Box, crop, to_grey
from workbench.recognition import descriptor
from workbench.recognition.descriptor import Recogniser, Strangers, clues, default_recogniser
from workbench.recognition.features import straighten


@pytest.fixture(scope="module")
def faces():
    return find_faces(datasets.load("b01-1").source)[::3]


def likeness(first, second):
    return np.vecdot(default_recogniser().describe(first), default_recogniser().describe(second))


def test_a_mirrored_view_at_the_opposite_yaw_is_the_same_view(faces):
    mirrored = replace(faces, angles=-faces.angles, crops=faces.crops[:, :, ::-1].copy())
    assert likeness(faces, mirrored) == pytest.approx(1, abs=1e-3)


def test_dim_coloured_light_from_one_side_changes_little(faces):
    light = np.linspace(0.3, 0.8, faces.crops.shape[2])[:, None] * [1, 0.8, 0.6]
    assert likeness(faces, replace(faces, crops=(faces.crops * light).astype(np.uint8))).min() > 0.7


def test_the_aligner_finds_most_of_a_shift(faces):
    picture, yaw, aligner = faces.crops[0], abs(faces.angles[0]), default_recogniser().aligner
    shifted = crop(picture, Box(56 - 4, 56 + 4, 112), 112)  # by 0.05 of the face box
    change = (clues(shifted, yaw) - clues(picture, yaw)) @ aligner
    assert change[:2] == pytest.approx([0.05, -0.05], abs=0.025)


def test_a_blank_crop_gives_no_nan(faces):
    assert np.isfinite(default_recogniser().describe(replace(faces, crops=0 * faces.crops))).all()


def test_the_file_round_trips_and_another_format_is_refused(faces, tmp_path, monkeypatch):
    default_recogniser().save(tmp_path / "r.npz")
    loaded = Recogniser.load(tmp_path / "r.npz")
    assert np.array_equal(loaded.describe(faces), default_recogniser().describe(faces))
    monkeypatch.setattr(descriptor, "FORMAT", 2)
    with pytest.raises(InputError, match="another release"):
        Recogniser.load(tmp_path / "r.npz")


def test_straightening_with_no_correction_cuts_out_the_face_box(faces):
    picture = faces.crops[0]
    expected = np.sqrt(to_grey(crop(picture, Box(56, 56, 80), 64)).astype(float))
    assert np.corrcoef(straighten(picture, 5).ravel(), expected.ravel())[0, 1] > 0.99


@pytest.mark.parametrize("part", ["aligner", "means", "nuisance", "damping"])
def test_the_name_depends_on_every_array_that_makes_a_descriptor(part):
    changed = getattr(default_recogniser(), part).copy()
    changed.flat[-1] += 1
    assert replace(default_recogniser(), **{part: changed}).name != default_recogniser().name


def test_the_name_depends_on_the_features_and_not_on_the_strangers(monkeypatch):
    name = default_recogniser().name
    assert replace(default_recogniser(), strangers=Strangers(0, 1, 1)).name == name
    monkeypatch.setattr(descriptor, "SETTINGS", (48, *descriptor.SETTINGS[1:]))
    assert replace(default_recogniser()).name != name


def test_one_view_is_described_as_it_is_among_many(faces):
    alone = default_recogniser().descriptor(faces.crops[2], faces.angles[2])
    assert alone == pytest.approx(default_recogniser().describe(faces)[2], abs=1e-5)


def test_the_strangers_two_deviations_are_told_apart():
    random = np.random.default_rng(0)
    pairs = [random.normal(0.1, 0.03) + random.normal(0, 0.05, 7) for _ in range(2000)]
    assert Strangers.of(pairs) == pytest.approx((0.1, 0.03, 0.05), abs=0.002)
