"""A panel says so whenever its kernel will not answer, and loses nothing."""

import base64
import re

import cv2
import nbformat
import numpy as np
import pytest
from playwright.sync_api import expect

from workbench import datasets, open_clip

# `hold()` keeps the kernel busy for as long as the test keeps a file named "hold".
HOLD = """import os, time
from workbench import datasets, panels

def hold():
    while os.path.exists("hold"):
        time.sleep(0.02)
"""
# A picture whose grey level is the frame's number, so that a saved copy can be told by its pixels.
SHADE = """import numpy as np
from workbench.panels.base import Panel
from workbench.panels.controls import Player, slider

class Shade(Panel):
    height = 1
    presses = 0

    def __init__(self):
        frame, press = Player(np.arange(201) / 30), self.button("Press", self.press)
        super().__init__(frame=frame, x=slider("x", 0.0, 0, 1, 0.1), press=press)

    def build(self, figure):
        self.shown = self.picture(figure.subplots(), np.zeros((1, 1)))

    def press(self):
        self.presses += 1

    def update(self):
        self.shown.image = np.full((1, 1), self["frame"])
        return f"shade {self['frame']}, x is {self['x']}, pressed {self.presses} times"

from tqdm.auto import tqdm
list(tqdm(range(3), leave=False))  # It leaves a widget too, as tracking a clip does.
Shade()"""
PLOT = """import matplotlib.pyplot as plt
plt.plot([0, 1])
print("plotting")
hold()
print(len(plt.get_fignums()), "figure is still open")
plt.close()"""
KERNEL = "jupyterapp.shell.currentWidget.sessionContext.session.kernel"


@pytest.fixture
def hold(request):
    """The file that `hold()` waits on."""
    name = "anywhere" if "anywhere" in request.fixturenames else "lab"
    file = request.getfixturevalue(name).folder / "hold"
    yield file
    file.unlink(missing_ok=True)


def decoded(text):
    return cv2.imdecode(np.frombuffer(base64.b64decode(text), np.uint8), cv2.IMREAD_COLOR)


