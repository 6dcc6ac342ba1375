import threading

import numpy as np
import pytest

from tests.panels.driving import click, move_every_control
from workbench import datasets, open_clip
from workbench.errors import InputError
from workbench.panels.rotation import LENGTHS, RotationTuner
from workbench.rotation.improvements import lagging
from workbench.rotation.outliers import hidden
from workbench.rotation.turn import OURS, PAPER


@pytest.fixture(scope="module")
def take():
    return datasets.load("b01-1")


@pytest.fixture
def panel(take):
    return RotationTuner(take.clip, take.yaw, frame=40)


def test_every_control_changes_what_it_should(panel):
    move_every_control(panel, skip=["darting"])  # No point of a rendered head leaps.
    panel.set(window=20, darting=False, nonrigid=False, perspective=False)
    assert panel.model == OURS.tuned(window=20, filters=[lagging, hidden], perspective=False)
    wanted = panel.model.measure(panel.clip)
    np.testing.assert_array_equal(panel.curve.get_ydata(), wanted.yaw)
    click(panel, panel.curve.axes, 3, 30)
    assert panel["frame"] == 90

    # The lagging points are drawn on the neck and shoulders, below those that are kept.
    panel.set(window=50, frame=40)
    heads = panel.trails.heads
    assert np.median(heads["lagging"].get_ydata()) > np.quantile(heads[""].get_ydata(), 0.9)
    panel.set(lagging=False)
    assert len(heads["lagging"].get_ydata()) == 0


def test_the_papers_model_with_a_filter_of_ones_own_is_shown_and_scored(take):
    def upper(points):
        return points[0, :, 1] < np.quantile(points[0, :, 1], 0.3)

    model = PAPER.tuned(filters=[*PAPER.filters, upper])
    panel = RotationTuner(open_clip(take.clip[20:90], fps=30), take.yaw[20:90], model, frame=10)
    assert panel.model == model and "largest error" in panel.readout
    heads = panel.trails.heads
    assert np.median(heads["upper"].get_ydata()) < np.quantile(heads[""].get_ydata(), 0.05)
    panel.set(upper=False, window=30)
    np.testing.assert_array_equal(panel.turn.yaw, PAPER.tuned(window=30).measure(panel.clip).yaw)


def test_other_window_lengths_are_solved_only_once_the_panel_is_on_show(take):
    lengths, done = set(), threading.Event()

    def cut(trajectories, length, make):
        lengths.add(length)
        if lengths == LENGTHS:
            done.set()
        return OURS.cut(trajectories, length, make)

    panel = RotationTuner(open_clip(take.clip[:20], fps=30), model=OURS.tuned(cut=cut))
    assert lengths == {OURS.window}
    panel.screen._handle_custom_msg({"hidden": True}, [])
    assert done.wait(120)


def test_a_head_at_rest_has_no_window_and_no_error(take):
    panel = RotationTuner(open_clip([take.clip[0]] * 5, fps=30))
    assert panel.readout.startswith("turn 0.0°") and "no window" in panel.readout
    assert "a head that turns" in panel.screen.warning


def test_a_few_labels_are_scored_though_the_first_frame_has_none(take):
    few = np.where(np.arange(60) % 20 == 10, take.yaw[:60] + 30, np.nan)
    panel = RotationTuner(open_clip(take.clip[:60], fps=30), few)
    assert "largest error" in panel.readout and not panel.screen.warning
    np.testing.assert_allclose(panel.truth[10::20], panel.turn.raw[10::20], atol=3)


def test_nobody_in_view_is_one_line():
    with pytest.raises(InputError, match="no head to follow"):
        RotationTuner(open_clip([np.zeros((120, 160, 3), np.uint8)] * 3, fps=30))
