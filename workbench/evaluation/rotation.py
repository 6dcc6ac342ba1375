"""Paper B's mannequin experiment (section 6.1), and its figure 4 on the outlier filters."""

import pandas as pd

from workbench import datasets
from workbench.rotation.klt import follow_points
from workbench.rotation.turn import OURS, PAPER, TurnModel

PUBLISHED_ERROR = 2.3  # degrees: the paper's largest on its mannequin


def compare(take: datasets.Recording, model: TurnModel = OURS) -> pd.DataFrame:
    """Degrees from the first frame of a turn to image-left before a blue screen, a row a frame.

    The columns are the `truth`, the paper's method (`paper`), the same with no filters
    (`unfiltered`), the `yaw` that the model gives, and the `error` of that.
    """
    trajectories = follow_points(take.clip, interval=PAPER.interval)
    table = pd.DataFrame({"truth": take.yaw - take.yaw[0]})
    table["unfiltered"] = PAPER.tuned(filters=[]).solve(trajectories).yaw
    table["paper"] = PAPER.solve(trajectories).yaw
    table["yaw"] = model.measure(take.clip).yaw
    table["error"] = table["yaw"] - table["truth"]
    return table


def mannequin(model: TurnModel = OURS) -> pd.DataFrame:
    """`compare` for the bundled mannequin, which turns 1 degree a frame."""
    return compare(datasets.load("mannequin"), model)
