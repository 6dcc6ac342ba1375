"""Recognition, with WORKBENCH_DATA set. dlib's ResNet is the peer, so run it as:

uv run --with dlib-bin --with face-recognition-models python -m tests.benchmarks.recognition
"""

import os
import time
import warnings
from collections import defaultdict
from dataclasses import replace
from itertools import permutations, product
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import cv2
import numpy as np
from threadpoolctl import threadpool_limits

import workbench as wb
from data.render import cast
from data.render.people import random_person
from data.render.sets import take_scene
from tests.benchmarks import dlib_peer
from tests.benchmarks.table import heading, row
from workbench import datasets
from workbench.evaluation.recognition import Doorway, OpenSet, evaluate, split
from workbench.evaluation.takes import METHODS, faces_of
from workbench.gallery import find_faces
from workbench.heads.finder import HeadFinder
from workbench.recognition.descriptor import Recogniser, default_recogniser
from workbench.recognition.door import RISK, decide, looks
from workbench.recognition.enrolment import odd_ones
from workbench.recognition.index import Described, Index
from workbench.recognition.store import writing

FOLDS = Path(__file__).parents[2] / "data/folds"


def share(figure, outcomes, **goal):
    row(f"{figure} ({sum(outcomes)} of {len(outcomes)})", 100 * np.mean(outcomes), "%", **goal)


def name_of(recogniser, people, visitor):
    index = people if isinstance(people, Index) else Index(people)
    return decide(index, visitor, recogniser.strangers).name


def without(people, who):
    return {name: people[name] for name in people if name != who}


def alone(recogniser, people, visitors):
    """Galleries of one person, visited by that person and by everyone else."""
    indexes = {who: Index({who: people[who]}) for who in people}
    named = {
        (owner, who): name_of(recogniser, indexes[owner], visitors[who]) is not None
        for owner, who in product(people, visitors)
    }
    share("A gallery of one accepts its owner", [named[o, w] for o, w in named if o == w])
    others = [named[o, w] for o, w in named if o != w]
    share("A gallery of one accepts a stranger", others, at_most=100 * RISK)


def rendered():
    heading("Recognition, 18 rendered people")
    faces = faces_of(datasets.takes())
    for day, method in product(["same", "other"], METHODS):
        tests = [evaluate(faces, method, seed=seed, day=day).tests["right"] for seed in range(10)]
        worst = f"worst {min(map(sum, tests))} of {len(tests[0])}"
        row(f"Method {method}, {day} day, mean of 10 splits ({worst})", 100 * np.mean(tests), "%")
    door, people = Doorway(faces), faces["default"]
    others = {who: take % 3 + 1 for who, take in split(people).items()}
    for day, takes in ("same", others), ("other", dict.fromkeys(people, 4)):
        names = {who: door.knock(people[who][take]).name for who, take in takes.items()}
        share(f"The door, {day} day, accepted rightly", [names[who] == who for who in names])
        share("Given a wrong name", [names[who] not in (who, None) for who in names])
    strangers = faces_of(datasets.takes(strangers=True))["default"].values()
    share("Strangers accepted", [door.knock(each[1]).name is not None for each in strangers])
    twins = datasets.people().query("lookalike.notna()").index.intersection(list(people))
    let_in = [Doorway(faces, without=who).knock(people[who][1]).name is not None for who in twins]
    share("Strangers accepted whose look-alike is enrolled", let_in, at_most=34)


def new_pair(number):
    """The faces of two new look-alikes, who are filmed as the bundled takes are."""
    first, second = f"c{number}", f"d{number}"
    traits = vars(random_person(5000 + number)) | {"glasses": "none"}
    with (
        patch.dict(cast.CAST, {first: [traits[name] for name in cast.TRAITS]}),
        patch.dict(cast.LOOKALIKES, {second: first}),
    ):
        scenes = [take_scene(f"{who}-1", who) for who in (first, second)]
    sparse = [replace(each, poses=each.poses[::8], lights=each.lights[::8]) for each in scenes]
    return [find_faces(list(scene.frames()), fps=4) for scene in sparse]


def new_lookalikes(pairs):
    heading("Recognition, new rendered look-alikes, each pair among the 18 bundled people")
    recogniser, bundled = default_recogniser(), datasets.takes()
    crowd = {who: recogniser.describe(find_faces(bundled[who][1].source)) for who in bundled}
    described = [[*map(recogniser.describe, pair)] for pair in pairs]
    visits = [visit for pair in described for visit in permutations(pair)]
    let_in = [name_of(recogniser, crowd | {"twin": a}, b) is not None for a, b in visits]
    share("Strangers accepted whose look-alike is enrolled", let_in, at_most=34)


