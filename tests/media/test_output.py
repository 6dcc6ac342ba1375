import csv
import os

import numpy as np
import pandas as pd
import pytest

from tests.media.videos import moving
from workbench.errors import InputError
from workbench.media.clips import open_clip
from workbench.media.output import atomic, check_output, write_csv, write_video


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    (path := tmp_path / "a.csv").write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic(path, "table") as scratch:
        scratch.write_text("half")
        raise KeyboardInterrupt
    assert path.read_text() == "old" and list(tmp_path.iterdir()) == [path]


@pytest.mark.skipif(os.name == "nt", reason="needs Unix permissions and links")
def test_a_replaced_file_keeps_its_permissions_and_links(tmp_path):
    (path := tmp_path / "a.csv").touch(0o600)
    (link := tmp_path / "link.csv").symlink_to(path)
    with atomic(link, "table") as scratch:
        scratch.write_text("new")
    assert link.is_symlink() and path.read_text() == "new" and path.stat().st_mode & 0o777 == 0o600


def test_outputs_that_cannot_be_are_refused(tmp_path):
    (given := tmp_path / "a.mp4").touch()
    os.link(given, tmp_path / "same")
    for name, cause in {"no/a.csv": "cannot write", ".": "a folder", "same": "an input"}.items():
        with pytest.raises(InputError, match=cause):
            check_output(tmp_path / name, "table", [None, given])


def test_names_cannot_become_formulas_and_numbers_stay_numbers(tmp_path):
    names = ["=1+1", "-5.jpg", " @a", "+b", "a\r=1", "a,b"]
    write_csv(pd.DataFrame({"=x": [-1.5] * 5 + [np.nan], "file": names}), tmp_path / "a.csv")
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
