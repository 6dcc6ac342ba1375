"""Paper B (Guo and Dyer): a head's turn, and faces at equal angles. It takes arrays alone.

The paper's stages, in its order:

    bluescreen      remove the background (section 4.1)
    corners, klt    follow points (4.2)
    factorization   from their trajectories to rotations (4.3)
    outliers        which points to leave out first (4.4)
    windows, turn   those stages, 50 frames at a time; `PAPER` is the published choice
    crops           cut the face out (4.5)
    matching        compare faces at equal angles (5)

`improvements`, `renewing`, `adaptive`, `depth` and `perspective` are ours, and `OURS` chooses them.
"""

from workbench.rotation import bluescreen, crops, matching
from workbench.rotation.turn import OURS, PAPER, TurnModel

__all__ = ["OURS", "PAPER", "TurnModel", "bluescreen", "crops", "matching"]
