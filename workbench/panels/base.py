"""What every panel shares: controls above one kept figure, of which only the moving parts are
drawn again."""

import threading
import traceback
import warnings
from base64 import b64encode
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from numbers import Real
from pathlib import Path
from typing import Any, TypeVar

import ipywidgets as widgets
import matplotlib
import numpy as np
from IPython.core.getipython import get_ipython
from IPython.display import DisplayHandle, display
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.text import Text
from threadpoolctl import ThreadpoolController
from traitlets import Bunch

from workbench.errors import InputError
from workbench.panels.capture import new_file
from workbench.panels.controls import Decimals
from workbench.panels.screen import ASLEEP, Screen, caption
from workbench.plots import style
from workbench.plots.pictures import Picture
from workbench.provenance import without_folders

# Jupyter's socket holds a message that is smaller than one TCP packet (64 kB on one machine) until
# the last is acknowledged, which takes 40 ms. So pictures are padded; decoders ignore the padding.
PACKET = 67_000
PRIVATE = "This panel showed pictures from a camera, which are never kept in a notebook."
Moving = TypeVar("Moving", bound=Artist)
Item = TypeVar("Item")


def quietly() -> warnings.catch_warnings:
    """Hold back Python's warnings while tracking, as a panel shows the track's notes itself."""
    return warnings.catch_warnings(action="ignore")


def _around_lines(ax: Axes, low: float, high: float) -> tuple[float, float]:
    """Limits that hold the lines. They grow in steps, since each change redraws the background."""
    drawn = [line.get_ydata() for line in ax.lines if line.get_transform() == ax.transData]
    y = np.concatenate([[low, high], *drawn])
    step = (high - low) / 4
    below, above = np.ceil(np.array([low - np.nanmin(y), np.nanmax(y) - high]) / step)
    return low - below * step, high + above * step


