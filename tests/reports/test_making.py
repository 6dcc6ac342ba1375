import json
import os
import re
import signal
import subprocess
import sys
import time

import nbformat
import numpy as np
import psutil
import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_notebook, new_output

from tests.media.videos import moving, save
from workbench import __version__, datasets
from workbench.errors import InputError
from workbench.reports import making
from workbench.reports.making import report

SAYS_WHAT_MADE_IT = "display({'text/html': '<p class=wb-provenance>'}, raw=True)"


def write(path, *cells):
    path.parent.mkdir(exist_ok=True)
    cells = [new_code_cell(cell) if isinstance(cell, str) else cell for cell in cells]
    nbformat.write(new_notebook(cells=cells), path)
    return path


@pytest.fixture
def ship(tmp_path, monkeypatch):
    """Put a notebook of these cells in place of one that comes with the package."""
    monkeypatch.setattr(making, "shipped", lambda name: tmp_path / "shipped")
    return lambda name, *cells: write(tmp_path / "shipped" / name, *cells)


def test_a_report_runs_on_this_python_and_stands_alone(ship, tmp_path, monkeypatch):
    (kernel := tmp_path / "kernels/python3").mkdir(parents=True)
    (kernel / "kernel.json").write_text(json.dumps({"argv": ["no-python"], "display_name": "x"}))
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))
    monkeypatch.setenv("WORKBENCH_LABELS", "left over")
    (deep := tmp_path / ("long" * 30)).mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(deep))
    name = "a&lt;b.mp4" if os.name == "nt" else "<script>.mp4"
    ship(
        "clip_report.ipynb",
        "import os, sys  # hidden code\nprint(os.environ['WORKBENCH_CLIP'])",
        f"assert 'WORKBENCH_LABELS' not in os.environ and sys.prefix == {sys.prefix!r}",
        "assert os.environ['WORKBENCH_POINT'] == '[3.0, 4.5]'",
        "import ipywidgets; ipywidgets.IntSlider()",
        SAYS_WHAT_MADE_IT,
    )
    report([save(tmp_path / name, moving(2))], tmp_path / "a.html", point=(3, 4.5))
    page = (tmp_path / "a.html").read_text(encoding="utf-8")
    assert BeautifulSoup(page, "html.parser").main.get_text().strip() == name
    assert not re.search(r"<script|<link|src=.http|url\(.?http|@import", page)


def test_several_videos_or_a_folder_of_them_are_a_study(ship, tmp_path, monkeypatch):
    given = []
    monkeypatch.setattr(making, "run", lambda cells, path, folder, env, **_: given.append(env))
    monkeypatch.setattr(making, "page_of", lambda *_, **__: "")
    monkeypatch.chdir(tmp_path)
    ship("study_report.ipynb", "WORKBENCH_STUDY")
    videos = [save(tmp_path / name, moving(2)) for name in ("a.mp4", "b.mp4")]
    report(["a.mp4", "b.mp4"], "a.html")
    report(["."], "a.html")
    studies = [json.loads(env["WORKBENCH_STUDY"]) for env in given]
    assert studies == [list(map(str, videos)), [str(tmp_path)]]


def test_your_own_notebook_runs_in_its_folder_and_is_not_changed(tmp_path, capfd):
    shown = "panel = wb.panels.FilterTuner(clip); display(panel); panel.set(eta=0.01); panel"
    dragged = new_output("display_data", {}, metadata={"image/jpeg": {"settings": "eta=0.05"}})
    notebook = write(
        tmp_path / "private/mine.ipynb",
        "import os, workbench as wb\nprint(os.path.abspath('frames.npy'))",
        "import numpy as np; clip = wb.open_clip(np.load('frames.npy'), fps=30)",
        new_code_cell(shown, outputs=[dragged]),
        "import warnings; warnings.warn('Mind this.')",
    )
    np.save(notebook.with_name("frames.npy"), datasets.load("room").clip[:12])
    before = notebook.read_bytes()
    with pytest.warns(UserWarning, match=r"cell 3 .*set\(eta=0.05\)"):
        report([], tmp_path / "a.html", notebook=notebook, progress=True)
    assert notebook.read_bytes() == before and "/4 [" in capfd.readouterr().err

    page = BeautifulSoup((tmp_path / "a.html").read_text(encoding="utf-8"), "html.parser")
    words = page.main.get_text()
    assert "import os" in words and "\nframes.npy" in words and "private" not in words
    assert "Warning: Mind this." in words and "ipykernel" not in words and "wake" not in words
    first, second = page.select("img")
    assert first["src"] != second["src"] and "jitter" in first["alt"]
    assert re.findall(r"Settings: .*?eta=([\d.]+)", words) == ["0.001", "0.01"]
    made_by = page.select_one(".wb-provenance").get_text()
    assert __version__ in made_by and "mine.ipynb" in made_by and "Methods" not in made_by


