from dataclasses import replace

import numpy as np
import pytest

from tests.rotation.points import SIZE, film, turns
from workbench.rotation.outliers import Filters, hidden


@pytest.fixture
def spoiled():
    """Point 0 jumps, 1 to 5 stand still and 6 wanders."""
    tracks = film(turns(np.arange(30)), noise=0.05)
    tracks[15:, 0] += 25
    tracks[:, 1:6] = tracks[0, 1:6]
    tracks[:, 6, 1] += 6 * np.sin(np.arange(30) / 4)
    return tracks


def test_each_filter_records_what_it_removed(spoiled):
    removed_by = Filters().apply(spoiled, SIZE)
    assert removed_by[:7].tolist() == ["jumps", *["stationary"] * 5, "nonrigid"]
    assert (removed_by == "hidden").sum() == 4
    assert (removed_by == "").sum() >= 65


@pytest.mark.parametrize("name", ["jumps", "stationary", "hidden", "nonrigid"])
def test_each_filter_can_be_switched_off(spoiled, name):
    used = set(replace(Filters(), **{name: False}).apply(spoiled, SIZE))
    assert set(Filters().apply(spoiled, SIZE)) - used == {name}


@pytest.mark.parametrize("side", [-1, 1])
def test_the_hidden_points_are_on_the_side_that_turns_away(side):
    tracks = film(turns(side * np.arange(30)))
    assert set(np.flatnonzero(hidden(tracks, 0.05))) == set(np.argsort(side * tracks[0, :, 0])[:4])


def test_a_fast_turn_is_not_a_jump():
    assert "jumps" not in Filters().apply(film(turns([0, 15, 30, 45])), SIZE)
