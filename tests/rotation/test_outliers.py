from functools import partial

import numpy as np
import pytest

from tests.rotation.points import SIZE, film, turns
from workbench.rotation.improvements import darting, lagging
from workbench.rotation.outliers import apply_filters, hidden, jumps, stationary
from workbench.rotation.turn import OURS, PAPER


@pytest.fixture
def spoiled():
    """Point 0 jumps, 1 to 5 stand still and 6 wanders."""
    points = film(turns(np.arange(30)), noise=0.05)
    points[15:, 0] += 25
    points[:, 1:6] = points[0, 1:6]
    points[:, 6, 1] += 6 * np.sin(np.arange(30) / 4)
    return points / SIZE


def test_each_filter_records_what_it_removed(spoiled):
    paper, ours = apply_filters(PAPER.filters, spoiled), apply_filters(OURS.filters, spoiled)
    assert paper[:7].tolist() == ["jumps", *["stationary"] * 5, ""]
    assert ours[:7].tolist() == ["darting", *["lagging"] * 5, "nonrigid"]
    assert (paper == "hidden").sum() == 4
    assert (ours == "").sum() >= 65


def test_a_filter_with_another_limit_keeps_its_name(spoiled):
    assert set(apply_filters([partial(stationary, limit=9), jumps], spoiled)) == {"stationary"}


def test_the_papers_stationary_rule_is_a_fixed_range_in_x_alone():
    reach = np.array([[0.019, 0], [0.021, 0], [0, 0.5], [0.5, 0]])
    points = np.linspace(0, 1, 10)[:, None, None] * reach
    assert stationary(points, limit=0.02).tolist() == [True, False, True, False]
    assert lagging(points).tolist() == [True, True, False, False]


@pytest.mark.parametrize("side", [-1, 1])
def test_the_hidden_points_are_on_the_side_that_turns_away(side):
    points = film(turns(side * np.arange(30)))
    assert set(np.flatnonzero(hidden(points))) == set(np.argsort(side * points[0, :, 0])[:4])


def test_a_fast_turn_is_a_jump_to_the_paper_and_not_to_us():
    points = film(turns([0, 15, 30, 45])) / SIZE
    assert jumps(points).all() and not darting(points).any()
