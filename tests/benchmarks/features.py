"""Each feature by function, command and panel, on one real video and on it repeated 30 times."""

import os
import time
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import workbench as wb
from tests.benchmarks.files import WORKBENCH, seconds
from tests.media.videos import repeat
from workbench import panels
from workbench.evaluation.study import study

GRID = {"eta": np.logspace(-6, -1, 12), "beta": np.linspace(0, 0.9, 12)}


def times(video):
    """Wall seconds by feature. A panel's move is its work in Python, without the browser's."""
    found, out = {}, video.parents[1] / "out"

    def timed(name, work, repeats=1):
        start = time.perf_counter()
        results = [work(number) for number in range(repeats)]
        found[name] = (time.perf_counter() - start) / repeats
        return results[-1]

    def command(name, *arguments):
        found[f"`workbench {name}`"] = seconds(*WORKBENCH, *arguments)

    measured = timed("`wb.measure`", lambda _: wb.measure(video, video.with_suffix(".csv")))
    command("track", "track", video)
    command("track --start 10 --end 12", "track", video, "--start=10", "--end=12")
    command("track --video", "track", video, f"--video={out}.mkv")
    timed("`track.events`", lambda _: measured.track.events())
    command("track --events", "track", video, f"--events={out}.csv")
    finder = timed("`EventFinder`", lambda _: panels.EventFinder(video, track=measured.track))
    timed("`EventFinder`, a move", lambda n: finder.set(turn=20 + n), 10)
    timed("`wb.sweep`, 144 settings", lambda _: wb.sweep(measured, **GRID))
    explorer = timed("`SweepMap`", lambda _: panels.SweepMap(measured, **GRID))
    timed("`SweepMap`, a move", explorer.choose, 10)
    timed("`study` and its table", lambda _: study(video).table())
    command("report FOLDER", "report", video.parent, "-o", f"{out}-study.html")
    command("report VIDEO", "report", video, "-o", f"{out}.html")
    gallery = wb.Gallery(f"{out}.db")
    timed("`Gallery.enroll`", lambda _: gallery.enroll("someone", video))
    command("identify", "identify", gallery.path, video)
    return found


def copy_of(source, folder, copies):
    """A folder with the video repeated, and its labels."""
    folder.mkdir(parents=True)
    labels = np.tile(pd.read_csv(source.with_suffix(".csv"))["yaw_deg"], copies)
    pd.DataFrame({"yaw_deg": labels}).to_csv(folder / "video.csv", index_label="frame")
    return repeat(source, folder / "video.mp4", copies)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    source = Path(os.environ["WORKBENCH_DATA"]) / "biwi/11.mp4"
    panels.EventFinder(source)  # so that no figure includes the imports
    with TemporaryDirectory() as scratch:
        short, long = (times(copy_of(source, Path(scratch, f"{n}/in"), n)) for n in (1, 30))
    frames = len(wb.open_clip(source))
    print(f"| Seconds | {frames} frames | {30 * frames:,} frames |\n|---|---|---|")
    for name in short:
        print(f"| {name} | {short[name]:.3g} | {long[name]:.3g} |")
