"""Paper A's experiments, as functions that return arrays and tables. Angles are degrees."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from workbench import datasets
from workbench.datasets import Recording, Views
from workbench.heads.boxes import Box, crop, to_grey
from workbench.heads.edges import PIXELS, edge_box
from workbench.heads.finder import HeadFinder
from workbench.media.clips import Clip
from workbench.tracking import WEAKEST, Track, track
from workbench.yaw.model import YawModel
from workbench.yaw.scores import jitter, lag, mean_error
from workbench.yaw.templates import VIEWS, unit_length

PUBLISHED_R = 1e-3 * np.array(
    [
        [1.864, 0.667, -0.701, -0.688, -1.640],
        [0.667, 0.681, -0.029, -0.559, -0.999],
        [-0.701, -0.029, 1.374, 0.167, -0.065],
        [-0.688, -0.559, 0.167, 0.665, 0.892],
        [-1.640, -0.999, -0.065, 0.892, 2.389],
    ]
)
PUBLISHED_DEVIATION = 0.035  # of a response about its view's mean, on average
FIGURE_6 = {
    "a-training": "the tuning video",
    "a-same-person": "a new video of the same person",
    "a-other-person": "another person in the templates",
    "a-unseen": "a person not in the templates",
}


def edge_boxes(images: Iterable[np.ndarray]) -> np.ndarray:
    """Paper A's box (n, 3) in each picture, as x, y and size; NaN where there are no edges."""
    return np.array([edge_box(image) or (np.nan,) * 3 for image in images])


def finder_boxes(images: Iterable[np.ndarray]) -> np.ndarray:
    """The default finder's largest box (n, 3) in each picture; NaN where it finds no head."""
    found = map(HeadFinder().find, images)
    return np.array([heads[0].box if heads else (np.nan,) * 3 for heads in found])


def crops(images: Iterable[np.ndarray], boxes: np.ndarray, pixels: int = PIXELS) -> np.ndarray:
    """The grey samples (n, pixels, pixels) in boxes (n, 3). A box of NaN gives a sample of NaN."""
    blank = np.full((pixels, pixels), np.nan)
    return np.array(
        [
            blank if np.isnan(box).any() else to_grey(crop(image, Box(*box), pixels))
            for image, box in zip(images, boxes, strict=True)
        ],
        float,
    )


def fit(samples: np.ndarray, yaw: np.ndarray, **settings: Any) -> YawModel:
    """`YawModel.fit`, on the samples in which a head was found."""
    found = np.isfinite(samples).all(axis=(1, 2))
    return YawModel.fit(samples[found], yaw[found], **settings)


def paper_model(views: Views | None = None) -> YawModel:
    """Paper A as published, fitted to these pictures or to the bundled ones."""
    views = datasets.views() if views is None else views
    return fit(crops(views.images, edge_boxes(views.images)), views.yaw)


def leave_one_out(samples: np.ndarray, views: Views, **settings: Any) -> np.ndarray:
    """The yaw (n,) of each sample, from a model fitted without that person. None is refused."""
    yaw = np.empty(len(views))
    for person in np.unique(views.person):
        out = views.person == person
        model = fit(samples[~out], views.yaw[~out], **settings)
        yaw[out] = model.rbfn.predict(unit_length(model.respond(samples[out])))
    return yaw


def shaken(boxes: np.ndarray, amount: float, seed: int = 0) -> np.ndarray:
    """Boxes (n, 3) moved and resized at random, with a deviation of `amount` times their size."""
    return boxes + amount * boxes[:, 2:] * np.random.default_rng(seed).normal(size=boxes.shape)


def responses_by_view(responses: np.ndarray, yaw: np.ndarray, views: Any = VIEWS) -> pd.DataFrame:
    """Figure 3: for each true yaw, the "mean" and "std" of each template's responses (n, k)."""
    groups = pd.DataFrame(responses, columns=views).groupby(np.round(yaw / 15) * 15)
    return pd.concat({"mean": groups.mean(), "std": groups.std()}, axis=1)


def error_by_angle(yaw: np.ndarray, truth: np.ndarray, width: float = 15) -> pd.DataFrame:
    """Figure 7: the "mean" and "std" of the absolute error, in bins of true yaw."""
    groups = pd.Series(np.abs(yaw - truth)).groupby(np.round(truth / width) * width + 0.0)
    return pd.DataFrame({"mean": groups.mean(), "std": groups.std()})


