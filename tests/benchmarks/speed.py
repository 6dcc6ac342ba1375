"""Speed of the default tracker beside MediaPipe and filterpy, on one core. Needs Linux and uv."""

import os
import subprocess
import tempfile
from functools import partial
from pathlib import Path
from timeit import timeit

import cv2
import numpy as np
from filterpy.kalman import KalmanFilter
from threadpoolctl import threadpool_limits

import workbench as wb
from tests.benchmarks.table import heading, row
from workbench.tracking import default_model

CLIPS = {  # and the faces in each
    "vidtimit/fadg0-head.mp4": 1,
    "rooms/default.wmv": 1,
    "biwi/16.mp4": 1,
    "rooms/multi_face.avi": 3,
}


def track_live(frames):
    tracker = wb.LiveTracker()
    return [tracker.update(frame, i / 25) for i, frame in enumerate(frames)]


def against_mediapipe(data, peer, scratch):
    for name, faces in CLIPS.items():
        frames = np.array(list(wb.open_clip(data / name)))
        np.save(scratch, frames)
        runs = []
        for _ in range(5):  # in turn, so that both meet the same load
            print(faces, scratch, file=peer.stdin, flush=True)
            theirs = float(peer.stdout.readline())
            ours = timeit(partial(wb.track_all, frames, fps=25), number=1)
            gradients = partial(wb.track_all, frames, "gradient-templates", fps=25)
            others = [timeit(run, number=1) for run in (partial(track_live, frames), gradients)]
            runs.append((ours, *others, theirs))
        ours, live, templates, theirs = len(frames) / np.median(runs, axis=0)
        label = f"{name}: {ours:.0f} frames/s, live {live:.0f}"
        row(f"{label}, MediaPipe {theirs:.0f}", ours / theirs, "×", at_least=4)
        row(f"gradient-templates: {templates:.0f} frames/s", templates / theirs, "×", at_least=1.5)
    seconds = timeit(lambda: wb.estimate(frames[0]), number=20) / 20
    row(f"One {frames.shape[2]}x{frames.shape[1]} photo", 1000 * seconds, " ms")


def against_filterpy(count=100_000):
    model, times = default_model(), np.arange(count) / 30
    responses = np.resize(wb.track(wb.datasets.load("room").source).readings, (count, 4))
    kalman = KalmanFilter(8, 4)
    kalman.F, kalman.H, kalman.R = np.eye(8) + np.eye(8, k=4), np.eye(4, 8), model.R
    kalman.x, kalman.Q = np.zeros(8), model.eta * np.diag([0] * 4 + [1] * 4)
    theirs = timeit(lambda: kalman.rts_smoother(*kalman.batch_filter(responses)[:2]), number=1)
    ours = timeit(lambda: model.filtered(responses, times), number=5) / 5
    label = f"Re-filtering {count:,} frames: {1000 * ours:.0f} ms, filterpy {theirs:.1f} s"
    row(label, theirs / ours, "×", at_least=20)


if __name__ == "__main__":
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    cv2.setNumThreads(1)
    threadpool_limits(1)
    heading("Speed on decoded frames, one core")
    command = ["uv", "run", "--script", Path(__file__).with_name("mediapipe_peer.py")]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with tempfile.TemporaryDirectory() as folder, subprocess.Popen(command, **pipes) as peer:
        against_mediapipe(Path(os.environ["WORKBENCH_DATA"]), peer, Path(folder) / "frames.npy")
    against_filterpy()
