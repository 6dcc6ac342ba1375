"""Each test cell against many answers, in this process. test_grading.py uses nbgrader."""

import warnings

import matplotlib
import pytest

from tests.labs.sources import LABS, OPEN_TASK, VARIANTS, answers, grading, source

MISTAKES = [
    (lab, exercise, change)
    for lab in LABS
    for exercise, changes in VARIANTS[lab].items()
    for change in changes
    if exercise != "right" and exercise[0] != OPEN_TASK[lab]
]


def failures(lab, changes):
    """The exercises before the open task that fail, once the model answers are changed."""
    written, names, failed = answers(lab, changes), {}, []
    with matplotlib.rc_context(), warnings.catch_warnings(action="error"):
        for cell in source(lab).cells:
            name = grading(cell).get("grade_id", "")
            if cell.cell_type != "code" or not name or name.startswith(f"test-{OPEN_TASK[lab]}"):
                continue
            try:
                exec(written.get(name, cell.source), names)
            except Exception:
                assert name.startswith("test-"), f"{name} does not even run"
                failed.append(name.removeprefix("test-"))
    return failed


@pytest.mark.parametrize(("lab", "exercise", "change"), MISTAKES)
def test_a_mistake_fails_its_exercise_and_nothing_outside_its_part(lab, exercise, change):
    failed = failures(lab, [change])
    assert exercise in failed and {each[0] for each in failed} == {exercise[0]}


@pytest.mark.parametrize("lab", LABS)
def test_other_right_answers_pass(lab):
    assert failures(lab, VARIANTS[lab]["right"]) == []
