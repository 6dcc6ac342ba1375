"""The parts of a report that are not graphs. Whatever they are given stays text."""

from base64 import b64encode
from collections.abc import Iterable, Sequence
from html import escape

import pandas as pd
from IPython.display import HTML

from workbench.media.output import csv_text
from workbench.provenance import REFERENCES, made_with

LOOK = "text-align: left; vertical-align: top; font-size: 14px; max-width: 48em"


def text(words: object, tag: str = "p") -> HTML:
    """A paragraph or, with a `tag` such as "h2", a heading."""
    return HTML(f'<{tag} class="mathjax_ignore">{escape(str(words))}</{tag}>')


def table(rows: Iterable[Sequence[object]], header: Sequence[str] = ()) -> HTML:
    """A table of words, which wrap and are never cut short."""

    def line(cells: Sequence[object], tag: str) -> str:
        inside = "".join(f'<{tag} style="{LOOK}">{escape(str(cell))}</{tag}>' for cell in cells)
        return f"<tr>{inside}</tr>"

    head, body = line(header, "th"), "".join(line(row, "td") for row in rows)
    start = '<table class="mathjax_ignore" style="table-layout: auto; margin-left: 0">'
    return HTML(f"{start}<thead>{head}</thead><tbody>{body}</tbody></table>")


def download(rows: pd.DataFrame, name: str) -> HTML:
    """A link that saves a table as a CSV file, which the page itself holds."""
    address = f"data:text/csv;base64,{b64encode(csv_text(rows).encode()).decode()}"
    return HTML(f'<a download="{escape(name)}" href="{address}">Download {escape(name)}</a>')


def provenance(rows: Iterable[Sequence[object]], *methods: str) -> HTML:
    """A report's last section: the version and the date, these rows, and paragraphs to paste.

    `workbench.provenance` writes both, with `inputs`, `settings` and `methods`.
    """
    parts = [
        text("What made this report", "h2"),
        table([*made_with(), *rows]),
        *[text("Methods, ready to paste", "h3")] * bool(methods),
        *map(text, methods),
        *(text(full) for short, full in REFERENCES.items() if short in " ".join(methods)),
    ]
    return HTML(f'<section class="wb-provenance">{"".join(part.data for part in parts)}</section>')
