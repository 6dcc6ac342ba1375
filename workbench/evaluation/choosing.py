"""Choosing a setting from a sweep's table, and scoring that choice on videos that it has not seen.

A table's settings are its columns before `video`. Each video counts equally, however long it is.
"""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from workbench.errors import InputError
from workbench.evaluation.sweeps import ANSWERED

UNSCORED = "videos with no score"
REFUSAL = 180.0  # the cost of a frame with no answer; no answer can be more degrees wrong


def settings_in(table: pd.DataFrame) -> list[str]:
    """The names of the settings that were swept."""
    names = list(table.columns) if isinstance(table, pd.DataFrame) else []
    if "video" not in names[1:] or table.empty:
        raise InputError("this table holds no settings to choose from; give one from wb.sweep")
    return names[: names.index("video")]


def means(table: pd.DataFrame) -> pd.DataFrame:
    """A row for each setting, with the mean of each score over the videos that have one.

    The last column counts the videos that have no error, since too few frames were answered.
    """
    settings = settings_in(table)
    scores = table.drop(columns=["video", "person"], errors="ignore")
    scores[UNSCORED] = scores.filter(like="error").isna().any(axis=1) * table["video"].nunique()
    return scores.groupby(settings, sort=False, dropna=False).mean().reset_index()


def costs(table: pd.DataFrame, by: str | None = None) -> pd.DataFrame:
    """What `best` makes least, with a row for each setting and a column for each video.

    It is the score `by`, but with REFUSAL for each frame that has no answer. A score leaves those
    frames out, so a setting could otherwise win by answering only the easy ones.
    """
    settings = settings_in(table)
    allowed = [name for name in table if name.startswith(("error (", "jitter ("))]
    if by not in (None, *allowed):
        raise InputError(f"a setting cannot be chosen by {by!r}; give one of {allowed}")
    answered = table.get(ANSWERED, 100) / 100
    cost = answered * table[by or allowed[0]] + (1 - answered) * REFUSAL
    cost.index = pd.MultiIndex.from_frame(table[[*settings, "video"]])
    if cost.index.has_duplicates:
        raise InputError("this table has a setting twice for one video; give each video one name")
    return cost.unstack("video").fillna(REFUSAL)


def best(table: pd.DataFrame, by: str | None = None) -> dict[str, Any]:
    """The setting with the least mean error, or jitter, on all of the table's videos."""
    return _least(costs(table, by))


def held_out(
    table: pd.DataFrame,
    choose_on: Iterable[str] | None = None,
    people: Mapping[str, str] | None = None,
    by: str | None = None,
) -> pd.DataFrame:
    """For each video, the table's row for the setting that is best on other people's videos.

    Each person is left out in turn. With `choose_on`, one setting is chosen on those videos, and
    scored on the videos of everyone else. `people` says whom some videos are of, by their names.
    """
    cost = costs(table, by)
    chosen_on = [choose_on] if isinstance(choose_on, str) else choose_on
    chosen_on = None if chosen_on is None else list(chosen_on)
    for name in [*(chosen_on or []), *(people or {})]:
        if name not in cost.columns:
            raise InputError(f"{name}: no such video in the table; choose from {[*cost.columns]}")
    person = dict(zip(table["video"], table["person"], strict=True)) | dict(people or {})
    table = table.assign(person=table["video"].map(person))

    rows = []
    for who, own in table.groupby(table["person"].astype(str).str.casefold(), sort=False):
        others = [video for video in person if str(person[video]).casefold() != who]
        videos = others if chosen_on is None else chosen_on
        if videos and set(videos) <= set(others):
            setting = _least(cost[videos])
            wanted = own[["video", "person"]].drop_duplicates().assign(**setting)
            rows.append(own.merge(wanted, how="right"))  # NaN where the table lacks that row
    if not rows:
        raise InputError("nobody is left to score on; choose on some people's videos, not all")
    return pd.concat(rows, ignore_index=True)


def _least(cost: pd.DataFrame) -> dict[str, Any]:
    winner = int(cost.mean(axis=1).argmin())
    return cost.index.to_frame().iloc[[winner]].to_dict("records")[0]


def front(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The places of the points that no other beats on both of two costs, from the least x.

    >>> front(np.array([1, 2, 3, 4]), np.array([9, 4, 5, 1]))
    array([0, 1, 3])
    """
    order = np.lexsort((y, x))
    order = order[np.isfinite(x + y)[order]]
    least_before = np.minimum.accumulate(np.append(np.inf, y[order]))[:-1]
    return order[y[order] < least_before]
