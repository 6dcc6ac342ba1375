from base64 import b64decode

import cv2
import numpy as np
import pytest

from tests.panels.driving import click, move, press
from workbench.errors import InputError
from workbench.panels.base import Panel
from workbench.panels.controls import Player, log_slider, slider
from workbench.panels.exercises import check
from workbench.plots import style


class Dot(Panel):
    def __init__(self):
        self.updates = 0
        home = self.button("Home", lambda: self.set(x=0, y=0))
        super().__init__(x=slider("x", 1, 0, 9), y=slider("y", 1, 0, 9), home=home)

    def build(self, figure):
        self.ax = figure.subplots(subplot_kw={"xlim": (0, 9), "ylim": (0, 9)})
        self.dot = self.moving(self.ax.plot([], [], "o")[0])
        self.clickable(self.ax, lambda x, y: self.set(x=round(x), y=round(y)))

    def update(self):
        self.updates += 1
        if self["x"] == 7:
            raise InputError("seven is no good; choose another")
        self.dot.set_data([self["x"]], [self["y"]])
        return f"{self['y'] / (self['x'] - 8):.2f}"


def decoded(picture):
    return cv2.imdecode(np.frombuffer(picture, np.uint8), cv2.IMREAD_COLOR)


def test_a_moved_artist_leaves_no_trail():
    panel = Dot()
    first = panel.screen.picture
    panel.set(x=5)
    assert panel.screen.picture != first
    panel.set(x=1)
    assert panel.screen.picture == first


def test_several_controls_cost_one_update():
    panel = Dot()
    panel.set(x=3, y=4)
    move(panel.controls["home"])
    assert (panel.updates, panel.values) == (3, {"x": 0, "y": 0})


def test_errors_show_in_place_for_the_browser_and_then_clear():
    panel = Dot()
    panel.controls["x"].value = 7
    assert panel.screen.error == "seven is no good; choose another"
    panel.controls["x"].value = 8
    assert "ZeroDivisionError" in panel.screen.error
    panel.controls["x"].value = 6
    assert (panel.screen.error, panel.readout) == ("", "-0.50")


def test_errors_are_raised_for_python():
    with pytest.raises(InputError, match="seven"):
        Dot().set(x=7)
    with pytest.raises(InputError, match="no control is named 'z'"):
        Dot().set(z=1)


@pytest.mark.parametrize("width", [700, 861, 1720])
def test_picture_and_clicks_follow_the_display_size(width):
    panel = Dot()
    panel.screen.set_state({"width": width})
    assert decoded(b64decode(panel.screen.picture)).shape[1] == pytest.approx(width, abs=1)
    click(panel, panel.ax, 3, 6)
    assert panel.values == {"x": 3, "y": 6}
    assert decoded(panel.still()[0]["image/jpeg"]).shape[1] == pytest.approx(width, abs=1)


def test_the_still_picture_has_the_figure_and_the_readout():
    panel = Dot()
    data, _ = panel.still()
    still, live = decoded(data["image/jpeg"]), decoded(b64decode(panel.screen.picture))
    assert cv2.absdiff(still[-len(live) :], live).mean() < 1
    assert still[: -len(live)].min() < 100


def test_a_cancelled_button_says_so_and_can_be_pressed_again():
    def work():
        for number in panel.counting("Counting", range(4), 4):
            seen.append(panel.screen.progress)
            if number == 2:
                press(panel.screen, "cancel")

    panel, seen = Dot(), []
    button = panel.button("Work", work)
    button.click()
    assert seen == ["Counting: 0%", "Counting: 25%", "Counting: 50%"]
    assert "Stopped" in panel.screen.error and not panel.screen.progress


@pytest.mark.skipif(len(style.FONTS) < 2, reason="needs a Chinese font, such as fonts-wqy-microhei")
@pytest.mark.filterwarnings("error:Glyph")  # Matplotlib warns of each one that it draws as a box.
def test_a_name_is_drawn_as_it_is_written(caplog):
    class Named(Dot):
        def build(self, figure):
            super().build(figure)
            self.ax.set_title(name)

    pictures = set()
    for name in "王小明", "李大同", r"$\bad{$":
        panel = Named()
        panel.warnings = (name,)
        panel.still()
        pictures.add(panel.screen.picture)
    assert len(pictures) == 3 and not caplog.records


def test_sliders_keep_a_value_outside_their_range_exactly():
    assert slider("", 300, 2, 64).value == 300 and slider("", 0, 0, 75, 15).step == 15
    for value in 1e-12, 3.1e-6, 7.0:
        assert log_slider("", value, 1e-9, 0.1).value == pytest.approx(value, rel=1e-12)


def test_a_decimal_slider_is_one_whole_number_to_the_browser_which_cannot_round_it():
    control = slider("", 0.647, 0, 1, step=0.01)
    control.set_state({"index": control.index})
    assert control.value == 0.647 and "value" not in control.get_state()
    control.set_state({"index": control.index - 1})
    assert control.value == 0.64


def test_an_error_outlasts_the_frames_of_a_camera():
    def fail():
        raise InputError("no")

    panel = Dot()
    panel.respond(fail)
    panel.respond(again=True)
    assert panel.screen.error == "no"


def test_the_player_seeks_the_nearest_frame_and_stays_in_the_clip():
    player = Player(np.array([0, 0.1, 0.5, 0.6]))
    player.seek(0.4)
    assert player.value == 2
    player.value = 99
    assert player.value == 3


@pytest.mark.parametrize(
    ("answer", "expected", "right"),
    [
        (..., 1, None),
        (None, 1, None),
        (1 + 1e-9, 1, True),
        (1.1, 1, False),
        (np.nan, 1, False),
        ([1, 1], 1, False),
        ([1, np.nan], [1, np.nan], True),
        ("left", "left", True),
        ("1", 1, False),
    ],
)
def test_the_exercise_checker(answer, expected, right):
    assert check(answer, expected).right is right


def test_a_wrong_answer_gets_the_hint_and_not_the_solution():
    shown = check(2.0, 31.5, "Is a < b?")._repr_html_()
    assert "Is a &lt; b?" in shown
    assert "31.5" not in shown
