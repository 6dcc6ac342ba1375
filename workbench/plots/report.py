"""The parts of a report that are not graphs. Whatever they are given stays text."""

from collections.abc import Iterable, Sequence
from html import escape
from typing import Any

from IPython.display import HTML

from workbench.media.clips import Clip
from workbench.plots.annotate import annotated
from workbench.plots.pictures import Picture
from workbench.plots.style import Sheet
from workbench.tracking import Track

LOOK = "text-align: left; vertical-align: top; font-size: 14px; max-width: 28em"


def text(words: Any, tag: str = "p") -> HTML:
    """A paragraph or, with a `tag` such as "h2", a heading."""
    return HTML(f'<{tag} class="mathjax_ignore">{escape(str(words))}</{tag}>')


def table(rows: Iterable[Sequence[Any]], header: Sequence[str] = ()) -> HTML:
    """A table of words, which wrap and are never cut short."""

    def line(cells: Sequence[Any], tag: str) -> str:
        inside = "".join(f'<{tag} style="{LOOK}">{escape(str(cell))}</{tag}>' for cell in cells)
        return f"<tr>{inside}</tr>"

    head, body = line(header, "th"), "".join(line(row, "td") for row in rows)
    start = '<table class="mathjax_ignore" style="table-layout: auto; margin-left: 0">'
    return HTML(f"{start}<thead>{head}</thead><tbody>{body}</tbody></table>")


def contact_sheet(
    clip: Clip, track: Track, numbers: Sequence[int], notes: Sequence[str] = ()
) -> Sheet:
    """Some frames with the tracker's answer drawn in, four to a row, each with its time or name."""
    height, width = clip[0].shape[:2]
    rows = -(-len(numbers) // 4)
    figure = Sheet(rows * (0.3 + 2.05 * min(height / width, 1.4)))
    for place, number in enumerate(numbers):
        frame = annotated(clip[number], track.boxes[number], track.yaw[number])
        name = track.files[number][-24:] if track.files else f"{track.time[number]:.2f} s"
        title = f"{name}, {notes[place]}" if notes else name
        Picture(figure.add_subplot(rows, 4, place + 1), frame, title)
    return figure
