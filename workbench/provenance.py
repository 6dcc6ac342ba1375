"""What made a result, in words: rows for a report's table, and a paragraph for a paper."""

import hashlib
import os
import platform
import re
from collections.abc import Iterable
from datetime import date
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from workbench.media.base import Clip
from workbench.rotation.turn import OURS, PAPER, TurnModel
from workbench.tracking import default_model
from workbench.yaw import stages
from workbench.yaw.model import WIDEST, YawModel
from workbench.yaw.rbfn import RBFN
from workbench.yaw.stages import written

Row = tuple[str, str]

NAME = "head-rotation-workbench"
PAPER_A, PAPER_B = "Romero and Bobick (2004)", "Guo and Dyer (2004)"
REFERENCES = {
    PAPER_A: "Romero, M. and Bobick, A. (2004). "
    "Tracking Head Yaw by Interpolation of Template Responses.",
    PAPER_B: "Guo, G. and Dyer, C. R. (2004). Recognizing Faces from Head Rotation. "
    "Technical Report 1501, University of Wisconsin-Madison.",
}

# What each of the package's stages is, to a reader of the paper. `m` is the model.
PHRASES = {
    "head_finder": "the package's convolutional neural networks",
    "edge_box": "the tightest square about the picture's Sobel edges",
    "edge_crop": "the tightest square about the picture's Sobel edges, on a plain background",
    "network_features": "nine features of the yaw that the package's network estimated",
    "grey_pixels": "its {m.resolution} × {m.resolution} grey pixels",
    "gradients": "7 × 7 histograms of gradient direction in {m.resolution} × {m.resolution} pixels",
    "correlation": "normalised correlation",
    "kalman_filter": "a constant-velocity Kalman filter (process noise η = {m.eta:.3g})",
    "adaptive_filter": "a Kalman filter whose process noise grows with the head's motion "
    "(η = {m.eta:.3g} at rest)",
    "running_average": "an exponential running average (β = {m.beta:.3g})",
}


def software() -> str:
    """The package's name and version, as a paper would cite them."""
    return f"{NAME} {version(NAME)}"


def made_with() -> list[Row]:
    """The software, and today's date."""
    libraries = ", ".join(f"{name} {version(name)}" for name in ("NumPy", "SciPy", "av"))
    python = f"Python {platform.python_version()} on {platform.system()}"
    return [("Software", f"{software()} ({python}; {libraries})"), ("Date", str(date.today()))]


def inputs(*paths: str | os.PathLike | None, role: str = "Input") -> list[Row]:
    """A row for each path: its name without its folder, and a checksum to know it by."""
    rows = []
    for path in (Path(given).expanduser().absolute() for given in paths if given):
        if path.is_dir():
            rows.append((role, f"the folder {path.resolve().name}"))
        else:
            with path.open("rb") as file:
                checksum = hashlib.file_digest(file, "sha256").hexdigest()
            rows.append((role, f"{path.name} (SHA-256 begins {checksum[:12]})"))
    return rows


def without_folders(text: str, folders: Iterable[Path] = ()) -> str:
    """Take these folders, the current one and the home folder out of the paths in a text.

    >>> without_folders("/data/ann/a.mp4 is cut short", [Path("/data/ann")])
    'a.mp4 is cut short'
    """
    return _folders((*folders, Path.cwd(), Path.home())).sub(lambda m: "" if m[1] else ".", text)


@cache
def _folders(folders: tuple[Path, ...]) -> re.Pattern:
    """A pattern for any of them, longest first, with either kind of slash."""
    names = {str(name) for each in folders if each.name for name in (each, each.resolve())}
    slash = r"[\\/]{1,2}"
    parts = [map(re.escape, re.split(slash, name)) for name in sorted(names, key=len, reverse=True)]
    either = "|".join(map(slash.join, parts)) or "(?!)"
    return re.compile(rf"(?<![\w.~/-])(?:{either})(?:({slash})|(?![\w-]))")


def settings(model: YawModel | TurnModel) -> list[Row]:
    """Which model this is, and every stage and setting that bears on its answers."""
    values = ", ".join(f"{name} = {value}" for name, value in _values(model).items())
    return [("Model", origin(model)), ("Settings", values)]


def origin(model: YawModel | TurnModel) -> str:
    """The shipped model that this one was tuned from, and what was changed.

    >>> origin(default_model().tuned(eta=1e-5))
    'the default method (robust), with eta changed'
    """
    named = {
        "the default method (robust)": default_model(),
        f"the method of {PAPER_A} (templates)": default_model("templates"),
        f"the method of {PAPER_A} with real people's templates (real-templates)": default_model(
            "real-templates"
        ),
        "templates of gradients (gradient-templates)": default_model("gradient-templates"),
        "the package's factorization": OURS,
        f"the factorization of {PAPER_B}": PAPER,
    }
    own, changes = _values(model), {}
    for name, shipped in named.items():
        if _fitted_alike(model, shipped):
            usual = _values(shipped)
            changes[name] = [key for key, value in own.items() if usual.get(key, value) != value]
    if not changes:
        return "a model that was fitted or built by its user"
    name, changed = min(changes.items(), key=lambda pair: len(pair[1]))
    return f"{name}, with {', '.join(changed)} changed" if changed else f"{name}, as shipped"


def _fitted_alike(model: YawModel | TurnModel, other: YawModel | TurnModel) -> bool:
    if isinstance(model, TurnModel) or isinstance(other, TurnModel):
        return type(model) is type(other)
    pairs = (model.templates, other.templates), (model.train_yaw, other.train_yaw)
    return all(a.shape == b.shape and np.allclose(a, b, atol=1e-3) for a, b in pairs)