def shades_in(path):
    """The grey level in the middle of each picture of a saved notebook."""
    outputs = [out for cell in nbformat.read(path, 4).cells for out in cell.outputs]
    files = [out.data["image/jpeg"] for out in outputs if "image/jpeg" in out.get("data", {})]
    return [int(p[len(p) * 2 // 3, p.shape[1] // 2, 0]) for p in map(decoded, files)]


def cut_the_connection(page):
    """As when the network goes: the socket breaks, and no new one can be opened."""
    page.evaluate(f"{KERNEL}.serverSettings.wsUrl += 'nowhere/'")
    page.evaluate(f"{KERNEL}._ws.onclose({{code: 1006}})")


def mend_the_connection(page):
    settings = page.evaluate_handle(f"{KERNEL}.serverSettings")
    page.evaluate("s => (s.wsUrl = s.wsUrl.replace('nowhere/', ''))", settings)
    page.evaluate(f"{KERNEL}.reconnect()")


def test_a_panel_through_the_life_of_its_kernel(anywhere, hold):
    hold.touch()
    anywhere.visit(anywhere.write(HOLD, SHADE, PLOT))
    anywhere.start_all()
    page = anywhere.page
    readout, status = page.locator(".wb-screen output"), page.locator(".wb-screen > div")
    last_output = page.locator(".jp-Cell").last.locator(".jp-OutputArea")
    note, still = page.locator(".wb-asleep"), page.locator(".jp-OutputArea img")

    # While a cell runs, a decimal slider waits visibly, and no button can act on the old value.
    expect(readout).to_be_visible()
    expect(note).to_be_hidden()
    expect(still).to_be_hidden()
    expect(last_output).to_contain_text("plotting")
    for _ in range(2):
        page.locator(".noUi-handle").press("ArrowRight")
    expect(status).to_be_visible()
    expect(page.locator(".wb-controls > button:not([inert])")).to_have_count(0)
    hold.unlink()
    expect(readout).to_contain_text("x is 0.2")
    expect(page.locator(".widget-readout")).to_have_text("0.2")
    page.get_by_role("button", name="Press").click()
    expect(readout).to_contain_text("x is 0.2, pressed 1 times")
    expect(status).to_be_hidden()
    expect(last_output).to_contain_text("1 figure is still open")

    # Ctrl+S in the player saves the last picture, and no other.
    page.locator(".wb-player input").fill("149")
    page.get_by_title("Next frame").click()
    page.keyboard.press("ArrowRight")
    expect(readout).to_contain_text("shade 151")
    path = anywhere.folder / anywhere.name
    for _ in range(120):
        page.keyboard.press("Control+s")
        page.wait_for_timeout(1000)
        if shades_in(path) == [151]:
            break
    assert shades_in(path) == [151]

    # After a reload, the saved picture stands in for the panel, and so cannot fall behind it.
    anywhere.visit(anywhere.name)
    expect(still).to_be_visible()
    expect(page.locator(".noUi-handle").filter(visible=True)).to_have_count(0)
    anywhere.run_all()

    # With no answer from the kernel, the panel says so, and nothing can be saved from it.
    expect(readout).to_contain_text("x is 0.0")
    anywhere.session("restartKernel()")
    page.locator(".noUi-handle").press("ArrowRight")
    expect(status).to_contain_text("Waiting for the kernel")
    expect(status).to_be_visible()
    expect(page.locator(".wb-controls > button:not([inert])")).to_have_count(0)
    page.evaluate("jupyterapp.commands.execute('docmanager:save')")

    anywhere.session("shutdown()")
    anywhere.visit(anywhere.name)
    errors = page.get_by_text("model not found")
    expect(errors).to_have_count(2)
    expect(errors.filter(visible=True)).to_have_count(0)
    expect(still).to_be_visible()
    expect(note).to_be_visible()
    anywhere.run_all()
    page.locator(".wb-panel[data-state=live] .noUi-handle").press("ArrowRight")
    expect(readout).to_contain_text("x is 0.1")
    expect(still).to_be_hidden()


@pytest.fixture(scope="module")
def own(lab):
    """Lesson 8's two panels, with a model whose every frame waits on `hold()`."""
    return lab.run(
        HOLD + "import workbench as wb\n"
        "paper = wb.default_model('templates')\n"
        "model = paper.tuned(crop=lambda image: hold() or paper.crop(image))",
        "video = panels.OwnVideo(datasets.load('a-roll').source, model=model); video",
        "panels.Webcam(then=video.open, model=paper, folder='turns')",
    )


def test_tracking_can_be_cancelled_and_enter_tries_again(own, lab, hold):
    video, other = own.locator(".wb-panel").first, datasets.load("a-pitch")
    path, error = video.get_by_placeholder("Path of a video"), video.locator("pre")
    before = video.locator("output").inner_text()
    path.fill("later.mp4")
    path.press("Enter")
    expect(error).to_contain_text("no such file")
    (lab.folder / "later.mp4").write_bytes(other.source.read_bytes())

    hold.touch()
    cancel = video.get_by_role("button", name="Cancel")
    path.press("Enter")
    expect(video.locator(".wb-screen > div")).to_contain_text("Tracking: ")
    cancel.click()
    own.wait_for_timeout(1000)
    hold.unlink()
    expect(error).to_contain_text("Stopped before the end")
    expect(cancel).to_be_hidden()
    path.press("Enter")
    expect(error).to_be_empty()
    expect(video.locator("output")).not_to_have_text(before)


def test_a_slider_waits_visibly_while_the_connection_is_lost(own):
    video = own.locator(".wb-panel").first
    expect(video).to_have_attribute("data-state", "live")
    cut_the_connection(own)
    video.locator(".noUi-handle").last.press("End")
    expect(video).to_have_attribute("data-state", "waiting")
    mend_the_connection(own)
    expect(video).to_have_attribute("data-state", "live")
    expect(video.locator("output")).to_contain_text(re.compile(r"^yaw −\d{2,3}\."))


def test_the_frame_number_fits_a_narrow_window(own):
    wide = own.viewport_size
    own.set_viewport_size({"width": 800, "height": 700})
    fits = """() => {
      const [panel, clock] = [".wb-panel", ".wb-player span"].map((s) => document.querySelector(s));
      const right = (element) => element.getBoundingClientRect().right;
      return panel.clientWidth < 500 && right(clock) <= right(panel);
    }"""
    own.wait_for_function(fits)
    own.set_viewport_size(wide)


def test_a_recording_outlives_the_connection_and_the_kernel(own, lab, tmp_path):
    webcam = own.locator(".wb-panel").last

    def press(name):
        webcam.get_by_role("button", name=name).click()

    def record():
        press("Record a turn")
        webcam.get_by_text(re.compile(r"Recording: \d+ s, ([5-9]\d|\d{3,}) kB")).wait_for()

    press("Start the camera")
    webcam.get_by_text("The camera is off").wait_for(state="hidden")
    record()
    cut_the_connection(own)
    press("Stop and save")
    press("Stop sending")
    webcam.get_by_text("did not finish").wait_for()
    mend_the_connection(own)
    press("Send again")
    webcam.get_by_text("saved turn.webm").wait_for()
    assert len(open_clip(lab.folder / "turns/turn.webm")) > 5

    # The fake camera's frames are green. Neither panel may keep one, live or from the recording.
    own.wait_for_timeout(2000)
    for still in own.locator(".jp-OutputArea img").all():
        kept = decoded(still.get_attribute("src").partition(",")[2])
        assert len(kept) < 100 and np.ptp(kept, axis=2).mean() < 10

    record()
    lab.session("shutdown()")
    press("Stop and save")
    with own.expect_download() as download:
        webcam.get_by_text("Download turn.webm").click()
    download.value.save_as(tmp_path / "turn.webm")
    assert len(open_clip(tmp_path / "turn.webm")) > 5
