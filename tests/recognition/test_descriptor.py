from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench import datasets
from workbench.errors import InputError
from workbench.gallery import find_faces
from workbench.recognition.align import PLACES, align, find_landmarks
from workbench.recognition.descriptor import Recogniser, Strangers, default_recogniser
from workbench.recognition.index import Described
from workbench.recognition.networks import BUILT_IN, file_of
from workbench.yaw.boxes import Box, crop
from workbench.yaw.templates import unit_length


@pytest.fixture(scope="module")
def faces():
    return find_faces(datasets.load("b01-1").source)[::3]


def likeness(first, second):
    one, other = (default_recogniser().describe(each).descriptors for each in (first, second))
    return np.vecdot(one, other)


def test_a_mirrored_view_at_the_opposite_yaw_is_the_same_view(faces):
    mirrored = replace(faces, angles=-faces.angles, crops=faces.crops[:, :, ::-1].copy())
    assert likeness(faces, mirrored).min() > 0.98  # the landmarks' places are not quite symmetric


def test_dim_coloured_light_from_one_side_changes_little(faces):
    light = np.linspace(0.3, 0.8, faces.crops.shape[2])[:, None] * [1, 0.8, 0.6]
    assert likeness(faces, replace(faces, crops=(faces.crops * light).astype(np.uint8))).min() > 0.7


def test_a_crop_that_is_shifted_larger_and_leaning_changes_little(faces):
    moved = np.array([crop(each, Box(62, 50, 100), 112, 10) for each in faces.crops])
    assert likeness(faces, replace(faces, crops=moved)).min() > 0.85


def test_a_blank_crop_gives_no_nan(faces):
    blank = replace(faces, crops=0 * faces.crops)
    assert np.isfinite(default_recogniser().describe(blank).descriptors).all()


def test_the_built_in_network_is_under_5_mb():
    assert file_of(BUILT_IN).stat().st_size < 5_000_000


@given(st.floats(-180, 180), st.floats(0.8, 1.6), st.floats(140, 160))
def test_aligning_brings_landmarks_to_their_places(degrees, scale, middle):
    turn = scale * np.exp(1j * np.radians(degrees))
    points = (PLACES - 56) @ [1, 1j] * turn + middle * (1 + 1j)
    y, x = np.mgrid[:300, :300] + 0.5
    spots = [np.exp(-(abs(x + 1j * y - point) ** 2) / 8) for point in points]
    landmarks = np.column_stack([points.real, points.imag])
    for spot, place in zip(spots, PLACES, strict=True):
        moments = cv2.moments(align(spot, landmarks))
        centre = np.array([moments["m10"], moments["m01"]]) / moments["m00"] + 0.5
        assert centre == pytest.approx(place, abs=0.1)


def test_a_network_is_fed_as_opencv_feeds_sface(faces):
    opencv = cv2.FaceRecognizerSF.create(str(file_of(BUILT_IN)), "")
    picture = cv2.copyMakeBorder(faces.crops[1], 40, 40, 40, 40, cv2.BORDER_REPLICATE)
    points = find_landmarks(faces.crops[1]) + 40 - 0.5  # OpenCV counts from a pixel's middle
    row = np.float32([[0, 0, 0, 0, *points.ravel(), 1]])
    face = opencv.alignCrop(picture[..., ::-1].copy(), row)
    assert np.abs(face[..., ::-1] - align(picture, points + 0.5).astype(int)).mean() < 0.1
    theirs = opencv.feature(face) + opencv.feature(cv2.flip(face, 1))
    ours = default_recogniser().descriptor(faces.crops[1], 0)
    assert ours == pytest.approx(unit_length(theirs[0]), abs=0.005)


def test_strangers_among_random_vectors_follow_fishers_formula():
    vectors = unit_length(np.random.default_rng(0).normal(size=(150, 1, 28)))
    strangers = Strangers.among(Described(np.zeros(1), each) for each in vectors)
    assert strangers == pytest.approx((0, 1 / np.sqrt(28 - 2)), abs=0.01)


def test_a_descriptor_that_tells_nobody_apart_is_refused():
    with pytest.raises(InputError, match="tells nobody apart"):
        Recogniser.of(lambda crop, yaw: [1, 2])
