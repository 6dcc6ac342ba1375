import re

import numpy as np
import pandas as pd
import pytest

import workbench as wb
from tests.panels.driving import click, move, move_every_control
from workbench import cli, datasets
from workbench.errors import InputError
from workbench.media.clips import open_clip
from workbench.panels.cropping import BlueScreen, EdgeCropper
from workbench.panels.scrubber import Scrubber
from workbench.panels.stresses import StressTest
from workbench.panels.templates import TemplateBrowser
from workbench.panels.tuners import SPREADS, FilterTuner, RBFNTuner
from workbench.plots.pictures import corners
from workbench.plots.yaw import degrees
from workbench.rotation import bluescreen
from workbench.tracking.methods import default_model
from workbench.yaw import edges
from workbench.yaw.model import YawModel
from workbench.yaw.scores import jitter, lag, mean_error
from workbench.yaw.tuning import instability


@pytest.fixture(scope="module")
def video():
    return datasets.load("a-same-person")


@pytest.fixture(scope="module")
def paper():
    return default_model("templates")


@pytest.fixture(scope="module")
def case(video, paper):
    return video.clip, video.yaw, paper, wb.track(video.clip, model=paper)


def number(panel, label):
    return float(re.search(rf"{label} (-?[\d.]+)", panel.readout)[1])


def test_the_scrubber_shows_the_chosen_frame(case):
    clip, truth, _, track = case
    panel = Scrubber(*case)
    move_every_control(panel)
    click(panel, panel.cursors[0].axes, clip.times[50], 0)
    assert panel["frame"] == 50
    assert np.array_equal(panel.view.picture.image, clip[50])
    assert np.allclose(panel.view.lines[0].get_data(), corners(track.boxes[50]))
    assert np.array_equal(panel.responses.get_ydata(), track.responses[50])
    assert f"true yaw {degrees(truth[50], 1)}" in panel.readout


@pytest.mark.parametrize("count", [1, 3])
def test_the_scrubber_says_when_there_is_no_head(count, recwarn):
    panel = Scrubber(open_clip([np.zeros((60, 40, 3), np.uint8)] * count, fps=5))
    assert panel.readout == "no answer: no head"
    assert "no head found; check that" in panel.screen.warning
    assert not [each for each in recwarn if "no head" in str(each.message)]  # it is said once


def test_the_scrubber_takes_photos_and_a_label_table(paper):
    views = datasets.views()[::250]
    table = pd.DataFrame({"file": [file.name for file in views.files], "yaw_deg": views.yaw})
    panel = Scrubber(views.files, table, paper, frame=2)
    assert panel.readout.startswith(views.files[2].name)
    assert np.array_equal(panel.truth, views.yaw)


def test_mistakes_are_refused_in_a_line(case):
    clip, truth, paper, track = case
    with pytest.raises(InputError, match="one angle a frame"):
        Scrubber(clip, truth[1:], paper, track)
    with pytest.raises(InputError, match="opposite sign"):
        Scrubber(clip, pd.DataFrame({"frame": range(len(clip)), "yaw_deg": -truth}), paper, track)
    with pytest.raises(InputError, match="no bases; the methods"):
        RBFNTuner(clip, truth, wb.default_model())
    with pytest.raises(InputError, match="photos are not filtered"):
        FilterTuner(datasets.views().files[:3], model=paper)
    with pytest.raises(InputError, match="finds no head"):
        FilterTuner(open_clip([np.zeros((60, 40, 3), np.uint8)] * 5, fps=5))


def test_the_rbfn_tuner(case):
    panel = RBFNTuner(*case)
    move_every_control(panel)
    click(panel, panel.mark.axes, SPREADS.index(2), panel.counts.index(4))
    assert (panel.model.bases, panel.model.spread) == (4, pytest.approx(2))
    assert np.array_equal(panel.dots.get_ydata(), panel.track.raw)
    poor = number(panel, "mean error")
    assert poor == pytest.approx(mean_error(panel.track.raw, panel.truth), abs=0.051)
    move(panel.controls["optimise"])
    assert number(panel, "mean error") < poor / 2
    assert np.sqrt(np.mean((panel.track.raw - panel.truth) ** 2)) == pytest.approx(
        panel.errors.min()
    )
    assert number(panel, "RMS error") == round(panel.errors.min(), 1)
    move(panel.controls["paper"])
    assert panel.values == {"bases": 24, "spread": 0.6}


