"""What made a result, in words: rows for a report's table, and a paragraph for a paper."""

import hashlib
import os
import platform
import re
from collections.abc import Callable, Iterable
from datetime import date
from functools import cache
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

import cv2
import numpy as np

from workbench.errors.settings import Settings, written
from workbench.rotation.turn import PAPER, TurnModel
from workbench.tracking import default_model
from workbench.tracking.robust import NetworkModel
from workbench.tracking.tracks import Track, as_used
from workbench.yaw.filtering import WIDEST, FrameModel, settings_of
from workbench.yaw.model import YawModel
from workbench.yaw.rbfn import RBFN

Row = tuple[str, str]

NAME = "head-rotation-workbench"
PAPER_A, PAPER_B = "Romero and Bobick (2004)", "Guo and Dyer (2004)"
REFERENCES = {
    PAPER_A: "Romero, M. and Bobick, A. (2004). "
    "Tracking Head Yaw by Interpolation of Template Responses.",
    PAPER_B: "Guo, G. and Dyer, C. R. (2004). Recognizing Faces from Head Rotation. "
    "Technical Report 1501, University of Wisconsin-Madison.",
}

METHOD_NAMES: dict[str | TurnModel, str] = {
    "robust": "the default method (robust)",
    "templates": f"the method of {PAPER_A} (templates)",
    "real-templates": f"the method of {PAPER_A} with real people's templates (real-templates)",
    "gradient-templates": "templates of gradients (gradient-templates)",
    "factorization": "the package's factorization",
    PAPER: f"the factorization of {PAPER_B}",
}
# What each of the package's stages is, to a reader of the paper. `m` is the model.
PHRASES = {
    "HeadFinder": "the package's convolutional neural networks",
    "edge_box": "the tightest square about the picture's Sobel edges",
    "edge_crop": "the tightest square about the picture's Sobel edges, on a plain background",
    "grey_pixels": "its {m.resolution} × {m.resolution} grey pixels",
    "gradients": "7 × 7 histograms of gradient direction in {m.resolution} × {m.resolution} pixels",
    "correlation": "normalised correlation",
    "kalman_filter": "a constant-velocity Kalman filter (process noise η = {m.eta:.3g})",
    "adaptive_filter": "a Kalman filter whose process noise grows with the head's motion "
    "(η = {m.eta:.3g} at rest)",
    "running_average": "an exponential running average (β = {m.beta:.3g})",
}


def software() -> str:
    """The package's name and version, with the libraries that bear on its answers."""
    runtime = f"ONNX Runtime {version('onnxruntime')}" if find_spec("onnxruntime") else "OpenCV"
    return f"{NAME} {version(NAME)} (OpenCV {cv2.__version__}; networks run by {runtime})"


def made_with() -> list[Row]:
    """The software, and today's date."""
    libraries = ", ".join(f"{name} {version(name)}" for name in ("NumPy", "SciPy", "av"))
    python = f"Python {platform.python_version()} on {platform.system()}"
    return [("Software", f"{software()}; {python}; {libraries}"), ("Date", str(date.today()))]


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


def settings(model: FrameModel | TurnModel) -> list[Row]:
    """Which model this is, and every stage and setting that bears on its answers."""
    values = ", ".join(f"{name} = {value}" for name, value in _values(model).items())
    return [("Model", origin(model)), ("Settings", values)]


def origin(model: FrameModel | TurnModel) -> str:
    """The shipped model that this one was tuned from, and what was changed.

    >>> origin(default_model().tuned(eta=1e-5))
    'the default method (robust), with eta changed'
    """
    own, changes = _values(model), {}
    for method, name in METHOD_NAMES.items():
        shipped = default_model(method) if isinstance(method, str) else method
        if _fitted_alike(model, shipped):
            usual = _values(shipped)
            changes[name] = [key for key, value in own.items() if usual.get(key, value) != value]
    if not changes:
        return "a model that was fitted or built by its user"
    name, changed = min(changes.items(), key=lambda pair: len(pair[1]))
    return f"{name}, with {', '.join(changed)} changed" if changed else f"{name}, as shipped"


