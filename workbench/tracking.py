"""Whole pipelines: a clip, a photo or a live camera in, yaw out."""

from dataclasses import dataclass, replace
from functools import cache
from itertools import islice
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, NamedTuple

import numpy as np

from workbench.errors import InputError
from workbench.heads.boxes import Box
from workbench.heads.finder import HeadFinder
from workbench.heads.follow import Point
from workbench.media.clips import Clip, as_rgb, open_clip
from workbench.media.output import write_csv
from workbench.observing import Observation, Observer, observe
from workbench.resources import shipped
from workbench.yaw.filters import KalmanFilter, RunningAverage
from workbench.yaw.model import YawModel
from workbench.yaw.templates import unit_length

if TYPE_CHECKING:
    import pandas as pd

METHODS = ("robust", "templates", "factorization")
WEAKEST = 0.5  # an edge crop that correlates less than this with every template is no head

Model = YawModel | str | Path | None


@dataclass(frozen=True, eq=False)
class Track:
    """One value a frame. Angles are degrees, and NaN where there is no answer."""

    time: np.ndarray  # seconds
    yaw: np.ndarray  # filtered
    raw: np.ndarray  # unfiltered
    confidence: np.ndarray  # 0 to 1
    boxes: np.ndarray  # (n, 3): the head's x, y and size in pixels
    rolls: np.ndarray
    visit: np.ndarray  # rises by 1 when a lost head returns, and so may be another person
    responses: np.ndarray  # (n, templates), unfiltered
    files: list[str] | None = None  # the names, if the frames are independent photos

    def __len__(self) -> int:
        return len(self.time)

    def __repr__(self) -> str:
        return f"<Track: {len(self)} frames, {np.isfinite(self.yaw).sum()} with an answer>"

    def refiltered(self, model: YawModel) -> "Track":
        """The same responses read with other settings. The model's templates must be the same."""
        raw = model.read(self.responses)
        missing = np.isnan(raw)
        if self.files is not None:
            return replace(self, yaw=raw, raw=raw)
        trusted = np.where(missing[:, None], np.nan, self.responses)
        return replace(self, yaw=model.filter(trusted, self.time).yaw, raw=raw)

    def to_frame(self) -> "pd.DataFrame":
        """A table with the CSV's columns."""
        import pandas as pd  # slow to load, and tracking does not need it

        columns = {
            "frame": np.arange(len(self)),
            "time_s": self.time,
            "yaw_deg": self.yaw,
            "yaw_raw_deg": self.raw,
            "confidence": np.where(np.isnan(self.raw), 0.0, self.confidence),
        }
        last = {"visit": self.visit} if self.files is None else {"file": self.files}
        return pd.DataFrame(columns | last)

    def to_csv(self, path: str | Path | IO[str]) -> None:
        write_csv(self.to_frame(), path)


class Estimate(NamedTuple):
    """The answer for one picture."""

    yaw: float = np.nan
    raw: float = np.nan
    confidence: float = 0.0
    box: Box | None = None


@cache
def default_model(method: str = "robust") -> YawModel:
    """The shipped model of "robust" or "templates"."""
    return YawModel.load(shipped("data/models") / f"{method}.npz")


def choose_model(method: str | None, model: Model) -> YawModel:
    """The model given, as an object or a file, or else the method's default."""
    if method not in (None, *METHODS):
        raise InputError(f"there is no method {method!r}; choose from {', '.join(METHODS)}")
    if model is None and method != "factorization":
        return default_model(method or "robust")
    if model is None:
        raise InputError("factorization needs a whole video; use robust or templates")
    chosen = model if isinstance(model, YawModel) else YawModel.load(model)
    own = "robust" if chosen.features == "network" else "templates"
    if method not in (None, own):
        raise InputError(f"the model is for the {own} method, not {method}; leave the method out")
    return chosen


