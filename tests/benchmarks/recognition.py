"""Recognition: `python -m tests.benchmarks.recognition`, with WORKBENCH_DATA set and uv at hand."""

import os
import subprocess
import time
from collections import defaultdict
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
from threadpoolctl import threadpool_limits

import workbench as wb
from tests.benchmarks.table import heading, row
from workbench import datasets
from workbench.evaluation.recognition import Entrance, evaluate, split
from workbench.evaluation.takes import METHODS, faces_of
from workbench.gallery import find_faces
from workbench.heads.finder import HeadFinder
from workbench.recognition.descriptor import Recogniser, default_recogniser, to_bytes
from workbench.recognition.door import decide
from workbench.recognition.index import Index
from workbench.recognition.store import writing

FOLDS = Path(__file__).parents[2] / "data/folds"


def share(figure, outcomes, **goal):
    row(f"{figure} ({sum(outcomes)} of {len(outcomes)})", 100 * np.mean(outcomes), "%", **goal)


def rendered():
    heading("Recognition, 18 rendered people")
    faces = faces_of(datasets.takes())
    for day, method in product(["same", "other"], METHODS):
        tests = [evaluate(faces, method, seed=seed, day=day).tests["right"] for seed in range(10)]
        worst = f"worst {min(map(sum, tests))} of {len(tests[0])}"
        row(f"Method {method}, {day} day, mean of 10 splits ({worst})", 100 * np.mean(tests), "%")
    door, people = Entrance(faces), faces["default"]
    others = {who: take % 3 + 1 for who, take in split(people).items()}
    for day, takes in ("same", others), ("other", dict.fromkeys(people, 4)):
        names = {who: door.knock(people[who][take]).name for who, take in takes.items()}
        share(f"The door, {day} day, accepted rightly", [names[who] == who for who in names])
        share("Given a wrong name", [names[who] not in (who, None) for who in names])
    strangers = faces_of(datasets.takes(strangers=True))["default"].values()
    share("Strangers accepted", [door.knock(each[1]).name is not None for each in strangers])
    twins = datasets.people().query("lookalike.notna()").index.intersection(list(people))
    let_in = [Entrance(faces, without=who).knock(people[who][1]).name is not None for who in twins]
    share("Strangers accepted whose look-alike is enrolled", let_in)


def ask(recogniser, faces, index):
    return decide(index, recogniser.describe(faces), faces.angles, recogniser.strangers)


def pointing04_fold(outside, fold):
    """Yield (figure, outcome) for the people whom a fold's finder and recogniser never saw."""
    folder = FOLDS / str(fold)
    recogniser = Recogniser.load(folder / "recogniser.npz")
    model = wb.YawModel.load(folder / "robust.npz").tuned(crop=HeadFinder(folder))
    series = datasets.pointing04(outside / "pointing04").truth.groupby(["take", "person"])["file"]
    sweeps = {key: find_faces(list(files), model=model) for key, files in series}
    tested = [f"p{number:02}" for number in range(1 + fold, 16, 2)]

    for take in 1, 2:
        people = {who: faces for (other, who), faces in sweeps.items() if other != take}
        everyone = Index.of(people, recogniser.describe)
        alone = {who: Index.of({who: people[who]}, recogniser.describe) for who in tested}
        for who in tested:
            sweep = sweeps[take, who]
            rest = Index.of(
                {name: people[name] for name in people if name != who}, recogniser.describe
            )
            yield "sweep", ask(recogniser, sweep, everyone).name == who
            yield "sweep stranger", ask(recogniser, sweep, rest).name is not None
            for name, index in alone.items():
                yield (
                    "alone" if name == who else "alone stranger",
                    ask(recogniser, sweep, index).name == name,
                )
            for file in series.get_group((take, who)):
                try:
                    photo = find_faces(file, model=model)
                except wb.InputError:  # no face found counts as a miss
                    yield from [("rank", False), ("photo", False)]
                    continue
                match = ask(recogniser, photo, everyone)
                yield from [("rank", match.ranking[0][0] == who), ("photo", match.name == who)]
                yield "photo stranger", ask(recogniser, photo, rest).name is not None


