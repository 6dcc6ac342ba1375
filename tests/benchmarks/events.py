"""Events and ranges of motion: `python -m tests.benchmarks.events`. It films its own clips."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import workbench as wb
from data.render.gestures import film
from data.render.people import random_person
from tests.benchmarks.table import heading, row
from tests.benchmarks.yaw import true_angles
from workbench.evaluation.study import POSE_ANGLES, study
from workbench.tracking.events import Curve, Stroke, find_events

SEEDS = range(9000, 9024)  # the thresholds were chosen on people numbered from 7000 and 8000


def paired(found, true):
    """Each found event beside the true one of its kind that it overlaps most, none used twice."""
    pairs = found.reset_index().merge(true.reset_index(), on="kind", suffixes=("", "_true"))
    starts, ends = pairs[["start_s", "start_s_true"]], pairs[["end_s", "end_s_true"]]
    pairs["overlap"] = ends.min(axis=1) - starts.max(axis=1)
    pairs = pairs.query("overlap > 0").sort_values("overlap", ascending=False)
    return pairs.drop_duplicates("index").drop_duplicates("index_true")


def scripted(folder):
    heading("Events of rendered people, at 15, 25 and 30 frames a second")
    found, true, pairs, talking = 0, 0, [], []
    for seed in SEEDS:
        video, moves = folder / f"{seed}.mp4", seed % 4 != 3
        if not video.exists():
            film(video, random_person(seed), seed, [30, 15, 25][seed % 3], moves)
        events = wb.track(video).events()
        if moves:
            script = pd.read_csv(folder / f"{seed}-events.csv")
            found, true = found + len(events), true + len(script)
            pairs.append(paired(events, script))
        else:
            talking.append(len(events))
    pairs = pd.concat(pairs)
    early = (pairs["start_s_true"] - pairs["start_s"]).abs()
    row(f"Found, of {true}", 100 * len(pairs) / true, "%", at_least=95)
    row(f"False, of {found}", 100 * (1 - len(pairs) / found), "%", at_most=5)
    row("Onsets within 0.1 s", 100 * (early <= 0.1).mean(), "%")
    for name, share in ("median", 0.5), ("95th percentile", 0.95), ("largest", 1):
        row(f"Onset error, {name}", early.quantile(share), " s", at_most=0.1)
    row(f"Events in {len(talking)} clips of talk alone", sum(talking), at_most=0)


def biwi(data):
    heading("BIWI: our events beside those of the labels")
    speeds, counts = {"01-10": [], "11-24, held out": []}, []
    for video in sorted(data.glob("biwi/*.mp4")):
        track, truth = wb.track(video), true_angles(video)
        yaw, pitch = truth["yaw_deg"].to_numpy(), truth["pitch_deg"].to_numpy()
        found, true = track.events(), find_events(track.time, yaw, pitch)
        counts += [found.assign(of="ours"), true.assign(of="the labels'")]
        counts += [paired(found, true).assign(of="both")]
        for turn in found.query("kind == 'turn'").itertuples():
            labels = Curve(track.time, yaw).peak_speed(Stroke(turn.start_s, turn.end_s, 1))
            part = "01-10" if int(video.stem) <= 10 else "11-24, held out"
            speeds[part].append(100 * turn.peak_speed_deg_s / labels)
    for part, shares in (speeds | {"all": sum(speeds.values(), [])}).items():
        row(f"Peak speed over the labels', median, {part}", np.median(shares), "%")
    for quartile, share in ("lower", 25), ("upper", 75):
        row(f"The same, {quartile} quartile", np.percentile(shares, share), "%")
    for (kind, whose), count in pd.concat(counts).groupby(["kind", "of"]).size().items():
        row(f"{kind}s, {whose}", count)


def ranges(data):
    heading("BIWI: the error of each video's range of motion")
    found = study([(video, true_angles(video)) for video in sorted(data.glob("biwi/*.mp4"))])
    for angle in POSE_ANGLES:
        errors = found.agreement(angle)["range_error_deg"].abs()
        row(f"{angle}, median", errors.median(), "°")
        row(f"{angle}, largest", errors.max(), "°")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        scripted(Path(scratch))
    for benchmark in biwi, ranges:
        benchmark(Path(os.environ["WORKBENCH_DATA"]))
