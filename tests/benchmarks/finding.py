"""Finding heads and their poses, on real people: `python -m tests.benchmarks.finding`.

Designs were chosen on BIWI 01 to 10 and on every other file of the other sets. The rest is blind.
The goals are for whole sets. No weight saw them, but the finder's last thresholds were chosen with
the blind totals in sight, and SURE on all of faceless/ and FairFace.
Angles are the finder's own, unfiltered.
"""

import os
from pathlib import Path

import av
import numpy as np
import pandas as pd
from scipy.spatial.transform import Rotation

from tests.benchmarks.table import heading, row
from workbench.heads.finder import HeadFinder
from workbench.heads.follow import Follower
from workbench.media.clips import open_clip
from workbench.media.pictures import read_picture
from workbench.yaw.boxes import Box, to_grey

FOLDS = Path(__file__).parents[2] / "data" / "folds"
PARTS = {"design": slice(0, None, 2), "blind": slice(1, None, 2), "whole": slice(None)}
VIDEOS = {"design": range(11), "blind": range(11, 25), "whole": range(25)}
ANGLES = ["yaw", "pitch", "roll"]


def angles(rotations):
    ears, up, nose = np.moveaxis(rotations, -1, 0)
    radians = np.arcsin(-nose[:, 0]), np.arcsin(nose[:, 1]), np.arctan2(ears[:, 1], up[:, 1])
    return np.degrees(np.column_stack(radians))


def euler(rotations):
    return -Rotation.from_matrix(rotations).as_euler("XYZ", degrees=True)[:, [1, 0, 2]]


def true_rotations(labels):
    own = labels[["pitch_deg", "yaw_deg", "roll_deg"]].to_numpy()
    return Rotation.from_euler("XYZ", -own, degrees=True).as_matrix()


def difference(ours, truth):
    return (ours - truth + 180) % 360 - 180


def pose_rows(name, heads, labels, goals):
    found = np.array([head is not None for head in heads])
    row(f"{name}: answered", 100 * found.mean(), "%", at_least=97)
    ours = np.array([head.rotation for head in heads if head])
    truth = true_rotations(labels[found])
    errors = difference(angles(ours), angles(truth))
    for angle, error, goal in zip(ANGLES, errors.T, goals, strict=True):
        row(f"{name}: {angle} (bias {error.mean():+.1f}°)", np.abs(error).mean(), "°", goal)
    for angle, error in zip(ANGLES, difference(euler(ours), euler(truth)).T, strict=True):
        row(f"{name}: Euler {angle}", np.abs(error).mean(), "°")
    confidence = np.array([head.confidence for head in heads if head])
    label = f"{name}: yaw within 10°, at a mean confidence of {confidence.mean():.2f}"
    row(label, 100 * np.mean(np.abs(errors[:, 0]) < 10), "%")


def on(heads, box):
    """The head that is on a labelled face, if one is."""
    head = min(heads, key=lambda head: head.box.gap(box), default=None)
    return head if head and head.box.gap(box) < 0.75 else None


def aflw2000(data, finder, part):
    labels = pd.read_csv(data / "aflw2000/labels.csv")[PARTS[part]]
    heads = [
        on(finder.find(read_picture(data / "aflw2000" / face.file)), Box(face.x, face.y, face.size))
        for face in labels.itertuples()
    ]
    pose_rows("AFLW2000", heads, labels, (4.0, 5.2, 3.7))


def follow_one(finder, frames):
    """The largest head in each of some (time, frame), or None."""
    follower = Follower(finder)
    everyone = (follower.update(frame, time).values() for time, frame in frames)
    return [max(heads, key=lambda head: head.box.size, default=None) for heads in everyone]


def biwi(data, finder, part):
    videos = [v for v in sorted(data.glob("biwi/*.mp4")) if int(v.stem) in VIDEOS[part]]
    heads = [head for v in videos for head in follow_one(finder, open_clip(v).stream(grey=True))]
    labels = pd.concat([pd.read_csv(video.with_suffix(".csv")) for video in videos])
    pose_rows("BIWI", heads, labels, (3.9, 4.0, 3.3))


