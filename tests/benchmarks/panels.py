"""How quickly the panels answer, in real JupyterLab in Chromium.

python -m tests.benchmarks.panels [PANEL... | Lessons]

A time runs from a key press on the control to the first animation frame after the new picture is
decoded. The peer is the same panel's code under `ipywidgets.interact`, which makes the figure anew
with pyplot at each step and shows it inline, as is usual there. It keeps the panel's caches.
The rotation tuner is timed once it has solved its other window lengths in the background.

A lesson's time runs from a second Run All until its first panel has appeared and has drawn the
answer to one step of a control. It waits for the cells below it.
"""

import re
import shutil
import sys
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import ipywidgets
import nbformat
import numpy as np

from tests.benchmarks.table import heading, row
from tests.notebooks.refresh import ROOT
from tests.panels.browser import jupyterlab
from workbench import datasets
from workbench.evaluation.takes import faces_of
from workbench.panels.cropping import BlueScreen, EdgeCropper
from workbench.panels.door import Door
from workbench.panels.events import EventFinder
from workbench.panels.motion import ToyHead
from workbench.panels.openset import OpenSetTest
from workbench.panels.ownvideo import OwnVideo
from workbench.panels.recognition import RecognitionTest
from workbench.panels.rotation import RotationTuner
from workbench.panels.scrubber import Scrubber
from workbench.panels.stresses import StressTest
from workbench.panels.sweeps import SweepMap
from workbench.panels.templates import TemplateBrowser
from workbench.panels.tuners import FilterTuner, RBFNTuner
from workbench.plots import style
from workbench.tracking.methods import default_model

TAKE = "b01-1"  # 720x480 at 30 frames a second
END_TO_END = {"risk", "step", "EventFinder"}  # where a single step may change no pixel
EVENTS = ["turn", "shake", "nod", "speed"]
STRESSES = ["shift_right", "shift_up", "pitch", "roll", "spotlight", "noise"]


def paper_a():
    video = datasets.load("a-training")
    return video.clip, video.yaw, default_model("templates")


@cache
def faces():
    return faces_of(datasets.takes())


def patch_follower():
    """Lesson 6's panel, which runs the function that the lesson defines."""
    names = {}
    for cell in nbformat.read(ROOT / "notebooks/06_rotation.ipynb", 4).cells:
        if cell.cell_type == "code" and "follower" not in names:
            exec(cell.source, names)
    return names["follower"]


def rotation_tuner():
    panel = RotationTuner(datasets.load(TAKE).clip, frame=40)
    panel.solve_every_length()
    return panel


def sweep_map():
    videos = map(datasets.load, datasets.names("tracking"))
    grid = {"eta": np.geomspace(1e-8, 1e-3, 12), "beta": np.linspace(0, 0.88, 12)}
    return SweepMap(videos, "templates", **grid)


# How to make each panel, and its tuning sliders.
PANELS = {
    "EdgeCropper": (lambda: EdgeCropper(*paper_a()[::2]), ["factor"]),
    "BlueScreen": (lambda: BlueScreen(datasets.load(TAKE).clip), ["deviations"]),
    "TemplateBrowser": (lambda: TemplateBrowser(datasets.views()), ["person", "view", "pixels"]),
    "RBFNTuner": (lambda: RBFNTuner(*paper_a()), ["bases", "spread"]),
    "FilterTuner": (lambda: FilterTuner(*paper_a()), ["eta", "beta"]),
    "StressTest": (lambda: StressTest(default_model("templates")), STRESSES),
    "PatchFollower": (patch_follower, ["later", "radius", "step"]),
    "ToyHead": (ToyHead, ["turn", "noise", "seed", "distance"]),
    "RotationTuner": (rotation_tuner, ["window"]),
    "RecognitionTest": (lambda: RecognitionTest(faces()), ["test"]),
    "OpenSetTest": (lambda: OpenSetTest(faces()), ["threshold"]),
    "Door": (lambda: Door(faces()), ["turned", "risk"]),
    "SweepMap": (sweep_map, ["eta", "beta"]),
    "EventFinder": (lambda: EventFinder(datasets.load("gestures").clip), EVENTS),
    "OwnVideo": (lambda: OwnVideo(datasets.load("room").clip), ["eta", "zero"]),
}


