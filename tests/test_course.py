import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from http.client import HTTPConnection
from pathlib import Path

import nbformat
import psutil
import pytest

from tests.media.videos import moving, save
from workbench import cli, course
from workbench.errors import InputError


@pytest.fixture
def ship(tmp_path, monkeypatch):
    """Put a notebook of these cells in place of the course."""
    (folder := tmp_path / "shipped").mkdir()
    monkeypatch.setattr(course, "shipped", lambda name: folder)

    def write(name, *cells):
        notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(c) for c in cells])
        nbformat.write(notebook, folder / name)

    return write


def lessons(folder):
    """The text of each notebook's cells."""
    notebooks = {path.stem: nbformat.read(path, as_version=4) for path in folder.iterdir()}
    return {name: "".join(cell.source for cell in book.cells) for name, book in notebooks.items()}


def work_through(path, edit=""):
    """Run a notebook and save it, as JupyterLab does."""
    notebook = nbformat.read(path, as_version=4)
    notebook.cells.append(nbformat.v4.new_code_cell(edit))
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.execution_count, cell.outputs = 7, [nbformat.v4.new_output("stream", text="ran")]
    nbformat.write(notebook, path)


def test_each_release_replaces_unedited_lessons_and_goes_beside_edited_ones(ship, tmp_path):
    def release(text):
        ship("a.ipynb", text)
        ship("b.ipynb", text)
        return course.copy_notebooks(mine)

    mine = tmp_path / "my/course"
    assert release("1") == []
    work_through(mine / "a.ipynb")
    work_through(mine / "b.ipynb", "mine")
    worked = {path: path.read_bytes() for path in mine.iterdir()}
    assert release("1") == [] and worked == {path: path.read_bytes() for path in mine.iterdir()}

    replaced, kept = release("2")
    assert lessons(mine) == {"a": "2", "b": "1mine", "b-2": "2"}
    assert "a.ipynb is replaced" in replaced and re.search("b.ipynb has your edits.*b-2", kept)
    assert release("2") == []
    release("3")
    assert lessons(mine) == {"a": "3", "b": "1mine", "b-2": "3"}
    work_through(mine / "b-2.ipynb", "more")
    release("4")
    assert lessons(mine) == {"a": "4", "b": "1mine", "b-2": "3more", "b-3": "4"}
    assert (mine / "b.ipynb").read_bytes() == worked[mine / "b.ipynb"]


@pytest.mark.parametrize(("edit", "new"), [("", "00_start"), ("mine", "00_start-2")])
def test_a_lesson_copied_by_the_first_release_is_known(ship, tmp_path, edit, new):
    (mine := tmp_path / "mine").mkdir()
    shutil.copy(Path(__file__).with_name("start-0.1.0.json"), mine / course.FIRST)
    work_through(mine / course.FIRST, edit)
    ship(course.FIRST, "new")
    course.copy_notebooks(mine)
    assert lessons(mine)[new] == "new" and lessons(mine)["00_start"].endswith(edit)


@pytest.mark.parametrize("text", ["<<<<<<< my notes", "[]", '{"cells": [3]}'])
def test_a_notebook_that_cannot_be_read_is_kept(ship, tmp_path, text):
    (mine := tmp_path / "mine").mkdir()
    (mine / "a.ipynb").write_text(text)
    ship("a.ipynb", "new")
    course.copy_notebooks(mine)
    assert (mine / "a.ipynb").read_text() == text and (mine / "a-2.ipynb").exists()


