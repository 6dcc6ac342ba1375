"""Paper B's mannequin experiment (section 6.1), its figure 4, and a toy head to experiment on."""

import numpy as np
import pandas as pd
from scipy.spatial.transform import Rotation

from workbench import datasets
from workbench.rotation.factorization import plane_angle
from workbench.rotation.klt import follow_points
from workbench.rotation.turn import OURS, PAPER, TurnModel

PUBLISHED_ERROR = 2.3  # degrees: the paper's largest on its mannequin
TOY_GRID = 7, 9  # rows and columns of points
RADIUS = 100  # of the toy head, in pixels
PIXELS_A_METRE = 1000  # at its centre, so that its radius is 10 cm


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


def true_turn(labels: np.ndarray, yaw: np.ndarray, model: TurnModel) -> np.ndarray:
    """Labels (n,) from any zero, made to agree with a turn (n,) at the first frame that has both.

    The paper's angle has no sign, so for it the labels lose theirs too.
    """
    both = np.flatnonzero(np.isfinite(labels + yaw))
    if not len(both):
        return labels
    turned = labels - labels[both[0]]
    return yaw[both[0]] + (np.abs(turned) if model.angle is plane_angle else turned)


def toy_head() -> np.ndarray:
    """Points (63, 3) on a face with a nose, in pixels from the centre of a head of RADIUS.

    As in `workbench.rotation`, x is to image-right, y down and z away from the camera.
    """
    rows, columns = TOY_GRID
    grid = np.meshgrid(np.linspace(-60, 60, columns), np.linspace(-45, 45, rows))
    around, down = np.radians(grid)
    nose = 0.3 * np.exp(-((around / 0.15) ** 2) - (down / 0.3) ** 2)
    x = np.sin(around) * np.cos(down)
    y = 1.3 * np.sin(down)
    z = -np.cos(around) * np.cos(down) - nose
    return RADIUS * np.column_stack([x.ravel(), y.ravel(), z.ravel()])


def film(
    shape: np.ndarray, yaw: np.ndarray, noise: float = 0, distance: float = np.inf, seed: int = 0
) -> np.ndarray:
    """Where a camera sees the points of a shape (P, 3) as it turns to each yaw (F,), as (F, P, 2).

    `noise` is the tracking error's deviation in pixels, and `distance` is in metres.

    >>> film(np.array([[0, 0, -100]]), np.array([0, 30])).round()
    array([[[  0.,   0.]],
    <BLANKLINE>
           [[-50.,   0.]]])
    """
    rotations = Rotation.from_rotvec(np.outer(yaw, [0, 1, 0]), degrees=True).as_matrix()
    turned = shape @ rotations.mT
    depth = 1 + turned[..., 2:] / (distance * PIXELS_A_METRE)
    return np.random.default_rng(seed).normal(turned[..., :2] / depth, noise)