def track(
    source: Any,
    method: str | None = None,
    *,
    model: Model = None,
    fps: float | None = None,
    point: Point | None = None,
    finder: HeadFinder | None = None,
    progress: bool = False,
) -> Track:
    """Track yaw through a video, a folder of photos, a clip, or RGB frames with `fps`.

    `method` is "robust" (the default), "templates" (paper A) or "factorization" (paper B).
    `model` is a YawModel or its file, and knows its own method. With several people in view,
    the largest at the start is followed, or the one at `point` (x, y in pixels).
    """
    clip = open_clip(source, fps=fps)
    if method == "factorization" and model is None:
        return _factorize(clip, point, progress)
    model = choose_model(method, model)
    seen = observe(clip, model.features, model.templates.shape[-1], point, finder, progress)
    parts = []
    while batch := list(islice(seen, 512)):  # so that only results pile up, and not samples
        parts.append(_columns(batch, model))
    columns = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    columns["visit"] = np.maximum.accumulate(columns["visit"])
    unread = np.full(len(columns["time"]), np.nan)
    return Track(yaw=unread, raw=unread, files=clip.files, **columns).refiltered(model)


def estimate(image: Any, method: str | None = None, *, model: Model = None) -> Estimate:
    """Yaw from one RGB picture, or its path, with no filtering."""
    clip = open_clip(image) if isinstance(image, str | Path) else open_clip([image], fps=1)
    if len(clip) != 1:
        raise InputError(f"{clip.name}: holds {len(clip)} pictures; use track for more than one")
    result = track(clip, model=choose_model(method, model))
    yaw = float(result.raw[0])
    if np.isnan(yaw):
        return Estimate()
    return Estimate(yaw, yaw, float(result.confidence[0]), Box(*result.boxes[0].tolist()))


class LiveTracker:
    """Tracks frames as they arrive, each from the past alone."""

    def __init__(
        self, method: str | None = None, *, model: Model = None, point: Point | None = None
    ) -> None:
        self.model = model = choose_model(method, model)
        self.observer = Observer(model.features, model.templates.shape[-1], point)
        self.kalman = KalmanFilter(model.R, model.eta)
        self.average = RunningAverage(model.beta)

    def update(self, frame: np.ndarray, time: float) -> Estimate:
        """Take the next RGB frame, at `time` seconds."""
        head = self.observer(as_rgb(frame), time)
        columns = _columns([(time, head)], self.model)
        yaw = raw = self.model.read(columns["responses"])[0]
        if head is None or np.isnan(raw):
            self.kalman.step(np.full(len(self.model.views), np.nan), time)
            return Estimate()
        if self.model.kalman:
            responses = self.kalman.step(unit_length(columns["responses"][0]), time)
            yaw = self.model.read(responses[None])[0]
        if self.model.average:
            yaw = self.average.step(yaw, time)
        return Estimate(float(yaw), float(raw), float(columns["confidence"][0]), head.box)


def _columns(batch: list[tuple[float, Observation | None]], model: YawModel) -> dict[str, Any]:
    """Some frames' share of a Track's arrays."""
    blank = np.full(model.templates.shape[1:], np.nan)
    nobody = Observation(blank, Box(np.nan, np.nan, np.nan), confidence=0.0)
    samples, boxes, rolls, confidence, visit = map(
        np.array, zip(*(head or nobody for _, head in batch), strict=True)
    )
    responses = model.respond(samples)
    if model.features == "edges":  # the paper's closing idea: the response as a head detector
        best = responses.max(axis=1)
        found = best >= WEAKEST
        confidence, boxes[~found], responses[~found] = np.where(found, best, 0), np.nan, np.nan
    time = np.array([time for time, _ in batch], float)
    return {
        "time": time,
        "confidence": confidence,
        "boxes": boxes,
        "rolls": rolls,
        "visit": visit,
        "responses": responses,
    }


def _factorize(clip: Clip, point: Point | None, progress: bool) -> Track:
    from workbench.rotation.turn import measure_turn

    if clip.files is not None:
        raise InputError(f"{clip.name}: factorization needs a video; give these frames' fps")
    turn = measure_turn(clip, lambda: track(clip, point=point, progress=progress).boxes)
    n = len(turn.yaw)
    boxes, rolls, visit = np.full((n, 3), np.nan), np.full(n, np.nan), np.zeros(n, int)
    return Track(clip.times, turn.yaw, turn.yaw, turn.confidence, boxes, rolls, visit, boxes[:, :0])