def test_lab_serves_the_copies_on_loopback_behind_a_token(tmp_path):
    command = [sys.executable, "-m", "workbench", "lab", "mine", "--no-browser", "--allow-root"]
    env = os.environ | {f"JUPYTER_{name}_DIR": str(tmp_path) for name in ("CONFIG", "RUNTIME")}
    how = {"cwd": tmp_path, "env": env, "stderr": subprocess.PIPE, "text": True}
    with socket.create_server(("127.0.0.1", 0)) as free:
        command += ["--port", str(free.getsockname()[1])]
    with subprocess.Popen(command, **how) as server:
        try:
            address = r"http://(?:localhost|127.0.0.1):(\d+)/(\S*)\?token=(\w+)"
            port, page, token = next(
                filter(None, map(re.compile(address).search, server.stderr))
            ).groups()

            def status(path):
                connection = HTTPConnection("127.0.0.1", int(port), timeout=60)
                while server.poll() is None:  # Jupyter prints its address before it listens.
                    with suppress(ConnectionRefusedError):
                        connection.connect()
                        break
                    time.sleep(0.05)
                connection.request("GET", path)
                return connection.getresponse().status

            assert page == f"lab/tree/{course.FIRST}"
            assert status(f"/api/contents/{course.FIRST}") == 403
            assert status(f"/api/contents/{course.FIRST}?token={token}") == 200
        finally:
            server.terminate()
    assert (tmp_path / "mine" / course.FIRST).exists()


def test_lab_can_copy_without_serving(tmp_path, monkeypatch, capfd):
    monkeypatch.setattr(course, "serve", pytest.fail)
    assert cli.main(["lab", str(tmp_path / "a"), "--copy-only"]) == 0
    assert {course.FIRST, "lab1_tracking.ipynb"} < {path.name for path in tmp_path.glob("a/*")}
    assert cli.main(["lab", str(tmp_path / "b"), "--copy-only", "--no-browser"]) == 2
    assert "leave the other options out" in capfd.readouterr().err and not (tmp_path / "b").exists()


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
        "import os, sys  # hidden code\nprint(sys.prefix, os.environ['WORKBENCH_CLIP'])",
        "assert 'WORKBENCH_LABELS' not in os.environ",
        "import ipywidgets; ipywidgets.IntSlider()",
    )
    course.report(save(tmp_path / name, moving(2)), tmp_path / "a.html")
    page = (tmp_path / "a.html").read_text(encoding="utf-8")
    assert sys.prefix in page and "hidden code" not in page and name not in page
    assert not re.search(r"<script|<link|src=.http|url\(.?http|@import", page)


def test_a_mistake_found_by_the_notebook_is_one_line_and_no_file(ship, tmp_path):
    ship("09_report.ipynb", "from workbench.errors import *; raise InputError('a: b; c')")
    with pytest.raises(InputError, match="^a: b; c$"):
        course.report(None, tmp_path / "a.html")
    assert not (tmp_path / "a.html").exists()


@pytest.mark.skipif(os.name == "nt", reason="sends a Unix signal")
def test_ctrl_c_ends_a_report_with_one_line(ship, tmp_path):
    running = tmp_path / "running"
    ship("09_report.ipynb", f"import time; open({str(running)!r}, 'w').close(); time.sleep(99)")
    script = (
        "import pathlib; from workbench import cli, course;"
        "course.shipped = lambda name: pathlib.Path('shipped');"
        "exit(cli.main(['report', '-o', 'a.html']))"
    )
    how = {"cwd": tmp_path, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", script], **how) as command:
        while not running.exists():
            assert command.poll() is None
            time.sleep(0.01)
        (kernel,) = psutil.Process(command.pid).children()
        command.send_signal(signal.SIGINT)
        assert command.communicate(timeout=60)[1].strip() == "workbench: interrupted"
    assert command.returncode == 130 and not kernel.is_running()
    assert not (tmp_path / "a.html").exists()


def test_a_report_whose_kernel_dies_is_one_line(ship, tmp_path):
    ship("09_report.ipynb", "import os; os._exit(1)")
    with pytest.raises(InputError, match="crashed"):
        course.report(None, tmp_path / "a.html")


def test_a_report_never_replaces_its_clip(tmp_path):
    clip = save(tmp_path / "a.mp4", moving(2))
    with pytest.raises(InputError, match="an input"):
        course.report(clip, clip)