def pointing04(outside):
    heading("Recognition, Pointing'04, one series against the other, all 15 people enrolled")
    outcomes = defaultdict(list)
    for fold in 0, 1:
        for figure, outcome in pointing04_fold(outside, fold):
            outcomes[figure].append(outcome)
    share("Single photos, right at rank 1", outcomes["rank"], at_least=92)
    share("Single photos accepted rightly", outcomes["photo"])
    share("Single photos accepted with their own entry removed", outcomes["photo stranger"])
    share("Sweeps accepted rightly", outcomes["sweep"], at_least=90)
    share("Sweeps accepted with their own entry removed", outcomes["sweep stranger"], at_most=5)
    share("Sweeps accepted by a gallery of that person alone", outcomes["alone"])
    share("Sweeps accepted by a gallery of one other person", outcomes["alone stranger"])


def other_rooms(outside, scratch):
    heading("Recognition, BIWI and VidTIMIT, another room or day, among 11 people")
    files = [*outside.glob("biwi/*.mp4"), *outside.glob("vidtimit/*.mp4")]
    faces = {file.stem: find_faces(file) for file in sorted(files)}
    again = {"15": "03", "21": "02", "fadg0-head2": "fadg0-head"}
    gallery = wb.Gallery(scratch / "rooms.db")
    for name in faces.keys() - again.keys():
        gallery.enroll(name, faces[name])
    matches = {who: gallery.identify(faces[clip]) for clip, who in again.items()}
    share("Right at rank 1", [m.ranking[0][0] == who for who, m in matches.items()], at_least=100)
    share("Accepted rightly", [m.name == who for who, m in matches.items()])
    share("Given a wrong name", [m.name not in (w, None) for w, m in matches.items()], at_most=0)
    let_in, by_one = [], []
    for name in gallery.names:
        gallery.forget(name)
        let_in.append(gallery.identify(faces[name]).name is not None)
        gallery.enroll(name, faces[name])
        alone = Index.of({name: faces[name]}, gallery.recogniser.describe)
        by_one += [
            ask(gallery.recogniser, faces[o], alone).name is not None
            for o in gallery.names
            if o != name
        ]
    share("Accepted with their own entry removed", let_in, at_most=0)
    share("Accepted by a gallery of one other person", by_one)


def cpu_seconds(work, repeats):
    start = time.process_time()
    for _ in range(repeats):
        work()
    return (time.process_time() - start) / repeats


def speed(scratch):
    heading("Recognition speed, one core")
    recogniser, faces = default_recogniser(), find_faces(datasets.load("room").source)
    described = recogniser.describe(faces)
    ours = cpu_seconds(lambda: recogniser.describe(faces[:1]), 300)
    peer = ["uv", "run", "--quiet", "--no-project", Path(__file__).with_name("dlib_peer.py")]
    theirs = float(subprocess.check_output(peer, env=os.environ | {"OPENBLAS_NUM_THREADS": "1"}))
    row("One view described", 1000 * ours, " ms")
    row("One view described by dlib's ResNet", 1000 * theirs, " ms")
    row("Times faster than dlib", theirs / ours, at_least=20)
    random = np.random.default_rng(0)
    crowd = [
        (str(person), float(yaw), bytes(4000), recogniser.name, descriptor.tobytes())
        for person in range(1000)
        for yaw, descriptor in zip(
            faces.angles, random.permuted(to_bytes(described), axis=1), strict=True
        )
    ]
    with writing(scratch / "crowd.db", create=True) as database:
        database.executemany("INSERT INTO views VALUES (NULL, ?, ?, ?, ?, ?)", crowd)
    opened = []
    first = cpu_seconds(lambda: opened.append(wb.Gallery(scratch / "crowd.db")), 1)
    first += cpu_seconds(query := lambda: opened[0].match(described, faces.angles), 1)
    sizes = f"{len(faces)} views against 1,000 people of as many"
    row(f"A stranger's {sizes}", 1000 * cpu_seconds(query, 10), " ms", at_most=100)
    row("Opening and checking that gallery, and its first query", first, " s")


if __name__ == "__main__":
    cv2.setNumThreads(1)
    with threadpool_limits(1), TemporaryDirectory() as folder:
        rendered()
        pointing04(Path(os.environ["WORKBENCH_DATA"]))
        other_rooms(Path(os.environ["WORKBENCH_DATA"]), Path(folder))
        speed(Path(folder))
