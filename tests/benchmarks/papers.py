"""Both papers' main claims on real people: `python -m tests.benchmarks.papers`."""

import os
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

import workbench as wb
from tests.benchmarks.table import heading, row
from workbench import datasets
from workbench.evaluation import takes
from workbench.evaluation.recognition import evaluate
from workbench.evaluation.yaw import ladder
from workbench.recognition.descriptor import default_recogniser
from workbench.yaw.scores import jitter, mean_error

FOLDS = Path(__file__).parents[2] / "data" / "folds"


def on_biwi(data, model):
    """A row for each frame, and an empty one after each video."""
    tables = []
    for video in sorted(data.glob("biwi/*.mp4")):
        track, table = wb.track(video, model=model), pd.read_csv(video.with_suffix(".csv"))
        table = table.assign(raw=track.raw, yaw=track.yaw, held_out=int(video.stem) > 10)
        tables.append(table.reindex(range(len(table) + 1)))
    return pd.concat(tables, ignore_index=True)


def climb(data):
    print("\n### The ladder on BIWI\n\n| Rung | Answered | 11-24 | 01-10 | All |\n" + "|---" * 5)
    for name, model in ({"paper A as published": wb.yaw.PAPER} | ladder()).items():
        frames = on_biwi(data, model).dropna(subset="yaw_deg")
        parts = frames.query("held_out == True"), frames.query("held_out == False"), frames
        errors = " | ".join(f"{mean_error(part.raw, part.yaw_deg):.2f}°" for part in parts)
        print(f"| {name} | {frames.raw.notna().mean():.1%} | {errors} |", flush=True)
    zeros = " | ".join(f"{part.yaw_deg.abs().mean():.2f}°" for part in parts)
    print(f"| always 0 | 100% | {zeros} |")


def filters(data):
    for method in "real-templates", "gradient-templates":
        heading(f"{method} on BIWI")
        table = on_biwi(data, wb.default_model(method))
        for column, name in ("raw", "Unfiltered"), ("yaw", "Filtered"):
            row(f"{name}: error", mean_error(table[column], table.yaw_deg), "°")
            row(f"{name}: jitter", jitter(table[column], table.yaw_deg), "°")
        row("Swing kept", 100 * wb.yaw.scores.swing_kept(wb.default_model(method)), "%")


def everyday(data):
    heading("AFLW2000's everyday photos, each given whole")
    labels = pd.read_csv(data / "aflw2000/labels.csv")
    row("Always 0", labels.yaw_deg.abs().mean(), "°")
    photos = [data / "aflw2000" / name for name in labels.file]
    for method in "real-templates", "gradient-templates":
        yaw = wb.track(photos, method).raw
        row(
            f"{method}, {np.isfinite(yaw).mean():.0%} answered",
            mean_error(yaw, labels.yaw_deg),
            "°",
        )


def turns(data):
    heading("Paper B's angle")
    for name, labels in ("vidtimit", None), ("biwi", "yaw_deg"):
        videos = sorted(data.glob(f"{name}/*.mp4"))
        tracks = [wb.track(video, model=wb.rotation.PAPER) for video in videos]
        quick = sum("too quick" in " ".join(track.notes) for track in tracks)
        row(f"{name}: videos called too quick, of {len(videos)}", quick)
        yaw = np.concatenate([track.yaw for track in tracks])
        row(f"{name}: frames answered", 100 * np.isfinite(yaw).mean(), "%")
        truths = [
            pd.read_csv(video.with_suffix(".csv"))[labels] if labels else wb.track(video).yaw
            for video in videos
        ]
        turned = np.concatenate([np.abs(truth - truth[0]) for truth in truths])
        row(f"{name}: answers over 20° off", np.sum(np.abs(yaw - turned) > 20))


def london_takes(data):
    """Neutral and smiling, from the front to profile, of the fifth whom no face network saw."""
    views = "front", "right_3quarter", "right_profile"
    return {
        folder.name: {
            take: [folder / f"{mood}_{view}.jpg" for view in views]
            for take, mood in enumerate(["neutral", "smiling"], 1)
        }
        for folder in sorted(data.glob("london/*"))
        if folder.is_dir() and int(folder.name) % 5 == 0
    }


def right(faces, method, angles, **how):
    return pd.concat(evaluate(faces, method, angles, seed, **how).tests for seed in range(10))


def matching(data):
    heading("Matching at equal angles, over 10 splits")
    faces, angles = takes.faces_of(datasets.pointing04_takes(data / "pointing04")), range(0, 61, 15)
    folds = {f"fold{n}": default_recogniser(FOLDS / str(n)).descriptor for n in (0, 1)}
    faces.add(**{name: takes.DEFAULT.tuned(descriptor=each) for name, each in folds.items()})
    row(
        "Pointing'04, 15 people: the paper's", 100 * right(faces, "paper", angles).right.mean(), "%"
    )
    tests = pd.concat(  # each person is scored by the network that never saw them
        right(faces, f"fold{n}", angles).loc[lambda t, n=n: t.person.str[1:].astype(int) % 2 != n]
        for n in (0, 1)
    )
    row("The default's, by folds", 100 * tests.right.mean(), "%")
    apart = right(faces, "paper", angles, mismatch=30)
    row("The paper's, with the angles 30° apart", 100 * apart.right.mean(), "%")

    faces, angles = takes.faces_of(london_takes(data)), [0, 35, 70]
    for method in faces:
        share = right(faces, method, angles).right.mean()
        row(f"London, {len(faces[method])} people: {method}", 100 * share, "%")
    apart = right(faces, "paper", angles, mismatch=35)
    row("The paper's, with the angles 35° apart", 100 * apart.right.mean(), "%")


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # The tables say how few frames have an answer.
    for benchmark in climb, filters, everyday, turns, matching:
        benchmark(Path(os.environ["WORKBENCH_DATA"]))
