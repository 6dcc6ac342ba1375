"""The methods by name, and choosing a model from what a user gives."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any, TypeAlias

from workbench import datasets
from workbench.errors import InputError
from workbench.media.resources import shipped
from workbench.rotation.turn import OURS, TurnModel
from workbench.tracking.robust import NetworkModel
from workbench.tracking.saved import load_model
from workbench.yaw.filtering import FrameModel
from workbench.yaw.model import YawModel

Model: TypeAlias = FrameModel | TurnModel | str | Path | None

ROBUST = NetworkModel()


@cache
def shipped_model(name: str) -> Any:
    """A model of data/models."""
    return load_model(shipped("data/models") / f"{name}.npz")


METHODS: dict[str, Callable] = {
    "robust": lambda: ROBUST,
    "templates": cache(lambda: replace(shipped_model("templates"), views=datasets.views())),
    "real-templates": partial(shipped_model, "real-templates"),
    "gradient-templates": partial(shipped_model, "gradient-templates"),
    "factorization": lambda: OURS,
}


def default_model(method: str = "robust") -> Any:
    """A method's own model: a NetworkModel, a YawModel or, for "factorization", a TurnModel."""
    if not isinstance(method, str) or method not in METHODS:
        raise InputError(f"there is no method {method!r}; choose from {', '.join(METHODS)}")
    return METHODS[method]()


def choose_model(method: str | None, model: Model) -> FrameModel | TurnModel:
    """The model given, as an object or a file, or else the method's own."""
    usual = default_model(method or "robust")
    if isinstance(model, str | Path):
        model = load_model(model)
    if not isinstance(model, FrameModel | TurnModel | None):
        raise InputError(f"model={model!r:.40} is no model; give one, or its file")
    if method and model and type(model) is not type(usual):
        raise InputError(f"the model is not of the {method} method; leave the method out")
    return (
        _fitted(model)
        if isinstance(model, YawModel) and not len(model.templates)
        else model or usual
    )


@lru_cache(8)
def _fitted(model: YawModel) -> YawModel:
    """A model that has not been fitted, such as `yaw.PAPER`, learns from the bundled pictures."""
    return model.fit_views(default_model("templates").views)


def frame_model(method: str | None, model: Model) -> FrameModel:
    """`choose_model`, for work that reads each picture alone."""
    chosen = choose_model(method, model)
    if not isinstance(chosen, FrameModel):
        raise InputError("factorization follows one head through a whole video; use robust here")
    return chosen
