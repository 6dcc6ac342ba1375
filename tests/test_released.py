"""Files that release 0.1.0 saved, from rendered people, must give the answers that they gave."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import workbench as wb
from workbench import datasets

RELEASED = Path(__file__).with_name("released")
EXPECTED = json.loads((RELEASED / "expected.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", ["tuned-1.npz", "trained-1.npz", "templates-1.npz"])
def test_a_model_of_format_1_gives_its_yaw_before_and_after_saving_again(name, tmp_path):
    clip, model = datasets.load(EXPECTED[name]["clip"]).source, wb.YawModel.load(RELEASED / name)
    track = wb.track(clip, model=model)
    assert np.abs(track.raw[::10] - EXPECTED[name]["raw_every_10th_frame"]).mean() < 2
    model.save(tmp_path / name)
    np.testing.assert_array_equal(
        track.refiltered(wb.YawModel.load(tmp_path / name)).yaw, track.yaw
    )


def test_a_gallery_of_format_1_keeps_its_people(tmp_path):
    gallery = wb.Gallery(shutil.copy(RELEASED / "gallery-1.db", tmp_path))
    expected = EXPECTED["gallery-1.db"]
    assert gallery.names == sorted(filter(None, expected.values()))
    assert {
        name: gallery.identify(datasets.load(name).source).name for name in expected
    } == expected
