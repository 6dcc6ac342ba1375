"""Track which way heads are turned, and recognise faces from head rotation."""

from importlib import import_module
from typing import Any

# Names load on first use, so that `workbench --help` does not wait for NumPy and OpenCV.
_HOMES = {
    "InputError": "errors",
    "measure": "evaluation.measured",
    "Gallery": "gallery",
    "LiveTracker": "live",
    "open_clip": "media.clips",
    "train": "training",
    "YawModel": "yaw.model",
    **dict.fromkeys(["Estimate", "Track"], "results"),
    **dict.fromkeys(["default_model", "estimate", "estimate_all"], "tracking"),
    **dict.fromkeys(["track", "track_all"], "tracking"),
}


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"workbench.{_HOMES[name]}"), name)
    if name in (
        "datasets",
        "evaluation",
        "heads",
        "panels",
        "plots",
        "recognition",
        "rotation",
        "yaw",
    ):
        return import_module(f"workbench.{name}")
    raise AttributeError(f"module 'workbench' has no attribute {name!r}")
