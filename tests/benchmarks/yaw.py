"""Accuracy of the default tracker on real people: `python -m tests.benchmarks.yaw`."""

import os
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from scipy.spatial.transform import Rotation

import workbench as wb
from tests.benchmarks.table import heading, row
from workbench import datasets
from workbench.evaluation.yaw import leave_one_out
from workbench.heads.finder import HeadFinder
from workbench.results import pitch_and_roll
from workbench.yaw.scores import jitter, lag, mean_error, swing_kept

FOLDS = Path(__file__).parents[2] / "data" / "folds"
PEERS = {"mediapipe": "MediaPipe", "lwhpe": "Lightweight-HPE", "3ddfa": "3DDFA_V2"}


def answered(yaw):
    return 100 * np.isfinite(yaw).mean()


def true_angles(video):
    """BIWI's labels, with its Euler pitch and roll put in our convention."""
    table = pd.read_csv(video.with_suffix(".csv"))
    euler = -table[["pitch_deg", "yaw_deg", "roll_deg"]].to_numpy()
    pitch, roll = pitch_and_roll(Rotation.from_euler("XYZ", euler, degrees=True).as_matrix()[:, 1])
    return table.assign(pitch_deg=pitch, roll_deg=roll)


def biwi_table(data):
    """Truth, our answers and the peers' for every frame, with an empty row after each video."""
    tables = []
    for video in sorted(data.glob("biwi/*.mp4")):
        track, live = wb.track(video), wb.LiveTracker()
        table = true_angles(video).assign(
            ours=track.yaw,
            raw=track.raw,
            pitch=track.pitch,
            roll=track.roll,
            live=[live.update(frame, time).yaw for time, frame in wb.open_clip(video).stream()],
            templates=wb.track(video, "templates").yaw,
            confidence=track.confidence,
            video=int(video.stem),
            **pd.read_csv(data / f"peers/biwi-{video.stem}.csv")[list(PEERS)],
        )
        tables.append(table.reindex(range(len(table) + 1)))
    return pd.concat(tables, ignore_index=True)


def biwi(data):
    table, model = biwi_table(data), wb.default_model()
    frames = table.dropna(subset="video")
    parts = {"11-24": frames[frames.video > 10], "01-10": frames[frames.video <= 10], "all": frames}
    print("\n### BIWI\n\n| | Answered | 11-24 | 01-10 | All | Jitter | Swing kept |\n" + "|---" * 7)
    names = {"ours": "Default", "live": "Default, live", "raw": "Default, unfiltered"} | PEERS
    swings = {"ours": swing_kept(model), "live": swing_kept(model.tuned(causal=True))}
    for column, name in names.items():
        errors = [mean_error(part[column], part.yaw_deg) for part in parts.values()]
        cells = " | ".join(f"{e:.2f}°" for e in [*errors, jitter(table[column], table.yaw_deg)])
        swing = f"{swings[column]:.0%}" if column in swings else "no filter"
        print(f"| {name} | {answered(frames[column]):.1f}% | {cells} | {swing} |")

    heading("BIWI: pitch, roll, lag and confidence")
    for angle, most in ("pitch", 4.0), ("roll", 3.3):
        for name, part in parts.items():
            row(f"{angle}, {name}", mean_error(part[angle], part[f"{angle}_deg"]), "°", most)
        row(f"{angle}: bias", (frames[angle] - frames[f"{angle}_deg"]).mean(), "°")
    for column in ("ours", "live"):
        videos = (v[[column, "yaw_deg", "time_s"]].to_numpy().T for _, v in frames.groupby("video"))
        row(f"{names[column]}: median lag", 1000 * np.median([lag(*v) for v in videos]), " ms")
    for span, part in frames.groupby(pd.qcut(frames.confidence, 4), observed=True):
        label = f"Error at confidence {max(span.left, 0):.2f} to {span.right:.2f}"
        row(label, mean_error(part.raw, part.yaw_deg), "°")
    row("Paper A: frames answered", np.isfinite(frames.templates).sum())
    row("Paper A: answers over 20° off", ((frames.templates - frames.yaw_deg).abs() > 20).sum())


def shakes(_):
    heading("A swing of 10° each way, from 1 to 4 times a second, given to the filter")
    for name, causal, least, most in ("Default", False, 85, 110), ("Live", True, 80, 115):
        model = wb.default_model().tuned(causal=causal)
        for fps, fastest in (15, 3), (30, 4), (120, 4):
            kept = [100 * swing_kept(model, hz, fps) for hz in np.arange(1, fastest + 0.1, 0.25)]
            row(f"{name}, {fps} frames a second: least kept", min(kept), "%", at_least=least)
            row(f"{name}, {fps} frames a second: most kept", max(kept), "%", at_most=most)


def slips(data):
    heading("Training on every 20th frame of BIWI 24, with each label's sign wrong in turn")
    labels = pd.read_csv(data / "biwi/24.csv")[::20][["frame", "yaw_deg"]]
    other, truth = wb.track(data / "biwi/11.mp4"), pd.read_csv(data / "biwi/11.csv").yaw_deg

    def error(yaw):
        with TemporaryDirectory() as folder:
            labels.assign(yaw_deg=yaw).to_csv(Path(folder) / "labels.csv", index=False)
            trained = wb.train(Path(folder) / "labels.csv", data / "biwi/24.mp4")
        return mean_error(other.refiltered(trained.model).yaw, truth)

    clean = error(labels.yaw_deg)
    wrong = [error(labels.yaw_deg.mask(labels.frame == n, -labels.yaw_deg)) for n in labels.frame]
    row("Error on BIWI 11 with clean labels", clean, "°")
    row("The largest change from one slip", np.abs(np.array(wrong) - clean).max(), "°", 2)


def pointing04(data):
    heading("Pointing'04, level heads, with networks that never saw the person")
    views = datasets.pointing04(data / "pointing04")
    people = np.unique(views.person, return_inverse=True)[1] + 1
    yaw, samples = np.full(len(people), np.nan), np.full((len(people), 24, 24), np.nan)
    for fold in (0, 1):
        finder = HeadFinder(FOLDS / str(fold))
        model = wb.default_model().tuned(crop=finder)
        unseen = people % 2 != fold
        own = wb.track(views.files, model=model).raw
        known = ~unseen & np.isfinite(own)
        yaw[unseen] = np.polyval(np.polyfit(own[known], views.yaw[known], 1), own[unseen])
        samples[unseen] = wb.YawModel(crop=finder).samples(views[unseen].images)
    row("Default method: photos answered", answered(yaw), "%", at_least=99)
    row("Default method: error after a linear correction", mean_error(yaw, views.yaw), "°", 6.6)
    error = mean_error(leave_one_out(wb.YawModel(), samples, views), views.yaw)
    row("Paper A on the finder's crops, each person left out", error, "°", 11)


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


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # The tables say how few frames have an answer.
    for benchmark in (biwi, shakes, slips, pointing04, rooms):
        benchmark(Path(os.environ["WORKBENCH_DATA"]))
