"""Experiments on labelled data: the papers' own, training, sweeps and studies."""

from typing import TYPE_CHECKING

import lazy_loader

if TYPE_CHECKING:
    from workbench.evaluation import (
        choosing,
        labelled,
        measured,
        recognition,
        rotation,
        study,
        sweeps,
        takes,
        yaw,
    )

__all__ = [
    "choosing",
    "labelled",
    "measured",
    "recognition",
    "rotation",
    "study",
    "sweeps",
    "takes",
    "yaw",
]
__getattr__, __dir__, _ = lazy_loader.attach(__name__, __all__)
