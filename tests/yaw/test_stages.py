"""A student's own function in the place of each stage."""

import numpy as np
import pytest
from scipy.ndimage import median_filter

import workbench as wb
from tests.panels.driving import move_every_control
from workbench import datasets, panels
from workbench.evaluation import yaw as experiments
from workbench.yaw.boxes import crop
from workbench.yaw.edges import edge_box
from workbench.yaw.kalman import kalman_filter
from workbench.yaw.model import YawModel


def my_crop(image):
    assert image.ndim == 3
    x, y, size = edge_box(image)
    return x, y, 1.02 * size


def my_sample(image, head):
    return crop(image, head.box, 12)[..., 1]


def my_similarity(sample, template):
    return -np.mean((sample - template) ** 2) / 1000 + 10


def my_filter(values, times):
    return median_filter(values, 5, axes=0)


class Nearest:
    def fit(self, x, yaw):
        self.x, self.yaw = x, yaw

    def predict(self, x):
        return self.yaw[np.argsort(-x @ self.x.T)[:, :30]].mean(axis=1)


STAGES = {
    "crop": my_crop,
    "sample": my_sample,
    "similarity": my_similarity,
    "regressor": Nearest(),
    "filter": my_filter,
    "angle_filter": my_filter,
}


@pytest.fixture(scope="module")
def video():
    return datasets.load("a-same-person")


@pytest.fixture(scope="module")
def paper():
    return YawModel().fit_views(datasets.views()[::5])


@pytest.mark.parametrize("stage", STAGES)
def test_a_stage_is_replaced_in_a_line_and_shown_and_scored(stage, paper, video, tmp_path):
    model = paper.tuned(**{stage: STAGES[stage]})
    track = wb.track(video.clip, model=model)
    assert not np.allclose(track.yaw, wb.track(video.clip, model=paper).yaw, atol=0.1)
    assert experiments.scores(track, video.yaw)["error (°)"] < 15

    live = wb.LiveTracker(model=model)
    last = [live.update(frame, n / 15) for n, frame in enumerate(video.clip[:12])][-1]
    assert last.raw == pytest.approx(track.raw[11], abs=1) and abs(last.yaw - last.raw) < 20
    move_every_control(panels.Scrubber(video.clip, video.yaw, track=track))
    tuner = panels.FilterTuner(video.clip, video.yaw, track=track)
    np.testing.assert_allclose(tuner.whole.get_ydata(), track.yaw)
    with pytest.raises(wb.InputError, match="is your own; save the model without it"):
        model.save(tmp_path / "mine.npz")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("stage", ["sample", "similarity"])
def test_the_panels_of_samples_take_a_stage_too(stage, paper):
    model = paper.tuned(**{stage: STAGES[stage]})
    move_every_control(panels.TemplateBrowser(paper.views, model), skip=["pixels"])
    move_every_control(panels.StressTest(model))
    assert "yaw read" in panels.EdgeCropper(paper.views.files, model).readout


def test_templates_of_ones_own_making_are_used_and_saved(paper, video, tmp_path):
    def medians(samples, yaw, angles):
        return [np.median(samples[yaw == angle], axis=0) for angle in angles]

    model = paper.tuned(make_templates=medians)
    samples = paper.samples(paper.views.images)
    np.testing.assert_allclose(model.templates, medians(samples, paper.views.yaw, paper.angles))
    model.save(tmp_path / "mine.npz")
    track = wb.track(video.clip, model=tmp_path / "mine.npz")
    np.testing.assert_allclose(track.responses, model.respond(model.samples(video.clip)), atol=0.02)
    assert experiments.scores(track, video.yaw)["error (°)"] < 15
    with pytest.raises(wb.InputError, match="a template for each angle"):
        paper.tuned(make_templates=lambda samples, yaw, angles: samples.mean(axis=0))


def test_a_stage_is_given_the_settings_that_it_names(paper, video):
    def spelt_out(z, times, R, eta):
        return kalman_filter(z, times, R, eta)

    track = wb.track(video.clip, model=paper.tuned(eta=1e-4))
    mine = track.refiltered(paper.tuned(filter=spelt_out, eta=1e-4))
    np.testing.assert_array_equal(mine.yaw, track.yaw)
    with pytest.raises(wb.InputError, match="eta would have no effect"):
        paper.tuned(filter=my_filter, eta=1e-4)


def test_the_default_methods_network_reads_a_box_of_ones_own():
    room = datasets.load("room")
    fixed = wb.default_model().tuned(crop=lambda image: room.boxes[30])
    assert wb.estimate(room.clip[30], model=fixed).yaw == pytest.approx(room.yaw[30], abs=6)