def pictures(data, finder, part):
    def with_a_head(pattern):
        files = sorted(data.glob(pattern))[PARTS[part]]
        return [bool(finder.find(read_picture(file))) for file in files]

    row("Masks found", 100 * np.mean(with_a_head("masks/*.jpg")), "%", at_least=75)
    profiles = with_a_head("cfp/*/probe/1.jpg") + with_a_head("cfp/*/probe/2.jpg")
    row("CFP profiles found", 100 * np.mean(profiles), "%", at_least=92)
    faceless = with_a_head("faceless/*.jpg")
    row(f"Of {len(faceless)} faceless pictures, those with a head", sum(faceless), at_most=1)


def groups(data, finder, part):
    photos = list(pd.read_csv(data / "groups/labels.csv").groupby("file"))[PARTS[part]]
    faces = right = answers = 0
    for file, labels in photos:
        heads = finder.find(read_picture(data / "groups" / file))
        matched = {on(heads, Box(face.x, face.y, face.size)) for face in labels.itertuples()}
        faces += len(labels)
        right += len(matched - {None})
        answers += len(heads)
    row("Faces found in groups", 100 * right / faces, "%", at_least=85)
    row("False heads in groups", 100 * (1 - right / answers), "%", at_most=4)


def fairface(data):
    """Each picture's own person is in its middle. Fold 0 was fitted on the even-numbered ones."""
    finders = [HeadFinder(FOLDS / "1"), HeadFinder(FOLDS / "0")]
    for age in sorted(data.glob("fairface/*/"), key=lambda age: int(age.name.split("-")[0][:2])):
        found = []
        for file in age.glob("*.jpg"):
            image = read_picture(file)
            middle = Box(len(image) / 2, len(image) / 2, 0.35 * len(image))
            found.append(on(finders[int(file.stem) % 2].find(image), middle) is not None)
        row(f"FairFace found, aged {age.name}", 100 * np.mean(found), "%", at_least=93)


def hard_clips(data, finder):
    frames = list(open_clip(data / "vidtimit/fadg0-head.mp4").stream())
    lying = follow_one(finder, [(time, np.rot90(frame, -1).copy()) for time, frame in frames])
    row("Lying down: answered", 100 * np.mean([bool(head) for head in lying]), "%", at_least=90)
    close = follow_one(finder, [(time, frame[108:236, 188:316]) for time, frame in frames[:12]])
    row("Filling the picture: answered", 100 * np.mean([bool(h) for h in close]), "%", at_least=90)

    clear = follow_one(finder, frames)
    for _, frame in frames[6:]:
        frame[90:280, 150:260] = 200, 150, 125
    pairs = [pair for pair in zip(follow_one(finder, frames), clear, strict=True) if all(pair)]
    yaw = np.array([angles(np.array([a.rotation, b.rotation]))[:, 0] for a, b in pairs])
    sure = np.array([covered.confidence > 0.8 for covered, _ in pairs])
    wrong = sure & (np.ptp(yaw, axis=1) > 20)
    row(f"Half covered: of {len(pairs)} answers, confident and 20° off", wrong.sum(), at_most=5)

    with av.open("mandelbrot", format="lavfi") as source:
        decoded = zip(range(500), source.decode(video=0), strict=False)
        fractal = [(i / 25, to_grey(frame.to_ndarray(format="rgb24"))) for i, frame in decoded]
    fixture = open_clip(data / "formats/streamio/awesome_widescreen.mov")
    writing = list(fixture.stream(grey=True))[18:49]  # a man's face shows before and after
    for name, clip in ("Mandelbrot", fractal), ("Handwriting", writing):
        heads = follow_one(finder, clip)
        row(f"{name}: frames with a head", 100 * np.mean([bool(h) for h in heads]), "%", at_most=1)


if __name__ == "__main__":
    data, finder = Path(os.environ["WORKBENCH_DATA"]), HeadFinder()
    for part in PARTS:
        heading(f"Real people, {part}")
        for measure in (aflw2000, biwi, pictures, groups):
            measure(data, finder, part)
    heading("FairFace, by networks that never saw the picture")
    fairface(data)
    heading("Hard clips")
    hard_clips(data, finder)
