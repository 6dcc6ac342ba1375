"""Paper A's stages joined: templates, Kalman filter, RBFN, running average."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from workbench.errors import InputError
from workbench.media.output import atomic
from workbench.yaw import filters
from workbench.yaw.rbfn import BASES, RBFN, RIDGE, SPREAD, choose_centres
from workbench.yaw.templates import VIEWS, correlate, mean_templates, response_noise, unit_length

FORMAT = 1
FEATURES = ("edges", "box", "network")
WIDEST = 120.0  # degrees; an answer beyond this is the RBFN extrapolating, not a head's angle


class Filtered(NamedTuple):
    """A recording at each stage of the filtering."""

    responses: np.ndarray  # (n, k) scaled to unit length, then Kalman filtered
    network: np.ndarray  # (n,) the RBFN's yaw for those
    yaw: np.ndarray  # (n,) after the running average


@dataclass(frozen=True, eq=False)
class YawModel:
    """A fitted model and its settings. `tuned` makes a changed copy.

    `features` says what a sample is: "edges", the pixels of paper A's crop; "box", the pixels of
    the head finder's box; or "network", the head finder's own description of the head.
    """

    features: str
    views: np.ndarray  # (k,) degrees
    templates: np.ndarray  # (k, *a sample's shape)
    train_responses: np.ndarray  # (n, k), kept so that the RBFN can be fitted again
    train_yaw: np.ndarray  # (n,) degrees
    R: np.ndarray  # (k, k), the noise of the unit-length responses
    rbfn: RBFN
    ridge: float = RIDGE
    eta: float = filters.ETA
    beta: float = filters.BETA
    kalman: bool = True
    average: bool = True
    causal: bool = True  # as in the paper; False also uses the future, and does not lag
    zero: float = 0.0  # degrees taken off every answer, for a camera that stands to one side

    def __post_init__(self) -> None:
        if self.features not in FEATURES:
            raise InputError(f"features must be one of {FEATURES}, not {self.features!r}")
        if not (self.eta > 0 and 0 <= self.beta < 1 and self.spread > 0):
            raise InputError("eta and spread must be above 0, and beta at least 0 and below 1")

    @classmethod
    def fit(
        cls,
        samples: np.ndarray,
        yaw: np.ndarray,
        features: str = "edges",
        views: Sequence[float] = VIEWS,
        bases: int = BASES,
        spread: float = SPREAD,
        ridge: float = RIDGE,
        seed: int = 0,
        **settings: Any,
    ) -> "YawModel":
        """Fit to samples (n, ...) and their yaw (n,). The defaults are the paper's values."""
        yaw = np.asarray(yaw, float)
        templates = mean_templates(samples, yaw, views)
        responses = correlate(samples, templates)
        x = unit_length(responses)
        rbfn = RBFN.fit(x, yaw, choose_centres(x, bases, seed), spread, ridge)
        R = response_noise(x, yaw)
        return cls(features, np.array(views), templates, responses, yaw, R, rbfn, ridge, **settings)

    @property
    def bases(self) -> int:
        return len(self.rbfn.centres)

    @property
    def spread(self) -> float:
        return self.rbfn.spread

    def tuned(
        self, bases: int | None = None, spread: float | None = None, seed: int = 0, **settings: Any
    ) -> "YawModel":
        """Copy the model with other settings, fitting the RBFN again only if it changes."""
        model = replace(self, **settings)
        bases, spread = bases or self.bases, spread or self.spread
        if (bases, spread, model.ridge) == (self.bases, self.spread, self.ridge):
            return model
        x = unit_length(self.train_responses)
        centres = self.rbfn.centres if bases == self.bases else choose_centres(x, bases, seed)
        return replace(model, rbfn=RBFN.fit(x, self.train_yaw, centres, spread, model.ridge))

    def respond(self, samples: np.ndarray) -> np.ndarray:
        """The templates' responses (n, k) to samples (n, ...)."""
        return correlate(samples, self.templates)

    def read(self, responses: np.ndarray) -> np.ndarray:
        """Unfiltered yaw in degrees (n,) from responses (n, k)."""
        yaw = self.rbfn.predict(unit_length(responses))
        return np.where(np.abs(yaw) <= WIDEST, yaw - self.zero, np.nan)

    def filter(self, responses: np.ndarray, times: np.ndarray) -> Filtered:
        """Run a recording's responses (n, k), at times (n,) in seconds, through both filters."""
        responses = unit_length(responses)
        if self.kalman:
            kalman = filters.kalman_filter if self.causal else filters.kalman_smoother
            responses = kalman(responses, times, self.R, self.eta)
        yaw = network = self.read(responses)
        if self.average:
            average = filters.running_average if self.causal else filters.two_way_average
            yaw = average(network, times, self.beta)
        return Filtered(responses, network, yaw)

    def save(self, path: str | Path) -> None:
        """Write a NumPy .npz archive: the arrays, and the other values as JSON in "settings"."""
        values = {f.name: getattr(self, f.name) for f in fields(self) if f.name != "rbfn"}
        values |= vars(self.rbfn) | {"format": FORMAT}
        arrays: dict[str, Any] = {k: v for k, v in values.items() if isinstance(v, np.ndarray)}
        settings = {k: np.asarray(v).item() for k, v in values.items() if k not in arrays}
        with atomic(path, "model") as partial, partial.open("wb") as file:
            np.savez_compressed(file, settings=json.dumps(settings), **arrays)

    @classmethod
    def load(cls, path: str | Path) -> "YawModel":
        """Read a file that `save` wrote."""
        try:
            with Path(path).open("rb") as file:
                values: dict[str, Any] = dict(np.lib.npyio.NpzFile(file, allow_pickle=False))
            values |= json.loads(str(values.pop("settings")))
            if values.pop("format") <= FORMAT:
                rbfn = RBFN(*(values.pop(name) for name in ("centres", "weights", "spread")))
                model = cls(rbfn=rbfn, **values)
                model.filter(model.respond(model.templates), np.arange(len(model.views)))
                return model
        except OSError as error:
            raise InputError(f"{path}: {error.strerror or error}; check the path") from error
        except Exception as error:  # zip, zlib, NumPy and JSON each fail in their own ways
            raise InputError(
                f"{path}: damaged, or not a yaw model; make one with `workbench train`"
            ) from error
        raise InputError(f"{path}: saved by a newer release; upgrade workbench to open it")
