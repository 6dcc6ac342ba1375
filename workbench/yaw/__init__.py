"""Paper A: templates, the RBF network and the two filters."""

from workbench.yaw import kalman, overhead, rbfn, scores, stages, templates, tuning

__all__ = ["kalman", "overhead", "rbfn", "scores", "stages", "templates", "tuning"]