def scores(yaw: np.ndarray, truth: np.ndarray, times: np.ndarray) -> dict[str, float]:
    """Error, jitter and lag of one trace, as `yaw.scores` defines them."""
    return {
        "error (°)": mean_error(yaw, truth),
        "jitter (°)": jitter(yaw, truth),
        "lag (s)": lag(yaw, truth, times),
    }


def filter_stages(model: YawModel, tracked: Track) -> dict[str, np.ndarray]:
    """Figure 5: a track's yaw (n,) with neither filter, with each alone and with both."""
    switches = {
        "unfiltered": (False, False),
        "Kalman filter": (True, False),
        "running average": (False, True),
        "both": (True, True),
    }
    return {
        name: tracked.refiltered(model.tuned(kalman=kalman, average=average)).yaw
        for name, (kalman, average) in switches.items()
    }


def compare(recordings: Iterable[Recording], models: Mapping[str, YawModel]) -> pd.DataFrame:
    """For each clip and model: the mean error, and the share of frames with a head answered."""
    rows: dict[str, dict] = {}
    for recording in recordings:
        row = rows[recording.name] = {}
        for name, model in models.items():
            yaw, truth = track(recording.clip, model=model).yaw, recording.yaw
            row[name, "error (°)"] = mean_error(yaw, truth)
            row[name, "answered (%)"] = 100 * np.isfinite(yaw[np.isfinite(truth)]).mean()
    return pd.DataFrame.from_dict(rows, orient="index")


class Stress(NamedTuple):
    """A frontal head under one stress that grows. The true yaw is 0 throughout."""

    unit: str
    amounts: np.ndarray  # (n,)
    samples: np.ndarray  # (n, pixels, pixels)
    yaw: np.ndarray  # (n,) the RBFN's output, with no filter and nothing refused
    answered: np.ndarray  # (n,) False where `track` would refuse to answer


def stresses(model: YawModel, seed: int = 0) -> dict[str, Stress]:
    """Figure 8's six stresses on the bundled sweeps, for a model fitted on edge crops."""
    pixels = model.templates.shape[-1]

    def stress(unit: str, amounts: np.ndarray, samples: np.ndarray) -> Stress:
        responses = model.respond(samples)
        yaw = model.rbfn.predict(unit_length(responses))
        answered = (responses.max(axis=1) >= WEAKEST) & np.isfinite(model.read(responses))
        return Stress(unit, amounts, samples, yaw, answered)

    def filmed(name: str, column: str) -> Stress:
        sweep = datasets.load(name)
        samples = crops(sweep.clip, edge_boxes(sweep.clip), pixels)
        return stress("°", sweep.truth[column].to_numpy(), samples)

    sweep = datasets.load("a-pitch")
    frontal = sweep.clip[int(sweep.truth["pitch_deg"].abs().argmin())]
    (box,) = edge_boxes([frontal])
    shifts = np.linspace(-0.5, 0.5, 49)

    def shifted(direction: list[int]) -> Stress:
        boxes = box - box[2] * np.outer(shifts, direction)
        return stress("pixels", shifts * pixels, crops([frontal] * len(boxes), boxes, pixels))

    deviations = np.linspace(0, 400, 41)
    noise = np.random.default_rng(seed).normal(size=(len(deviations), pixels, pixels))
    noisy = crops([frontal], box[None], pixels) + deviations[:, None, None] * noise
    return {
        "shift right": shifted([1, 0, 0]),
        "shift up": shifted([0, -1, 0]),
        "pitch": filmed("a-pitch", "pitch_deg"),
        "roll": filmed("a-roll", "roll_deg"),
        "spotlight": filmed("a-spotlight", "light_deg"),
        "noise": stress("grey levels", deviations, noisy.clip(0, 255)),
    }


def headless(clip: Clip, heads: np.ndarray, count: int = 2000, seed: int = 0) -> np.ndarray:
    """Samples (at most count, 24, 24) of a clip's background, clear of its heads (n, 3)."""
    rng, samples = np.random.default_rng(seed), []
    height, width = clip[0].shape[:2]
    for number in np.sort(rng.integers(len(clip), size=count)):
        size = rng.uniform(0.15, 0.4) * min(height, width)
        x, y = rng.uniform(size / 2, [width - size / 2, height - size / 2])
        box = Box(x, y, size)
        if not np.abs(heads[number, :2] - box[:2]).max() < size / 2 + heads[number, 2]:
            samples.append(to_grey(crop(clip[number], box, PIXELS)))
    return np.array(samples)
