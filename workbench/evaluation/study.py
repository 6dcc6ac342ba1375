"""Many recordings as one table, and how well their angles agree with their labels."""

import warnings
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from tqdm.auto import tqdm

from workbench.errors import InputError, check_number
from workbench.evaluation.labelled import LabelledVideo, Videos, labelled_videos
from workbench.evaluation.measured import truth_of
from workbench.media.clips import open_clip
from workbench.media.tables import Labels
from workbench.tracking.events import is_gap, shows_swings, usual_steps
from workbench.tracking.methods import Model, frame_model
from workbench.tracking.pipelines import follow_all
from workbench.tracking.tracks import Track
from workbench.yaw.filtering import FrameModel

POSE_ANGLES = ("yaw", "pitch", "roll")
AWAY = 30.0  # degrees of yaw, to either side
GLIMPSE = 1.0  # seconds; a face that is seen for less is often no face, or someone already counted


class Study(NamedTuple):
    """`tracks` has everyone in each video. The labels are of its first, whom `wb.track` follows."""

    tracks: dict[str, list[Track]]
    labels: dict[str, pd.DataFrame]  # a row a frame, for each video that has labels
    notes: list[str]  # what its user should know, such as which videos were left out

    def table(self, away: float = AWAY, **least: float) -> pd.DataFrame:
        """A row for each person in each video. `least` are the thresholds of `Track.events`."""
        check_number("away", away, 0.0, 180.0)
        rows = [  # Each track is laid out in a copy, so that they do not all stay in memory.
            {"video": video, "person": track.person} | summary(replace(track), away, **least)
            for video, tracks in self.tracks.items()
            for track in tracks
        ]
        return pd.DataFrame(rows)

    def events(self, **least: float) -> pd.DataFrame:
        """Everyone's events."""
        tables = {
            (video, track.person): track.events(**least)
            for video, tracks in self.tracks.items()
            for track in tracks
        }
        names = ["video", "person"]
        return pd.concat(tables, names=names).reset_index(names).reset_index(drop=True)

    def pairs(self, angle: str = "yaw") -> pd.DataFrame:
        """The `video`, `estimate` and `label` of each frame that has both, in degrees."""
        if angle not in POSE_ANGLES:
            raise InputError(f"there is no angle {angle!r}; choose from {', '.join(POSE_ANGLES)}")
        tables = [pd.DataFrame({"video": pd.Series(dtype=str), "estimate": [], "label": []})]
        for video, labels in self.labels.items():
            estimate, label = getattr(self.tracks[video][0], angle), labels.get(f"{angle}_deg")
            if label is not None:
                nearest = np.unwrap([estimate, label], period=360, axis=0)[1]  # 181, not -179
                tables += [pd.DataFrame({"video": video, "estimate": estimate, "label": nearest})]
        return pd.concat(tables).dropna(ignore_index=True)

    def agreement(self, angle: str = "yaw") -> pd.DataFrame:
        """`agreement` for each labelled video and, as "pooled", for all their frames together."""
        pairs, rows = self.pairs(angle), {}
        counts = {name: own.filter(like=angle).count().sum() for name, own in self.labels.items()}
        for name, count in (counts | {"pooled": sum(counts.values())}).items():
            own = pairs if name == "pooled" else pairs[pairs["video"] == name]
            estimate, label = own["estimate"], own["label"]
            if count:
                rows[name] = agreement(estimate, label) | {
                    "range_error_deg": np.nan if own is pairs else spread(estimate) - spread(label),
                    "answered_percent": 100 * len(own) / count,
                }
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis("video")


def study(
    videos: Videos, labels: Labels | None = None, model: Model = None, progress: bool = False
) -> Study:
    """Track everyone in some videos, given as for `wb.sweep`. They need no labels.

    A video that cannot be read, or labels that do not fit it, are left out and named in `notes`.
    """
    chosen, result = frame_model(None, model), Study({}, {}, [])
    with warnings.catch_warnings(record=True, action="always", category=UserWarning) as said:
        found = labelled_videos(videos, labels)
    result.notes.extend(str(each.message) for each in said)
    for video in tqdm(found, unit="video", disable=not progress):
        try:
            _add(result, video, chosen)
        except InputError as error:
            missing = "its labels are" if video.name in result.tracks else "it is"
            result.notes.append(f"{video.name}: {missing} left out. {error}")
    if not result.tracks:
        raise InputError(result.notes[-1])
    return result


def _add(result: Study, video: LabelledVideo, model: FrameModel) -> None:
    with open_clip(video.source) as clip:
        if clip.files is not None:
            raise InputError("Photos have no times; give videos, or open the photos with an fps")
        clip.name = video.name
        tracks = follow_all(clip, model)
        main = tracks[0].everyone.main_person() if tracks[0].everyone else 0
        others = [track for track in tracks if track.person != main]
        lasting = [track for track in others if tracked(track) >= GLIMPSE]
        result.tracks[video.name] = [tracks[main], *lasting]
        result.notes.extend(tracks[0].notes)
        if len(lasting) < len(others):
            result.notes.append(f"{video.name}: faces seen for under a second are left out")
        if video.labels is not None:
            result.labels[video.name] = truth_of(clip, video.labels, tracks[main])


def durations(track: Track) -> np.ndarray:
    """Each frame's seconds (n,). It lasts until the next, unless the recording has a gap there."""
    steps, usual = np.diff(track.time, append=np.inf), usual_steps(track.time)
    return np.where(is_gap(steps, usual), usual, steps)


def tracked(track: Track) -> float:
    """The seconds for which there is an answer."""
    return float(durations(track)[track.seen[np.isfinite(track.poses.yaw)]].sum())


def summary(track: Track, away: float = AWAY, **least: float) -> dict[str, float]:
    """One person's row. What was never measured is NaN, and not 0."""
    seconds, kinds = durations(track), track.events(**least)["kind"].tolist()
    answered = tracked(track)
    row = {
        "length_s": np.ptp(track.time) + seconds[-1],
        "tracked_s": answered,
        "away_s": seconds[np.abs(track.yaw) > away].sum() if answered else np.nan,
    }
    for kind, angle in ("turn", track.yaw), ("shake", track.yaw), ("nod", track.pitch):
        measured = np.isfinite(angle).any() and (kind == "turn" or shows_swings(track.time))
        row[f"{kind}s"] = kinds.count(kind) if measured else np.nan
    return row | {f"{name}_range_deg": spread(getattr(track, name)) for name in POSE_ANGLES}


def spread(angle: ArrayLike) -> float:
    """The range of motion: degrees from the least angle to the greatest.

    >>> spread([170, np.nan, -170])
    20.0
    """
    known = pd.Series(angle).dropna()
    return float(np.ptp(np.unwrap(known, discont=270, period=360))) if len(known) else np.nan


def agreement(estimate: pd.Series, label: pd.Series) -> dict[str, float]:
    """Bland and Altman's (1986) bias, and the limits between which 95% of differences lie."""
    errors = estimate - label
    bias, reach = errors.mean(), 1.96 * errors.std()
    return {
        "frames": len(errors),
        "bias_deg": bias,
        "lower_limit_deg": bias - reach,
        "upper_limit_deg": bias + reach,
        "rmse_deg": np.sqrt((errors**2).mean()),
    }
