"""Reading a model's file, of any released format. `Settings.save` writes the newest."""

import json
from dataclasses import fields, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from workbench.errors import InputError
from workbench.errors.settings import FORMAT, name_of
from workbench.heads.finder import HeadFinder, head_finder
from workbench.media.inputs import local_file
from workbench.rotation import factorization, improvements, outliers, windows
from workbench.rotation.adaptive import adaptive_windows
from workbench.rotation.turn import OURS, TurnModel
from workbench.tracking.adaptive import adaptive_filter
from workbench.tracking.robust import DEGREES, NOISE, NetworkModel
from workbench.yaw.edges import edge_box, edge_crop
from workbench.yaw.filtering import FrameModel
from workbench.yaw.kalman import kalman_filter, running_average
from workbench.yaw.model import YawModel
from workbench.yaw.rbfn import RBFN
from workbench.yaw.stages import gradients, grey_pixels, network_features
from workbench.yaw.templates import correlation, mean_templates, weakest_response

# All that a file may name. It holds no code.
OWN: dict[str, Any] = {
    name_of(each): each
    for each in (
        *(NetworkModel, YawModel, TurnModel, RBFN, HeadFinder),
        *(edge_box, edge_crop, grey_pixels, gradients, mean_templates, correlation),
        *(kalman_filter, adaptive_filter, running_average),
        *(windows.fixed_windows, adaptive_windows),
        *(outliers.jumps, outliers.stationary, outliers.hidden),
        *(improvements.darting, improvements.lagging, improvements.nonrigid),
        *(factorization.orthographic, improvements.scaled_orthographic),
        *(factorization.plane_angle, improvements.signed_yaw),
    )
}


def load_model(path: str | Path) -> FrameModel | TurnModel:
    """The model that `save` wrote, in this release or an earlier one."""

    def unpacked(saved: dict[str, Any]) -> object:
        if "array" in saved:
            return arrays[saved["array"]]
        if "own" in saved:
            return OWN[saved["own"]](**saved["fields"]) if "fields" in saved else OWN[saved["own"]]
        return partial(saved["stage"], **saved["with"]) if "stage" in saved else saved

    file = local_file(path)
    try:
        with np.load(file, allow_pickle=False) as archive:
            arrays = dict(archive)
        text = str(arrays.get("settings", arrays.get("turn")))
        if (version := json.loads(text)["format"]) <= FORMAT:
            saved = json.loads(text, object_hook=unpacked)
            if "turn" in arrays:  # format 1 of paper B's model
                return OURS.tuned(**saved["fields"])
            return (saved["model"] if version == FORMAT else _migrated(saved | arrays)).tuned()
    except Exception as error:  # zip, zlib, NumPy and JSON each fail in their own ways
        remedy = "save it again, or make one with `workbench train`"
        raise InputError(f"{path}: damaged, or not a model; {remedy}") from error
    raise InputError(f"{path}: saved by a newer release; upgrade head-rotation-workbench")


def _migrated(old: dict[str, Any]) -> FrameModel:
    """Formats 1 and 2, in which the default method too was stored as templates and an RBFN."""
    if old["format"] == 1:  # It named three stages with one word.
        network = old["features"] == "network"
        old |= {
            "crop": "edge_crop" if old["features"] == "edges" else "head_finder",
            "sample": "network_features" if network else "grey_pixels",
            "filter": "adaptive_filter" if network else "kalman_filter",
            "angles": old.pop("views"),
            "resolution": old["templates"].shape[-1],
            "bases": len(old["centres"]),
            "weakest": weakest_response(old["train_responses"]),
        }

    def fields_of(kind: Any) -> dict[str, Any]:
        known = OWN | {"head_finder": head_finder}
        given = {each.name: old[each.name] for each in fields(kind) if each.name in old}
        return {n: known.get(v) if isinstance(v, str) else v for n, v in given.items()}

    model = YawModel(**fields_of(YawModel), regressor=RBFN(**fields_of(RBFN)))
    if old["sample"] != "network_features":
        return model
    curve = model.read(model.respond(network_features(DEGREES))) + model.zero
    return replace(NetworkModel(**fields_of(FrameModel)), R=NOISE, curve=curve)
