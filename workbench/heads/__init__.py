"""Finding, following and cropping a head."""

from workbench.heads import bluescreen, boxes, edges, finder

__all__ = ["bluescreen", "boxes", "edges", "finder"]
