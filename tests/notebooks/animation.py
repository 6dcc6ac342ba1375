"""Film five panels in real JupyterLab, for the top of the README.

python -m tests.notebooks.animation
"""

from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

from tests.panels.browser import jupyterlab

SIZE = (864, 600)
CELLS = [
    """import numpy as np
from workbench import datasets, default_model, panels
room, video, take, talk = map(datasets.load, ["room", "a-training", "b02-1", "gestures"])
paper, grid = default_model("templates"), dict(eta=np.logspace(-8, -3, 11), beta=np.arange(10) / 10)
""",
    "panels.Scrubber(room.clip, room.yaw)",
    "panels.FilterTuner(video.clip, video.yaw, paper)",
    "panels.RotationTuner(take.clip, take.yaw)",
    "panels.SweepMap(video, model=paper, **grid)",
    "panels.EventFinder(talk.clip)",
]
CENTRE = "box => box.scrollIntoView({block: 'center'})"
WATCH = """box => {
  const canvas = box.querySelector("canvas");
  window.drawn = false;
  canvas.addEventListener("drawn", () => (window.drawn = true), { once: true });
}"""


def film(panel, move, places):
    """A picture of the panel after `move(place)` for each place, all in one palette."""
    pictures = []
    for place in places:
        panel.evaluate(WATCH)
        move(place)
        panel.page.wait_for_function("window.drawn")
        shot = Image.open(BytesIO(panel.page.screenshot(clip=panel.bounding_box())))
        sheet = Image.new("RGB", SIZE, "white")
        sheet.paste(shot, (0, (SIZE[1] - shot.height) // 2))
        now = np.array(sheet)
        if pictures:  # Leave alone what only flickers, so that the file stays small.
            same = np.abs(now.astype(int) - pictures[-1]).max(axis=2) < 14
            now[same] = pictures[-1][same]
        pictures.append(now)
    palette = Image.fromarray(np.vstack(pictures[::8])).quantize(255, Image.Quantize.MAXCOVERAGE, 3)
    return [
        Image.fromarray(p).quantize(palette=palette, dither=Image.Dither.NONE) for p in pictures
    ]


def play(panel, frames):
    panel.evaluate(CENTRE)
    return film(panel, lambda frame: panel.locator(".wb-player input").fill(str(frame)), frames)


def drag(panel, shares):
    """Drag the panel's first slider to these shares of its length."""
    panel.evaluate(CENTRE)
    panel.locator(".noUi-handle").first.hover()
    panel.page.mouse.down()
    box = panel.locator(".noUi-base").first.bounding_box()
    places = [(box["x"] + share * box["width"], box["y"]) for share in shares]
    pictures = film(panel, lambda place: panel.page.mouse.move(*place), places)
    panel.page.mouse.up()
    return pictures


def click(panel, shares):
    """Click the panel's picture at these shares of its width and height."""
    panel.evaluate(CENTRE)
    box = panel.locator("canvas").bounding_box()
    places = (np.array(shares) * (box["width"], box["height"]) + (box["x"], box["y"])).tolist()
    return film(panel, lambda place: panel.page.mouse.click(*place), places)


if __name__ == "__main__":
    with TemporaryDirectory() as folder, jupyterlab(Path(folder)) as lab:
        page = lab.run(*CELLS)
        page.locator(".wb-screen canvas").last.wait_for()
        page.add_style_tag(content="* { outline: none !important }")
        page.wait_for_timeout(3000)
        scrubber, filters, rotation, sweep, events = page.locator(".wb-panel").all()
        first, *rest = (
            *play(scrubber, range(20, 150, 4)),
            *drag(filters, np.linspace(0.95, 0.05, 22).tolist()),
            *play(rotation, range(10, 120, 5)),
            *[p for p in click(sweep, np.linspace((0.1, 0.1), (0.36, 0.45), 7)) for _ in range(3)],
            *play(events, range(410, 570, 5)),
        )
    path = Path(__file__).parents[2] / "docs/workbench.gif"
    first.save(path, save_all=True, append_images=rest, duration=120, loop=0, optimize=True)
    print(f"{path.name}: {path.stat().st_size // 1000} kB")
