import unicodedata

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench.errors import InputError
from workbench.media.output import write_csv
from workbench.media.tables import read_labels

CLEAN = "file,yaw_deg,person\né 1.jpg,-12.5,007\n2.jpg,30,NA\n"


def read(folder, text, encoding="utf-8"):
    (folder / "labels.csv").write_bytes(text.encode(encoding))
    return read_labels(folder / "labels.csv")


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", ",,\n,,,,\n\n"),
        CLEAN.replace(",", ";").replace("12.5", "12,5"),
        CLEAN.replace("-12.5", '"\N{MINUS SIGN}12,5°"'),
        CLEAN.replace("file,yaw_deg,person", " File ,Yaw (deg),PERSON"),
        "Head yaw, by file; March\n\n" + CLEAN,
        "sep=;\n" + CLEAN.replace(",", ";"),
        ",person,note,yaw_deg,file\n0,007,x,-12.5,é 1.jpg\n1,NA,,30,2.jpg",
    ],
)
def test_a_table_as_spreadsheets_save_it(tmp_path, text):
    assert read(tmp_path, text).to_dict("list") == {
        "file": ["é 1.jpg", "2.jpg"],
        "yaw_deg": [-12.5, 30],
        "person": ["007", "NA"],
    }


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a.jpg,10\n", "no header"),
        ("file,yaw_rad\na.jpg,1\n", "no header"),
        ("file,yaw_deg\n", "no row"),
        ("file,yaw_deg,Yaw_deg\na.jpg,10,20\n", "two columns"),
        ("file,yaw_deg\na.jpg,12,5\n", "line 2 has more cells"),
        ("file,yaw_deg\n\na.jpg,left\n", "line 3: yaw_deg 'left' is not a number"),
        ("file,yaw_deg\na.jpg,inf\n", "not a number"),
        ("file,yaw_deg\na.jpg,350\n", "out of range"),
        ("file,yaw_deg\na.jpg,1.57\nb.jpg,-0.7\n", "radians"),
        ("file,yaw_deg\n,10\nb.jpg,5\n", "line 2: file '' is empty"),
        ("file,yaw_deg\na.jpg,10\na.jpg,20\n", "line 3: .* another yaw"),
        ("frame;yaw_deg\n1.000;10\n", "not a frame number"),
        ("frame,yaw_deg\n-1,10\n", "not a frame number"),
        ("time_s;yaw_deg\n0.5;10\n1,200;10\n", "line 3: .* comma"),
    ],
)
def test_what_cannot_be_read_safely_is_named(tmp_path, text, cause):
    with pytest.raises(InputError, match=f"labels.csv: .*{cause}"):
        read(tmp_path, text)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252", "mac_roman"])
def test_any_encoding_gives_the_same_labels(tmp_path, encoding):
    text = "frame\tyaw_deg\tnote\n" + "".join(f"{i}\t{i}.5\tcaméra à 0°\n" for i in range(20))
    table = read(tmp_path, text, encoding)
    assert table.to_dict("list") == {"frame": [*range(20)], "yaw_deg": [*np.arange(20) + 0.5]}


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_accented_names_survive_as_excel_saves_them(tmp_path, encoding):
    text = "file,yaw_deg,person\nété 1.jpg,-12.5°,Zoë\ncaméra.jpg,30°,François\n"
    assert read(tmp_path, text, encoding).to_dict("list") == {
        "file": ["été 1.jpg", "caméra.jpg"],
        "yaw_deg": [-12.5, 30],
        "person": ["Zoë", "François"],
    }


def test_a_workbook_keeps_its_text_and_row_numbers(tmp_path):
    book = openpyxl.Workbook()
    title, header = ["Head yaw, March"], ["File", "Yaw", "person", "frame"]
    for row in ([], title, header, ["é.mp4", -12.5, "007", 0], [], ["2.mp4", 30, "NA", 1000]):
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    assert read_labels(tmp_path / "a.xlsx").to_dict("index") == {
        4: {"file": "é.mp4", "frame": 0, "yaw_deg": -12.5, "person": "007"},
        6: {"file": "2.mp4", "frame": 1000, "yaw_deg": 30, "person": "NA"},
    }
    (tmp_path / "a.xlsx").write_text(CLEAN, encoding="utf-8")
    with pytest.raises(InputError, match="a.xlsx: damaged"):
        read_labels(tmp_path / "a.xlsx")


def test_two_spellings_of_an_accent_are_one_name(tmp_path):
    table = read(tmp_path, "frame,yaw_deg,person\n0,10,Zoë\n1,20,Zoe\N{COMBINING DIAERESIS}\n")
    assert table["person"].tolist() == ["Zoë", "Zoë"]


@given(st.text(st.characters(categories=["L", "So"]), min_size=1))
def test_utf_8_is_never_taken_for_another_encoding(tmp_path_factory, name):
    table = read(tmp_path_factory.mktemp("any"), f"frame,yaw_deg,person\n0,10°,{name}\n")
    assert table["person"].tolist() == [unicodedata.normalize("NFC", name)]


@given(st.text('=+-@a,;"é', min_size=1), st.floats(4, 180))
def test_our_own_csv_reads_back(tmp_path_factory, name, yaw):
    path = tmp_path_factory.mktemp("own") / "a.csv"
    write_csv(pd.DataFrame({"yaw_deg": [-yaw, np.nan], "file": [name, "b"]}), path, "track")
    table = read_labels(path)
    assert table["file"].tolist() == [name, "b"]
    assert table["yaw_deg"].tolist() == pytest.approx([-yaw, np.nan], abs=1e-6, nan_ok=True)
