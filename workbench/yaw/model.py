"""Paper A's stages joined: crop, sample, templates, Kalman filter, RBFN, running average."""

from collections.abc import Callable, Hashable, Iterable
from copy import deepcopy
from dataclasses import dataclass, field, fields, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from workbench.datasets import Views
from workbench.errors import InputError, check_changes
from workbench.heads.boxes import Box, Head
from workbench.heads.edges import edge_box, edge_crop
from workbench.yaw import kalman, saving, stages, templates
from workbench.yaw.rbfn import RBFN
from workbench.yaw.templates import correlation, unit_length
from workbench.yaw.whitening import fit_whitening, whitened

WIDEST = 120.0  # degrees; an answer beyond this is the RBFN extrapolating, not a head's angle

STAGES = (*saving.STAGES, "make_templates", "regressor")
REMAKING = {"sample", "make_templates", "similarity", "resolution", "angles", "whiten"}
LIMITS = {  # of the settings that are numbers
    "resolution": (2, 512),
    "bases": (1, 10_000),
    "spread": (1e-6, 1e6),
    "ridge": (0.0, 1e6),
    "seed": (0, 2**32),
    "eta": (1e-30, 1e6),
    "beta": (0.0, 0.9999),
    "zero": (-180.0, 180.0),
    "weakest": (-np.inf, np.inf),
}


class Filtered(NamedTuple):
    """A recording at each stage of the filtering."""

    raw: np.ndarray  # (n,) the yaw with neither filter
    responses: np.ndarray  # (n, k) scaled to unit length, then Kalman filtered
    predicted: np.ndarray  # (n,) the regressor's yaw for those
    yaw: np.ndarray  # (n,) after the running average


def trusted(responses: np.ndarray, raw: np.ndarray) -> np.ndarray:
    """What the first filter is given: responses of unit length, and NaN where `raw` is."""
    return np.where(np.isnan(raw)[:, None], np.nan, unit_length(responses))


def groups(keys: Iterable[Hashable]) -> list[list[int]]:
    """The places of equal keys.

    >>> groups("abab")
    [[0, 2], [1, 3]]
    """
    places: dict[Hashable, list[int]] = {}
    for place, key in enumerate(keys):
        places.setdefault(key, []).append(place)
    return list(places.values())


def with_same_gaps(traces: np.ndarray) -> list[list[int]]:
    """The rows of traces (m, n), grouped by where they are NaN."""
    return groups(map(np.ndarray.tobytes, np.isnan(traces)))


def _unfitted() -> np.ndarray:
    return field(default_factory=lambda: np.empty(0))


