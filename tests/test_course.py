import json
import os
import re
import socket
import subprocess
import sys
import time
from contextlib import suppress
from http.client import HTTPConnection

import nbformat
import pytest

from tests.media.videos import moving, save
from workbench import course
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


def test_copying_never_overwrites_edits(ship, tmp_path):
    ship("00_start.ipynb")
    course.copy_notebooks(mine := tmp_path / "my/course")
    (mine / "00_start.ipynb").write_text("edited")
    ship("01_next.ipynb")
    course.copy_notebooks(mine)
    assert sorted(path.name for path in mine.iterdir()) == ["00_start.ipynb", "01_next.ipynb"]
    assert (mine / "00_start.ipynb").read_text() == "edited"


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


def test_a_report_runs_on_this_python_and_stands_alone(ship, tmp_path, monkeypatch):
    (kernel := tmp_path / "kernels/python3").mkdir(parents=True)
    (kernel / "kernel.json").write_text(json.dumps({"argv": ["no-python"], "display_name": "x"}))
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))
    monkeypatch.setenv("WORKBENCH_LABELS", "left over")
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


def test_a_report_never_replaces_its_clip(tmp_path):
    clip = save(tmp_path / "a.mp4", moving(2))
    with pytest.raises(InputError, match="an input"):
        course.report(clip, clip)
