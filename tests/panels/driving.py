"""Working a panel's controls as the browser would."""

import ipywidgets as widgets

from workbench.panels.controls import Decimals, Player


def move(control):
    """Press a button, or give a control another value through the message that a browser sends."""
    if isinstance(control, widgets.Button):
        control.click()
    elif isinstance(control, Player):
        count = len(control.times)
        control.set_state({"value": (control.value + count // 2) % count})
    elif hasattr(control, "options"):
        step = len(control.options) // 2 if isinstance(control, Decimals) else 1
        control.set_state({"index": (control.index + step) % len(control.options)})
    elif isinstance(control.value, bool):
        control.set_state({"value": not control.value})
    else:
        ends = [control.min, control.max]
        control.set_state({"value": ends[0] if control.value == ends[1] else ends[1]})


def move_every_control(panel, skip=()):
    """Move each control in turn and back again: the picture must change, with no error."""
    for name, control in panel.controls.items():
        if name not in skip and not isinstance(control, widgets.Button):
            value, picture = control.value, panel.screen.picture
            move(control)
            assert not panel.screen.error, f"{name}: {panel.screen.error}"
            assert panel.screen.picture != picture, f"{name} changes nothing"
            panel.set(**{name: value})


def click(panel, ax, x, y):
    """Press the pointer at a point in an axes' data coordinates."""
    place = (ax.transData - panel.figure.transFigure).transform((x, y))
    panel.screen.set_state({"pointer": [*place.tolist(), 0]})
    assert not panel.screen.error, panel.screen.error


def press(widget, message):
    """Send a widget one of its script's messages."""
    widget.comm.handle_msg(
        {"content": {"data": {"method": "custom", "content": message}}, "buffers": []}
    )
