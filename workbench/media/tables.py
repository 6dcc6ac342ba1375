"""Tables of true yaw, as people and spreadsheets save them."""

import csv
import io
import os
import re
from itertools import islice

import numpy as np
import pandas as pd

from workbench.errors import InputError
from workbench.media.inputs import local_file
from workbench.media.output import as_text

KEYS = ("file", "frame", "time_s")
COLUMNS = (*KEYS, "yaw_deg", "person")
MAX_BYTES = 100_000_000
_ALIASES = {"yaw": "yaw_deg", "time": "time_s", "filename": "file", "file_name": "file"}
_BLANKS = ("", "nan", "na", "n/a", "#n/a", "null", "none", "-")


def read_labels(path: str | os.PathLike) -> pd.DataFrame:
    """Read `yaw_deg`, with whichever of `file`, `frame`, `time_s` and `person` the table has.

    The index is each row's line in the file, and `attrs["path"]` is the file. An empty yaw is NaN.
    """
    file = local_file(path)
    if file.stat().st_size > MAX_BYTES:
        raise InputError(f"{path}: a table may have {MAX_BYTES // 10**6} MB at most; thin it out")
    try:
        table = _cells(file.read_text(encoding="utf-8-sig"))
        for column in table.columns:
            is_text = column in ("file", "person")
            table[column] = table[column].map(_text) if is_text else _numbers(table[column])
        _check(table)
    except (UnicodeDecodeError, csv.Error) as error:
        raise InputError(f'{path}: not a table in UTF-8; save it as "CSV UTF-8"') from error
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    table.attrs["path"] = file
    return table


def _name(cell: str) -> str:
    name = "_".join(re.findall(r"[^\W_]+", cell.casefold()))
    return _ALIASES.get(name, name)


def _cells(text: str) -> pd.DataFrame:
    """The known columns as text. The header is the first line that names yaw and a key."""
    for separator in ",;\t|":
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        names = ([_name(cell) for cell in row] for row in islice(reader, 100))
        if header := next((row for row in names if "yaw_deg" in row and {*KEYS} & {*row}), None):
            break
    else:
        raise InputError("no header found; name the columns yaw_deg and file, frame or time_s")
    if twice := [column for column in COLUMNS if header.count(column) > 1]:
        raise InputError(f"two columns are named {twice[0]}; keep one")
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
    used = [column for column in COLUMNS if column in header and any(table[column])]
    if "yaw_deg" not in used or not {*KEYS} & {*used}:
        raise InputError("no row has a label; fill in the columns under the header")
    return table[used]


def _text(cell: str) -> str:
    """Undo the apostrophe that `write_csv` puts before a formula."""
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
    _refuse(yaw, yaw.abs() > 180, "is out of range; give degrees from -180 to 180, 0 facing ahead")
    if 0 < yaw.abs().max() <= np.pi:
        raise InputError("every yaw is within 3.14 of 0, like radians; multiply them by 57.3")
    labelled = table[yaw.notna()]
    for _, cells in labelled.items():
        _refuse(cells, cells.isna() | (cells == ""), "is empty; fill it in, or delete the row")
    keys = [key for key in KEYS if key in table]
    clash = labelled.duplicated(keys) & ~labelled.duplicated([*keys, "yaw_deg"])
    _refuse(labelled[keys[0]], clash, "already has another yaw; keep one row for it")


def _refuse(cells: pd.Series, wrong: pd.Series, why: str) -> None:
    if wrong.any():
        line = wrong.idxmax()
        raise InputError(f"line {line}: {cells.name} {str(cells[line])[:60]!r} {why}")
