import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.panels.driving import move_every_control
from workbench import datasets
from workbench.media.clips import open_clip
from workbench.panels.events import EventFinder


@pytest.fixture(scope="module")
def finder(tmp_path_factory):
    part = open_clip(datasets.load("gestures").source).part(6.8, 11.5)
    return EventFinder(part, folder=tmp_path_factory.mktemp("saved"))


def test_every_threshold_changes_the_picture(finder):
    move_every_control(finder)


def test_next_visits_each_event_and_comes_round(finder):
    finder.set(frame=0)
    for kind in "shake", "nod", "turn", "shake":
        finder.next_event()
        assert f"now a {kind} of" in finder.readout


def test_what_is_saved_is_what_is_shown(finder):
    finder.set(nod=30)
    saved = pd.read_csv(finder.save_events())
    pd.testing.assert_frame_equal(saved, finder.track.events(nod=30))
    assert saved["kind"].tolist() == ["shake", "turn"]
    finder.set(nod=4)


def test_events_go_while_a_threshold_is_dragged_in_a_browser(lab):
    page = lab.run(
        "from workbench import datasets, panels\n"
        "panels.EventFinder(datasets.load('gestures').clip.part(9.5, 13.5))"
    )
    panel = page.locator(".wb-panel[data-state=live]")
    expect(panel.locator("output")).to_contain_text("turns: 2", timeout=30_000)
    panel.locator(".noUi-handle").first.hover()
    page.mouse.down()
    rail = panel.locator(".noUi-base").first.bounding_box()
    page.mouse.move(rail["x"] + rail["width"], rail["y"], steps=10)
    expect(panel.locator("output")).to_contain_text("turns: 0", timeout=30_000)
    page.mouse.up()
