"""The shipped networks, on rendered people whose poses are exact, and on a few real ones."""

import av
import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from workbench import datasets
from workbench.heads.finder import HeadFinder
from workbench.heads.follow import Follower
from workbench.media.clips import open_clip
from workbench.media.resources import shipped
from workbench.results import yaw_of
from workbench.yaw.boxes import Box


@pytest.fixture(scope="module")
def finder():
    return HeadFinder()


@pytest.fixture(scope="module")
def room():
    return datasets.load("room")


def degrees_between(a, b):
    return np.degrees(Rotation.from_matrix(a.T @ b).magnitude())


@given(st.floats(-170, 170))
def test_a_level_heads_yaw_goes_on_past_profile(yaw):
    nose = Rotation.from_euler("y", -yaw, degrees=True).apply([0, 0, 1])
    assert yaw_of(nose) == pytest.approx(yaw, abs=1e-6)


@given(st.floats(-180, 180))
def test_yaw_does_not_jump_as_a_leaning_head_passes_profile(lean):
    x, y = np.cos(np.radians(lean)), np.sin(np.radians(lean))
    assert abs(yaw_of(np.array([x, y, 1e-3])) - yaw_of(np.array([x, y, -1e-3]))) < 0.2


def test_the_box_and_the_yaw_are_the_true_ones(finder, room):
    errors = []
    for k in range(0, len(room.yaw), 25):
        (head,) = finder.find(room.clip[k])
        assert head.box.gap(Box(*room.boxes[k])) < 0.2
        errors.append(abs(yaw_of(head.rotation[:, 2]) - room.yaw[k]))
    assert np.mean(errors) < 4


@pytest.mark.parametrize("lean", [30, 90, -90, 135, 180])
def test_a_turned_picture_gives_the_same_head_turned(finder, room, lean):
    frame = room.clip[40]
    (upright,) = finder.find(frame)
    turn = cv2.getRotationMatrix2D(upright.box[:2], lean, 1)
    (head,) = finder.find(cv2.warpAffine(frame, turn, frame.shape[1::-1]))
    expected = Rotation.from_euler("z", lean, degrees=True).as_matrix() @ upright.rotation
    assert degrees_between(head.rotation, expected) < 4
    landmarks = upright.landmarks @ turn[:, :2].T + turn[:, 2]
    np.testing.assert_allclose(head.landmarks, landmarks, atol=0.04 * head.box.size)


def test_the_landmarks_come_in_order_from_the_pictures_left(finder, room):
    x, y = finder.find(room.clip[20])[0].landmarks.T
    assert x[0] < x[2] < x[1] and x[3] < x[2] < x[4]
    assert y[:2].max() < y[2] < y[3:].min()


def test_a_face_that_fills_the_picture_is_found(finder, room):
    x, y, size = room.boxes[20].astype(int)
    face = room.clip[20][y - size // 2 : y + size // 2, x - size // 3 : x + size // 3]
    assert len(finder.find(face)) == 1


def test_a_mask_is_a_face(finder, room):
    frame, (x, y, size) = room.clip[20].copy(), room.boxes[20]
    cv2.ellipse(frame, ((x, y + 0.22 * size), (0.75 * size, 0.58 * size), 0), (190, 215, 235), -1)
    (head,) = finder.find(frame)
    assert head.box.gap(Box(x, y, size)) < 0.2


@pytest.mark.parametrize("shape", [(1, 1), (5, 900), (900, 14), (30, 30, 3), (480, 640)])
def test_blank_and_noisy_pictures_of_any_shape_have_no_head(finder, shape):
    noise = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    for picture in noise, 0 * noise:
        assert finder.find(picture) == []
        assert Follower(finder).update(picture, 0) == {}


def test_a_fractal_has_no_head(finder):
    follower = Follower(finder)
    with av.open("mandelbrot", format="lavfi") as source:
        for k, frame in zip(range(60), source.decode(video=0), strict=False):
            assert follower.update(frame.to_ndarray(format="rgb24"), k / 25) == {}


def test_a_half_covered_face_is_seldom_confidently_wrong(finder, outside):
    clear, covered, wrong = Follower(finder), Follower(finder), 0
    for time, frame in open_clip(outside / "vidtimit/fadg0-head.mp4").stream(grey=True):
        (truth,) = clear.update(frame, time).values()
        frame = frame.copy()
        frame[90:280, 150:260] = 162 if time > 0.2 else frame[90:280, 150:260]
        for head in covered.update(frame, time).values():
            error = yaw_of(head.rotation[:, 2]) - yaw_of(truth.rotation[:, 2])
            wrong += head.confidence > 0.8 and abs(error) > 20
    assert wrong <= 5


def test_opencv_gives_the_same_heads_where_onnx_runtime_has_no_wheels(monkeypatch):
    image = datasets.load("room").clip[45]
    usual = HeadFinder()(image)
    monkeypatch.setattr("workbench.heads.network.find_spec", lambda name: None)
    finder = HeadFinder(shipped("data/models") / ".." / "models")  # another name loads it afresh
    assert finder.inspector.session is None
    np.testing.assert_allclose(finder(image).rotation, usual.rotation, atol=1e-3)