def ranks(recogniser, people, visitors, title):
    """Rank 1, and who is accepted at the score that admits one stranger."""
    index = Index(people)
    scores = {
        who: [*looks(index, v, recogniser.strangers)][-1].scores for who, v in visitors.items()
    }
    nearest = {who: -max(own.values()) for who, own in scores.items()}
    right = [max(scores[who], key=scores[who].get) == who for who in people]
    members, strangers = ([nearest[w] for w in scores if (w in people) == m] for m in (True, False))
    visits = OpenSet(np.array(members), np.array(right), np.array(strangers))
    share(f"{title}: rank 1", right)
    row(
        f"{title}: accepted, with one stranger", 100 * visits.identified_at(1 / len(strangers)), "%"
    )


def refused(recogniser, *folders):
    """Whether the photos of some folders, put into one, would not be enrolled."""
    photos = Described(*map(np.concatenate, zip(*folders, strict=True)))
    return len(odd_ones(photos, recogniser.strangers)) > 0


def everyday(outside, name, recognisers):
    folders = {(f.parent.name, f.name): find_faces(f) for f in sorted(outside.glob(f"{name}/*/*"))}
    for title, recogniser in recognisers.items():
        heading(f"Recognition, {name}, 100 enrolled and 100 strangers, {title}")
        described = {key: recogniser.describe(faces) for key, faces in folders.items()}
        people = {who: each for (who, kind), each in described.items() if kind == "enrol"}
        visitors = {who: each for (who, kind), each in described.items() if kind == "probe"}
        ranks(recogniser, people, visitors, "At equal angles")
        flat = [
            {who: each._replace(angles=0 * each.angles) for who, each in some.items()}
            for some in (people, visitors)
        ]
        ranks(recogniser, *flat, "A plain mean of the photos")
        index = Index(people)
        matches = {who: decide(index, each, recogniser.strangers) for who, each in visitors.items()}
        share("Accepted at the default threshold", [matches[who].name == who for who in people])
        share("Named as a near miss", [matches[who].near_miss == who for who in people])
        share("Wrong names", [m.name not in (who, None) for who, m in matches.items()], at_most=1)
        alone(recogniser, people, visitors)
        share(
            "Folders of one person refused", [refused(recogniser, each) for each in people.values()]
        )
        pairs = zip(people.values(), [*people.values()][1:], strict=False)
        share("Folders of two people refused", [refused(recogniser, *pair) for pair in pairs])


def crowd(outside):
    """AFLW2000 has no names, but few of its people can be among LFW's."""
    heading("Recognition, a gallery of everyday photos from AFLW2000, visited by LFW's people")
    recogniser, people = default_recogniser(), {}
    for file in sorted(outside.glob("aflw2000/**/*.jpg")):
        try:
            people[file.name] = recogniser.describe(find_faces(file))
        except wb.InputError:
            continue
    index = Index(people)
    visitors = [recogniser.describe(find_faces(folder)) for folder in outside.glob("lfw/*/*")]
    let_in = [name_of(recogniser, index, each) is not None for each in visitors]
    share(f"Strangers accepted among {len(people)} people", let_in, at_most=100 * RISK)


def pointing04_fold(outside, fold):
    """Yield (figure, outcome) for the people whom a fold's finder and recogniser never saw."""
    folder = FOLDS / str(fold)
    recogniser, series = default_recogniser(folder), defaultdict(dict)
    model = wb.default_model().tuned(crop=HeadFinder(folder))
    photos = datasets.pointing04(outside / "pointing04").truth.groupby(["take", "person"])["file"]
    for (take, who), files in photos:
        series[take][who] = recogniser.describe(find_faces(list(files), model=model))
    tested = [f"p{number:02}" for number in range(1 + fold, 16, 2)]
    for (people, visitors), who in product(permutations(series.values()), tested):
        sweep, everyone, rest = visitors[who], Index(people), Index(without(people, who))
        yield "sweep", name_of(recogniser, everyone, sweep) == who
        yield "sweep stranger", name_of(recogniser, rest, sweep) is not None
        for owner in tested:
            figure = "alone" if owner == who else "alone stranger"
            yield figure, name_of(recogniser, {owner: people[owner]}, sweep) is not None
        for photo in map(Described, sweep.angles[:, None], sweep.descriptors[:, None]):
            match = decide(everyone, photo, recogniser.strangers)
            yield from [("rank", match.ranking[0][0] == who), ("photo", match.name == who)]
            yield "photo stranger", name_of(recogniser, rest, photo) is not None


