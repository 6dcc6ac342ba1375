import numpy as np
import pytest

from workbench import datasets
from workbench.evaluation.rotation import PUBLISHED_ERROR, compare, mannequin
from workbench.rotation.turn import PAPER


def test_our_method_is_within_the_published_error_and_the_papers_is_as_the_manual_reports():
    table = mannequin()
    assert table["truth"].tolist() == list(range(91))
    assert table["error"].abs().max(skipna=False) <= PUBLISHED_ERROR
    largest = (table["paper"] - table["truth"]).abs().max(skipna=False)
    assert largest == pytest.approx(4.2, abs=0.5)


def test_the_papers_filters_matter_on_a_head_with_shoulders():
    table = compare(datasets.load("b01-1"))
    error = table[["unfiltered", "paper"]].sub(table["truth"], axis=0).abs().mean()
    assert error["paper"] < 3 < error["unfiltered"]


def test_a_model_of_ones_own_is_scored():
    table = mannequin(PAPER.tuned(angle=lambda rotations: np.arange(len(rotations)) + 7.0))
    assert table["error"].tolist() == [7] * 91
