"""The labels describe the pictures."""

import numpy as np
import pandas as pd
import pytest

pytest.importorskip("moderngl", reason="needs the render dependency group")

from data.render import cast, sets
from data.render.figure import Figure
from data.render.geometry import Part, rotation
from data.render.people import Outfit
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
