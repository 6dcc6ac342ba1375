"""The papers' experiments."""

from typing import TYPE_CHECKING

import lazy_loader

if TYPE_CHECKING:
    from workbench.evaluation import measured, recognition, rotation, takes, yaw

__all__ = ["measured", "recognition", "rotation", "takes", "yaw"]
__getattr__, __dir__, _ = lazy_loader.attach(__name__, __all__)  # `takes` is also run as a script
