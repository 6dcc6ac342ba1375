from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import workbench as wb
from tests.panels.driving import click, move, move_every_control, press
from workbench import datasets
from workbench.media.output import write_video
from workbench.panels.ownvideo import OwnVideo
from workbench.panels.scrubber import Scrubber
from workbench.plots.heads import annotated, head_lines
from workbench.results import NOBODY
from workbench.yaw.boxes import Box, Head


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
    click(panel, panel.yaw.axes, 1.2, 0)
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
    for name in ("csv", "save", "video"):
        move(panel.controls[name])
        assert panel.readout.startswith("Saved") and not panel.screen.error
    assert mine.read_text() == "mine"
    saved = pd.read_csv(tmp_path / "$my$ turn-yaw-2.csv")
    np.testing.assert_allclose(saved["yaw_deg"], panel.track.yaw, atol=1e-6)
    again = wb.track(turn, model=tmp_path / "$my$ turn-model.npz")
    np.testing.assert_array_equal(again.yaw, panel.track.yaw)
    video = wb.open_clip(tmp_path / "$my$ turn-yaw.mp4")
    np.testing.assert_allclose(video.times, panel.clip.times, atol=1e-3)
    shown, plain = annotated(panel.clip[0], panel.track[0]).astype(int), panel.clip[0]
    assert np.square(video[0] - shown).mean() < np.square(plain - shown).mean() / 4


def test_a_cancelled_save_leaves_no_file_and_can_be_done_again(panel, tmp_path):
    def interrupt(change):
        if change.new == "Saving: 48%":
            press(panel.screen, "cancel")

    panel.screen.observe(interrupt, "progress")
    move(panel.controls["video"])
    assert "Stopped" in panel.screen.error and not list(tmp_path.iterdir())
    panel.screen.unobserve(interrupt, "progress")
    move(panel.controls["video"])
    assert len(wb.open_clip(*tmp_path.iterdir())) == 21 and not panel.screen.error


def test_opening_a_clip_shows_how_far_it_is_tracked(panel, turn):
    shown = []
    panel.screen.observe(lambda change: shown.append(change.new), "progress")
    panel.open(turn)
    assert "Tracking: 48%" in shown


def test_a_part_is_shown_with_its_own_frames_and_labels(panel, turn):
    part = Scrubber(turn, turn.with_suffix(".csv"), track=wb.track(turn, start=0.5, end=1.5))
    click(part, part.yaw.axes, 1.2, 0)
    assert part["frame"] == 7 and "frame 12 of the file" in part.readout
    np.testing.assert_array_equal(part.view.picture.image, panel.clip[12])
    np.testing.assert_array_equal(part.truth, panel.truth[5:15])


def test_a_typed_path_opens_without_the_old_labels_and_zero(panel, tmp_path):
    for file in datasets.views().files[:3]:
        (tmp_path / file.name).write_bytes(file.read_bytes())
    panel.set(frame=19, zero=30)
    press(panel.controls["path"], f' "{tmp_path}" ')
    assert not panel.screen.error and panel.readout.startswith("a01_")
    assert (len(panel.track), len(panel.controls["frame"].times)) == (3, 3)
    assert panel.truth is None and panel["zero"] == panel["frame"] == 0


def test_a_wrong_path_shows_one_line_and_the_clip_stays(panel):
    press(panel.controls["path"], "missing.mp4")
    assert panel.screen.error == "missing.mp4: no such file or folder; check the path"
    move(panel.controls["frame"])
    assert not panel.screen.error and len(panel.track) == 21


@pytest.mark.parametrize(
    ("angles", "axis", "tip"),
    [
        ({"yaw": 90}, 3, (250, 200)),  # the nose, to the picture's left
        ({"pitch": 90}, 3, (320, 130)),  # the nose, up
        ({"roll": 90}, 2, (250, 200)),  # the crown, anticlockwise
    ],
)
def test_the_axes_point_where_the_head_does(angles, axis, tip):
    level = replace(NOBODY, yaw=0, pitch=0, roll=0, head=Head(Box(320, 200, 100)))
    assert head_lines(replace(level, **angles))[axis][:, 1] == pytest.approx(tip, abs=0.01)


def test_a_zero_moves_neither_the_axes_nor_the_rule_near_profile():
    plain = wb.track(datasets.load("gestures").source)
    zeroed = plain.refiltered(plain.model.tuned(zero=69))
    np.testing.assert_allclose(*(np.hstack(head_lines(each[40])) for each in (plain, zeroed)), 1e-3)
    pd.testing.assert_frame_equal(plain.events(), zeroed.events(), atol=1e-3)


def test_a_panel_whose_cell_was_run_again_hands_over_to_the_new_one(turn, tmp_path, monkeypatch):
    def made_in(cell, run, source):
        monkeypatch.setattr("workbench.panels.ownvideo._running_cell", lambda: (cell, run))
        return OwnVideo(source, folder=tmp_path)

    photo = datasets.views().files[0]
    old, new, other = made_in("a", 1, turn), made_in("a", 2, photo), made_in("b", 3, photo)
    assert (old.on_screen, new.on_screen, other.on_screen) == (new, new, other)
    old.open(turn)
    assert new.clip.name == turn.name