def marked(name, kind):
    """In the kernel: a panel whose sliders the browser can find by their classes."""
    make, sliders = PANELS[name]
    panel = make()
    for slider in sliders:
        panel.controls[slider].add_class(f"{kind}-{name}-{slider}")
    return panel


def under_interact(name):
    """In the kernel: the same controls, computation and figure, the usual way."""
    import matplotlib.pyplot as plt

    panel = marked(name, "peer")
    panel.refresh, panel.moving = lambda: None, lambda artist, *_: artist

    def draw(**_):
        with plt.rc_context(style.STYLE):
            panel.build(plt.figure(figsize=(style.WIDTH, panel.height), layout="constrained"))
            print(panel.update())
            plt.show()

    ipywidgets.interact(draw, **{slider: panel.controls[slider] for slider in PANELS[name][1]})


def ten_minutes(path="long.mp4"):
    """In the kernel: a scrubber on one take, repeated for ten minutes."""
    take = datasets.load(TAKE)
    copies = int(600 * take.clip.fps / len(take)) + 1
    with av.open(path, "w") as long:
        for copy in range(copies):
            with av.open(take.source) as short:
                source = short.streams.video[0]
                stream = long.streams.video[0] if copy else long.add_stream_from_template(source)
                shift = round(copy * len(take) / take.clip.fps / source.time_base)
                for packet in (packet for packet in short.demux(source) if packet.size):
                    packet.pts, packet.dts = packet.pts + shift, packet.dts + shift
                    packet.stream = stream
                    long.mux(packet)
    return Scrubber(path)


HELPERS = """() => {
  window.sleep = (ms) => new Promise((done) => setTimeout(done, ms));
  window.pixels = (box) => box.querySelector("canvas")?.toDataURL() ?? box.querySelector("img").src;
  window.timed = async (box, act) => {
    await sleep(120);
    const canvas = box.querySelector("canvas"), before = pixels(box);
    const shown = new Promise((done) => {
      if (canvas) return canvas.addEventListener("drawn", done, { once: true });
      const watch = new MutationObserver(() => {
        const image = box.querySelector("img");
        if (image && image.src !== before) watch.disconnect(), image.decode().then(done);
      });
      watch.observe(box, { childList: true, subtree: true });
    });
    const start = performance.now();
    act();
    const late = await Promise.race([shown, sleep(20000).then(() => "late")]) === "late";
    if (late) throw `no picture: ${box.dataset.state ?? "under interact"}, ${box.innerText}`;
    canvas?.getContext("2d").getImageData(0, 0, 1, 1);  // a canvas may put off decoding until read
    await new Promise(requestAnimationFrame);
    const time = performance.now() - start;
    if (pixels(box) === before) throw "the picture did not change";
    return time;
  };
}"""
SLIDE = """async (slider, [steps, wide]) => {
  const box = slider.closest(".wb-panel, .widget-interact"), times = [];
  const handle = slider.querySelector(".noUi-handle");
  box.scrollIntoView();
  let key = "ArrowRight";
  while (times.length < steps) {
    if (handle.ariaValueNow === handle.ariaValueMax) key = "ArrowLeft";
    if (handle.ariaValueNow === handle.ariaValueMin) key = "ArrowRight";
    if (wide) key = handle.ariaValueNow === handle.ariaValueMax ? "Home" : "End";
    times.push(await timed(box, () => handle.dispatchEvent(new KeyboardEvent("keydown", { key }))));
  }
  return times;
}"""
PLAY = """async (box) => {
  const times = [], range = box.querySelector("input");
  box.scrollIntoView();
  await sleep(1000);
  box.querySelector("canvas").addEventListener("drawn", () => times.push(performance.now()));
  box.querySelector("button").click();
  while (range.value !== range.max) await sleep(500);
  await sleep(500);
  return [times, Number(range.max)];
}"""
SEEK = """async (box, places) => {
  const range = box.querySelector("input"), times = [];
  box.scrollIntoView();
  for (const place of places) {
    times.push(await timed(box, () => {
      range.value = Math.round(place * range.max);
      range.dispatchEvent(new Event("input"));
    }));
  }
  return times;
}"""
FIRST_ANSWER = """async () => {
  const old = [...document.querySelectorAll(".wb-panel")], start = performance.now();
  const finished = jupyterapp.commands.execute("notebook:run-all-cells");
  const isNew = (panel) => panel.dataset.state && !old.includes(panel);
  let box;
  while (!(box = [...document.querySelectorAll(".wb-panel")].find(isNew))) await sleep(10);
  box.scrollIntoView();
  const canvas = box.querySelector("canvas"), handle = box.querySelector(".noUi-handle");
  while (Math.abs(canvas.width - canvas.clientWidth) > 1) await sleep(10);
  const drawn = new Promise((done) => canvas.addEventListener("drawn", done));
  const next = box.querySelector("[title^='Next frame']");
  const key = handle?.ariaValueNow === handle?.ariaValueMax ? "ArrowLeft" : "ArrowRight";
  if (next) next.click();
  else handle.dispatchEvent(new KeyboardEvent("keydown", { key }));
  await drawn;
  await new Promise(requestAnimationFrame);
  const time = performance.now() - start;
  await finished;
  return time / 1000;
}"""
SETUP = f"""import sys; sys.path.insert(0, {str(Path(__file__).parents[2])!r})
from tests.benchmarks.panels import *"""


