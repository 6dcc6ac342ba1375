"""A yaw model's file: a NumPy archive of its arrays, with its other values as JSON."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from workbench.errors import InputError
from workbench.heads.network import FEATURES_NAME
from workbench.media.output import atomic
from workbench.yaw.rbfn import RBFN
from workbench.yaw.stages import OWN
from workbench.yaw.templates import weakest_response

FORMAT = 3
STAGES = ("crop", "sample", "similarity", "filter", "angle_filter")
REGRESSOR = ("bases", "spread", "ridge", "seed", "centres", "weights")


def write(path: str | Path, values: dict[str, Any]) -> None:
    """Save a model's fields. Code is never saved, so each stage must be one of the package's."""
    foreign = [stage for stage in STAGES if values[stage] not in OWN.values()]
    if type(values["regressor"]) is not RBFN:
        foreign.append("regressor")
    if foreign:
        raise InputError(
            f"{path}: a model's file holds no code, and this model's {foreign[0]} is your own; "
            f"save the model without it, and put it back with tuned({foreign[0]}=...)"
        )
    names = {stage: name for name, stage in OWN.items()}
    values = values | {stage: names[values[stage]] for stage in STAGES}
    values |= vars(values.pop("regressor"))
    values |= {"format": FORMAT, "features": FEATURES_NAME}
    arrays: dict[str, Any] = {k: v for k, v in values.items() if isinstance(v, np.ndarray)}
    settings = {k: np.asarray(v).item() for k, v in values.items() if k not in arrays}
    with atomic(path, "model") as scratch, scratch.open("wb") as file:
        np.savez_compressed(file, settings=json.dumps(settings), **arrays)


def read(path: str | Path) -> dict[str, Any]:
    """The fields of a saved model of any released format."""
    with Path(path).open("rb") as file:
        values: dict[str, Any] = dict(np.lib.npyio.NpzFile(file, allow_pickle=False))
    values |= json.loads(str(values.pop("settings")))
    version = values.pop("format")
    if version > FORMAT:
        raise InputError(f"{path}: saved by a newer release; upgrade head-rotation-workbench")
    if version == 1:
        values = _from_format_1(values)
    features = values.pop("features")
    if values["sample"] == "network_features" and features != FEATURES_NAME:
        raise InputError(
            f"{path}: fitted to the features {features!r}, but this release's network gives "
            f"{FEATURES_NAME!r}; fit it again with `workbench train`"
        )
    regressor = RBFN(**{name: values.pop(name) for name in REGRESSOR})
    return values | {stage: OWN[values[stage]] for stage in STAGES} | {"regressor": regressor}


def _from_format_1(values: dict[str, Any]) -> dict[str, Any]:
    """Format 1 named three stages with one word."""
    crop, sample, kalman = {
        "edges": ("edge_crop", "grey_pixels", "kalman_filter"),
        "box": ("head_finder", "grey_pixels", "kalman_filter"),
        "network": ("head_finder", "network_features", "adaptive_filter"),
    }[values["features"]]
    values["angles"] = values.pop("views")
    if sample == "grey_pixels":
        values["resolution"] = values["templates"].shape[-1]
    return values | {
        "crop": crop,
        "sample": sample,
        "similarity": "correlation",
        "filter": kalman,
        "angle_filter": "running_average",
        "features": "yaw-bells-1",
        "bases": len(values["centres"]),
        "seed": 0,
        "weakest": weakest_response(values["train_responses"]),
    }
