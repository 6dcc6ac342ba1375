from dataclasses import replace

import numpy as np
import pytest

from workbench import datasets
from workbench.evaluation import yaw as experiments
from workbench.tracking.methods import default_model
from workbench.tracking.pipelines import track


@pytest.fixture(scope="module")
def paper():
    return default_model("templates")


def test_a_left_out_persons_labels_do_not_reach_their_answers(paper):
    views = datasets.views()[::10]
    samples = paper.samples(views.images)
    own = views.person == "a01"
    lied = replace(views, truth=views.truth.assign(yaw_deg=np.where(own, -views.yaw, views.yaw)))
    honest, fooled = (experiments.leave_one_out(paper, samples, labels) for labels in (views, lied))
    assert np.array_equal(honest[own], fooled[own])
    assert not np.allclose(honest[~own], fooled[~own])


def test_a_blank_picture_is_left_out_of_the_fit(paper):
    views = datasets.views()[::20]
    images = [np.zeros((9, 9, 3), np.uint8), *views.images[1:]]
    assert len(paper.fit(paper.samples(images), views.yaw).train_yaw) == len(views) - 1


def test_error_by_angle():
    truth = np.array([-1, 1, 44, 46, 45, np.nan])
    table = experiments.error_by_angle(truth + [1, -3, 10, 10, np.nan, 0], truth)
    assert table["mean"].to_dict() == {0: 2, 45: 10}
    assert table["std"].tolist() == pytest.approx([2**0.5, 0])


def test_each_template_responds_most_at_its_own_view(paper):
    table = experiments.responses_by_angle(paper.train_responses, paper.train_yaw)
    assert table["mean"].idxmax().tolist() == [-90, -45, 0, 45, 90]


def test_the_running_average_lags_as_theory_says(paper):
    tracked = track(datasets.load("a-same-person").clip, model=paper)
    stages = experiments.filter_stages(paper, tracked)
    found = experiments.scores(stages["running average"], tracked.raw)
    assert found["lag (s)"] == pytest.approx(0.7 / 0.3 / 15, abs=0.02)
    keep = 0.7**0.5  # a frame, at the 30 a second at which a shake of 3 a second is tried
    gain = (1 - keep) / abs(1 - keep * np.exp(-2j * np.pi * 3 / 30))
    assert found["swing kept (%)"] == pytest.approx(100 * gain, abs=2)


def test_compare_counts_refusals(paper):
    table = experiments.compare(map(datasets.load, ["a-same-person", "room"]), {"A": paper})["A"]
    assert table["answered (%)"].tolist() == pytest.approx([100, 0], abs=10)


def test_stresses_are_harmless_at_zero_and_go_the_way_they_say(paper):
    stresses = experiments.stresses(paper)
    for stress in stresses.values():
        assert abs(stress.yaw[np.abs(stress.amounts).argmin()]) < 15
    right, up = stresses["shift right"].samples[-1], stresses["shift up"].samples[-1]
    assert right[:, 12:].mean() < right[:, :12].mean() - 20  # the head is darker than the wall
    assert up[:12].mean() < up[12:].mean() - 20
    assert not stresses["noise"].answered[-1]


def test_headless_samples_miss_the_head(paper):
    video = datasets.load("a-unseen")
    samples = experiments.headless(paper, video, count=1000)
    assert len(samples) > 5
    assert np.median(samples.mean(axis=(1, 2))) > 245
