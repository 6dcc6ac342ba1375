"""Track head yaw, and recognise faces from head rotation."""

from importlib import import_module
from typing import Any

# Names load on first use, so that `workbench --help` does not wait for NumPy and OpenCV.
_HOMES = {
    "open_clip": "media.clips",
    "track": "tracking",
    "estimate": "tracking",
    "Track": "tracking",
    "LiveTracker": "tracking",
    "YawModel": "yaw.model",
    "train": "training",
    "Gallery": "gallery",
    "InputError": "errors",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'workbench' has no attribute {name!r}")
    return getattr(import_module(f"workbench.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