def _values(model: YawModel | TurnModel) -> dict[str, str]:
    if isinstance(model, TurnModel):
        return {name: written(value) for name, value in vars(model).items()}
    idle = ["filter"] * (not model.kalman) + ["angle_filter"] * (not model.average)
    holders = {name: model if hasattr(model, name) else model.regressor for name in model.tunable}
    return {name: written(getattr(h, name)) for name, h in holders.items() if name not in idle}


def methods(model: YawModel | TurnModel, photos: bool = False) -> str:
    """How this model measures a head, for a paper's methods. Separate `photos` are not filtered."""
    opening = f"Head rotation was measured with {software()}, using {origin(model)}."
    if isinstance(model, TurnModel):
        return f"{opening} {_factorizing(model)}"
    if photos:  # Each is read alone.
        model = model.tuned(kalman=False, average=False)
    return " ".join([opening, _reading(model), _filtering(model), _angles(model)])


def _phrase(stage: Any, model: YawModel) -> str:
    name = written(stage)
    own = getattr(stage, "__module__", "").startswith("workbench.") and name in PHRASES
    return PHRASES[name].format(m=model) if own else f"a custom stage ({name})"


def _reading(model: YawModel) -> str:
    regressor = _phrase(model.regressor, model)
    if type(model.regressor) is RBFN:
        shape = f"{len(model.regressor.centres)} bases placed by k-means, spread {model.spread:.3g}"
        regressor = f"a radial basis function network ({shape}, ridge {model.regressor.ridge:.3g})"
    whitened = " whitened by its covariance within one angle, and" * model.whiten
    return (
        f"The head was found with {_phrase(model.crop, model)}, "
        f"and described by {_phrase(model.sample, model)}. Following {PAPER_A}, "
        f"this sample was{whitened} compared by {_phrase(model.similarity, model)} "
        f"with {len(model.angles)} templates, from {min(model.angles):.0f}° to "
        f"{max(model.angles):.0f}°, and the responses were turned into yaw by {regressor}, "
        f"fitted to {len(model.train_yaw):,} labelled examples."
    )


def _filtering(model: YawModel) -> str:
    sentences = []
    for on, stage, what in (
        (model.kalman, model.filter, "The responses were"),
        (model.average, model.angle_filter, "The yaw was"),
    ):
        frames = ", from past frames alone" if model.causal else ", from past and future frames"
        frames = frames if "causal" in stages.settings_of(stage) else ""
        sentences += [f"{what} smoothed with {_phrase(stage, model)}{frames}."] * on
    return " ".join(sentences) or "No filter was applied."


def _angles(model: YawModel) -> str:
    words = "Yaw is positive when the nose points to the picture's left"
    words += f", and {model.zero:g}° was subtracted from it." if model.zero else "."
    if model.sample is stages.network_features:
        smoothed = ", smoothed in the same way" if model.kalman or model.average else ""
        words += (
            " Pitch (positive upwards) and roll (positive anticlockwise in the picture) are the "
            f"network's own{smoothed}. The angles are relative to the line from the head to the "
            "camera, and are not Euler angles."
        )
    weak = f", no response of {model.weakest:.2f} or more," if model.weakest > -np.inf else ""
    return f"{words} Pictures with no head{weak} or a yaw beyond {WIDEST:.0f}° were not answered."


def _factorizing(model: TurnModel) -> str:
    removed = f"the filters {written(model.filters)}" if model.filters else "no filter"
    refusal = f" Frames with a confidence under {model.least_confidence:g} were not answered."
    return (
        f"Following {PAPER_B}, points on the head were followed with a Kanade-Lucas-Tomasi "
        f"tracker, and outliers were removed by {removed}. The rest were factorized "
        f"({written(model.factorize)}) in windows ({written(model.cut)}, {model.window} frames), "
        f"{'with a' if model.perspective else 'with no'} correction for perspective. "
        f"The angle ({written(model.angle)}) is relative to the first frame."
    ) + refusal * (model.least_confidence > 0)


def gathered(notebook: str, variables: dict[str, Any]) -> tuple[list[Row], list[str]]:
    """The rows and the methods for the clips, models, tracks and panels among some variables."""
    files: list[Path] = []
    holders: dict[tuple[tuple[Row, ...], str], list[str]] = {}  # the names that share a model
    for name, value in _our_objects(variables):
        clip, model = getattr(value, "clip", value), getattr(value, "model", value)
        if isinstance(clip, Clip) and clip.path and clip.path.exists():
            files.append(clip.path)
        if isinstance(model, TurnModel) or (isinstance(model, YawModel) and len(model.templates)):
            words = methods(model, photos=bool(getattr(clip, "files", None)))
            holders.setdefault((tuple(settings(model)), words), []).append(name)
    rows = inputs(notebook, role="Notebook") + inputs(*dict.fromkeys(files))
    paragraphs = [f"The results were computed by running {Path(notebook).name} with {software()}."]
    for (own, words), names in holders.items():
        named = ", ".join(dict.fromkeys(names))
        rows += [*own, ("Held by", named)]
        paragraphs.append(f"For {named}: {words}" if len(holders) > 1 else words)
    if holders:
        rows += [("Check", "The notebook held these models at its end. It may not have used each.")]
    return rows, paragraphs


def _our_objects(variables: dict[str, Any]) -> list[tuple[str, Any]]:
    """This package's objects, alone or in a list or a dict, each once and with a name."""
    found: dict[int, tuple[str, Any]] = {}
    for name, held in variables.items():
        held = list(held.values()) if isinstance(held, dict) else held
        for value in held if isinstance(held, list) else [held]:
            if not type(value).__module__.startswith("workbench."):
                continue
            if name.startswith("_") or name == "Out":  # where IPython keeps what cells have shown
                found.setdefault(id(value), (type(value).__name__, value))
            else:
                found[id(value)] = name, value
    return list(found.values())
