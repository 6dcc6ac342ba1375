"""Paper B's mannequin experiment (section 6.1), and its figure 4 on the outlier filters."""

from functools import cache

import numpy as np
import pandas as pd

from workbench import datasets
from workbench.rotation.klt import Tracks, follow_points
from workbench.rotation.outliers import Filters
from workbench.rotation.turn import WINDOW, solve_turn

PUBLISHED_ERROR = 2.3  # degrees: the paper's largest on its mannequin
NO_FILTERS = Filters(jumps=False, stationary=False, hidden=False, nonrigid=False)


@cache
def bundled_tracks(name: str) -> Tracks:
    """The KLT tracks of a bundled blue-screen clip."""
    return follow_points(datasets.load(name).clip)


def compare(tracks: Tracks, truth: np.ndarray, window: int = WINDOW) -> pd.DataFrame:
    """Degrees from the first frame, a row a frame.

    The columns are the `truth`, the paper's unsigned angle `unfiltered` and with its three
    filters (`paper`), the signed `yaw` that `track` gives, and the `error` of that.
    """
    filters = {"unfiltered": NO_FILTERS, "paper": Filters(nonrigid=False)}
    angles = {name: solve_turn(tracks, window, f, False).unsigned for name, f in filters.items()}
    yaw, truth = solve_turn(tracks, window).yaw, truth - truth[0]
    return pd.DataFrame({"truth": truth, **angles, "yaw": yaw, "error": yaw - truth})


def mannequin(window: int = WINDOW) -> pd.DataFrame:
    """`compare` for the bundled mannequin, which turns 1 degree a frame."""
    return compare(bundled_tracks("mannequin"), datasets.load("mannequin").yaw, window)
