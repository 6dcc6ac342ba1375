import numpy as np
import pytest
from playwright.sync_api import expect

import workbench as wb
from tests.panels.driving import click, move_every_control
from workbench import datasets
from workbench.evaluation.choosing import best
from workbench.panels import SweepMap
from workbench.tracking.saved import load_model

GRID = {"eta": [1e-7, 1e-5, 1e-3], "beta": [0.0, 0.8], "weakest": [0.78, 0.93]}


@pytest.fixture(scope="module")
def videos():
    recordings = map(datasets.load, ["a-unseen", "a-other-person"])
    return [wb.measure(each.clip, each.yaw, wb.default_model("templates")) for each in recordings]


@pytest.fixture(scope="module")
def panel(videos, tmp_path_factory):
    return SweepMap(videos, folder=tmp_path_factory.mktemp("saved"), **GRID)


def test_it_starts_on_the_best_of_the_sweeps_own_table_and_every_control_draws(panel, videos):
    assert panel.table.equals(wb.sweep(videos, **GRID))
    assert panel.setting == best(panel.table)
    move_every_control(panel)


def test_a_click_on_a_cell_shows_its_trace_and_saves_its_model(panel, videos):
    panel.set(weakest=0.78, video="a-other-person.mp4")
    click(panel, panel.map_axes, 0.3, 1.4)
    assert panel.setting == {"eta": 1e-7, "beta": 0.8, "weakest": 0.78}
    rows = panel.table.query("eta == 1e-7 and beta == 0.8 and weakest == 0.78")
    assert panel.cells.get_array()[1, 0] == pytest.approx(rows["error (°)"].mean())
    assert f"error {rows['error (°)'].mean():.2f}°" in panel.readout
    first, second = panel.save_model(), panel.save_model()
    assert first != second
    np.testing.assert_allclose(wb.track(videos[1].clip, model=first).yaw, panel.curve.get_ydata())


def test_a_dot_can_be_clicked_and_a_setting_that_refuses_is_crossed_and_off_the_front(panel):
    click(panel, panel.front_axes, *panel.dots[3])
    assert panel.setting == {"eta": 1e-7, "beta": 0.8, "weakest": 0.93}
    assert len(panel.crosses.get_xdata()) == 6
    (front,) = [line for line in panel.front_axes.lines if line.get_label() == "the front"]
    assert set(front.get_ydata()) <= set(panel.means.query("weakest == 0.78")["jitter (°)"])


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_one_setting_with_sparse_labels_still_draws(videos):
    sparse = np.where(np.arange(300) % 150 == 7, videos[0].truth, np.nan)
    panel = SweepMap((videos[0], sparse), beta=[0.1, 0.9])
    click(panel, panel.map_axes, 1, 0)
    panel.set(colour="jitter (°)")
    assert panel["beta"] == 0.9 and "nan" not in panel.readout
    with pytest.raises(wb.InputError, match="nothing to compare"):
        SweepMap(videos, beta=0.5)


def test_in_a_browser_a_click_on_the_map_moves_the_sliders_and_save_writes_that_model(lab):
    page = lab.run(
        "from workbench import datasets, panels\n"
        "panels.SweepMap(datasets.load('a-unseen'), 'templates', eta=[1e-8, 1e-4], beta=[0.1, 0.9])"
    )
    box = page.locator(".wb-panel[data-state=live]")
    canvas = box.locator("canvas")
    canvas.scroll_into_view_if_needed()
    size = canvas.bounding_box()
    canvas.click(position={"x": 0.15 * size["width"], "y": 0.15 * size["height"]})
    expect(box.locator(".widget-readout")).to_have_text(["1e-08", "0.9"], timeout=30_000)
    box.get_by_text("Save model").click()
    expect(box.locator("output")).to_contain_text("Saved", timeout=30_000)
    (saved,) = lab.folder.glob("tuned*.npz")
    model = load_model(saved)
    saved.unlink()
    assert (model.eta, model.beta) == (1e-8, 0.9)