def sliders(lab, names):
    heading("Panels: median from a key press to changed pixels (rendered people)")
    cells = [(f"marked({name!r}, 'ours')", f"under_interact({name!r})") for name in names]
    page = lab.run(SETUP, *sum(cells, ()))
    page.locator(".widget-interact img").nth(len(names) - 1).wait_for()
    page.wait_for_timeout(2000)
    page.evaluate(HELPERS)
    for name in names:
        for slider in PANELS[name][1]:
            wide = not END_TO_END.isdisjoint([name, slider])
            ours = np.median(page.locator(f".ours-{name}-{slider}").evaluate(SLIDE, [10, wide]))
            peer = np.median(page.locator(f".peer-{name}-{slider}").evaluate(SLIDE, [4, wide]))
            row(f"{name}, {slider}", ours, " ms", at_most=50)
            row(f"{name}, {slider}: speed-up on interact's {peer:.0f} ms", peer / ours, at_least=4)


def playback(lab):
    heading("The scrubber at 720x480 (rendered people)")
    page = lab.run(SETUP, f"Scrubber(datasets.load({TAKE!r}).clip)", "ten_minutes()")
    page.locator(".wb-screen canvas").nth(1).wait_for()
    page.evaluate(HELPERS)
    short, long = page.locator(".wb-panel").all()
    times, frames = short.evaluate(PLAY)
    seconds, fps = (times[-1] - times[0]) / 1000, datasets.load(TAKE).clip.fps
    row("Playback's speed, over the clip's own", (frames - 1) / fps / seconds, at_least=0.98)
    row(
        f"Frames shown of a clip at {fps:.0f} a second", 100 * len(times) / frames, "%", at_least=95
    )
    seeks = long.evaluate(SEEK, np.random.default_rng(0).random(25).tolist())
    row("A seek in a ten-minute clip, median", np.median(seeks), " ms")
    row("A seek in a ten-minute clip, slowest of 25", max(seeks), " ms", at_most=200)


def lessons(lab):
    heading("Lessons: from Run All on a warm kernel to the first panel's answer")
    shutil.copytree(ROOT / "notebooks", lab.folder, dirs_exist_ok=True)
    for path in sorted(lab.folder.glob("[01]*.ipynb")):
        if re.search(r"panels\.(?!Webcam)[A-Z]", path.read_text(encoding="utf-8")):
            page = lab.open(path.name)
            page.locator(".wb-panel[data-state=live]").first.wait_for()
            page.evaluate(HELPERS)
            row(path.stem, page.evaluate(FIRST_ANSWER), " s")
            lab.session("shutdown()")


if __name__ == "__main__":
    chosen = sys.argv[1:] or [*PANELS, "Scrubber", "Lessons"]
    with TemporaryDirectory() as folder, jupyterlab(Path(folder)) as lab:
        if names := [name for name in chosen if name not in ("Scrubber", "Lessons")]:
            sliders(lab, names)
        if "Scrubber" in chosen:
            playback(lab)
        if "Lessons" in chosen:
            lessons(lab)
