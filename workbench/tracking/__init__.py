"""From a clip to angles: following heads, the methods by name, tracks, and their events."""

from workbench.tracking import events
from workbench.tracking.methods import default_model

__all__ = ["default_model", "events"]
