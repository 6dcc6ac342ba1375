"""Paper B's angles: `python -m tests.benchmarks.rotation`, with WORKBENCH_DATA set."""

import os
import time
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import workbench as wb
from tests.benchmarks.table import heading, row
from workbench import datasets
from workbench.evaluation.rotation import mannequin


def rendered():
    heading("Factorization, rendered heads")
    table = mannequin()
    row("Mannequin, largest error", table["error"].abs().max(skipna=False), "°", at_most=2.3)
    plain = (table["paper"] - table["truth"]).abs().max(skipna=False)
    row("The same with only the paper's filters and no correction for perspective", plain, "°")
    errors, frames, seconds = [], 0, 0
    for take in (datasets.load(f"b{person:02}-1") for person in range(1, 19)):
        start = time.process_time()
        yaw = wb.track(wb.open_clip(take.source, threads=1), "factorization").yaw
        seconds, frames = seconds + time.process_time() - start, frames + len(yaw)
        errors.append(np.abs(yaw - take.yaw + take.yaw[0]))
    errors = np.concatenate(errors)
    row("First takes of 18 people, frames with an angle", 100 * np.isfinite(errors).mean(), "%")
    row("Their mean error", np.nanmean(errors), "°")
    row("Frames a second at 720x480, one core, with decoding", frames / seconds, at_least=200)


def real(outside):
    heading("Factorization, real recordings")
    truth = pd.read_csv(outside / "dino/angles.csv")["turn_deg"].to_numpy()
    error = np.abs(np.abs(wb.track(outside / "dino", "factorization", fps=1).yaw) - truth)
    row("Dinosaur, first 90°, largest error", error[:10].max(), "°", at_most=2)
    row("Dinosaur, all 350°, largest error", error.max(), "°")
    for day, name in enumerate(["fadg0-head", "fadg0-head2"], 1):
        peers = pd.read_csv(outside / f"peers/vidtimit-{name}.csv", index_col="frame")
        turned = (peers - peers.iloc[0]).mean(axis=1).to_numpy()
        profile = np.argmax(turned > 45)
        back = profile + np.argmax(turned[profile:] <= 0)
        yaw = wb.track(outside / f"vidtimit/{name}.mp4", "factorization").yaw[: back + 1]
        least = peers[: back + 1].corrwith(pd.Series(yaw)).min() + 0 * yaw.sum()  # NaN if any is
        row(
            f"VidTIMIT day {day}, to profile and back, least correlation with a peer",
            least,
            at_least=0.97,
        )
        row("Angle on return", abs(yaw[back]), "°", at_most=10)
        row("Widest angle, over the peers' mean", yaw.max() / turned[:back].max())


if __name__ == "__main__":
    cv2.setNumThreads(1)
    with threadpool_limits(1):
        rendered()
        real(Path(os.environ["WORKBENCH_DATA"]))
