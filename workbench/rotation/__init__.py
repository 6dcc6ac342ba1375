"""Paper B: the angle of a turning head, from KLT trajectories and factorization."""

from workbench.rotation.turn import OURS, PAPER, TurnModel

__all__ = ["OURS", "PAPER", "TurnModel"]
