"""Ordinary, long and many files. Add --hour to compare an hour of 720p with six minutes."""

import os
import shutil
import subprocess
import sys
import time
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np

from tests.benchmarks.table import heading, row
from tests.media.resaving import WAYS, compare
from tests.media.videos import repeat, save
from workbench.media.clips import open_clip
from workbench.tracking.pipelines import track

WORKBENCH = [sys.executable, "-m", "workbench"]
DECODE = """import av, sys
container = av.open(sys.argv[1])
container.streams.video[0].thread_type = "AUTO"
for frame in container.decode(video=0): pass"""
# A child's peak starts from its parent's, so a small process stands between.
PEAK = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""


def seconds(*command, runs=1):
    """The least wall time of a whole command, start-up included."""
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True)
        times.append(time.perf_counter() - start)
    return min(times)


def cost(video):
    """Seconds, peak megabytes and megabytes of CSV for `workbench track`."""
    output, start = video.with_suffix(".csv"), time.perf_counter()
    command = [sys.executable, "-c", PEAK, *WORKBENCH, "track", video, "-o", output]
    peak = int(subprocess.run(command, check=True, capture_output=True).stdout)
    megabytes = peak / 1e6 * (1 if sys.platform == "darwin" else 1024)
    return time.perf_counter() - start, megabytes, output.stat().st_size / 1e6


def filmed(frames, path, size, megabits):
    """Four seconds of turning out and back, enlarged, with sensor noise, at a camera's bit rate."""
    noise = np.random.default_rng(0).integers(0, 6, (size[1] + 120, size[0], 3), dtype=np.uint8)
    side = round(size[1] * frames[0].shape[1] / frames[0].shape[0])
    margin = (size[0] - side) // 2

    def enlarged():
        for i, frame in enumerate(frames[20:80] + frames[80:20:-1]):
            frame = cv2.resize(frame, (side, size[1]))
            frame = cv2.copyMakeBorder(frame, 0, 0, margin, margin, cv2.BORDER_REPLICATE)
            yield cv2.add(frame, noise[i * 37 % 120 :][: size[1]])

    options = {"preset": "superfast", "x264-params": f"bitrate={megabits * 1000:.0f}"}
    return save(path, enlarged(), fps=30, options=options)


def parts_and_copies(short, long):
    """`long` is an hour of `short`, which lasts four seconds."""
    track(short, end=0.1)
    for label, video, start in ("four seconds", short, 2), ("an hour", long, 3598):
        before = time.process_time()
        track(video, start=start)
        row(f"Tracking the last two seconds of {label}", time.process_time() - before, " CPU s")
    command = [*WORKBENCH, "track", long, "--start", "1800", "--end", "1820"]
    row("`workbench track` on 20 seconds from the middle of that hour", seconds(*command), " s")
    row("The same with `--video`", seconds(*command, "--video", long.with_stem("copy")), " s")


def main(folder):
    source = Path(os.environ["WORKBENCH_DATA"]) / "vidtimit/fadg0-head.mp4"
    frames = list(islice(open_clip(source), 200))
    original = track(frames, fps=25)
    heading("A real head turn saved again: mean difference in yaw")
    for way in WAYS:
        difference, answered = compare(way, frames, 25, original, folder)
        goal = 4 if way.startswith("grey") else 2
        row(f"{way} ({answered:.0%} answered)", difference, "°", at_most=goal)

    heading("Speed and memory of whole commands")
    row("`workbench --help`", seconds(*WORKBENCH, "--help", runs=5), " s", at_most=0.3)

    full = repeat(filmed(frames, folder / "1080.mp4", (1920, 1080), 10), folder / "full.mp4", 30)
    decoding = seconds(sys.executable, "-c", DECODE, full)
    row("Decoding two minutes of 1080p H.264 at 10 Mbit/s, every core", decoding, " s")
    row("`workbench track` over that", seconds(*WORKBENCH, "track", full) / decoding, "×", 1.5)

    part = filmed(frames, folder / "720.mp4", (1280, 720), 2)
    minutes = 60 if "--hour" in sys.argv else 6
    short, long = (
        cost(repeat(part, folder / "a.mp4", round(15 * m))) for m in (minutes / 10, minutes)
    )
    lengths = f"{minutes} minutes of 720p against {minutes / 10:g}"
    row(f"Peak memory for {minutes} minutes of 720p", long[1], " MB")
    row(f"Extra memory, {lengths}", long[1] - short[1], " MB", at_most=round(50 + long[2]))
    row(f"Time, {lengths}", long[0] / short[0], "×", at_most=11)

    parts_and_copies(part, repeat(part, folder / "a.mp4", 900))

    batch = [repeat(part, folder / "0.mp4", 15)]
    batch += [shutil.copy(batch[0], folder / f"{i}.mp4") for i in range(1, 6)]
    one, two = (
        seconds(*WORKBENCH, "track", *batch, "-o", folder / n, "--workers", n) for n in "12"
    )
    row("Throughput of two workers over one, six one-minute videos", one / two, "×", at_least=1.6)

    small = save(
        folder / "480.mp4", frames + frames[:50], size=(720, 480), options={"preset": "fast"}
    )
    start = time.perf_counter()
    length = len(clip := open_clip(repeat(small, folder / "ten.mp4", 60)))
    row("Opening and listing ten minutes of 720x480", time.perf_counter() - start, " s")
    waits = []
    for number in [length - 1, *np.random.default_rng(0).integers(0, length, 30)]:
        start = time.perf_counter()
        clip[number]
        waits.append(1000 * (time.perf_counter() - start))
    row("Slowest seek in it, key frames 250 apart", max(waits), " ms", at_most=200)
    row("Median seek", np.median(waits), " ms")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(scratch))
