import csv
import os
import sqlite3

import av
import numpy as np
import openpyxl
import pandas as pd
import pytest
from av.video.reformatter import Colorspace
from PIL import Image

from tests.media.videos import moving, save
from workbench.errors import InputError
from workbench.errors.outputs import atomic, check_output
from workbench.media.clips import open_clip
from workbench.media.output import write_csv, write_video
from workbench.tracking.methods import default_model

HEADER = "frame,time_s,yaw_deg,yaw_raw_deg,confidence,visit\n"


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    (path := tmp_path / "a.csv").write_text(HEADER)
    with pytest.raises(KeyboardInterrupt), atomic(path, "track") as scratch:
        scratch.write_text("half")
        raise KeyboardInterrupt
    assert path.read_text() == HEADER and list(tmp_path.iterdir()) == [path]


@pytest.mark.skipif(os.name == "nt", reason="needs Unix permissions and links")
def test_a_replaced_file_keeps_its_permissions_and_links(tmp_path):
    (path := tmp_path / "a.csv").touch(0o600)
    (link := tmp_path / "link.csv").symlink_to(path)
    with atomic(link, "track") as scratch:
        scratch.write_text("new")
    assert link.is_symlink() and path.read_text() == "new" and path.stat().st_mode & 0o777 == 0o600


def test_outputs_that_cannot_be_are_refused(tmp_path):
    (given := tmp_path / "a.mp4").touch()
    os.link(given, tmp_path / "same")
    for name, cause in {"no/a.csv": "cannot write", ".": "a folder", "same": "an input"}.items():
        with pytest.raises(InputError, match=cause):
            check_output(tmp_path / name, "track", [None, given])


WRITERS = {
    "track": (".csv", lambda path: path.write_text(HEADER)),
    "model": (".npz", lambda path: default_model().save(path)),
    "page": (".txt", lambda path: path.write_text("<!DOCTYPE html>\n<html></html>")),
    "video": (".mp4", lambda path: write_video(path, moving(1))),
    "gallery": (".db", lambda path: sqlite3.connect(path).execute("create table t (a)")),
    "phone video": (".3gp", lambda path: save(path, moving(1))),
    "picture": (".jpg", lambda path: Image.fromarray(moving(1)[0]).save(path)),
    "document": (".pdf", lambda path: Image.fromarray(moving(1)[0]).save(path)),
    "workbook": (".xlsx", lambda path: openpyxl.Workbook().save(path)),
}


@pytest.mark.parametrize("there", WRITERS)
@pytest.mark.parametrize("kind", ["track", "model", "video"])
def test_an_output_takes_only_a_name_and_a_file_of_its_own_kind(tmp_path, kind, there):
    suffix, write = WRITERS[there]
    path = tmp_path / f"a{suffix}"
    if there == kind:
        write(path)
        check_output(path, kind)
        return
    with pytest.raises(InputError, match=f"not a {kind}'s name"):
        check_output(path, kind)
    write(path)
    renamed = path.rename(path.with_suffix(WRITERS[kind][0]))
    with pytest.raises(InputError, match=f"file is not a {kind}"), atomic(renamed, kind):
        pass
    assert list(tmp_path.iterdir()) == [renamed]


@pytest.mark.skipif(os.name == "nt", reason="needs Unix permissions")
def test_a_new_output_is_as_readable_as_any_other_file(tmp_path):
    (tmp_path / "plain").touch()
    write_csv(pd.DataFrame({"a": [1]}), tmp_path / "a.csv", "track")
    assert (tmp_path / "a.csv").stat().st_mode == (tmp_path / "plain").stat().st_mode


def test_names_cannot_become_formulas_and_numbers_stay_numbers(tmp_path):
    names = ["=1+1", "-5.jpg", " @a", "+b", "a\r=1", "a,b"]
    table = pd.DataFrame({"=x": [-1.5] * 5 + [np.nan], "file": names})
    write_csv(table, tmp_path / "a.csv", "track")
    with (tmp_path / "a.csv").open(newline="") as file:
        numbers, texts = zip(*csv.reader(file), strict=True)
    assert numbers == ("'=x", *["-1.5"] * 5, "")
    assert texts == ("file", "'=1+1", "'-5.jpg", "' @a", "'+b", "a\n=1", "a,b")


@pytest.mark.parametrize("name", ["a.mp4", "a.webm"])
def test_a_written_video_keeps_its_frames_and_times(tmp_path, name):
    frames, times = moving(5, (95, 63)), [0, 0.04, 0.04, 0.5, 0.55]
    write_video(tmp_path / name, iter(frames), times)
    clip = open_clip(tmp_path / name)
    assert clip.times == pytest.approx(times, abs=1e-3) and clip[0].shape == (64, 96, 3)
    assert np.abs(clip[4][:63, :95].astype(int) - frames[4]).mean() < 12
    write_video(tmp_path / name, frames, fps=12.5)
    assert open_clip(tmp_path / name).fps == pytest.approx(12.5)


def test_no_frames_write_no_video(tmp_path):
    with pytest.raises(InputError, match="no frames"):
        write_video(tmp_path / "a.mp4", [])
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("size", [(640, 360), (1280, 720)])
def test_a_copy_names_its_colours_and_keeps_them(tmp_path, size):
    red = np.full((*size[::-1], 3), (200, 30, 40), np.uint8)
    write_video(tmp_path / "a.mp4", [red] * 2)
    with av.open(tmp_path / "a.mp4") as container:
        frame = next(container.decode(video=0))
    assert frame.colorspace == Colorspace.ITU709
    luma = 16 + 219 / 255 * np.dot([0.2126, 0.7152, 0.0722], red[0, 0])  # BT.709's own weights
    assert frame.to_ndarray()[9, 9] == pytest.approx(luma, abs=1.5)
