"""Paper A's stages joined: crop, sample, templates, Kalman filter, RBFN, running average."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

import numpy as np

from workbench.errors import InputError
from workbench.yaw.boxes import Head
from workbench.yaw.edges import edge_box
from workbench.yaw.filtering import FrameModel, settings_of
from workbench.yaw.rbfn import RBFN
from workbench.yaw.stages import grey_pixels
from workbench.yaw.templates import (
    ANGLES,
    correlate,
    correlation,
    mean_templates,
    response_noise,
    unit_length,
    weakest_response,
)
from workbench.yaw.whitening import fit_whitening, whitened

REMAKING = {"sample", "make_templates", "similarity", "resolution", "angles", "whiten"}
SHAPE = ["bases", "spread", "ridge", "seed"]  # the settings that belong to the RBFN


class Pictures(Protocol):
    """Labelled pictures, such as `datasets.views()`."""

    @property
    def images(self) -> list[np.ndarray]: ...

    @property
    def yaw(self) -> np.ndarray: ...


def _unfitted() -> np.ndarray:
    return field(default_factory=lambda: np.empty(0))


@dataclass(frozen=True, eq=False, repr=False)
class YawModel(FrameModel):
    """A choice of paper A's stages, their settings, and what was fitted.

    `fit` and `tuned` return a changed copy.

    >>> YawModel().tuned(eta=1e-5, spread=0.3).spread
    0.3
    """

    SWITCHES = FrameModel.SWITCHES | {"weakest": "keeps_weakest"}

    sample: Callable = grey_pixels  # (RGB picture, Head) -> an array of a fixed shape
    make_templates: Callable = mean_templates  # (samples, yaw, angles) -> a template an angle
    similarity: Callable = correlation  # (sample, template) -> a number, higher if alike
    regressor: Any = field(default_factory=RBFN)  # anything with fit(x, yaw) and predict(x)
    angles: np.ndarray = field(default_factory=lambda: np.array(ANGLES))  # of the templates
    resolution: int = 24  # pixels on a sample's side
    whiten: bool = False  # whether samples and templates are whitened before they are compared
    weakest: float = -np.inf  # a sample whose best response is under this is no head
    keeps_weakest: bool = False  # whether that was chosen, so that `fit` must leave it

    templates: np.ndarray = _unfitted()  # (k, *a sample's shape)
    whitening: tuple = ()  # from `fit_whitening`
    train_responses: np.ndarray = _unfitted()  # (n, k), to fit another regressor to
    train_yaw: np.ndarray = _unfitted()  # (n,) degrees
    views: Pictures | None = None  # what the templates can be made from again

    @property
    def bases(self) -> int:
        return self.regressor.bases

    @property
    def spread(self) -> float:
        return self.regressor.spread

    @property
    def tunable(self) -> list[str]:
        stages = ["sample", *settings_of(self.sample), "make_templates", "angles", "whiten"]
        shape = SHAPE * isinstance(self.regressor, RBFN)
        return [*stages, "similarity", "weakest", "regressor", *shape, *super().tunable]

    def fit(self, samples: np.ndarray, yaw: np.ndarray) -> "YawModel":
        """Fit the templates, the regressor and R to samples (n, ...) and their yaw (n,).

        A sample of NaN, from a picture with no head, is left out.
        """
        found = np.isfinite(samples.reshape(len(samples), -1)).all(axis=1)
        samples, yaw = samples[found], np.asarray(yaw, float)[found]
        if len(yaw) < 2:
            raise InputError("the crop found no heads to fit to; check that it returns x, y, size")
        made = np.asarray(self.make_templates(samples, yaw, self.angles), float)
        if made.shape != (len(self.angles), *samples.shape[1:]) or not np.isfinite(made).all():
            raise InputError("make_templates must return a template for each angle, with no NaN")
        whitening = fit_whitening(samples, yaw) if self.whiten else ()
        model = replace(self, templates=made, whitening=whitening, views=None)
        responses = model.respond(samples)
        if not self.keeps_weakest:  # Another similarity has a scale of its own.
            weakest = weakest_response(responses) if self.similarity is correlation else -np.inf
            model = replace(model, weakest=weakest)
        R = response_noise(unit_length(responses), yaw)
        return replace(model, R=R).fit_regressor(responses, yaw)

    def fit_views(self, views: Pictures) -> "YawModel":
        """`fit` to labelled pictures, through this model's own crop and sample."""
        return replace(self.fit(self.samples(views.images), views.yaw), views=views)

    def fit_regressor(self, responses: np.ndarray, yaw: np.ndarray) -> "YawModel":
        """Fit the regressor alone, to responses (n, k) and their yaw (n,)."""
        regressor = deepcopy(self.regressor)
        regressor.fit(unit_length(responses), yaw)
        return replace(self, regressor=regressor, train_responses=responses, train_yaw=yaw)

    def following(self, changes: dict) -> "YawModel":
        regressor, angles = self.regressor, np.asarray(self.angles)
        if not (hasattr(regressor, "fit") and hasattr(regressor, "predict")):
            raise InputError(f"{regressor!r:.40} is no regressor; give one with fit and predict")
        if angles.ndim != 1 or len(angles) < 2 or angles.dtype.kind not in "if":
            raise InputError(f"angles={angles!r:.40} is no list of angles; give two or more")
        if shape := {name: changes[name] for name in changes if name in SHAPE}:
            regressor = replace(regressor, **shape)
        model = replace(self, regressor=regressor, angles=angles.astype(float))
        if not len(self.templates):
            return model
        if remade := REMAKING & changes.keys():
            if self.views is None:
                raise InputError(
                    f"a new {min(remade)} needs new templates, and this model has not kept its "
                    "pictures; pass YawModel().tuned(...) to wb.train as model=, with your labels"
                )
            return model.fit_views(self.views)
        if {"regressor", "bases", "seed"} & changes.keys():
            return model.fit_regressor(self.train_responses, self.train_yaw)
        if shape:  # The centres stay.
            regressor.fit_weights(unit_length(self.train_responses), self.train_yaw)
        return model

    def sample_of(self, image: np.ndarray, head: Head) -> np.ndarray:
        return self.call(self.sample, image, head)

    def respond(self, samples: np.ndarray) -> np.ndarray:
        """The templates' responses (n, k) to samples (n, ...)."""
        templates = self.templates
        if self.whitening:
            samples, templates = (whitened(each, *self.whitening) for each in (samples, templates))
        if self.similarity is correlation:  # every pair in one matrix product
            return correlate(samples, templates)
        responses = np.full((len(samples), len(templates)), np.nan)
        for row, sample in zip(responses, np.asarray(samples, float), strict=True):
            if np.isfinite(sample).all():
                row[:] = [self.similarity(sample, template) for template in templates]
        return responses

    def predict(self, readings: np.ndarray) -> np.ndarray:
        yaw = np.full(len(readings), np.nan)
        known = np.isfinite(readings[:, 0])
        if known.any():
            yaw[known] = np.ravel(self.regressor.predict(unit_length(readings[known])))
        return yaw - self.zero

    def read(self, readings: np.ndarray) -> np.ndarray:
        """Also NaN where the responses are like no head's, which is the paper's closing idea."""
        return np.where(readings.max(axis=1) >= self.weakest, super().read(readings), np.nan)

    def filter_input(self, readings: np.ndarray) -> np.ndarray:
        return unit_length(readings)

    def filter_output(self, smooth: np.ndarray) -> np.ndarray:
        return self.predict(smooth)[:, None]

    def confidence(self, head: Head, readings: np.ndarray) -> np.ndarray:
        return readings.max(axis=1).clip(0, 1)

    def typical(self, yaw: np.ndarray) -> np.ndarray:
        """On a straight line through the frontal half of the training responses, and strong."""
        frontal = np.abs(self.train_yaw) <= np.median(np.abs(self.train_yaw))
        slopes, levels = np.polyfit(self.train_yaw[frontal], self.train_responses[frontal], 1)
        responses = levels + np.outer(yaw, slopes)
        return responses / responses.max(axis=1, keepdims=True)

    def recalibrated(self, correct: Callable[[np.ndarray], np.ndarray]) -> "YawModel":
        return self.fit_regressor(self.train_responses, correct(self.train_yaw))

    def responds_like(self, other: Any) -> bool:
        stages = "sample", "similarity", "whiten"
        return (
            super().responds_like(other)
            and all(getattr(self, name) == getattr(other, name) for name in stages)
            and np.array_equal(self.templates, other.templates)
        )

    def stored(self) -> dict[str, object]:
        """Of the pictures and `make_templates`, only the templates that they gave are stored."""
        return vars(self) | {"views": None, "make_templates": mean_templates}


# Paper A exactly as published: no ridge, and no test of the wall or of how like a head it sees.
PAPER = YawModel(crop=edge_box).tuned(ridge=0.0, weakest=-np.inf)
