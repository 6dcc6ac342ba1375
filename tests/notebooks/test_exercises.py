import numpy as np
import pytest

from workbench.errors import InputError
from workbench.panels.exercises import check_exercise


def test_an_answer_that_suits_only_the_first_case_is_wrong_and_the_right_one_stays_unseen():
    def frames_behind(beta):
        return 4.0

    verdict = check_exercise(frames_behind)
    assert verdict.right is False
    assert "beta = 0.7" in verdict.text and "If it trails" in verdict.text
    assert "2.3" not in verdict.text


def test_lists_arrive_as_arrays():
    def resting_yaw(yaw):
        return np.median(yaw[np.isfinite(yaw)])

    assert check_exercise(resting_yaw).right is True


def test_a_renamed_function_is_one_line():
    with pytest.raises(InputError, match="^sum: no exercise has this name"):
        check_exercise(sum)
