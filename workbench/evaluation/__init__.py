"""The papers' experiments."""

from typing import TYPE_CHECKING

import lazy_loader

if TYPE_CHECKING:
    from workbench.evaluation import (
        choosing,
        measured,
        recognition,
        rotation,
        study,
        sweeps,
        takes,
        yaw,
    )

__all__ = ["choosing", "measured", "recognition", "rotation", "study", "sweeps", "takes", "yaw"]
__getattr__, __dir__, _ = lazy_loader.attach(__name__, __all__)  # `takes` is also run as a script