def test_the_filter_tuner(case):
    panel = FilterTuner(*case)
    truth, time = panel.truth, panel.seen.time
    move_every_control(panel)
    panel.set(kalman=False, average=False)
    assert np.allclose(panel.whole.get_ydata(), panel.seen.raw)
    move(panel.controls["paper"])
    yaw = panel.track.yaw
    assert list(panel.values.values()) == [True, 3.1e-6, True, 0.7, True]
    assert np.allclose(panel.whole.get_ydata(), yaw)
    assert number(panel, "jitter") == pytest.approx(jitter(yaw, truth), abs=0.0051)
    assert number(panel, "lag") == pytest.approx(1000 * lag(yaw, truth, time))
    click(panel, panel.whole.axes, time[120] - 0.01, 0)
    assert np.allclose(panel.close[-1].get_ydata(), (yaw - truth)[70:170])
    panel.set(causal=False, beta=0.95)
    before = instability(panel.track.yaw, truth)
    move(panel.controls["optimise"])
    after = instability(panel.track.yaw, truth)
    assert after < before and number(panel, "instability") == round(after, 2)


def test_optimise_keeps_values_that_are_better_than_the_maps(case):
    panel = RBFNTuner(*case)
    nearby = [panel.best.tuned(bases=count) for count in range(2, 65)]
    finer = min(nearby, key=panel.rms_error)
    panel.set(bases=finer.bases, spread=finer.spread)
    move(panel.controls["optimise"])
    assert "already beat" in panel.readout and panel["spread"] == finer.spread


@pytest.mark.parametrize(
    ("tuner", "settings"),
    [
        (RBFNTuner, [{"spread": 0.02}, {"spread": 8}, {"bases": 2}]),
        (FilterTuner, [{"average": False, "eta": 1e-9}, {"average": True, "beta": 0.95}]),
    ],
)
def test_no_curve_leaves_its_axes_and_the_axes_come_back(tuner, settings, case):
    panel = tuner(*case)
    first, picture = panel.values, panel.screen.picture
    for setting in settings:
        panel.set(**setting)
        for line in panel.figure.findobj(lambda a: a.get_animated() and hasattr(a, "get_ydata")):
            low, high = line.axes.get_ylim()
            assert low <= np.nanmin(line.get_ydata()) and np.nanmax(line.get_ydata()) <= high
    panel.set(**first)
    assert panel.screen.picture == picture


@pytest.mark.parametrize("tuner", [RBFNTuner, FilterTuner])
def test_a_tuner_says_when_labels_are_few_or_the_head_is_still(tuner, case):
    clip, truth, paper, track = case
    assert not tuner(*case).screen.warning
    few = np.where(np.arange(len(truth)) % 60 == 5, truth, np.nan)
    sparse = tuner(clip, few, paper, track)
    still = tuner(open_clip([clip[0]] * 20, fps=15), np.zeros(20), paper)
    assert f"Only {np.isfinite(few).sum()} frames have a label" in sparse.screen.warning
    assert "hardly turns" in still.screen.warning
    for panel in sparse, still:
        assert "mean error" in panel.readout and not re.search("nan|unknown", panel.readout)


def test_the_filter_tuner_works_without_truth_and_through_a_gap():
    panel = FilterTuner(datasets.load("room-return").clip)
    assert np.isnan(panel.track.yaw).any()
    assert np.allclose(panel.whole.get_ydata(), panel.track.yaw, equal_nan=True)
    assert panel.controls["optimise"].disabled and panel.controls["beta"].disabled
    assert "error" not in panel.readout
    assert "nan" not in panel.readout


