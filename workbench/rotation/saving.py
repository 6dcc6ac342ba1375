"""A TurnModel's file: a NumPy archive that holds its stages' names and its settings as JSON."""

import json
import zipfile
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from workbench.errors import InputError
from workbench.media.output import atomic
from workbench.rotation import factorization, outliers, windows

FORMAT = 1
_STAGES = [
    *(windows.fixed_windows, windows.adaptive_windows),
    *(outliers.jumps, outliers.stationary, outliers.hidden),
    *(outliers.darting, outliers.lagging, outliers.nonrigid),
    *(factorization.orthographic, factorization.scaled_orthographic),
    *(factorization.plane_angle, factorization.signed_yaw),
]
OWN: dict[str, Any] = {stage.__name__: stage for stage in _STAGES}


def write(path: str | Path, values: dict[str, Any]) -> None:
    """Save a model's fields. Code is never saved, so each stage must be one of the package's."""

    def named(stage: Any) -> Any:
        if isinstance(stage, np.generic):
            return stage.item()
        if isinstance(stage, partial):
            return {"stage": stage.func, "with": stage.keywords}
        if stage not in OWN.values():
            raise InputError(
                f"{path}: a model's file holds no code, and {outliers.name_of(stage)} is your own; "
                "save the model without it, and put it back with tuned(...)"
            )
        return {"own": stage.__name__}

    text = json.dumps({"format": FORMAT, "fields": values}, default=named)
    with atomic(path, "model") as scratch, scratch.open("wb") as file:
        np.savez(file, turn=text)


def holds_turn_model(path: str | Path) -> bool:
    """Whether `write` made this file."""
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.namelist() == ["turn.npy"]
    except (OSError, zipfile.BadZipFile):
        return False


def read(path: str | Path) -> dict[str, Any]:
    """The fields of a saved model."""

    def stage(saved: dict[str, Any]) -> Any:
        if "own" in saved:
            return OWN[saved["own"]]
        return partial(saved["stage"], **saved["with"]) if "stage" in saved else saved

    with np.load(path, allow_pickle=False) as archive:
        saved = json.loads(str(archive["turn"]), object_hook=stage)
    if saved["format"] > FORMAT:
        raise InputError(f"{path}: saved by a newer release; upgrade head-rotation-workbench")
    return saved["fields"]
