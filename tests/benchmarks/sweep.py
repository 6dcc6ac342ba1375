"""A 12 x 12 sweep of eta and beta on the twelve BIWI videos, against release 0.1.0's plain loop.

WORKBENCH_DATA=... python -m tests.benchmarks.sweep

The release's own code is taken from git, and runs in another process with its own model. Each side
tracks the videos first, which is not timed. Times are CPU seconds on one thread. Ours is the whole
call of `wb.sweep`, with its five scores, and is the median of calls before and after the release's.
"""

import json
import os
import subprocess
import sys
import tarfile
import time
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from threadpoolctl import threadpool_limits

import workbench as wb
from tests.benchmarks.table import heading, row
from workbench.evaluation.choosing import held_out
from workbench.evaluation.sweeps import ERROR
from workbench.yaw.kalman import kalman_filter

RELEASE = "15bd1d7"
GRID = {"eta": np.geomspace(1e-6, 1e-1, 12).tolist(), "beta": np.linspace(0, 0.88, 12).tolist()}
# Our settings, and whether the release's filter is causal. It had only the paper's Kalman filter.
CASES = {
    "The default smoother": ({}, False),
    "The paper's causal filter": ({"filter": kalman_filter, "causal": True}, True),
    "The default filter, causal": ({"causal": True}, True),
}
PLAIN_LOOP = """
import itertools, json, sys, time
from pathlib import Path
import pandas as pd, pillow_heif
from threadpoolctl import threadpool_limits
sys.modules["pi_heif"] = pillow_heif  # the release used this library's smaller edition
import workbench as wb
from workbench.evaluation.yaw import scores
from workbench.tracking import default_model

assert Path(wb.__file__).parents[1].samefile(".")
videos, grid = json.loads(sys.argv[1])
tracks = [(wb.track(v), pd.read_csv(v[:-3] + "csv")["yaw_deg"].to_numpy()) for v in videos]
threadpool_limits(1)
for causal in False, True:
    filtering = scoring = 0
    for eta, beta in itertools.product(grid["eta"], grid["beta"]):
        model = default_model().tuned(eta=eta, beta=beta, average=True, causal=causal)
        for track, truth in tracks:
            start = time.process_time()
            yaw = track.refiltered(model).yaw
            filtered = time.process_time()
            scores(yaw, truth, track.time)
            filtering += filtered - start
            scoring += time.process_time() - filtered
    print(filtering, scoring)
"""


def released(videos):
    """The seconds in `refiltered` and in the scores: with the smoother, and then causal."""
    command = ["git", "archive", RELEASE, "workbench", "data/models"]
    archive = subprocess.check_output(command, cwd=Path(__file__).parents[2])
    with TemporaryDirectory() as folder, tarfile.open(fileobj=BytesIO(archive)) as files:
        files.extractall(folder, filter="data")
        command = [sys.executable, "-c", PLAIN_LOOP, json.dumps([list(map(str, videos)), GRID])]
        return np.loadtxt(BytesIO(subprocess.check_output(command, cwd=folder)))


def ours(measured, settings):
    """The seconds of each of three calls."""
    seconds = []
    with threadpool_limits(1):
        for _ in range(3):
            start = time.process_time()
            wb.sweep(measured, **GRID, **settings)
            seconds.append(time.process_time() - start)
    return seconds


if __name__ == "__main__":
    videos = sorted(Path(os.environ["WORKBENCH_DATA"]).resolve().glob("biwi/*.mp4"))
    measured = [wb.measure(video, video.with_suffix(".csv")) for video in videos]
    before = {name: ours(measured, settings) for name, (settings, _) in CASES.items()}
    theirs = released(videos)

    heading("A sweep of 144 settings on 12 videos, after tracking (real people)")
    for name, (settings, causal) in CASES.items():
        seconds = np.median(before[name] + ours(measured, settings))
        filtering, scoring = theirs[int(causal)]
        row(name, seconds, " s")
        bare, whole = filtering, filtering + scoring
        row(f"Speed-up on `refiltered` alone, {bare:.1f} s", bare / seconds, at_least=10)
        row(f"Speed-up on that with its scores, {whole:.1f} s", whole / seconds, at_least=10)

    heading("What choosing eta and beta gains, as the mean of the videos' errors (real people)")
    table = wb.sweep(measured, **GRID)
    row("The default settings", wb.sweep(measured)[ERROR].mean(), "°")
    chosen = held_out(table, people={"21.mp4": "02.mp4", "15.mp4": "03.mp4"})
    row("Chosen on the other people", chosen[ERROR].mean(), "°")
