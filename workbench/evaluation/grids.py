"""Every combination of some settings, and a model for each."""

from collections.abc import Iterator, Mapping
from functools import cache
from itertools import product
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from workbench.errors import InputError
from workbench.errors.settings import written
from workbench.evaluation.labelled import numbered
from workbench.tracking.methods import choose_model
from workbench.yaw.model import REMAKING

LISTS = (list, tuple, range, set, np.ndarray, pd.Series, pd.Index, Iterator)
FILTER_OF = {"eta": "kalman", "beta": "average"}  # a setting, and the switch of its filter
# These are applied first, in this order, since they decide which others a model has, or are slow.
FIRST = ["model", "crop", "sample", "regressor", "filter", "angle_filter", "filters"]
FIRST += [*FILTER_OF.values(), *sorted(REMAKING), "bases", "seed"]

Setting = dict[str, Any]  # for each name, one of its values as the table shows it


def options(name: str, given: Any) -> dict:
    """A setting's values, by what the table shows: a number as it is, and a stage by its name.

    >>> options("eta", [0.1, 0.2]), list(options("filter", np.mean))
    ({0.1: 0.1, 0.2: 0.2}, ['mean'])
    """
    if not isinstance(given, Mapping):
        values = list(given) if isinstance(given, LISTS) else [given]
        values = [value.item() if isinstance(value, np.generic) else value for value in values]
        plain = all(isinstance(value, Real) for value in values)
        given = dict(zip(values if plain else numbered(map(written, values)), values, strict=True))
    if not given:
        raise InputError(f"{name} has no values; give one or more, or leave it out")
    return given


def combinations(choices: Mapping[str, Mapping]) -> list[Setting]:
    """Each way to take one option of each setting. The last setting changes most quickly."""
    return [dict(zip(choices, shown, strict=True)) for shown in product(*choices.values())]


class Grid:
    """`settings` lists every combination of the values given, and `models` has the model of each.

    A model is `model.tuned(**setting)`, with two differences. A sweep of eta or beta switches its
    filter on. A setting is left out of a model on which it has no effect, if it has one on another.
    """

    def __init__(self, method: str | None, model: Any, settings: Mapping[str, object]) -> None:
        several = isinstance(model, (Mapping, *LISTS))
        given = options("model", model) if several else {None: model}
        bases = {name: choose_model(method, each) for name, each in given.items()}
        self.choices: dict[str, dict] = {"model": bases} if several else {}
        self.choices |= {name: options(name, values) for name, values in settings.items()}
        for name, switch in FILTER_OF.items():
            if name in settings and not all(getattr(base, switch, 1) for base in bases.values()):
                self.choices.setdefault(switch, {True: True})
        self.settings = combinations(self.choices)
        idle = set(settings)

        @cache
        def made(chosen: tuple) -> Any:
            """The model for some (name, value) pairs. Those that begin alike share that work."""
            if not chosen or chosen[-1][0] == "model":
                return bases[dict(chosen).get("model")]
            before, (name, shown) = made(chosen[:-1]), chosen[-1]
            if name not in before.tunable:
                return before
            idle.discard(name)
            return before.tuned(**{name: self.choices[name][shown]})

        order = sorted(
            self.choices, key=lambda n: (FIRST.index(n) if n in FIRST else 99, n == "beta")
        )
        pairs = [tuple((name, each[name]) for name in order) for each in self.settings]
        self.models = list(map(made, pairs))
        # Models that differ only in beta have one of these in common.
        self.stems = [made(each[: len(each) - ("beta" in order)]) for each in pairs]
        if idle:
            raise self.models[0].no_such(min(idle))