@pytest.mark.parametrize(
    ("cell", "own", "line"),
    [
        ("from workbench.errors import *; raise InputError('a: b; c')", False, "^a: b; c$"),
        ("import os; os._exit(1)", False, "crashed"),
        (
            "x = 1\nraise KeyError('a\\nb')",
            True,
            r"^09_report.ipynb, cell 2 \(x = 1\): KeyError.*$",
        ),
    ],
)
def test_a_failing_cell_is_one_line_and_no_file(ship, tmp_path, cell, own, line):
    notebook = ship("09_report.ipynb", "", cell)
    with pytest.raises(InputError, match=line):
        report([], tmp_path / "a.html", notebook=notebook if own else None)
    assert not (tmp_path / "a.html").exists()


@pytest.mark.parametrize(
    ("inputs", "options", "line"),
    [
        (["a.mp4"], {"output": "a.mp4"}, "an input"),
        (["a.mp4", "gone.mp4"], {}, "gone.mp4: no such file"),
        (["a.mp4", "./a.mp4"], {}, "given twice"),
        (["a.mp4", "b.mp4"], {"point": (1, 2)}, "--point picks"),
        (["a.mp4", "b.mp4"], {"labels": "gone.csv"}, "gone.csv: no such file"),
        (["a.mp4"], {"point": (-1, 2)}, "out of range"),
        ([], {"point": (1, 2)}, "name the clip"),
        ([], {"notebook": "gone.ipynb"}, "gone.ipynb: no such file"),
        ([], {"notebook": "a.mp4"}, "not a notebook"),
        ([], {"notebook": "list.ipynb"}, "not a notebook"),
        ([], {"notebook": "r.ipynb"}, "written in R"),
        (["a.mp4"], {"notebook": "mine.ipynb"}, "ignore the INPUT.*WORKBENCH_CLIP"),
    ],
)
def test_a_mistake_is_found_before_a_kernel_starts(
    ship, tmp_path, monkeypatch, inputs, options, line
):
    monkeypatch.setattr(making, "run", pytest.fail)
    monkeypatch.chdir(tmp_path)
    for name in "clip_report.ipynb", "study_report.ipynb":
        ship(name, " ".join(making.ARGUMENTS))
    for name in "a.mp4", "b.mp4":
        save(tmp_path / name, moving(2))
    write(tmp_path / "mine.ipynb", "1")
    (tmp_path / "list.ipynb").write_text("[]")
    kernel = {"name": "ir", "display_name": "R", "language": "R"}
    nbformat.write(new_notebook(metadata={"kernelspec": kernel}), tmp_path / "r.ipynb")
    with pytest.raises(InputError, match=line):
        report(inputs, **{"output": "a.html"} | options)


@pytest.mark.skipif(os.name == "nt", reason="sends a Unix signal")
def test_ctrl_c_ends_a_report_with_one_line(tmp_path):
    write(tmp_path / "a.ipynb", "import time; open('running', 'w').close(); time.sleep(99)")
    command = [sys.executable, "-m", "workbench", "report", "--notebook=a.ipynb", "-o", "a.html"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE) as process:
        while not (tmp_path / "running").exists():
            assert process.poll() is None
            time.sleep(0.01)
        (kernel,) = psutil.Process(process.pid).children()
        process.send_signal(signal.SIGINT)
        after_the_bar = process.communicate(timeout=60)[1].rpartition(b"\r")[2]
    assert after_the_bar.strip() == b"workbench: interrupted"
    assert process.returncode == 130 and not kernel.is_running()
    assert not (tmp_path / "a.html").exists()
