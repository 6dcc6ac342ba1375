"""The papers' experiments."""

from workbench.evaluation import measured, recognition, rotation, takes, yaw

__all__ = ["measured", "recognition", "rotation", "takes", "yaw"]