@pytest.mark.parametrize("method", ["templates", "robust"])
def test_the_command_reproduces_the_tuners(method, video, paper, tmp_path):
    first = RBFNTuner(video.clip, video.yaw, paper if method == "templates" else None)
    first.set(bases=13, spread=0.37)
    second = FilterTuner(video.clip, video.yaw, track=first.track, folder=tmp_path)
    second.set(eta=2e-5, beta=0.4, average=True)
    (tmp_path / "tuned.npz").write_text("mine")
    move(second.controls["save"])
    assert (tmp_path / "tuned.npz").read_text() == "mine" and "tuned-2.npz" in second.readout
    second.track.to_csv(tmp_path / "panel.csv")
    arguments = [
        "track",
        video.source,
        "--model",
        tmp_path / "tuned-2.npz",
        "-o",
        tmp_path / "c.csv",
    ]
    assert cli.main([*map(str, arguments)]) == 0
    assert (tmp_path / "c.csv").read_text() == (tmp_path / "panel.csv").read_text()
    assert np.allclose(second.whole.get_ydata(), second.track.yaw, equal_nan=True)


def test_the_edge_cropper_is_the_papers_crop_until_a_spot_fools_it(video, paper):
    panel, box = EdgeCropper(video.clip, paper), edges.edge_box(video.clip[0])
    move_every_control(panel)
    click(panel, panel.boxes[0].axes, 5, 5)
    assert number(panel, "box") > box.size + 10
    move(panel.controls["clean"])
    assert np.allclose(panel.boxes[0].get_data(), corners(box))
    assert np.allclose(panel.pictures[3].image, paper.samples([video.clip[0]])[0], atol=2)


def test_the_blue_screen_keeps_what_the_package_keeps():
    clip = datasets.load("b01-1").clip
    panel = BlueScreen(clip)
    move_every_control(panel)
    panel.set(deviations=8)
    kept = ~bluescreen.background(clip[0], 8)
    assert np.array_equal(panel.kept.image[kept], clip[0][kept])
    assert (panel.kept.image[~kept] == 235).all()
    assert not panel.screen.warning
    assert "no blue screen" in BlueScreen(datasets.load("room").clip).screen.warning


def test_the_template_browser():
    views = datasets.views()[::4]
    panel = TemplateBrowser(views)
    move_every_control(panel)
    assert np.allclose(panel.model.templates, YawModel().fit_views(views).templates, atol=1)
    panel.set(person="a03", view=45, pixels=12, averaged="everyone else", angles=(-90.0, 90.0))
    click(panel, panel.frame.axes, 2.5 * 13, 6)
    shown = views[(views.person == "a03") & (abs(views.yaw - 45) < 7.5)].images[2]
    expected = panel.model.respond(panel.model.samples([shown]))[0]
    assert np.allclose(panel.responses.get_ydata(), expected, atol=0.01)
    assert len(panel.model.train_yaw) == np.sum(views.person != "a03")


def test_each_stress_slider_moves_its_own_picture_and_dot(paper):
    panel = StressTest(paper)
    move_every_control(panel)
    for name, stress in panel.stresses.items():
        picture, dot = panel.shown[name]
        others = {key: value for key, value in panel.values.items() if key != name}
        click(panel, dot.axes, stress.amounts[3], 0)
        assert np.array_equal(picture.image, stress.samples[3])
        assert dot.get_ydata() == [stress.yaw[3]]
        assert others.items() <= panel.values.items()


def test_a_refused_answer_near_the_truth_is_not_shown_as_a_good_one(paper):
    panel = StressTest(paper)
    stress, (_, dot) = panel.stresses["shift_up"], panel.shown["shift_up"]
    filled = dot.get_markerfacecolor()
    lucky = np.flatnonzero(~stress.answered & (abs(stress.yaw) < 5))[0]
    panel.set(shift_up=stress.amounts[lucky])
    assert "shift up refused" in panel.readout and dot.get_markerfacecolor() != filled
