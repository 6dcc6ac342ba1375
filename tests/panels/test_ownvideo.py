import numpy as np
import pandas as pd
import pytest

import workbench as wb
from tests.panels.driving import click, move, move_every_control
from workbench import datasets
from workbench.media.output import write_video
from workbench.panels.ownvideo import OwnVideo
from workbench.plots.annotate import annotated


@pytest.fixture(scope="module")
def turn(tmp_path_factory):
    """Two seconds of a turn in a room, which end on a blank frame, and their labels."""
    room, path = datasets.load("room"), tmp_path_factory.mktemp("own") / "$my$ turn.mp4"
    frames = [frame[::2, ::2] for frame in room.clip[:60:3]]
    write_video(path, [*frames, 0 * frames[0]], fps=10)
    pd.DataFrame({"frame": range(20), "yaw_deg": room.yaw[:60:3]}).to_csv(path.with_suffix(".csv"))
    return path


@pytest.fixture
def panel(turn, tmp_path):
    return OwnVideo(turn, turn.with_suffix(".csv"), folder=tmp_path)


def test_every_control_changes_the_picture(panel):
    move_every_control(panel, skip=("path", "upload"))
    click(panel, panel.line.axes, 1.2, 0)
    assert panel["frame"] == 12 and "mean error" in panel.readout


def test_zero_here_makes_this_frame_zero_and_shifts_the_rest(panel):
    before = panel.track.yaw
    panel.set(frame=15, zero=-20)
    move(panel.controls["here"])
    np.testing.assert_allclose(panel.track.yaw, before - before[15], atol=0.051)
    panel.set(frame=20)
    move(panel.controls["here"])
    assert "no face" in panel.screen.error and panel["zero"] == round(before[15], 1)


def test_what_is_saved_is_what_is_shown_and_replaces_nothing(panel, turn, tmp_path):
    (mine := tmp_path / "$my$ turn-yaw.csv").write_text("mine")
    panel.set(eta=1e-6, ahead=False, zero=12.5)
    for name in ("csv", "model", "video"):
        move(panel.controls[name])
        assert panel.readout.startswith("Saved") and not panel.screen.error
    assert mine.read_text() == "mine"
    saved = pd.read_csv(tmp_path / "$my$ turn-yaw-2.csv")
    np.testing.assert_allclose(saved["yaw_deg"], panel.track.yaw, atol=1e-6)
    again = wb.track(turn, model=tmp_path / "$my$ turn-model.npz")
    np.testing.assert_array_equal(again.yaw, panel.track.yaw)
    video = wb.open_clip(tmp_path / "$my$ turn-yaw.mp4")
    np.testing.assert_allclose(video.times, panel.clip.times, atol=1e-3)
    shown, plain = panel.picture.image.astype(int), panel.clip[0]
    assert np.square(video[0] - shown).mean() < np.square(plain - shown).mean() / 4


def test_a_typed_path_opens_without_the_old_labels_and_zero(panel, tmp_path):
    for file in datasets.views().files[:3]:
        (tmp_path / file.name).write_bytes(file.read_bytes())
    panel.set(frame=19, zero=30)
    panel.controls["path"].value = f' "{tmp_path}" '
    assert not panel.screen.error and panel.readout.startswith("a01_")
    assert (len(panel.track), len(panel.controls["frame"].times)) == (3, 3)
    assert panel.truth is None and panel["zero"] == panel["frame"] == 0


def test_a_wrong_path_shows_one_line_and_the_clip_stays(panel):
    panel.controls["path"].value = "missing.mp4"
    assert panel.screen.error == "missing.mp4: no such file or folder; check the path"
    move(panel.controls["frame"])
    assert not panel.screen.error and len(panel.track) == 21


@pytest.mark.parametrize("yaw, x", [(90, 270), (-45, 345), (0, 320)])
def test_the_gauge_points_where_the_nose_does(yaw, x):
    frame = np.zeros((480, 640, 3), np.uint8)
    below_the_box = annotated(frame, (320, 200, 100), yaw)[257, :, 0]
    assert np.flatnonzero(below_the_box).mean() == pytest.approx(x, abs=1) and not frame.any()
