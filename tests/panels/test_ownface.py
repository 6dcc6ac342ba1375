import re
from copy import copy
from itertools import pairwise

import cv2
import numpy as np
import pytest

import workbench as wb
from tests.panels.browser import CHROMIUM, FAKE_CAMERA
from workbench import datasets, panels
from workbench.heads.finder import head_finder
from workbench.tracking.saved import load_model
from workbench.yaw.edges import edge_crop
from workbench.yaw.scores import mean_error
from workbench.yaw.stages import grey_pixels

# The frames in which she turns to both sides and back. After them she looks up and down.
LEVEL_TURN = {"fadg0-head": 195, "fadg0-head2": 215}


def sit(panel, frames, fps):
    """Show frames until the templates are made."""
    for number, frame in enumerate(frames):
        panel.see(frame, number / fps)
        if panel.model:
            break
    panel.refresh()
    return panel


@pytest.fixture(scope="module")
def seated():
    return sit(panels.OwnFace(), datasets.load("a-training").clip, 15)


def test_the_guide_asks_for_each_view_in_turn_and_then_tracks():
    panel, said = panels.OwnFace(), []
    for number, frame in enumerate(datasets.load("room").clip[::2]):
        panel.see(frame, number / 15)
        said.append(panel.update()[:11])
    steps = [f"Step {number} of 4" for number in (1, 2, 3, 4)]
    assert list(dict.fromkeys(said))[:5] == [*steps, "Your templa"]
    assert panel.model.crop is head_finder and "supplies the box" in panel.warnings[0]


def test_before_a_white_wall_the_papers_own_crop_is_used(seated):
    assert seated.model.crop is edge_crop and not seated.screen.warning
    other = datasets.load("a-same-person")
    yaw = wb.track(other.clip, model=seated.model).yaw
    assert np.isfinite(yaw).mean() > 0.9 and mean_error(yaw, other.yaw) < 10


def test_shoulders_before_a_white_wall_are_not_taken_for_the_head():
    frames = [
        np.pad(frame, [(0, 80), (0, 0), (0, 0)], "edge")
        for frame in datasets.load("a-training").clip[:260]
    ]
    for frame in frames:
        frame[125:, 10:150] = 60
    assert edge_crop(frames[0])
    assert sit(panels.OwnFace(), frames, 15).model.crop is head_finder


def test_a_head_that_turns_one_way_or_none_gets_no_model(tmp_path):
    panel = sit(panels.OwnFace(folder=tmp_path), datasets.load("a-training").clip[:130], 15)
    assert panel.model is None and panel.readout.startswith("Step 3")
    assert sit(panel, [np.full((120, 160, 3), 200, np.uint8)], 15).readout.startswith("No head")
    panel.controls["save"].click()
    assert "record the five views first" in panel.screen.error and not list(tmp_path.iterdir())


def test_the_model_is_saved_under_a_new_name_and_can_be_forgotten(tmp_path):
    (tmp_path / "my-face.npz").write_text("mine")
    panel = sit(panels.OwnFace(folder=tmp_path), datasets.load("a-training").clip, 15)
    panel.controls["save"].click()
    assert load_model(tmp_path / "my-face-2.npz").responds_like(panel.model)
    assert (tmp_path / "my-face.npz").read_text() == "mine"
    panel.controls["again"].click()
    assert panel.model is None and panel.readout.startswith("Step 1")


def test_stages_of_ones_own_make_and_match_the_templates(seated):
    def brightest(samples, yaw, angles):
        return [samples[np.abs(yaw - angle) < 7.5].max(axis=0) for angle in angles]

    given = seated.model.fit_views(datasets.views()[::20]).tuned(make_templates=brightest)
    panel = sit(panels.OwnFace(given), datasets.load("a-training").clip, 15)
    assert panel.model.templates.mean() > seated.model.templates.mean() + 5


