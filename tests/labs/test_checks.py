"""Each test cell against many answers, in this process. test_grading.py uses nbgrader."""

import warnings
from contextlib import nullcontext
from functools import cache

import matplotlib
import nbformat
import pytest

from tests.labs.sources import COURSE, LABS, OPEN_TASK, VARIANTS, answers, grading, source

MISTAKES = [
    (lab, exercise, change)
    for lab in LABS
    for exercise, changes in VARIANTS[lab].items()
    for change in changes
    if exercise != "right"
]


@cache
def set_up(lab):
    names = {"nullcontext": nullcontext}
    with matplotlib.rc_context():
        exec(source(lab).cells[1].source, names)
    return names


def failures(lab, changes, parts, hidden):
    """The error of each check that fails, in some parts, once the model answers are changed.

    Either the `hidden` tests alone are run, or the checks of the copy that students get.
    """
    written, names, failed = answers(lab, changes), set_up(lab).copy(), {}
    notebook = source(lab) if hidden else nbformat.read(COURSE / "release" / lab / LABS[lab], 4)
    for cell in notebook.cells[2:]:
        name = grading(cell).get("grade_id", "")
        name = f"test-{OPEN_TASK[lab]}a" if "practice" in cell.metadata.get("tags", []) else name
        is_test = name.startswith("test-")
        if cell.cell_type != "code" or not name or (is_test and name[5] not in parts):
            continue
        code = written.get(name, cell.source)
        if hidden:  # The visible part may prepare what the hidden part uses.
            code = code.replace("panels.checks()", "nullcontext(lambda *_: None)")
        try:
            with warnings.catch_warnings(action="error"):
                exec(code, names)
        except Exception as error:
            assert is_test, f"{name} does not even run"
            failed[name[5:]] = error
    return failed


@pytest.mark.parametrize(("lab", "exercise", "change"), MISTAKES)
def test_a_student_is_told_of_each_mistake_in_one_line(lab, exercise, change):
    error = failures(lab, [change], exercise[0], hidden=False)[exercise]
    (line,) = error._render_traceback_()
    assert line.startswith("NotYet: ✗") and "\n" not in line


@pytest.mark.parametrize(
    ("lab", "exercise", "change"), [each for each in MISTAKES if each[1][0] != OPEN_TASK[each[0]]]
)
def test_a_mistake_fails_its_hidden_test_and_nothing_outside_its_part(lab, exercise, change):
    failed = failures(lab, [change], "1234", hidden=True)
    assert exercise in failed and {each[0] for each in failed} == {exercise[0]}


@pytest.mark.parametrize("lab", LABS)
def test_other_right_answers_pass(lab):
    assert not failures(lab, VARIANTS[lab]["right"], "1234", hidden=True)
    assert not failures(lab, VARIANTS[lab]["right"], "123456", hidden=False)


def test_the_last_part_of_lab_2_needs_only_the_set_up():
    cells, names = source("lab2").cells, set_up("lab2").copy()
    first = next(n for n, cell in enumerate(cells) if cell.source.startswith("## 5."))
    for cell in cells[first:]:
        if cell.cell_type == "code":
            exec(cell.source, names)
    assert names["yours"] < names["theirs"]
