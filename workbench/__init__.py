"""Track which way heads are turned, and recognise faces from head rotation."""

from typing import Any

import lazy_loader

# __init__.pyi lists the names. They load on first use, so that `workbench --help` comes at once.
_load, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> Any:
    if name == "__version__":
        from importlib.metadata import version

        return version("head-rotation-workbench")
    return _load(name)
