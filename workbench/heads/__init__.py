"""The two small networks that find heads in any room, and following each from frame to frame."""

from workbench.heads import finder

__all__ = ["finder"]
