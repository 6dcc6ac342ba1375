"""Files that earlier releases saved, from rendered people, must give the answers that they gave."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import workbench as wb
from workbench import datasets
from workbench.gallery import find_faces
from workbench.provenance import settings
from workbench.rotation import PAPER
from workbench.tracking.methods import choose_model
from workbench.tracking.saved import load_model

RELEASED = Path(__file__).with_name("released")
EXPECTED = json.loads((RELEASED / "expected.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", [name for name in EXPECTED if name.endswith(".npz")])
def test_a_model_gives_its_yaw_before_and_after_saving_again(name, tmp_path):
    clip, model = datasets.load(EXPECTED[name]["clip"]).source, load_model(RELEASED / name)
    track = wb.track(clip, model=model)
    close = 2 if name.endswith("-1.npz") else 0.5  # Format 1 was fitted to an older network.
    assert np.abs(track.raw[::10] - EXPECTED[name]["raw_every_10th_frame"]).mean() < close
    model.save(tmp_path / name)
    np.testing.assert_array_equal(wb.track(clip, model=tmp_path / name).yaw, track.yaw)


def test_a_turn_model_of_format_1_keeps_its_stages_and_settings():
    model = choose_model(None, RELEASED / "turn-1.npz")
    assert settings(model) == settings(PAPER.tuned(window=35, jumps=0.02)) != settings(PAPER)


@pytest.mark.parametrize("file", ["gallery-1.db", "gallery-2.db", "gallery-3.db"])
def test_an_older_gallery_keeps_its_people_before_and_after_a_change(file, tmp_path):
    gallery, expected = wb.Gallery(shutil.copy(RELEASED / file, tmp_path)), EXPECTED[file]
    assert gallery.names == sorted(filter(None, expected.values()))
    visitors = {name: find_faces(datasets.load(name).source) for name in expected}
    assert {name: gallery.identify(faces).name for name, faces in visitors.items()} == expected
    assert gallery.path.read_bytes() == (RELEASED / file).read_bytes()
    gallery.enroll("new", datasets.load("b06-1").source)
    assert {name: gallery.identify(faces).name for name, faces in visitors.items()} == expected
