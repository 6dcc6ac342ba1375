"""The labs' source notebooks, and students' answers made from them."""

import tomllib
from pathlib import Path

import nbformat

COURSE = Path(__file__).parents[2] / "notebooks/labs"
LABS = {"lab1": "lab1_tracking.ipynb", "lab2": "lab2_recognition.ipynb"}
OPEN_TASK = {"lab1": "6", "lab2": "5"}
VARIANTS = tomllib.loads(Path(__file__).with_name("variants.toml").read_text(encoding="utf-8"))


def source(lab):
    return nbformat.read(COURSE / "source" / lab / LABS[lab], as_version=4)


def grading(cell):
    """nbgrader's fields for a cell: grade_id, solution, grade and points."""
    return cell.metadata.get("nbgrader", {})


def is_watched(cell):
    """Whether a cell only shows something, so that no mark depends on it."""
    return "watch" in cell.metadata.get("tags", [])


def points(lab):
    """The marks of each test cell, by exercise: "3b" is the second of part 3."""
    cells = [grading(cell) for cell in source(lab).cells if cell.cell_type == "code"]
    return {
        cell["grade_id"].removeprefix("test-"): cell["points"]
        for cell in cells
        if cell.get("grade")
    }


def answers(lab, changes=()):
    """The model answers by cell, with some (old, new) changes to their text."""
    solved = {
        grading(cell)["grade_id"]: cell.source
        for cell in source(lab).cells
        if grading(cell).get("solution")
    }
    for old, new in changes:
        (name,) = [name for name, text in solved.items() if old in text]
        solved[name] = solved[name].replace(old, new)
    return solved
