"""Checking a learner's answer, without stopping the notebook."""

import tomllib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from html import escape
from typing import NamedTuple

import numpy as np

from workbench.errors import InputError
from workbench.media.resources import shipped
from workbench.plots.style import GREEN, GREY, RED


class Verdict(NamedTuple):
    right: bool | None  # None until there is an answer
    text: str

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        colour = {True: GREEN, False: RED, None: GREY}[self.right]
        look = f"border-left: 4px solid {colour}; background: {colour}22; padding: 6px 10px"
        return f'<div style="{look}">{escape(self.text)}</div>'


def check(answer: object, expected: object, hint: str = "", tolerance: float = 1e-6) -> Verdict:
    """Compare an answer (a number, an array or a word) with the right one, which is not shown.

    None or `...` counts as no answer yet. The hint appears after a wrong one.
    """
    if answer is None or answer is ...:
        return Verdict(None, "Not answered yet: replace the ... and run this cell again.")
    answer, expected = np.asarray(answer), np.asarray(expected)
    if answer.shape != expected.shape:
        return Verdict(False, f"✗ Not yet: the shape is {answer.shape}, not {expected.shape}.")
    if {answer.dtype.kind, expected.dtype.kind} <= set("biuf"):
        right = np.allclose(answer, expected, rtol=0, atol=tolerance, equal_nan=True)
    else:
        right = answer.tolist() == expected.tolist()
    yours = (
        f" Your answer is {answer.item():,.6g}."
        if answer.dtype == float and not answer.ndim
        else ""
    )
    verdict = f"✓ Right.{yours}" if right else f"✗ Not yet.{yours} {hint}"
    return Verdict(bool(right), verdict.strip())


def check_exercise(function: Callable) -> Verdict:
    """Try a learner's function on each case that `notebooks/exercises.toml` has under its name."""
    exercises = tomllib.loads((shipped("notebooks") / "exercises.toml").read_text("utf-8"))
    name = getattr(function, "__name__", repr(function))
    if name not in exercises:
        raise InputError(f"{name}: no exercise has this name; keep the name that the lesson gave")
    exercise = exercises[name]
    for case in exercise["cases"]:
        given = {key: _with_arrays(value) for key, value in case["given"].items()}
        verdict = check(
            function(**given), case["answer"], exercise["hint"], exercise.get("tolerance", 1e-6)
        )
        if verdict.right is None:
            return verdict
        if not verdict.right:
            tried = ", ".join(f"{key} = {value}" for key, value in case["given"].items())
            return Verdict(False, f"{verdict.text} It was given {tried}.")
    return Verdict(True, f"✓ Right, in all {len(exercise['cases'])} cases.")


class NotYet(InputError):
    """A failed check of a lab's."""


@contextmanager
def checks() -> Iterator[Callable]:
    """Yield a `check` that stops the cell at the first wrong answer, with one line."""

    def require(answer: object, expected: object, hint: str) -> None:
        if not (verdict := check(answer, expected, hint, tolerance=1e-3)).right:
            raise NotYet(verdict)

    try:
        with np.errstate(all="ignore"):
            yield require
    except NotYet:
        raise
    except Exception as error:
        raise NotYet(
            f"✗ Your code stopped with {error!r}. Call it yourself to see where."
        ) from None
    print("✓ The visible checks pass.")


def _with_arrays(value: object) -> object:
    """A value of the table, with NumPy arrays in place of its lists."""
    if isinstance(value, dict):
        return {key: _with_arrays(each) for key, each in value.items()}
    return np.array(value) if isinstance(value, list) else value
