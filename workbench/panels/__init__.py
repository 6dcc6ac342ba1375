"""Widgets: controls wired to a computation and a plot."""
