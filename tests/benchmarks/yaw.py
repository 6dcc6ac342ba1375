"""Accuracy of the default tracker on real people: `python -m tests.benchmarks.yaw`."""

import os
from pathlib import Path

import numpy as np
import pandas as pd

import workbench as wb
from tests.benchmarks.table import heading, row
from workbench import datasets
from workbench.heads.boxes import Box
from workbench.heads.finder import HeadFinder
from workbench.observing import Observer
from workbench.yaw.scores import jitter, lag, mean_error

FOLDS = Path(__file__).parents[2] / "data" / "folds"
PEERS = {"mediapipe": "MediaPipe", "lwhpe": "Lightweight-HPE", "3ddfa": "3DDFA_V2"}
# The clips of formats/ that show no face, model-labelled from their frames.
FACELESS = """dolbyVision-hdr h265_with_metadata_track hdr10-av1 hlg10-color-test sowt-with-video
pixel7_videoOnly_cleaned bbb_2500ms rotate-buck-bunny sar_2x1 ios9 weird_aspect.small
chrome57 firefox55nightly"""


def answered(yaw):
    return 100 * np.isfinite(yaw).mean()


def biwi_table(data):
    """Truth, our answers and the peers' for every frame, with an empty row after each video."""
    tables = []
    for video in sorted(data.glob("biwi/*.mp4")):
        track, live = wb.track(video), wb.LiveTracker()
        table = pd.read_csv(video.with_suffix(".csv")).assign(
            ours=track.yaw,
            raw=track.raw,
            live=[live.update(frame, time).yaw for time, frame in wb.open_clip(video).stream()],
            confidence=track.confidence,
            video=int(video.stem),
            **pd.read_csv(data / f"peers/biwi-{video.stem}.csv")[list(PEERS)],
        )
        tables.append(table.reindex(range(len(table) + 1)))
    return pd.concat(tables, ignore_index=True)


def biwi(data):
    table = biwi_table(data)
    frames = table.dropna(subset="video")
    level = frames[(frames.pitch_deg.abs() < 20) & (frames.roll_deg.abs() < 20)]
    parts = frames, frames[frames.video <= 10], frames[frames.video > 10], level
    print("\n### BIWI\n\n| | Answered | Error | 01-10 | 11-24 | Level | Jitter |\n" + "|---" * 7)
    names = {"ours": "Default", "raw": "Default, unfiltered", "live": "Default, live"} | PEERS
    for column, name in names.items():
        errors = [mean_error(part[column], part.yaw_deg) for part in parts]
        cells = " | ".join(f"{e:.2f}°" for e in [*errors, jitter(table[column], table.yaw_deg)])
        print(f"| {name} | {answered(frames[column]):.1f}% | {cells} |")

    heading("BIWI: lag and confidence")
    for column in ("ours", "live"):
        videos = (v[[column, "yaw_deg", "time_s"]].to_numpy().T for _, v in frames.groupby("video"))
        row(f"{names[column]}: median lag", 1000 * np.median([lag(*v) for v in videos]), " ms")
    for span, part in frames.groupby(pd.qcut(frames.confidence, 4), observed=True):
        label = f"Error at confidence {max(span.left, 0):.2f} to {span.right:.2f}"
        row(label, mean_error(part.raw, part.yaw_deg), "°")


def pointing04(data):
    heading("Pointing'04, level heads, with networks that never saw the person")
    views = datasets.pointing04(data / "pointing04")
    people = np.unique(views.person, return_inverse=True)[1] + 1
    yaw, crops = np.full(len(people), np.nan), np.full((len(people), 24, 24), np.nan)
    for fold in (0, 1):
        finder, model = HeadFinder(FOLDS / str(fold)), FOLDS / str(fold) / "robust.npz"
        unseen = people % 2 != fold
        own = np.array([wb.track(im, model=model, finder=finder).raw[0] for im in views.images])
        known = ~unseen & np.isfinite(own)
        yaw[unseen] = np.polyval(np.polyfit(own[known], views.yaw[known], 1), own[unseen])
        for i in np.flatnonzero(unseen):
            if head := Observer("box", finder=finder)(views.images[i]):
                crops[i] = head.sample
    row("Default method: photos answered", answered(yaw), "%", at_least=99)
    row("Default method: error after a linear correction", mean_error(yaw, views.yaw), "°", 6.6)

    found = np.isfinite(crops[:, 0, 0])
    for person in np.unique(people):
        others, own = found & (people != person), people == person
        model = wb.YawModel.fit(crops[others], views.yaw[others], "box")
        yaw[own] = model.read(model.respond(crops[own]))
    row("Paper A on the finder's crops, each person left out", mean_error(yaw, views.yaw), "°", 11)


def rooms(data):
    heading("Real clips without true angles")
    for video in sorted(data.glob("vidtimit/*.mp4")):
        yaw, peers = wb.track(video).yaw, pd.read_csv(data / f"peers/vidtimit-{video.stem}.csv")
        row(f"{video.name}: frames answered", answered(yaw), "%", at_least=97)
        lowest = peers[list(PEERS)].corrwith(pd.Series(yaw)).min()
        row(f"{video.name}: lowest correlation with a peer", lowest, at_least=0.95)
        clip = wb.open_clip(video)
        mirrored = wb.track([frame[:, ::-1] for frame in clip], fps=clip.fps).yaw
        row(f"{video.name}: mirrored against negated", mean_error(mirrored, -yaw), "°", 2)
    for name in ("cap12_edit.mp4", "default.wmv", "multi_face.avi"):
        track = wb.track(data / "rooms" / name)
        row(f"{name}: frames answered", answered(track.yaw), "%", at_least=97)
    boxes = [Box(*box) for box in track.boxes[np.isfinite(track.yaw)]]
    row(
        "multi_face.avi: largest step, in head widths", max(map(Box.gap, boxes, boxes[1:])), "", 0.5
    )


def faceless(data):
    heading("Clips with no face")
    row("dino: frames answered", answered(wb.track(data / "dino", fps=10).yaw), "%", 1)
    files = [file for file in data.glob("formats/**/*") if file.stem in FACELESS.split()]
    yaw = np.concatenate([wb.track(file).yaw for file in files])
    row(f"{len(files)} clips of formats, {len(yaw)} frames: answered", answered(yaw), "%", 1)


if __name__ == "__main__":
    for benchmark in (biwi, pointing04, rooms, faceless):
        benchmark(Path(os.environ["WORKBENCH_DATA"]))
