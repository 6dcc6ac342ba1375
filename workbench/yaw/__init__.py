"""Paper A: templates, the RBF network and the two filters."""

from workbench.yaw import kalman, overhead, rbfn, scores, stages, templates, tuning
from workbench.yaw.model import PAPER

__all__ = ["PAPER", "kalman", "overhead", "rbfn", "scores", "stages", "templates", "tuning"]
