"""The labels describe the pictures."""

import numpy as np
import pandas as pd
import pytest

pytest.importorskip("moderngl", reason="needs the render dependency group")

from data.render import cast, sets
from data.render.figure import Figure
from data.render.geometry import Part, rotation
from data.render.people import Outfit
from data.render.portrait import skin_map
from data.render.scenery import lamps
from data.render.shots import Pose, face_box, shoot
from data.render.stream import samples
from data.render.studio import Camera
from workbench import datasets


def test_the_stream_repeats_from_its_seed_and_never_holds_a_bundled_person():
    first, again, other = (list(samples(seed, 4, 64, views=2)) for seed in (0, 0, 1))
    for a, b in zip(first, again, strict=True):
        np.testing.assert_array_equal(a.image, b.image)
        x, y, size = a.box
        assert a.image[int(y), int(x), 3] == 255 and a.image[..., 3].min() == 0
        assert size == pytest.approx(64 / 2.2)
    people = {sample.person for sample in first + other}
    assert len(people) == 4
    assert min(people) > max(cast.person(name).seed for name in cast.NAMES)


@pytest.mark.parametrize("head", [(0, 0, 0), (60, 20, -30), (-100, -35, 10)])
def test_a_point_on_the_head_is_drawn_where_the_pose_puts_it(head):
    person, nose = cast.person("a01"), np.array([0.3, 0.2, 1.0])
    figure, camera = Figure(person, Outfit(0, (90, 90, 90))), Camera(200, 160, 400)
    corners = 0.06 * np.vstack([np.eye(3), -np.eye(3)])
    faces = np.array([(x, y, z) for x in (0, 3) for y in (1, 4) for z in (2, 5)])
    figure.parts, figure.express = [Part("solid", nose + corners, faces)], lambda units: None
    pose = Pose(rotation(*head), rotation(15, 5), np.array([1.0, 0, -10]))
    alpha = shoot(figure, pose, lamps(person), camera)[..., 3]
    drawn = [np.average(axis + 0.5, weights=alpha) for axis in np.indices(alpha.shape)]
    x, y, z = pose.centre + rotation(np.degrees(np.arctan(0.1))) @ pose.head @ nose
    np.testing.assert_allclose(drawn, [80 + 400 * y / z, 100 - 400 * x / z], atol=0.3)
    assert face_box(figure, pose, camera)[:2] == (140, 80)


@pytest.mark.parametrize("name", ["b03-4", "s02-1"])
def test_the_generator_still_makes_the_bundled_takes(name):
    recording = datasets.load(name)
    scene = sets.take_scene(name, recording.person)
    truth = scene.truth()
    pd.testing.assert_frame_equal(truth, recording.truth[truth.columns], atol=0.011)
    face = np.s_[170:310, 290:430]
    assert np.abs(next(scene.frames()).astype(int) - recording.clip[0])[face].mean() < 5


def test_the_landmarks_lie_on_the_face_in_their_order():
    for sample in samples(0, 8, 96, views=2, turn=20, tilt=0.2):
        x, y = sample.landmarks.T
        assert (sample.image[y.astype(int), x.astype(int), 3] == 255).all()
        assert x[0] < x[1] and x[3] < x[4]
        assert y[:2].mean() < y[2] < y[3:].mean()
        np.testing.assert_allclose(sample.landmarks.mean(0), sample.box[:2], atol=0.15 * 96 / 2.2)


def test_a_portrait_is_painted_where_its_landmarks_say():
    points = np.array([[70, 80], [130, 80], [100, 115], [76, 146], [124, 146]], float)
    photo = np.full((200, 200, 3), 200, np.uint8)
    photo[105:125, 90:110] = 0  # a black nose
    skins = [skin_map(photo, points)]
    plain, painted = (next(samples(0, 1, 128, turn=30, tilt=0, portraits=s)) for s in ([], skins))
    x, y = painted.landmarks[2].astype(int)
    assert painted.image[y, x, 0] < 0.6 * plain.image[y, x, 0]
