import pytest
from playwright.sync_api import expect

PIXELS = "canvas => canvas.toDataURL()"


@pytest.fixture(scope="module")
def page(lab):
    return lab.run(
        "from workbench import datasets\n"
        "from workbench import default_model\n"
        "from workbench.panels.scrubber import Scrubber\n"
        "from workbench.panels.tuners import RBFNTuner\n"
        "video, model = datasets.load('a-unseen'), default_model('templates')",
        "tuner = RBFNTuner(video.clip, video.yaw, model)\ntuner",
        "Scrubber(video.clip, video.yaw, model)",
        "tuner.values",
    )


def settled(panel):
    """Wait until the picture has been drawn at the display's own size."""
    canvas = panel.locator("canvas")
    canvas.scroll_into_view_if_needed()
    fits = "canvas => Math.abs(canvas.width - canvas.clientWidth) <= 1"
    panel.page.wait_for_function(fits, arg=canvas.element_handle())
    return canvas


def shows(locator, text):
    expect(locator).to_contain_text(text, timeout=30_000)


def test_the_picture_changes_while_a_slider_is_dragged(page):
    panel = page.locator(".wb-panel").first
    canvas = settled(panel)
    before = canvas.evaluate(PIXELS)
    panel.locator(".noUi-handle").first.hover()
    page.mouse.down()
    rail = panel.locator(".noUi-base").first.bounding_box()
    page.mouse.move(rail["x"] - 20, rail["y"], steps=10)
    shows(panel.locator("output"), "·  2 bases")
    changed = "([canvas, before]) => canvas.toDataURL() !== before"
    page.wait_for_function(changed, arg=[canvas.element_handle(), before])
    page.mouse.up()
    panel.get_by_text("Paper's values").click()
    shows(panel.locator("output"), "24 bases")

    cell = page.locator(".jp-Cell").last
    cell.locator(".jp-InputPrompt").click()
    page.keyboard.press("Control+Enter")
    shows(cell.locator(".jp-OutputPrompt"), "[5]")
    shows(cell.locator(".jp-OutputArea"), "{'bases': 24, 'spread': 0.6}")


def test_the_player_steps_plays_and_follows_a_click_on_the_trace(page):
    panel = page.locator(".wb-panel").last
    canvas, clock = settled(panel), panel.locator(".wb-player span")
    readout = panel.locator("output")
    first = readout.text_content()
    panel.get_by_title("Next frame").click()
    page.keyboard.press("ArrowRight")
    shows(clock, "frame 2 of")

    page.keyboard.press("Space")
    bar = panel.locator("input").element_handle()
    page.wait_for_function("bar => bar.value > 20", arg=bar)
    expect(readout).not_to_have_text(first, timeout=30_000)
    size = canvas.bounding_box()
    canvas.click(position={"x": 0.85 * size["width"], "y": 0.65 * size["height"]})
    page.wait_for_function("bar => bar.value > 0.75 * bar.max", arg=bar)
    stopped = clock.text_content()
    page.wait_for_timeout(500)
    assert clock.text_content() == stopped

    panel.locator("input").fill("0")
    expect(readout).to_have_text(first, timeout=30_000)


def test_the_open_sets_threshold_follows_a_drag_on_its_picture(lab):
    page = lab.run(
        "from workbench import datasets, evaluation, panels\n"
        "two = {who: datasets.takes()[who] for who in ('b13', 'b14')}\n"
        "panels.OpenSetTest(evaluation.takes.faces_of(two))"
    )
    panel = page.locator(".wb-panel[data-state=live]")
    picture = settled(panel).bounding_box()
    y = picture["y"] + picture["height"] / 2
    page.mouse.move(picture["x"] + picture["width"] * 0.5, y)
    page.mouse.down()
    page.mouse.move(picture["x"] + picture["width"] * 0.38, y, steps=5)
    shows(panel.locator("output"), "and 0.0% of strangers")
    page.mouse.move(picture["x"] + picture["width"] * 0.6, y, steps=5)
    page.mouse.up()
    expect(panel.locator("output")).not_to_contain_text("and 0.0% of strangers", timeout=30_000)
