"""The teacher's commands from docs/teaching.md, run by nbgrader on the copies that students get."""

import csv
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

import nbformat
import pytest
from nbgrader.api import Gradebook

from tests.labs.sources import (
    COURSE,
    LABS,
    OPEN_TASK,
    VARIANTS,
    answers,
    grading,
    is_watched,
    points,
    source,
)
from workbench import course

CLAIMS = Path(__file__).parents[1] / "notebooks/claims"


def parts(lab):
    return sorted({exercise[0] for exercise in points(lab)})


def submissions(lab, handed_out):
    """Each student's notebook: a blank one, the solution, and one that errs in each part."""

    def filled(changes):
        notebook, written = nbformat.read(handed_out, as_version=4), answers(lab, changes)
        for cell in notebook.cells:
            cell.source = written.get(grading(cell).get("grade_id"), cell.source)
            cell.source = cell.source.replace("use_camera = True", "use_camera = False")
        return notebook

    notebooks = {"blank": nbformat.read(handed_out, as_version=4), "solution": filled([])}
    claims = (CLAIMS / LABS[lab]).with_suffix(".py").read_text(encoding="utf-8")
    notebooks["solution"].cells.append(nbformat.v4.new_code_cell(claims))
    for part in parts(lab):
        erring = filled([made[0] for name, made in VARIANTS[lab].items() if name[0] == part])
        erring.cells = [cell for cell in erring.cells if not is_watched(cell)]  # to save minutes
        notebooks[f"part{part}"] = erring
    notebooks["careless"] = careless = filled([])  # By name, it is graded before the others.
    named = {grading(cell).get("grade_id"): cell for cell in careless.cells}
    gone = [named[name] for name in ("setup", "test-1a", "test-3b", f"test-{OPEN_TASK[lab]}b")]
    twice = [named["test-2a"], careless.cells[careless.cells.index(named["test-2a"]) - 1]]
    kept = [cell for cell in careless.cells if cell not in gone and not is_watched(cell)]
    careless.cells = []
    for cell in kept:
        careless.cells += [
            cell,
            *[nbformat.from_dict(cell | {"id": uuid4().hex})] * (cell in twice),
        ]
    return notebooks


def teach(lab, root):
    """Release, collect and grade one lab in a copy of the course, and return that folder."""
    folder = shutil.copytree(COURSE, root / lab, ignore=shutil.ignore_patterns("*.db"))
    homes = ["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "IPYTHONDIR"]
    env = os.environ | dict.fromkeys(homes, str(folder / "home")) | {"OMP_NUM_THREADS": "1"}
    env["PATH"] = sysconfig.get_path("scripts") + os.pathsep + env["PATH"]  # for its `alembic`

    def nbgrader(*arguments):
        command = [sys.executable, "-m", "nbgrader", *arguments]
        # nbgrader waits for ever on a kernel that dies as it starts.
        done = subprocess.run(
            command, cwd=folder, env=env, capture_output=True, text=True, timeout=1200
        )
        assert done.returncode == 0, done.stderr

    nbgrader("generate_assignment", lab, "--force")
    for student, notebook in submissions(lab, root / "student" / LABS[lab]).items():
        (inbox := folder / "submitted" / student / lab).mkdir(parents=True)
        nbformat.write(notebook, inbox / LABS[lab])
    posix = os.name == "posix"
    with TemporaryDirectory(dir="/tmp" if posix else None) as short:
        # Two kernels that start at once may pick one TCP port. Socket files cannot clash.
        sockets = ["--KernelManager.transport=ipc", f"--KernelManager.ip={short}/kernel"]
        nbgrader("autograde", lab, *(sockets if posix else []))
    nbgrader("export")
    return folder


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    """Each lab's folder after grading. The two are graded at once."""
    root = tmp_path_factory.mktemp("courses")
    course.copy_notebooks(root / "student")
    with ThreadPoolExecutor() as pool:
        return dict(zip(LABS, pool.map(teach, LABS, [root] * len(LABS)), strict=True))


def marks(graded, lab, student):
    with Gradebook(f"sqlite:///{graded[lab]}/gradebook.db") as book:
        grades = book.find_submission_notebook(Path(LABS[lab]).stem, lab, student).grades
        return {
            grade.name.removeprefix("test-"): grade.score for grade in grades if grade.max_score
        }


@pytest.mark.parametrize("lab", LABS)
def test_the_solution_gets_full_marks_and_the_blank_copy_none(graded, lab):
    assert marks(graded, lab, "solution") == points(lab)
    with (graded[lab] / "grades.csv").open() as file:
        totals = {
            row["student_id"]: (row["score"], row["max_score"]) for row in csv.DictReader(file)
        }
    assert totals["solution"] == ("100.0", "100.0") and totals["blank"] == ("0.0", "100.0")


@pytest.mark.parametrize("lab", LABS)
def test_copied_and_deleted_cells_cost_no_marks(graded, lab):
    assert marks(graded, lab, "careless") == points(lab)


@pytest.mark.parametrize(("lab", "part"), [(lab, part) for lab in LABS for part in parts(lab)])
def test_mistakes_in_a_part_lose_its_marks_and_no_others(graded, lab, part):
    expected = {name: 0 if name[0] == part else full for name, full in points(lab).items()}
    assert marks(graded, lab, f"part{part}") == expected


@pytest.mark.parametrize("lab", LABS)
def test_the_solved_lab_runs_cleanly_and_its_claims_hold(graded, lab):
    notebook = nbformat.read(graded[lab] / "autograded/solution" / lab / LABS[lab], as_version=4)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert [
        out for out in outputs if out.output_type == "error" or out.get("name") == "stderr"
    ] == []
    assert (
        notebook.cells[-1].execution_count
        and sum("image/jpeg" in out.get("data", {}) for out in outputs) > 8
    )


@pytest.mark.parametrize("lab", LABS)
def test_the_committed_students_copy_is_what_the_source_gives(graded, lab):
    fresh, committed = (
        nbformat.read(folder / "release" / lab / LABS[lab], as_version=4)
        for folder in (graded[lab], COURSE)
    )
    assert fresh == committed, f"in {COURSE}, run: nbgrader generate_assignment {lab} --force"


@pytest.mark.parametrize("lab", LABS)
def test_students_get_no_solution_or_hidden_test_and_every_link_opens(tmp_path, lab):
    course.copy_notebooks(tmp_path)
    text = "\n".join(cell.source for cell in nbformat.read(tmp_path / LABS[lab], 4).cells)
    whole = "\n".join(cell.source for cell in source(lab).cells)
    secrets = re.findall(r"### BEGIN [A-Z ]+\n(.*?)\s*### END", whole, re.DOTALL)
    secrets += [answer for name, answer in answers(lab).items() if name.startswith("question")]
    assert len(secrets) > 20 and not [secret for secret in secrets if secret in text]
    links = re.findall(r"\]\((\w+\.ipynb)\)", text)
    assert links and all((tmp_path / link).exists() for link in links)
