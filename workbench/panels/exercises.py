"""Checking a learner's answer, without stopping the notebook."""

from html import escape
from typing import Any, NamedTuple

import numpy as np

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


def check(answer: Any, expected: Any, hint: str = "", tolerance: float = 1e-6) -> Verdict:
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