class Panel:
    """A subclass writes `build` and `update`, and passes its controls by name.

    From Python, `panel["name"]` and `panel.values` read the controls, `panel.set(name=...)` moves
    them, and `panel.readout` is the line of text. The browser sends a control's next value only
    when the kernel has dealt with the last, so a drag skips values and builds no backlog.
    What the panel saves goes to `folder`.
    """

    height = 3.2  # of the figure, in inches
    warnings: tuple[str, ...] = ()  # shown for as long as they are here
    message = ""  # shown once, in place of the line of text
    layout: tuple[str, ...] = ()  # the controls whose change needs the figure built again
    private = False  # whether it shows a camera's pictures, which must stay out of the notebook

    def __init__(self, folder: str | Path = ".", /, **controls: widgets.Widget) -> None:
        self.controls, self.folder = controls, Path(folder).expanduser().absolute()
        self.screen = Screen()
        self._outputs = DisplayHandle(), DisplayHandle()  # of a note and a still picture
        self._lock = threading.RLock()  # Controls may call back on another thread than the cells'.
        self._held = self._cancelled = False
        self._pools = ThreadpoolController()
        self.rebuild()
        self.refresh()
        for control in controls.values():
            control.observe(lambda _: self.respond(), "value")
        self.screen.observe(lambda _: self.respond(again=True), "width")
        self.screen.observe(self._pressed, "pointer")
        self.screen.on_msg(self._heard)
        bar = widgets.Box(list(controls.values())).add_class("wb-controls")
        self.widget = widgets.VBox([bar, self.screen]).add_class("wb-panel")

    def build(self, figure: style.Sheet) -> None:
        """Make the axes and draw what stays still. Pass whatever will change through `moving`."""
        raise NotImplementedError

    def update(self) -> str:
        """Bring the moving artists into line with the controls, and return the line of text."""
        raise NotImplementedError

    def moving(self, artist: Moving, *others: Artist) -> Moving:
        """Mark artists as ones that `update` changes, and return the first."""
        self._moving += [artist, *others]
        return artist

    def line(self, ax: Axes, *format: str, **look: Any) -> Line2D:
        """A `moving` line with no points yet, for `update` to call `set_data` on."""
        return self.moving(ax.plot([], [], *format, **look)[0])

    def picture(self, ax: Axes, image: np.ndarray, title: str = "") -> Picture:
        """A `moving` picture, for `update` to set the `image` of."""
        return self.moving(Picture(ax, image, title))

    def elastic(self, ax: Axes) -> None:
        """Widen the y limits that `ax` has now, for as long as a line would leave them."""
        self._elastic[ax] = ax.get_ylim()

    def clickable(self, ax: Axes, action: Callable[[float, float], object]) -> None:
        """Call `action(x, y)`, in data coordinates, when the pointer presses or drags on `ax`."""
        self._targets[ax] = action

    def button(self, label: str, action: Callable[[], object], tooltip: str = "") -> widgets.Button:
        """A control that will `begin` an action."""
        button = widgets.Button(description=label, tooltip=tooltip, layout={"width": "auto"})
        button.on_click(lambda _: self.begin(action))
        return button

    def begin(self, action: Callable[[], object]) -> None:
        """`respond` with what may take long. In a kernel it gets a thread, so Cancel is heard."""
        self._cancelled = False
        if get_ipython():
            threading.Thread(target=self.respond, args=[action], daemon=True).start()
        else:
            self.respond(action)

    def counting(self, doing: str, items: Iterable[Item], total: int) -> Iterator[Item]:
        """Pass on the items of a long action, and show how far it has got."""
        for number, item in enumerate(items):
            self.screen.progress = f"{doing}: {number / total:.0%}"
            if self._cancelled:
                self._cancelled = False
                raise InputError("Stopped before the end. You can try again.")
            yield item

    def __getitem__(self, name: str) -> Any:
        return self.controls[name].value

    @property
    def values(self) -> dict[str, Any]:
        return {name: c.value for name, c in self.controls.items() if hasattr(c, "value")}

    @property
    def readout(self) -> str:
        return self.screen.readout

    def set(self, **values: Any) -> None:
        """Move several controls, and draw once."""
        with self._holding():
            for name, value in values.items():
                if name not in self.values:
                    raise InputError(f"no control is named {name!r}; choose from {[*self.values]}")
                with (control := self.controls[name]).hold_sync():
                    if isinstance(control, Decimals):
                        control.offer(value)
                    control.value = value

    def rebuild(self) -> None:
        """Start the figure afresh. Call it in `update` or an action when a still part changes."""
        self.figure = style.Sheet(self.height)
        self._moving: list[Artist] = []
        self._targets: dict[Axes, Callable[[float, float], object]] = {}
        self._elastic: dict[Axes, tuple[float, float]] = {}
        self._background, self._built = None, [self[name] for name in self.layout]
        with matplotlib.rc_context(style.STYLE):
            self.build(self.figure)
            for artist in self._moving:
                artist.set_animated(True)
            for text in self.figure.findobj(Text):
                text.set_parse_math(False)  # A file's or a person's name may hold dollar signs.

    def refresh(self) -> None:
        """Update, draw the moving artists over the kept background, and send the picture."""
        # BLAS threads spin on after their work, and would take the cores that the browser needs.
        with self._lock, self._pools.limit(limits=1), self.screen.hold_sync():
            if self._built != [self[name] for name in self.layout]:
                self.rebuild()
            readout = self.update()
            readout, self.message = self.message or readout, ""
            for ax, least in self._elastic.items():
                if (limits := _around_lines(ax, *least)) != ax.get_ylim():
                    ax.set_ylim(limits)
                    self._background = None
            canvas = self.figure.agg
            dpi = self.screen.width / style.WIDTH
            if self._background is None or dpi != self.figure.dpi:
                self.figure.set_dpi(dpi)
                canvas.draw()
                self.figure.set_layout_engine("none")
                self._background = canvas.copy_from_bbox(self.figure.bbox)
                fractions = self.figure.transFigure.inverted()
                boxes = [ax.bbox.transformed(fractions) for ax in self._targets]
                self.screen.targets = [np.ravel(box).tolist() for box in boxes]
            canvas.restore_region(self._background)
            for artist in sorted(self._moving, key=Artist.get_zorder):
                artist.draw(canvas.get_renderer())
            picture = b64encode(style.jpeg(self.figure.pixels(), 88)).decode()
            self.screen.readout, self.screen.warning = readout, "\n".join(self.warnings)
            if self.private:
                self.screen.send(picture.ljust(PACKET))
            else:
                self.screen.picture = picture.ljust(PACKET)
            self._report_state()

    def _report_state(self) -> None:
        """Tell the browser which state of the controls has been dealt with."""
        names = {c: "index" if hasattr(c, "index") else "value" for c in self.controls.values()}
        self.screen.drawn = {
            c.model_id: [n, getattr(c, n)] for c, n in names.items() if hasattr(c, n)
        }

    def save(self, name: str, write: Callable[[Path], object]) -> Path:
        """Have `write` fill a new file in `folder`, of this name or with a number added."""
        with self._holding():
            with new_file(self.folder / name) as path:
                write(path)
            self.message = f"Saved {path}"
        return path

    def respond(self, action: Callable[[], object] = lambda: None, again: bool = False) -> None:
        """Act and refresh for the browser, where an exception would otherwise go unseen.

        An error stays until the user does something. It outlasts what comes `again` by itself,
        such as a camera's frames.
        """
        try:
            with self._holding():
                self.screen.error = self.screen.error if again else ""
                action()
        except Exception as error:
            plain = isinstance(error, InputError)
            self.screen.error = str(error) if plain else traceback.format_exc(limit=-3)
            self._report_state()

    @contextmanager
    def _holding(self) -> Iterator[None]:
        """Refresh once at the end, however many controls move meanwhile."""
        with self._lock:
            outer, self._held = self._held, True
            try:
                yield
                if not outer:
                    self.refresh()
            finally:
                self._held = outer
                self.screen.progress = ""

    def _pressed(self, change: Bunch) -> None:
        place = self.figure.transFigure.transform(change.new[:2])
        for ax, action in self._targets.items():
            if ax.bbox.padded(2).contains(*place):
                self.respond(partial(action, *ax.transData.inverted().transform(place)))
                break

    def still(self) -> tuple[dict, dict]:
        """The picture with its line of text, as a notebook's output: the data and its metadata."""
        with self._lock:
            lines = [without_folders(line) for line in (*self.warnings, self.readout)]
            lines = [PRIVATE] if self.private else lines
            pixels = caption(lines, self.figure.dpi)
            pixels = pixels if self.private else np.vstack([pixels, self.figure.pixels()])
            alt = ". ".join(filter(None, [self.figure.description(), *lines]))
        return style.bundle(pixels, f"<{type(self).__name__}>", alt=alt, settings=self._arguments())

    def _arguments(self) -> str:
        """The controls' numbers, switches and choices, as the arguments of `set`."""
        plain = {n: v for n, v in self.values.items() if isinstance(v, Real | str) and v != ""}
        forms = {n: f"{v:.4g}" if isinstance(v, float) else repr(v) for n, v in plain.items()}
        return without_folders(", ".join(f"{name}={form}" for name, form in forms.items()))

    def _ipython_display_(self) -> None:
        """Three outputs: the widgets and, for when they do not run, a note and a still picture."""
        data, metadata = self.still()
        # New handles, or a panel that is shown twice would lose its first picture.
        note, still = self._outputs = DisplayHandle(), DisplayHandle()
        self.screen.page = 0
        display(self.widget._repr_mimebundle_() | {"text/plain": ""}, raw=True)
        note.display({"text/html": ASLEEP}, raw=True)
        still.display(data, metadata=metadata, raw=True)

    def _heard(self, _: Screen, message: str | float, buffers: list) -> None:
        if message == "cancel":
            self._cancelled = True
        elif message == "rest":
            if not self.screen.progress:  # Waiting for long work here would hold up its Cancel.
                data, metadata = self.still()
                self._outputs[1].update(data, metadata=metadata, raw=True)
        elif message == "bare":  # This editor would show the picture twice.
            for output in self._outputs:
                output.update({"text/plain": ""}, raw=True)
        else:
            self.screen.page = float(message)
