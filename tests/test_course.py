import os
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import suppress
from http.client import HTTPConnection
from pathlib import Path

import nbformat
import pytest

from workbench import cli, course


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
    given = {path.name for path in tmp_path.glob("a/*")}
    assert {course.FIRST, "lab1_tracking.ipynb", "my_report.ipynb"} < given
    assert cli.main(["lab", str(tmp_path / "b"), "--copy-only", "--no-browser"]) == 2
    assert "leave the other options out" in capfd.readouterr().err and not (tmp_path / "b").exists()
