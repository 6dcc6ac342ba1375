import re

import cv2
import numpy as np
import pytest

from workbench import Gallery, datasets, open_clip
from workbench.panels.capture import Upload, new_file
from workbench.panels.webcam import Webcam


def tell(widget, data=b"", **message):
    """Send what the browser would, and return the error in the answer."""
    answers = []
    widget.send = answers.append
    widget._handle_custom_msg({"id": 7, **message}, [memoryview(data)])
    assert [answer["id"] for answer in answers] == [7]
    return answers[0]["error"]


def upload(widget, name, data, size=None):
    for start in range(0, len(data), 5000):
        assert not tell(widget, data[start : start + 5000], kind="part", start=start)
    return tell(widget, kind="file", name=name, size=size or len(data))


def test_a_new_file_never_takes_an_old_ones_name_and_goes_if_it_fails(tmp_path):
    (tmp_path / "a.csv").write_text("mine")
    (tmp_path / "a-2.csv").mkdir()
    with new_file(tmp_path / "a.csv") as path:
        assert path.name == "a-3.csv"
    with pytest.raises(KeyboardInterrupt), new_file(tmp_path / "a.csv"):
        raise KeyboardInterrupt
    assert sorted(file.name for file in tmp_path.iterdir()) == ["a-2.csv", "a-3.csv", "a.csv"]
    assert (tmp_path / "a.csv").read_text() == "mine"


def test_an_upload_arrives_whole_and_in_its_folder(tmp_path):
    arrived, data = [], np.random.default_rng(0).bytes(12_345)
    widget = Upload(tmp_path / "in", arrived.append)
    tell(widget, b"the start of an abandoned upload", kind="part", start=0)
    assert not upload(widget, "../a.mp4", data) and not upload(widget, "a.mp4", data[::-1])
    assert arrived == [tmp_path / "in/a.mp4", tmp_path / "in/a-2.mp4"]
    assert [path.read_bytes() for path in arrived] == [data, data[::-1]]


@pytest.mark.parametrize("data, size", [(b"", 0), (b"half", 8)])
def test_a_broken_upload_says_so_and_leaves_nothing(tmp_path, data, size):
    assert "try again" in upload(Upload(tmp_path, pytest.fail), "a.mp4", data, size)
    assert not list(tmp_path.iterdir())


def test_live_yaw_follows_the_camera_and_nothing_stays_when_it_stops(tmp_path):
    room, panel = datasets.load("room"), Webcam(folder=tmp_path)
    camera, off = panel.controls["camera"], panel.screen.picture
    numbers = range(0, 45, 3)
    for number in numbers:
        jpeg = cv2.imencode(".jpg", room.clip[number][..., ::-1])[1].tobytes()
        assert not tell(camera, jpeg, kind="frame", time=50 + room.clip.times[number])
    assert np.abs(panel.lines[0].get_ydata() - room.yaw[numbers]).mean() < 12
    assert np.abs(panel.image.astype(int) - room.clip[number]).mean() < 4  # RGB, and not mirrored
    assert panel.readout.startswith("yaw +") and not panel.screen.error
    tell(camera, kind="off")
    assert panel.screen.picture == off and not list(tmp_path.iterdir())


def test_the_browser_records_a_turn_that_opens_in_the_other_panel(anywhere):
    lab = anywhere
    page = lab.run(
        "from workbench import datasets\n"
        "from workbench.panels.ownvideo import OwnVideo\n"
        "from workbench.panels.webcam import Webcam\n"
        "video = OwnVideo(datasets.load('room').clip[0]); video",
        "Webcam(then=video.open)",
    )
    (lab.folder / "turn.webm").write_text("an earlier recording")
    page.get_by_role("button", name="Start the camera").click()
    page.get_by_text("The camera is off").wait_for(state="hidden")
    page.get_by_role("button", name="Record a turn").click()
    page.get_by_text(re.compile(r"Recording: \d+ s, ([5-9]\d|\d{3,}) kB")).wait_for()
    page.get_by_role("button", name="Stop and save").click()
    page.get_by_text("saved turn-2.webm").wait_for()
    page.get_by_role("button", name="Stop the camera").click()
    page.get_by_text("The camera is off").wait_for()

    clip = open_clip(lab.folder / "turn-2.webm")
    assert clip[0].shape == (480, 640, 3) and len(clip) > 5 and (clip[0] != clip[-1]).any()
    assert (lab.folder / "turn.webm").read_text() == "an earlier recording"
    page.get_by_text(re.compile(rf"answers for \d+ of {len(clip)} frames")).wait_for()

    # An upload larger than one of Jupyter's messages may be.
    data = (other := datasets.load("a-pitch")).source.read_bytes()
    data += (11 << 20).to_bytes(4) + b"free" + bytes((11 << 20) - 8)
    file = {"name": "large.mp4", "mimeType": "video/mp4", "buffer": data}
    page.locator(".wb-capture input").set_input_files(file)
    page.get_by_text(re.compile(rf"answers for \d+ of {len(other)} frames")).wait_for()
    assert (lab.folder / "large.mp4").read_bytes() == data


def test_enroll_acts_on_the_panel_on_screen_after_its_cell_is_run_again(lab):
    page = lab.run(
        "import workbench as wb\n"
        "from workbench import datasets, panels\n"
        "photos = iter(datasets.views().files[40::100])",
        "video = panels.OwnVideo(next(photos)); video",
        "panels.Reception(wb.Gallery('people.db'), video)",
    )
    page.get_by_text("0 enrolled").wait_for()
    page.locator(".jp-Cell").nth(1).locator(".jp-InputPrompt").click()
    page.keyboard.press("Control+Enter")
    page.get_by_text(re.compile("^a02_")).wait_for()
    page.get_by_placeholder("A name").fill("Ada")
    page.get_by_role("button", name="Enroll").click()
    page.get_by_text(re.compile("Added 1 views of Ada from a02_")).wait_for()
    assert Gallery(lab.folder / "people.db").names == ["Ada"]
    page.get_by_role("button", name="Undo").click()
    page.get_by_text("0 enrolled").wait_for()
