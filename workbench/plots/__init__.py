"""Functions from results to Matplotlib axes, with no computing and no widgets."""

from workbench.plots import (
    heads,
    pictures,
    recognition,
    report,
    rotation,
    study,
    style,
    sweeps,
    yaw,
)
from workbench.plots.pictures import Picture, outline, strip
from workbench.plots.style import Sheet
from workbench.plots.yaw import degrees, legend, trace

__all__ = [
    "heads",
    "pictures",
    "recognition",
    "report",
    "rotation",
    "study",
    "style",
    "sweeps",
    "yaw",
]
__all__ += ["Picture", "Sheet", "degrees", "legend", "outline", "strip", "trace"]