@dataclass(frozen=True, eq=False, repr=False)
class YawModel:
    """A choice of stages, their settings, and what was fitted. The defaults are paper A's.

    `fit` and `tuned` return a changed copy.
    """

    crop: stages.Crop = edge_crop
    sample: stages.Sample = stages.grey_pixels
    make_templates: stages.MakeTemplates = templates.mean_templates
    similarity: stages.Similarity = correlation
    filter: stages.Filter = kalman.kalman_filter
    regressor: Any = field(default_factory=RBFN)  # anything with fit(x, yaw) and predict(x)
    angle_filter: stages.Filter = kalman.running_average

    angles: np.ndarray = field(default_factory=lambda: np.array(templates.ANGLES))  # of templates
    resolution: int = 24
    whiten: bool = False  # whether samples and templates are whitened before they are compared
    eta: float = kalman.ETA
    beta: float = kalman.BETA
    kalman: bool = True  # whether `filter` runs
    average: bool = True  # whether `angle_filter` runs
    causal: bool = True  # False also uses the future, and does not lag
    zero: float = 0.0  # degrees taken off every yaw, for a camera that stands to one side

    templates: np.ndarray = _unfitted()  # (k, *a sample's shape)
    mean_sample: np.ndarray = _unfitted()  # (d,) and
    whitening: np.ndarray = _unfitted()  # (d, d), from `fit_whitening`
    train_responses: np.ndarray = _unfitted()  # (n, k), to fit another regressor to
    train_yaw: np.ndarray = _unfitted()  # (n,) degrees
    R: np.ndarray = _unfitted()  # (k, k), the noise of the unit-length responses
    weakest: float = -np.inf  # a sample whose best response is under this is no head
    keeps_weakest: bool = False  # whether that was chosen, so that `fit` must leave it
    views: Views | None = None  # what the templates can be made from again; not saved

    def __repr__(self) -> str:
        used = [self.crop, self.sample, self.similarity, self.regressor, *self._filters()]
        names = [getattr(stage, "__name__", type(stage).__name__) for stage in used]
        return f"<YawModel: {', '.join(names)}>"

    @property
    def bases(self) -> int:
        return self.regressor.bases

    @property
    def spread(self) -> float:
        return self.regressor.spread

    @property
    def tunable(self) -> list[str]:
        """The names that `tuned` takes: those that would change this model's answers."""
        used = [self.sample, *self._filters()]
        asked = [name for stage in used for name in stages.settings_of(stage) if name != "R"]
        shape = ["bases", "spread", "ridge", "seed"] if isinstance(self.regressor, RBFN) else []
        always = ["angles", "whiten", "kalman", "average", "zero", "weakest"]
        return list(dict.fromkeys([*STAGES, *shape, *asked, *always]))

    def _filters(self) -> list[stages.Filter]:
        return [self.filter] * self.kalman + [self.angle_filter] * self.average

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
        model = replace(self, templates=made)
        if self.whiten:
            mean, matrix = fit_whitening(samples, yaw)
            model = replace(model, mean_sample=mean, whitening=matrix)
        responses = model.respond(samples)
        correlated = self.similarity is correlation  # another similarity has a scale of its own
        weakest = templates.weakest_response(responses) if correlated else -np.inf
        return replace(
            model.fit_regressor(responses, yaw),
            R=templates.response_noise(unit_length(responses), yaw),
            weakest=self.weakest if self.keeps_weakest else weakest,
            views=None,
        )

    def fit_views(self, views: Views) -> "YawModel":
        """`fit` to labelled pictures, through this model's own crop and sample."""
        own = self.crop in stages.OWN.values()  # a user's crop may not give the same heads again
        heads = _heads_in(views, self.crop) if own else None
        return replace(self.fit(self.samples(views.images, heads), views.yaw), views=views)

    def fit_regressor(self, responses: np.ndarray, yaw: np.ndarray) -> "YawModel":
        """Fit the regressor alone, to responses (n, k) and their yaw (n,)."""
        regressor = deepcopy(self.regressor)
        regressor.fit(unit_length(responses), yaw)
        return replace(self, regressor=regressor, train_responses=responses, train_yaw=yaw)

    def tuned(self, **changes: Any) -> "YawModel":
        """Copy the model with other settings or stages, fitting again only what they change.

        >>> YawModel().tuned(eta=1e-5, average=False)
        <YawModel: edge_crop, grey_pixels, correlation, RBFN, kalman_filter>
        """
        self._check(changes)
        switches = {"filter": "kalman", "angle_filter": "average", "weakest": "keeps_weakest"}
        own: dict[str, Any] = {switches[name]: True for name in changes if name in switches}
        own |= {f.name: changes[f.name] for f in fields(self) if f.name in changes}
        own["angles"] = np.array(changes.get("angles", self.angles), float)
        model = replace(self, **own)
        if idle := [name for name in changes if name not in model.tunable]:
            raise InputError(
                f"{idle[0]} would have no effect on {model}; switch its stage on, "
                f"or choose from {', '.join(model.tunable)}"
            )
        if shape := {name: value for name, value in changes.items() if name not in own}:
            model = replace(model, regressor=replace(model.regressor, **shape))
        return model._fitted_again(set(changes)) if len(self.templates) else model

    def _check(self, changes: dict[str, Any]) -> None:
        now = {name: getattr(self, name, None) for name in [*self.tunable, *LIMITS, "causal"]}
        check_changes(now, changes, LIMITS)
        regressor = changes.get("regressor", self.regressor)
        if not (hasattr(regressor, "fit") and hasattr(regressor, "predict")):
            raise InputError(f"{regressor!r:.40} is no regressor; give one with fit and predict")
        angles = np.asarray(changes.get("angles", self.angles))
        if angles.ndim != 1 or len(angles) < 2 or angles.dtype.kind not in "if":
            raise InputError(f"angles={angles!r:.40} is no list of angles; give two or more")

    def _fitted_again(self, changed: set[str]) -> "YawModel":
        if remade := changed & REMAKING:
            if self.views is None:
                raise InputError(
                    f"a new {min(remade)} needs new templates, and this model has not kept its "
                    "pictures; pass YawModel().tuned(...) to wb.train as model=, with your labels"
                )
            return self.fit_views(self.views)
        if changed & {"regressor", "bases", "seed"}:
            return self.fit_regressor(self.train_responses, self.train_yaw)
        if changed & {"spread", "ridge"}:  # `tuned` has made this model its own copy of the RBFN
            self.regressor.fit_weights(unit_length(self.train_responses), self.train_yaw)
        return self

    def find(self, image: np.ndarray) -> Head | None:
        """The head that the crop finds in one picture."""
        found = self.crop(image)
        if found is None or isinstance(found, Head):
            return found
        if np.shape(found) != (3,):
            raise InputError(f"the crop gave {found!r:.60}; return the head's x, y, size, or None")
        return Head(Box(*map(float, found))) if np.isfinite(found).all() else None

    def samples(self, images: Iterable[np.ndarray], heads: list | None = None) -> np.ndarray:
        """The sample (n, ...) of each picture's head, found here if not given; NaN with no head."""
        samples = []
        for number, image in enumerate(images):
            head = self.find(image) if heads is None else heads[number]
            samples.append(self.call(self.sample, image, head) if head else np.nan)
        return np.array(np.broadcast_arrays(*samples), float)

    def respond(self, samples: np.ndarray) -> np.ndarray:
        """The templates' responses (n, k) to samples (n, ...)."""
        known = self.templates
        if self.whiten:
            samples = whitened(samples, self.mean_sample, self.whitening)
            known = whitened(known, self.mean_sample, self.whitening)
        if self.similarity is correlation:  # every pair in one matrix product
            return templates.correlate(samples, known)
        responses = np.full((len(samples), len(self.templates)), np.nan)
        for row, sample in zip(responses, np.asarray(samples, float), strict=True):
            if np.isfinite(sample).all():
                row[:] = [self.similarity(sample, template) for template in known]
        return responses

    def predict(self, responses: np.ndarray) -> np.ndarray:
        """The regressor's yaw in degrees (n,) for responses (n, k), however wild."""
        yaw = np.full(len(responses), np.nan)
        known = np.isfinite(responses[:, 0])
        if known.any():
            x = unit_length(responses).compress(known, axis=0)
            yaw[known] = np.ravel(self.regressor.predict(x))
        return yaw - self.zero

    def read(self, responses: np.ndarray) -> np.ndarray:
        """`predict`, but NaN where the responses are like no head's: the paper's closing idea."""
        like_a_head = responses.max(axis=1) >= self.weakest
        return self.possible(np.where(like_a_head, self.predict(responses), np.nan))

    def possible(self, yaw: np.ndarray) -> np.ndarray:
        """The yaw, but NaN where no head could turn so far."""
        return np.where(np.abs(yaw + self.zero) <= WIDEST, yaw, np.nan)

    def filtered(self, responses: np.ndarray, times: np.ndarray) -> Filtered:
        """Run a recording's responses (n, k), at times (n,) in seconds, through both filters."""
        raw = self.read(responses)
        smooth = self.smoothed(trusted(responses, raw), times)
        predicted = self.possible(self.predict(smooth))
        return Filtered(raw, smooth, predicted, self.averaged(predicted[None], times)[0])

    def smoothed(self, responses: np.ndarray, times: np.ndarray) -> np.ndarray:
        """Responses (n, k) after the first filter, if it is on."""
        return self.run(self.filter, responses, times) if self.kalman else responses

    def averaged(self, traces: np.ndarray, times: np.ndarray) -> np.ndarray:
        """Each of some traces (m, n) after the second filter, if it is on."""
        if not self.average:
            return traces
        at_once = self.angle_filter is kalman.running_average  # a user's takes one trace
        averaged = np.empty(traces.shape)
        for rows in with_same_gaps(traces) if at_once else range(len(traces)):
            averaged[rows] = self.run(self.angle_filter, traces[rows].T, times).T
        return averaged

    def run(self, stage: stages.Filter, values: np.ndarray, times: np.ndarray) -> np.ndarray:
        """Pass a filter a copy of the frames that have values. The others stay NaN."""

        def checked(values: np.ndarray, times: np.ndarray) -> np.ndarray:
            filtered = np.asarray(self.call(stage, values.copy("K"), times.copy()), float)
            if filtered.shape != values.shape:
                raise InputError(f"{stages.written(stage)} must return the shape that it is given")
            return filtered

        return kalman.skipping_gaps(checked, values, times)

    def call(self, stage: Callable, *arguments: Any) -> Any:
        """Call a stage, adding the settings that it names."""
        settings = {name: getattr(self, name) for name in stages.settings_of(stage)}
        return stage(*arguments, **settings)

    def responds_like(self, other: "YawModel") -> bool:
        """Whether the two give any picture the same responses."""
        shared = "crop", "sample", "similarity", "whiten"
        same = all(getattr(self, name) == getattr(other, name) for name in shared)
        return same and np.array_equal(self.templates, other.templates)

    def save(self, path: str | Path) -> None:
        """Write the model to a .npz file. A stage of your own cannot be saved."""
        if not len(self.templates):
            raise InputError(f"{path}: this model is not fitted yet; save the model of its track")
        unsaved = ("make_templates", "views")  # the templates that they gave are saved
        saving.write(path, {name: v for name, v in vars(self).items() if name not in unsaved})

    @classmethod
    def load(cls, path: str | Path) -> "YawModel":
        """Read a file that `save` wrote, in this release or an earlier one."""
        try:
            model = cls(**saving.read(path))
            model.filtered(model.respond(model.templates), np.arange(len(model.angles)))
        except InputError:
            raise
        except OSError as error:
            raise InputError(f"{path}: {error.strerror or error}; check the path") from error
        except Exception as error:  # zip, zlib, NumPy and JSON each fail in their own ways
            raise InputError(
                f"{path}: damaged, or not a yaw model; make one with `workbench train`"
            ) from error
        return model


@lru_cache(2)
def _heads_in(views: Views, crop: stages.Crop) -> list[Head | None]:
    """Finding the heads is the slow part of fitting, and a sweep fits many times."""
    return list(map(YawModel(crop=crop).find, views.images))


# Paper A exactly as published: no ridge, and no test of the wall or of how like a head it sees.
PAPER = YawModel(crop=edge_box).tuned(ridge=0.0, weakest=-np.inf)

# The default method, unfitted.
ROBUST = YawModel(
    crop=stages.head_finder,
    sample=stages.network_features,
    filter=kalman.adaptive_filter,
    eta=1e-3,
    average=False,
    causal=False,
)
