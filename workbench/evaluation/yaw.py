"""Paper A's experiments, for any model. They return arrays and tables. Angles are degrees."""

import warnings
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from workbench import datasets
from workbench.datasets import Recording, Views
from workbench.evaluation.sweeps import ANSWERED, ERROR, scores_of, sweep
from workbench.heads.boxes import Box, Head, crop
from workbench.results import Track
from workbench.tracking import default_model, shipped_model
from workbench.yaw.model import YawModel
from workbench.yaw.scores import swing_kept
from workbench.yaw.templates import ANGLES

FIGURE_6 = {
    "a-training": "the tuning video",
    "a-same-person": "a new video of the same person",
    "a-other-person": "another person in the templates",
    "a-unseen": "a person not in the templates",
}


def paper_model(views: Views | None = None) -> YawModel:
    """Paper A with our ridge and refusals, fitted to these pictures or to the bundled ones."""
    return YawModel().fit_views(datasets.views() if views is None else views)


def ladder() -> dict[str, YawModel]:
    """From paper A on the finder's box to the default method. Each rung changes one stage."""
    return {
        "rendered people": shipped_model("ladder/rendered"),
        "real people": default_model("real-templates"),
        "gradients": shipped_model("ladder/gradients"),
        "nine templates": shipped_model("ladder/nine"),
        "whitening": default_model("gradient-templates"),
        "the network": default_model(),
    }


def leave_one_out(model: YawModel, samples: np.ndarray, views: Views) -> np.ndarray:
    """The yaw (n,) of each sample, from the model fitted without that person. None is refused."""
    yaw = np.empty(len(views))
    for person in np.unique(views.person):
        out = views.person == person
        fitted = model.fit(samples[~out], views.yaw[~out])
        yaw[out] = fitted.predict(fitted.respond(samples[out]))
    return yaw


def responses_by_angle(
    responses: np.ndarray, yaw: np.ndarray, angles: Iterable[float] = ANGLES
) -> pd.DataFrame:
    """Figure 3: for each true yaw, the "mean" and "std" of each template's responses (n, k)."""
    groups = pd.DataFrame(responses, columns=angles).groupby(np.round(yaw / 15) * 15)
    return pd.concat({"mean": groups.mean(), "std": groups.std()}, axis=1)


def error_by_angle(yaw: np.ndarray, truth: np.ndarray, width: float = 15) -> pd.DataFrame:
    """Figure 7: the "mean" and "std" of the absolute error, in bins of true yaw."""
    groups = pd.Series(np.abs(yaw - truth)).groupby(np.round(truth / width) * width + 0.0)
    return pd.DataFrame({"mean": groups.mean(), "std": groups.std()})


def scores(tracked: Track, truth: np.ndarray) -> dict[str, float]:
    """How good a track's yaw is, as `yaw.scores` defines each figure."""
    assert isinstance(tracked.model, YawModel)
    return scores_of(tracked.yaw, truth, tracked.time, swing_kept(tracked.model))


def filter_stages(model: YawModel, tracked: Track) -> dict[str, Track]:
    """Figure 5: a track with neither filter, with each alone and with both."""
    switches = {
        "unfiltered": {"kalman": False, "average": False},
        "Kalman filter": {"kalman": True, "average": False},
        "running average": {"kalman": False, "average": True},
        "both": {"kalman": True, "average": True},
    }
    return {name: tracked.refiltered(model.tuned(**on)) for name, on in switches.items()}


def compare(recordings: Iterable[Recording], models: Mapping[str, YawModel]) -> pd.DataFrame:
    """For each clip and model: the mean error, and the share of frames with a head answered."""
    with warnings.catch_warnings(action="ignore"):  # the table says how few are answered
        table = sweep(recordings, model=models).set_index("video").rename_axis(None)
    parts = {name: rows[[ERROR, ANSWERED]] for name, rows in table.groupby("model", sort=False)}
    return pd.concat(parts, axis=1)


class Stress(NamedTuple):
    """A frontal head under one stress that grows. The true yaw is 0 throughout."""

    unit: str
    amounts: np.ndarray  # (n,)
    samples: np.ndarray  # (n, *a sample's shape)
    yaw: np.ndarray  # (n,) the regressor's output, with no filter and nothing refused
    answered: np.ndarray  # (n,) False where `track` would refuse to answer


def stresses(model: YawModel, seed: int = 0) -> dict[str, Stress]:
    """Figure 8's six stresses on the bundled sweeps. Shifts are in 24ths of the head's box."""

    def stress(unit: str, amounts: np.ndarray, samples: np.ndarray) -> Stress:
        responses = model.respond(samples)
        answered = np.isfinite(model.read(responses))
        return Stress(unit, amounts, samples, model.predict(responses), answered)

    def filmed(name: str, column: str) -> Stress:
        sweep = datasets.load(name)
        return stress("°", sweep.truth[column].to_numpy(), model.samples(sweep.clip))

    sweep = datasets.load("a-pitch")
    frontal = sweep.clip[int(sweep.truth["pitch_deg"].abs().argmin())]
    x, y, size = (model.find(frontal) or Head()).box

    def shifted(right: int, up: int) -> Stress:
        shifts = np.arange(-24, 25) / 2
        boxes = [Box(x - right * step, y + up * step, size) for step in shifts * size / 24]
        return stress("pixels", shifts, samples_in(model, [frontal] * len(boxes), boxes))

    side = model.resolution
    clean = crop(frontal, Box(x, y, size), side, grey=True)
    deviations = np.linspace(0, 400, 41)
    rng = np.random.default_rng(seed)
    noisy = [rng.normal(clean, each).clip(0, 255).round().astype(np.uint8) for each in deviations]
    whole = [(side / 2, side / 2, side)] * len(noisy)
    return {
        "shift right": shifted(1, 0),
        "shift up": shifted(0, 1),
        "pitch": filmed("a-pitch", "pitch_deg"),
        "roll": filmed("a-roll", "roll_deg"),
        "spotlight": filmed("a-spotlight", "light_deg"),
        "noise": stress("grey levels", deviations, samples_in(model, noisy, whole)),
    }


def samples_in(model: YawModel, images: Iterable[np.ndarray], boxes: Iterable) -> np.ndarray:
    """A model's samples (n, ...) of pictures, in boxes (x, y, size) that are not its crop's."""
    pairs = zip(images, boxes, strict=True)
    return np.array(
        [model.call(model.sample, image, Head(Box(*box))) for image, box in pairs], float
    )


def headless(model: YawModel, room: Recording, count: int = 2000, seed: int = 0) -> np.ndarray:
    """At most `count` samples of a recording's background, clear of its head."""
    rng, frames, boxes = np.random.default_rng(seed), [], []
    height, width = room.clip[0].shape[:2]
    heads = room.boxes
    for number in np.sort(rng.integers(len(room), size=count)):
        size = rng.uniform(0.15, 0.4) * min(height, width)
        centre = rng.uniform(size / 2, [width - size / 2, height - size / 2])
        if not np.abs(heads[number, :2] - centre).max() < size / 2 + heads[number, 2]:
            frames.append(number)
            boxes.append((*centre, size))
    return samples_in(model, (room.clip[number] for number in frames), boxes)