def pointing04(outside):
    heading("Recognition, Pointing'04, one series against the other, all 15 people enrolled")
    outcomes = defaultdict(list)
    for fold in 0, 1:
        for figure, outcome in pointing04_fold(outside, fold):
            outcomes[figure].append(outcome)
    share("Single photos, right at rank 1", outcomes["rank"], at_least=98)
    share("Single photos accepted rightly", outcomes["photo"])
    share("Single photos accepted with their own entry removed", outcomes["photo stranger"])
    share("Sweeps accepted rightly", outcomes["sweep"], at_least=100)
    share("Sweeps accepted with their own entry removed", outcomes["sweep stranger"], at_most=5)
    share("A gallery of one accepts its owner", outcomes["alone"])
    share("A gallery of one accepts a stranger", outcomes["alone stranger"], at_most=100 * RISK)


def other_rooms(outside, recognisers):
    files = [*outside.glob("biwi/*.mp4"), *outside.glob("vidtimit/*.mp4")]
    faces = {file.stem: find_faces(file) for file in sorted(files)}
    again = {"03": "15", "02": "21", "fadg0-head": "fadg0-head2"}
    for title, recogniser in recognisers.items():
        heading(f"Recognition, BIWI and VidTIMIT, another room or day, among 11 people, {title}")
        clips = {name: recogniser.describe(each) for name, each in faces.items()}
        people = {name: clips[name] for name in clips if name not in again.values()}
        later = {who: clips[clip] for who, clip in again.items()}
        matches = {
            w: decide(Index(people), each, recogniser.strangers) for w, each in later.items()
        }
        share("Right at rank 1", [m.ranking[0][0] == w for w, m in matches.items()], at_least=100)
        share("Accepted rightly", [m.name == w for w, m in matches.items()], at_least=66)
        share("Wrong names", [m.name not in (w, None) for w, m in matches.items()], at_most=0)
        let_in = [name_of(recogniser, without(people, w), people[w]) is not None for w in people]
        share("Accepted with their own entry removed", let_in, at_most=0)
        alone(recogniser, people, later)


def cpu_seconds(work, repeats):
    work()
    start = time.process_time()
    for _ in range(repeats):
        work()
    return (time.process_time() - start) / repeats


def speed(scratch):
    heading("Recognition speed, one core")
    recogniser, faces = default_recogniser(), find_faces(datasets.load("room").source)
    ours = cpu_seconds(lambda: recogniser.descriptor(faces.crops[0], 0), 300)
    theirs = cpu_seconds(lambda: dlib_peer.descriptor(faces.crops[0], 0), 20)
    row("One view aligned and described", 1000 * ours, " ms")
    row("The same by dlib", 1000 * theirs, " ms")
    row("Times faster than dlib", theirs / ours, at_least=20)
    random = np.random.default_rng(0)
    rows = [
        (str(person), float(yaw), bytes(4000), recogniser.name, random.bytes(256))
        for person, yaw in product(range(1000), faces.angles)
    ]
    with writing(scratch / "crowd.db", create=True) as database:
        database.executemany("INSERT INTO views VALUES (NULL, ?, ?, ?, ?, ?)", rows)
    gallery, sizes = wb.Gallery(scratch / "crowd.db"), f"{len(faces)} views"
    again = cpu_seconds(lambda: gallery.identify(faces), 10)
    row(f"A stranger's {sizes}, described and compared with 1,000 people", 1000 * again, " ms")
    first = cpu_seconds(lambda: wb.Gallery(gallery.path).identify(faces), 1)
    row("The same with opening and checking that gallery", first, " s")


if __name__ == "__main__":
    cv2.setNumThreads(1)
    warnings.simplefilter("ignore")
    data = Path(os.environ["WORKBENCH_DATA"])
    with threadpool_limits(1), TemporaryDirectory() as folder:
        both = {"built in": default_recogniser(), "dlib": Recogniser.of(dlib_peer.descriptor)}
        rendered()
        new_lookalikes([*map(new_pair, range(20))])
        everyday(data, "lfw", both)
        everyday(data, "cfp", both)
        crowd(data)
        pointing04(data)
        other_rooms(data, both)
        speed(Path(folder))
