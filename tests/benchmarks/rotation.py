"""Paper B's angles: `python -m tests.benchmarks.rotation`, with WORKBENCH_DATA set."""

import os
import time
from functools import partial
from itertools import product
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import workbench as wb
from tests.benchmarks.table import heading, row
from workbench import datasets
from workbench.evaluation.rotation import mannequin
from workbench.rotation.klt import follow_points
from workbench.rotation.outliers import hidden, jumps, stationary
from workbench.rotation.turn import OURS, PAPER

UNFILTERED = PAPER.tuned(filters=[])


def rendered():
    heading("Factorization, rendered heads")
    table = mannequin()
    row(
        "Mannequin, largest error of our method",
        table["error"].abs().max(skipna=False),
        "°",
        at_most=2.3,
    )
    published = (table["paper"] - table["truth"]).abs().max(skipna=False)
    row("The same by the paper's method", published, "°")
    takes = [datasets.load(f"b{person:02}-1") for person in range(1, 19)]
    for name, model in ("our", OURS), ("the paper's", PAPER), ("its unfiltered", UNFILTERED):
        start = time.process_time()
        yaw = [wb.track(wb.open_clip(take.source, threads=1), model=model).yaw for take in takes]
        seconds = time.process_time() - start
        errors = np.abs(np.concatenate(yaw) - np.concatenate([t.yaw - t.yaw[0] for t in takes]))
        answered = 100 * np.isfinite(errors).mean()
        row(f"First takes of 18 people, {name} method: frames with an angle", answered, "%")
        row("Their mean error", np.nanmean(errors), "°")
        row(
            "Frames a second at 720x480, one core, with decoding",
            len(errors) / seconds,
            at_least=200,
        )


def limits():
    """How the two limits that the paper leaves open were chosen."""
    heading("The paper's method on the six strangers, by the limits of its first two filters")
    takes = [datasets.load(name) for name in datasets.names("strangers")]
    followed = [follow_points(take.clip, interval=PAPER.interval) for take in takes]
    truth = np.concatenate([take.yaw - take.yaw[0] for take in takes])
    for jump, still in product([0.0075, 0.01, 0.015, 0.02], [0.01, 0.02, 0.04]):
        filters = partial(jumps, limit=jump), partial(stationary, limit=still), hidden
        yaw = np.concatenate([PAPER.tuned(filters=filters).solve(each).yaw for each in followed])
        figure = f"jumps {jump}, stationary {still}: {np.isfinite(yaw).mean():.0%} answered"
        row(figure, np.nanmean(np.abs(yaw - truth)), "°")


def biwi(outside):
    heading("Our factorization on BIWI, from the first frame")
    errors = {"01 to 10, on which its rules were chosen": [], "11 to 24": []}
    chosen_on, others = errors.values()
    for video in sorted(outside.glob("biwi/*.mp4")):
        truth = pd.read_csv(video.with_suffix(".csv"))["yaw_deg"]
        error = (wb.track(video, "factorization").yaw - (truth - truth[0])).abs()
        (chosen_on if int(video.stem) <= 10 else others).append(error)
    for videos, parts in errors.items():
        error = pd.concat(parts)
        row(f"Videos {videos}: frames with an angle", 100 * error.notna().mean(), "%")
        row("Their mean error", error.mean(), "°")
        row("More than 20° off", 100 * (error.dropna() > 20).mean(), "%", at_most=2)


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
        limits()
        biwi(Path(os.environ["WORKBENCH_DATA"]))
        real(Path(os.environ["WORKBENCH_DATA"]))