@pytest.mark.parametrize(("one", "other"), [list(LEVEL_TURN), list(LEVEL_TURN)[::-1]])
def test_templates_of_a_real_face_track_it_on_another_day(outside, one, other):
    def level_turn(day):
        return wb.open_clip(outside / f"vidtimit/{day}.mp4")[: LEVEL_TURN[day]]

    panel, frames, yaw = sit(panels.OwnFace(), level_turn(one), 25), level_turn(other), []
    assert panel.model.sample is grey_pixels and "supplies the box" in panel.screen.warning
    panel.see(None, 0)
    for number, frame in enumerate(frames):
        panel.see(frame, number / 25)
        yaw.append(panel.estimate.yaw)
    answered, error = np.isfinite(yaw).mean(), mean_error(yaw, wb.track(frames, fps=25).yaw)
    print(f"{answered:.1%} answered, {error:.1f} degrees from the default")  # for pytest -s
    assert answered >= 0.95 and error <= 9


def test_a_turn_before_the_browsers_camera_is_recorded_and_then_tracked(lab, tmp_path):
    film = tmp_path / "turn.mjpeg"  # Chromium plays it in a loop, at 30 frames a second
    frames = datasets.load("room").clip
    film.write_bytes(b"".join(cv2.imencode(".jpg", f[..., ::-1])[1].tobytes() for f in frames))
    flags = [*FAKE_CAMERA, f"--use-file-for-fake-video-capture={film}"]
    chromium = lab.page.context.browser.browser_type
    with chromium.launch(executable_path=CHROMIUM, args=flags) as browser:
        filmed = copy(lab)
        filmed.page = browser.new_page()
        filmed.page.set_default_timeout(120_000)
        page = filmed.run("from workbench import panels\npanels.OwnFace()")
        page.get_by_role("button", name="Start the camera").click()
        page.get_by_text(re.compile("Step [23] of 4")).wait_for()
        page.get_by_text(re.compile(r"Your templates read \+[3-9]\d°")).wait_for()
        page.get_by_text("supplies the box").wait_for()
        page.get_by_role("button", name="Save model").click()
        page.get_by_text("saved my-face.npz").wait_for()
    assert np.ptp(load_model(lab.folder / "my-face.npz").angles) > 100


def guided(yaw):
    """What the panel says as a rendered person is shown at each of these angles."""
    video, panel, said = datasets.load("a-training"), panels.OwnFace(), []
    frames = list(video.clip)
    for number, angle in enumerate(yaw):
        panel.see(frames[np.abs(video.yaw - angle).argmin()], number / 15)
        said.append(panel.update())
    return panel, said


def path(*corners):
    """Angles that go from each corner to the next, a degree a frame."""
    legs = (np.linspace(a, b, abs(b - a) + 5) for a, b in pairwise(corners))
    return np.concatenate(list(legs))


def test_someone_who_turns_30_degrees_is_told_to_turn_further():
    _, said = guided(path(0, 0, 30, 30, 0))
    assert said[-1].startswith("Step 2 of 4: turn further to your right: 40°")


def test_the_guide_waits_for_the_head_to_come_back_and_never_goes_back_a_step():
    yaw = np.concatenate([path(0, 0, 60, 20), np.full(6, 88), path(20, -60, 0, 0)])
    panel, said = guided(yaw)
    steps = [int(words[5]) for words in said if words.startswith("Step")]
    assert steps == sorted(steps) and set(steps) == {1, 2, 3, 4} and panel.model
    assert not any("your left" in words for words in said[: len(path(0, 0, 60))])
    panel.see(None, 0)
    assert "steps" not in panel.update()


def test_a_slow_turn_gives_a_model_that_keeps_up_with_a_quick_turn():
    panel = sit(panels.OwnFace(), datasets.load("a-training").clip, 5)
    other = datasets.load("a-same-person")
    track = wb.track(other.clip[::2], model=panel.model, fps=30)
    assert mean_error(track.yaw, other.yaw[::2]) <= mean_error(track.raw, other.yaw[::2]) < 10


def test_no_picture_from_the_camera_is_in_what_a_notebook_saves(seated):
    seated.see(None, 0)  # The camera is off, and the five templates are still on show.
    seated.refresh()
    data, _ = seated.still()
    kept = cv2.imdecode(np.frombuffer(data["image/jpeg"], np.uint8), cv2.IMREAD_COLOR)
    assert len(kept) < 60  # one line of text
    assert seated.screen.get_state()["picture"] == panels.OwnFace().screen.picture


def test_a_model_with_a_students_own_stage_has_no_save_button():
    mine = wb.default_model("templates").tuned(filter=lambda z, times: z)
    assert "save" not in panels.OwnFace(mine).controls
