"""Paper A: templates, the RBF network and the two filters."""

from workbench.yaw import (
    gradients,
    kalman,
    overhead,
    rbfn,
    scores,
    stages,
    templates,
    tuning,
    whitening,
)
from workbench.yaw.model import PAPER

__all__ = [
    "PAPER",
    "gradients",
    "kalman",
    "overhead",
    "rbfn",
    "scores",
    "stages",
    "templates",
    "tuning",
    "whitening",
]
