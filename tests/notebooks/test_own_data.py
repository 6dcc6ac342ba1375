"""Each lesson's own-data line, changed as its comment says, on the clips that students bring."""

import ast
import re
import shutil
import warnings

import nbformat
import numpy as np
import pandas as pd
import pytest
from matplotlib import rc_context
from matplotlib.figure import Figure

from tests.notebooks.refresh import ROOT
from workbench import datasets
from workbench.media.clips import open_clip
from workbench.media.output import write_video
from workbench.panels.base import Panel

LINE = re.compile(r"^([\w, ]+) = .+  # or (.+)$", re.MULTILINE)


def own_cells(path):
    """The code of the first cell, and of those from the own-data cell on, with its line changed."""
    cells = [c for c in nbformat.read(path, as_version=4).cells if c.cell_type == "code"]
    tagged = [n for n, cell in enumerate(cells) if "own-data" in cell.metadata.get("tags", [])]
    if not tagged:
        return []
    line, changes = LINE.subn(r"\1 = \2", cells[tagged[0]].source)
    assert changes == 1, f"{path.name}: the own-data cell needs one line with '# or'"
    return [cells[0].source, line, *(cell.source for cell in cells[tagged[0] + 1 :])]


LESSONS = {path.stem: own_cells(path) for path in sorted(ROOT.glob("notebooks/[01]*.ipynb"))}
WITH_A_VIDEO = [name for name, cells in LESSONS.items() if cells and '"my.mp4"' in cells[1]]


def film(folder, frames, yaw, fps):
    write_video(folder / "my.mp4", frames, fps=fps)
    pd.DataFrame({"yaw_deg": yaw}).dropna().to_csv(folder / "my.csv", index_label="frame")
    return folder


@pytest.fixture(scope="module")
def real(outside, tmp_path_factory):
    """A real person in a room, with a true angle for every frame."""
    part = slice(0, 150, 3)
    yaw = pd.read_csv(outside / "biwi/01.csv")["yaw_deg"].to_numpy()[part]
    return film(tmp_path_factory.mktemp("real"), open_clip(outside / "biwi/01.mp4")[part], yaw, 10)


@pytest.fixture(scope="module")
def sparse(outside, tmp_path_factory):
    """A real turn before a blue screen. Three frames, not the first, have MediaPipe's angle."""
    frames = open_clip(outside / "vidtimit/fadg0-head.mp4")[:70]
    peer = pd.read_csv(outside / "peers/vidtimit-fadg0-head.csv")["mediapipe"][:70]
    yaw = peer.where(peer.index.isin([5, 30, 55])).to_numpy()
    return film(tmp_path_factory.mktemp("sparse"), frames, yaw, 25)


@pytest.fixture(scope="module")
def unlabelled(sparse):
    return sparse


@pytest.fixture(scope="module")
def motionless(tmp_path_factory):
    """One rendered frame, again and again, which paper A can read."""
    video = datasets.load("a-unseen")
    frontal = int(np.abs(video.yaw).argmin())
    frames = [video.clip[frontal]] * 30
    return film(tmp_path_factory.mktemp("motionless"), frames, np.zeros(30), 15)


def run(code, names):
    """Run a cell, and return what its last line shows."""
    *body, last = ast.parse(code).body
    exec(compile(ast.Module(body, []), "cell", "exec"), names)
    if isinstance(last, ast.Expr):
        return eval(compile(ast.Expression(last.value), "cell", "eval"), names)
    return exec(compile(ast.Module([last], []), "cell", "exec"), names)


def is_empty(ax):
    """Whether axes were made for curves, show no point of any, and do not say why."""
    curves = [line for line in ax.lines if line.get_transform() == ax.transData]
    if not (ax.axison and curves) or any(text.get_text() for text in ax.texts):
        return False
    points = np.vstack([line.get_xydata() for line in curves])
    (left, right), (bottom, top) = sorted(ax.get_xlim()), sorted(ax.get_ylim())
    return not ((points >= (left, bottom)) & (points <= (right, top))).all(axis=1).any()


def words_of(shown):
    """All the text of a cell's result. It fails if a plot there is empty."""
    if isinstance(shown, Panel):
        assert not shown.screen.error
        waiting = "camera" in shown.controls  # such a panel has nothing to plot until it is started
        return shown.readout if waiting else f"{shown.readout} {words_of(shown.figure)}"
    if isinstance(shown, Figure):
        assert not [ax.get_title("left") for ax in shown.axes if is_empty(ax)]
        return " ".join(text.get_text() for text in shown.findobj(lambda a: hasattr(a, "get_text")))
    return shown.to_string() if isinstance(shown, pd.DataFrame) else str(shown)


def test_an_empty_plot_and_a_nan_are_noticed():
    ax = Figure().subplots()
    ax.axhline(0)
    (line,) = ax.plot([0, 1], [np.nan, 500])
    ax.set(ylim=(-90, 90), title=f"{np.nan:.1f}°")
    assert is_empty(ax)
    line.set_ydata([np.nan, 50])
    assert "nan°" in words_of(ax.figure)


@pytest.mark.parametrize("clip", ["real", "sparse", "unlabelled", "motionless"])
@pytest.mark.parametrize("lesson", WITH_A_VIDEO)
def test_a_lesson_runs_on_a_students_video(lesson, clip, request, monkeypatch, capsys):
    monkeypatch.chdir(request.getfixturevalue(clip))
    first, line, *rest = LESSONS[lesson]
    if clip == "unlabelled":
        line = line.replace('"my.csv"', "None")
    shown = []
    names = {"display": shown.append}
    with warnings.catch_warnings(action="error", category=RuntimeWarning), rc_context():
        shown += [run(code, names) for code in (first, line)]
        # From here on, the bundled clips are out of reach.
        names = {key: v for key, v in names.items() if not isinstance(v, datasets.Labelled)}
        monkeypatch.delattr(datasets, "load")
        shown += [run(code, names) for code in rest]
    said = " ".join([*map(words_of, shown), capsys.readouterr().out])
    assert "my.mp4" in said
    assert not re.search(r"\bnan\b", said, re.IGNORECASE), said


def test_lesson_7_runs_on_a_folder_of_real_people(outside, motionless, tmp_path, monkeypatch):
    turns = {"Ann/1": "biwi/03", "Ann/2": "biwi/15", "Bo/1": "biwi/02", "Bo/2": "biwi/21"}
    turns |= {"Cy/1": "vidtimit/fadg0-head", "Cy/2": "vidtimit/fadg0-head2"}
    for take, name in turns.items():
        (tmp_path / "class" / take).parent.mkdir(parents=True, exist_ok=True)
        frames = open_clip(outside / f"{name}.mp4")[:160:2]
        write_video(tmp_path / f"class/{take}.mp4", frames, fps=15)
    shutil.copy(motionless / "my.mp4", tmp_path / "class/Cy/still.mp4")
    monkeypatch.chdir(tmp_path)
    names = {}
    with pytest.warns(UserWarning, match="Cy, take still.mp4: no turn"), rc_context():
        shown = [run(code, names) for code in LESSONS["07_recognition"]]
        shown += [run(f"panels.{name}(own)", names) for name in ("RecognitionTest", "OpenSetTest")]
    assert list(names["own"]["default"]) == ["Ann", "Bo", "Cy"]
    assert not re.search(r"\bnan\b", " ".join(map(words_of, shown)), re.IGNORECASE)
