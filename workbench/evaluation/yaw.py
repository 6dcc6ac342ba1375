"""Paper A's experiments, for any model. They return arrays and tables. Angles are degrees."""

import warnings
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from workbench import datasets
from workbench.datasets import Recording, Views
from workbench.evaluation.sweeps import ANSWERED, ERROR, SWING, scores_of, sweep
from workbench.evaluation.training import cross_validated
from workbench.tracking import default_model
from workbench.tracking.methods import shipped_model
from workbench.tracking.tracks import Track
from workbench.yaw.boxes import Box, Head, crop
from workbench.yaw.filtering import FrameModel
from workbench.yaw.model import YawModel
from workbench.yaw.scores import swing_kept
from workbench.yaw.templates import ANGLES

FIGURE_6 = {
    "a-training": "the tuning video",
    "a-same-person": "a new video of the same person",
    "a-other-person": "another person in the templates",
    "a-unseen": "a person not in the templates",
}


def ladder() -> dict[str, FrameModel]:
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
    return cross_validated(
        lambda rows: model.fit(samples[rows], views.yaw[rows]), samples, views.person
    )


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
    assert isinstance(tracked.model, FrameModel)
    return {**scores_of(tracked.yaw, truth, tracked.time), SWING: 100 * swing_kept(tracked.model)}  # type: ignore[dict-item]


def filter_stages(model: FrameModel, tracked: Track) -> dict[str, Track]:
    """Figure 5: a track with neither filter, with each alone and with both."""
    switches = {
        "unfiltered": {"kalman": False, "average": False},
        "Kalman filter": {"kalman": True, "average": False},
        "running average": {"kalman": False, "average": True},
        "both": {"kalman": True, "average": True},
    }
    return {name: tracked.refiltered(model.tuned(**on)) for name, on in switches.items()}


def compare(recordings: Iterable[Recording], models: Mapping[str, FrameModel]) -> pd.DataFrame:
    """For each clip and model: the mean error, and the share of frames with a head answered."""
    with warnings.catch_warnings(action="ignore"):  # the table says how few are answered
        table = sweep(recordings, model=models).set_index("video").rename_axis(None)
    parts = {name: rows[[ERROR, ANSWERED]] for name, rows in table.groupby("model", sort=False)}
    return pd.concat(parts, axis=1)


class Stress(NamedTuple):
    """A frontal head under one stress that grows. The true yaw is 0 throughout."""

    unit: str
    amounts: np.ndarray  # (n,)
    crops: np.ndarray  # (n, side, side) grey
    samples: np.ndarray  # (n, *a sample's shape)
    yaw: np.ndarray  # (n,) the model's output, with no filter and nothing refused
    answered: np.ndarray  # (n,) False where `track` would refuse to answer


def stresses(model: FrameModel, seed: int = 0) -> dict[str, Stress]:
    """Figure 8's six stresses on the bundled sweeps. Shifts are in 24ths of the head's box."""
    side = getattr(model, "resolution", 64)

    def stress(unit: str, amounts: np.ndarray, images: list, boxes: list[Box]) -> Stress:
        crops = np.array([crop(*pair, side, grey=True) for pair in zip(images, boxes, strict=True)])
        samples = model.samples(images, boxes)
        readings = model.respond(samples)
        return Stress(
            unit,
            amounts,
            crops,
            samples,
            model.predict(readings),
            np.isfinite(model.read(readings)),
        )

    def box_in(image: np.ndarray) -> Box:
        """The crop's box or, if it finds no head, the whole picture."""
        whole = Box(image.shape[1] / 2, len(image) / 2, len(image))
        return (model.find(image) or Head(whole)).box

    def filmed(name: str, column: str) -> Stress:
        sweep = datasets.load(name)
        return stress(
            "°", sweep.truth[column].to_numpy(), sweep.clip[:], list(map(box_in, sweep.clip))
        )

    pitch = filmed("a-pitch", "pitch_deg")
    level = int(np.abs(pitch.amounts).argmin())
    frontal = datasets.load("a-pitch").clip[level]
    x, y, size = box_in(frontal)

    def shifted(right: int, up: int) -> Stress:
        shifts = np.arange(-24, 25) / 2
        boxes = [Box(x - right * step, y + up * step, size) for step in shifts * size / 24]
        return stress("pixels", shifts, [frontal] * len(boxes), boxes)

    deviations = np.linspace(0, 400, 41)
    noisy = np.random.default_rng(seed).normal(pitch.crops[level], deviations[:, None, None])
    pictures = [np.dstack([each] * 3) for each in noisy.clip(0, 255).round().astype(np.uint8)]
    return {
        "shift right": shifted(1, 0),
        "shift up": shifted(0, 1),
        "pitch": pitch,
        "roll": filmed("a-roll", "roll_deg"),
        "spotlight": filmed("a-spotlight", "light_deg"),
        "noise": stress("grey levels", deviations, pictures, [Box(side / 2, side / 2, side)] * 41),
    }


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
    return model.samples((room.clip[number] for number in frames), boxes)