def _fitted_alike(model: Settings, other: Settings) -> bool:
    pairs = [
        (getattr(model, n, 0), getattr(other, n, 0)) for n in ("curve", "templates", "train_yaw")
    ]
    alike = all(np.shape(a) == np.shape(b) and np.allclose(a, b, atol=1e-3) for a, b in pairs)
    return type(model) is type(other) and alike


def _values(model: FrameModel | TurnModel) -> dict[str, str]:
    values = vars(getattr(model, "regressor", model)) | vars(model)
    idle = [stage for stage, switch in FrameModel.SWITCHES.items() if not values.get(switch)]
    return {
        name: written(values[name]) for name in model.tunable if name in values and name not in idle
    }


def methods(result: Track | FrameModel | TurnModel) -> str:
    """How a Track was measured, for a paper's methods. Given a model, how it measures a video."""
    model = result.model if isinstance(result, Track) else result
    parts = [f"Head rotation was measured with {software()}, using {origin(model)}."]
    if isinstance(model, TurnModel):
        parts += [_factorizing(model)]
    else:
        used = as_used(model, getattr(result, "files", None))
        parts += [_reading(used), _filtering(used), _angles(used)]
    if isinstance(result, Track):
        answered, unit = np.isfinite(result.yaw), "photos" if result.files else "frames"
        parts += [
            f"{answered.sum()} of {len(result)} {unit} ({answered.mean():.1%}) had an answer."
        ]
    return " ".join(parts)


def _phrase(stage: Callable, model: FrameModel) -> str:
    name = written(stage)
    own = getattr(stage, "__module__", "").startswith("workbench.") and name in PHRASES
    return PHRASES[name].format(m=model) if own else f"a custom stage ({name})"


def _reading(model: FrameModel) -> str:
    found = f"The head was found with {_phrase(model.crop, model)}"
    if not isinstance(model, YawModel):
        return f"{found}. One of the package's networks estimated all three of its angles."
    regressor = _phrase(model.regressor, model)
    if type(model.regressor) is RBFN:
        shape = f"{len(model.regressor.centres)} bases placed by k-means, spread {model.spread:.3g}"
        regressor = f"a radial basis function network ({shape}, ridge {model.regressor.ridge:.3g})"
    whitened = " whitened by its covariance within one angle, and" * model.whiten
    return (
        f"{found}, and described by {_phrase(model.sample, model)}. Following {PAPER_A}, "
        f"this sample was{whitened} compared by {_phrase(model.similarity, model)} "
        f"with {len(model.angles)} templates, from {min(model.angles):.0f}° to "
        f"{max(model.angles):.0f}°, and the responses were turned into yaw by {regressor}, "
        f"fitted to {len(model.train_yaw):,} labelled examples."
    )


def _filtering(model: FrameModel) -> str:
    sentences = []
    for on, stage, what in (
        (model.kalman, model.filter, "Each frame's readings were"),
        (model.average, model.angle_filter, "The angles were"),
    ):
        frames = ", from past frames alone" if model.causal else ", from past and future frames"
        frames = frames if "causal" in settings_of(stage) else ""
        sentences += [f"{what} smoothed with {_phrase(stage, model)}{frames}."] * on
    return " ".join(sentences) or "No filter was applied."


def _angles(model: FrameModel) -> str:
    words = "Yaw is positive when the nose points to the picture's left"
    words += f", and {model.zero:g}° was subtracted from it." if model.zero else "."
    if isinstance(model, NetworkModel):
        words += (
            " Pitch is positive upwards, and roll anticlockwise in the picture. The angles are "
            "relative to the line from the head to the camera, and are not Euler angles."
        )
    weakest = getattr(model, "weakest", -np.inf)
    weak = f", no response of {weakest:.2f} or more," if weakest > -np.inf else ""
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
