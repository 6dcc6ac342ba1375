"""The methods that read yaw from templates in the head finder's box, and paper A as published."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import workbench as wb
from workbench import datasets, panels
from workbench.heads.follow import Follower
from workbench.yaw.scores import mean_error

METHODS = "real-templates", "gradient-templates"


@pytest.fixture(scope="module")
def video():
    return datasets.load("a-other-person")


@pytest.mark.parametrize(("method", "most"), [*zip(METHODS, (13.5, 5.8), strict=True)])
def test_real_people_are_answered_and_read_well(outside, method, most):
    videos = sorted(outside.glob("biwi/*.mp4"))[::3]
    raw = np.concatenate([wb.track(video, method).raw for video in videos])
    truth = pd.concat(pd.read_csv(video.with_suffix(".csv")) for video in videos).yaw_deg
    assert np.isfinite(raw).mean() > 0.95 and mean_error(raw, truth) < most


@pytest.mark.parametrize("method", METHODS)
def test_only_the_finders_box_is_used(video, method, monkeypatch):
    usual, update = wb.track(video.clip, method), Follower.update

    def misjudged(*arguments):
        wrong = {"rotation": np.eye(3), "confidence": 0.5}
        return {who: replace(head, **wrong) for who, head in update(*arguments).items()}

    monkeypatch.setattr(Follower, "update", misjudged)
    pd.testing.assert_frame_equal(wb.track(video.clip, method).to_frame(), usual.to_frame())
    assert np.isnan([usual.pitch, usual.roll]).all()


@pytest.mark.parametrize("method", METHODS)
def test_each_setting_is_live_and_a_saved_model_and_the_live_tracker_agree(video, method, tmp_path):
    track = wb.track(video.clip, method)
    for setting in {"bases": 6}, {"spread": 0.1}, {"eta": 1e-7}, {"beta": 0.9}:
        assert np.abs(track.refiltered(track.model.tuned(**setting)).yaw - track.yaw).max() > 3
    causal = track.model.tuned(causal=True, spread=0.5)
    causal.save(tmp_path / "mine.npz")
    live = wb.LiveTracker(model=tmp_path / "mine.npz")
    yaw = [live.update(frame, time).yaw for time, frame in video.clip.stream()]
    assert mean_error(yaw, track.refiltered(causal).yaw) < 0.5


@pytest.mark.parametrize("method", METHODS)
def test_training_keeps_the_templates_and_learns_an_offset(video, method, tmp_path):
    labels = video.truth[["frame", "yaw_deg"]][::5]
    labels.assign(yaw_deg=labels.yaw_deg + 20).to_csv(tmp_path / "labels.csv", index=False)
    trained = wb.train(tmp_path / "labels.csv", video.source, method=method)
    assert trained.model.responds_like(wb.default_model(method))
    assert trained.error < 0.6 * trained.default_error


@pytest.mark.parametrize("method", METHODS)
def test_real_peoples_templates_are_never_swapped_for_rendered_ones(method):
    with pytest.raises(wb.InputError, match="has not kept its pictures"):
        wb.default_model(method).tuned(resolution=12)


def test_paper_a_as_published_has_none_of_our_additions():
    seen = datasets.load("a-white-hair")
    track = wb.track(seen.clip, model=wb.yaw.PAPER)
    model = track.model
    assert (model.regressor.ridge, model.bases, model.spread) == (0, 24, 0.6)
    assert (model.eta, model.beta, model.templates.shape) == (3.1e-6, 0.7, (5, 24, 24))
    output = model.predict(track.responses)
    np.testing.assert_array_equal(np.isnan(track.raw), np.abs(output) > 120)
    assert np.isfinite(track.raw).any() and track.responses.max() < 0.78


def test_the_rbf_tuner_follows_its_spread_on_a_real_video_without_labels(outside):
    tuner = panels.RBFNTuner(outside / "vidtimit/fadg0-head.mp4")
    usual = tuner.dots.get_ydata()
    tuner.set(spread=0.1)
    assert np.abs(tuner.dots.get_ydata() - usual).mean() > 5
    assert "not the truth" in tuner.screen.warning and "error" not in tuner.readout
    assert "true" not in tuner.figure.description()


@pytest.mark.parametrize("day", ["fadg0-head", "fadg0-head2"])
def test_paper_b_says_that_a_real_quick_turn_is_too_quick(outside, day):
    with pytest.warns(UserWarning, match="between 0.0 and 2.0 s is too quick"):
        track = wb.track(outside / f"vidtimit/{day}.mp4", model=wb.rotation.PAPER)
    assert np.isnan(track.yaw[25:]).all()


def test_paper_b_keeps_its_answers_up_to_the_quick_part():
    take = datasets.load("s03-1")
    frames = list(take.clip)
    with pytest.warns(UserWarning, match="too quick"):
        track = wb.track(frames[:50] + frames[50::3], model=wb.rotation.PAPER, fps=30)
    assert mean_error(track.yaw[:50], take.yaw[:50] - take.yaw[0]) < 3
    assert np.isfinite(track.yaw[:50]).all() and np.isnan(track.yaw[50:]).all()
