"""Tables of true angles, as people and spreadsheets save them."""

import csv
import io
import os
import re
import unicodedata
from itertools import islice
from pathlib import Path
from typing import TypeAlias

import charset_normalizer
import numpy as np
import pandas as pd

from workbench.errors import InputError
from workbench.media.inputs import local_file
from workbench.media.output import as_text

KEYS = ("file", "frame", "time_s")
ANGLE_COLUMNS = ("yaw_deg", "pitch_deg", "roll_deg")
Labels: TypeAlias = str | os.PathLike | pd.DataFrame
RADIANS = {"yaw_deg": 3.15, "pitch_deg": 1.58}  # the most that each could be in radians
MAX_BYTES = 100_000_000

# Each column, and a pattern for the other names that it goes by.
_COLUMNS = {
    "file": "(file|video|clip|movie|recording)_?(file|name|filename|path|id)?",
    "frame": "frame",
    "time_s": "time",
    "yaw_deg": "yaw",
    "pitch_deg": "pitch",
    "roll_deg": "roll",
    "person": "(person|participant|subject)(_id)?",
}
# What Excel writes, the surest first. Left to guess, the library misreads short tables.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_BLANKS = ("", "nan", "na", "n/a", "#n/a", "null", "none", "-")


def read_labels(labels: Labels) -> pd.DataFrame:
    """Read `yaw_deg`, with whichever of the KEYS, the other ANGLE_COLUMNS and `person` a table has.

    The index is each row's line in the file, and `attrs["path"]` is the file. An empty yaw is NaN.
    A DataFrame is read just as a file of it would be.
    """
    if isinstance(labels, pd.DataFrame) and "path" in labels.attrs:
        return labels
    file = Path("the labels") if isinstance(labels, pd.DataFrame) else local_file(labels)
    try:
        if isinstance(labels, pd.DataFrame):
            table = _cells(labels.to_csv(index=labels.index.name not in (None, *labels)))
        else:
            table = _cells(_read_text(file))
        for column in table.columns:
            is_text = column in ("file", "person")
            table[column] = table[column].map(_text) if is_text else _numbers(table[column])
        _check(table)
    except csv.Error as error:
        raise InputError(f"{file}: not a table; save it as .xlsx or CSV UTF-8") from error
    except InputError as error:
        raise InputError(f"{file}: {error}") from None
    table.attrs["path"] = file
    return table


def _read_text(file: Path) -> str:
    """A text file in any encoding, or a workbook's first sheet as CSV."""
    if file.stat().st_size > MAX_BYTES:
        raise InputError(f"a table may have {MAX_BYTES // 10**6} MB at most; thin it out")
    if file.suffix.lower() == ".xlsx":
        try:
            sheet = pd.read_excel(file, header=None, dtype=str, na_filter=False, engine="openpyxl")
        except Exception as error:  # zip, XML and openpyxl each fail in their own ways
            raise InputError("damaged, or not a workbook; save it again") from error
        return sheet.to_csv(header=False, index=False)
    readings = charset_normalizer.from_path(file, cp_isolation=_ENCODINGS, threshold=np.inf)
    if not readings:
        raise InputError("not a table; save it as .xlsx or CSV UTF-8")
    return str(min(readings, key=lambda reading: _ENCODINGS.index(reading.encoding)))


def _header(row: list[str]) -> list[str]:
    """Our names for a row's cells. A column that has our own name beats one with another."""
    names = ["_".join(re.findall(r"[^\W_]+", cell.casefold())) for cell in row]
    for column, other in _COLUMNS.items():
        if column not in names:
            names = [column if re.fullmatch(other, name) else name for name in names]
    return names


def _has_labels(columns: list[str]) -> bool:
    return "yaw_deg" in columns and any(key in columns for key in KEYS)


def _cells(text: str) -> pd.DataFrame:
    """The known columns as text. The header is the first line that names yaw and a key."""
    for separator in ",;\t|":
        lines = io.StringIO(text, newline=None)
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        first_rows = map(_header, islice(reader, 100))
        header = next(filter(_has_labels, first_rows), None)
        if header:
            break
    else:
        raise InputError("no header found; name the columns yaw_deg and file, frame or time_s")
    for column in _COLUMNS:
        if header.count(column) > 1:
            raise InputError(f"two columns give the {column}; keep one")
    while not header[-1]:
        header.pop()
    rows = {}
    for row in reader:
        cells = [cell.strip() for cell in row]
        if any(cells[len(header) :]):
            raise InputError(
                f"line {reader.line_num} has more cells than the header; "
                f"name every column, and quote any value that holds {separator!r}"
            )
        if any(cells):
            rows[reader.line_num] = (cells + [""] * len(header))[: len(header)]
    table = pd.DataFrame(list(rows.values()), list(rows), header, dtype=str)
    used = [column for column in _COLUMNS if column in header and any(table[column])]
    if not _has_labels(used):
        raise InputError("no row has a label; fill in the columns under the header")
    return table[used]


def _text(cell: str) -> str:
    """Spell accents one way, and undo the apostrophe that `write_csv` puts before a formula."""
    cell = unicodedata.normalize("NFC", cell)
    return cell[1:] if cell[1:] and as_text(cell[1:]) == cell else cell


def _numbers(cells: pd.Series) -> pd.Series:
    plain = cells.str.replace("\N{MINUS SIGN}", "-").str.rstrip("° ")
    numbers = pd.to_numeric(plain.str.replace(",", "."), errors="coerce").astype(float)
    wrong = ~np.isfinite(numbers) & ~cells.str.casefold().isin(_BLANKS)
    _refuse(cells, wrong, "is not a number; write it as in -12.5")
    if plain.str.contains(".", regex=False).any():
        _refuse(cells, plain.str.contains(","), "has a comma where others have a point; use one")
    if cells.name == "frame":
        grouped = plain.str.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}")
        whole = (numbers % 1 == 0) & (numbers >= 0) & (numbers < 2**53)
        _refuse(cells, grouped | ~whole, "is not a frame number; count from 0, as in 1234")
        return numbers.astype(int)
    return numbers


def _check(table: pd.DataFrame) -> None:
    yaw = table["yaw_deg"]
    if yaw.isna().all():
        raise InputError("no row has a yaw_deg; add the labels under the header")
    for name, angle in table.filter(ANGLE_COLUMNS).items():
        _refuse(angle, angle.abs() > 180, "is out of range; give degrees from -180 to 180, 0 ahead")
        if 0 < angle.abs().max() <= (most := RADIANS.get(name, 0)):
            raise InputError(f"every {name} is within {most} of 0, like radians; multiply by 57.3")
    labelled = table[yaw.notna()]
    for _, cells in labelled.filter([*KEYS, "person"]).items():
        _refuse(cells, cells.isna() | (cells == ""), "is empty; fill it in, or delete the row")
    keys = [key for key in KEYS if key in table]
    clash = labelled.duplicated(keys) & ~labelled.duplicated([*keys, "yaw_deg"])
    _refuse(labelled[keys[0]], clash, "already has another yaw; keep one row for it")


def _refuse(cells: pd.Series, wrong: pd.Series, why: str) -> None:
    if wrong.any():
        line = wrong.idxmax()
        raise InputError(f"line {line}: {cells.name} {str(cells[line])[:60]!r} {why}")
