"""Every combination of some settings, and a model for each."""

from collections.abc import Container, Iterator, Mapping
from dataclasses import replace
from itertools import product
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from workbench.errors import InputError
from workbench.evaluation.labelled import numbered
from workbench.rotation.turn import TurnModel
from workbench.tracking import choose_model
from workbench.yaw.model import REMAKING, STAGES, YawModel
from workbench.yaw.stages import written

LISTS = (list, tuple, range, set, np.ndarray, pd.Series, pd.Index, Iterator)
SWITCHES = {"eta": "kalman", "beta": "average"}  # a setting, and the switch of its filter
SHAPING = {*STAGES, *SWITCHES.values(), "filters"}  # these decide which settings a model has
# Settings are applied in these steps, so that models share what is slow to fit or to compute.
STEPS = [
    {"crop", *REMAKING},
    {"regressor", "bases", "seed"},
    {"spread", "ridge"},
]
LAST_STEP = {"angle", "least_confidence"}

Setting = dict[str, Any]  # for each name, one of its values as the table shows it


def options(name: str, given: Any) -> dict[Any, Any]:
    """A setting's values, by what the table shows: a number as it is, and a stage by its name.

    >>> options("eta", [0.1, 0.2]), list(options("filter", np.mean))
    ({0.1: 0.1, 0.2: 0.2}, ['mean'])
    """
    if isinstance(given, Mapping):
        found = dict(given)
    else:
        values = list(given) if isinstance(given, LISTS) else [given]
        values = [value.item() if isinstance(value, np.generic) else value for value in values]
        plain = all(isinstance(value, Real) for value in values)
        found = dict(zip(values if plain else numbered(map(written, values)), values, strict=True))
    if not found:
        raise InputError(f"{name} has no values; give one or more, or leave it out")
    return found


def combinations(choices: Mapping[str, Mapping]) -> list[Setting]:
    """Each way to take one option of each setting. The last setting changes most quickly."""
    return [dict(zip(choices, shown, strict=True)) for shown in product(*choices.values())]


def values_of(choices: Mapping[str, Mapping], setting: Setting, names: Container) -> dict[str, Any]:
    """What some of the names in a setting stand for, as arguments for `tuned`."""
    return {name: choices[name][shown] for name, shown in setting.items() if name in names}


class Grid:
    """`settings` lists every combination of the values given, and `models` has the model of each.

    A model is `model.tuned(**setting)`, with two differences. A sweep of eta or beta switches its
    filter on. A setting is left out of a model on which it has no effect, if it has one on another.
    """

    def __init__(self, method: str | None, model: Any, settings: Mapping[str, Any]) -> None:
        several = isinstance(model, (Mapping, *LISTS))
        given = options("model", model) if several else {None: model}
        self.bases = {name: choose_model(method, each) for name, each in given.items()}
        self.choices: dict[str, dict] = {"model": self.bases} if several else {}
        self.choices |= {name: options(name, values) for name, values in settings.items()}
        for name, switch in SWITCHES.items():
            off = not all(getattr(base, switch, True) for base in self.bases.values())
            if name in settings and off:
                self.choices.setdefault(switch, {True: True})
        self.settings = combinations(self.choices)

        self._takes: dict[tuple, set[str]] = {}  # by the stages and switches
        self._made: dict[tuple, Any] = {}  # models, by the changes made so far
        used = [self._with_effect(setting) for setting in self.settings]
        if idle := set(settings).difference(*used):  # `tuned` refuses these, and says why
            first = self.settings[0]
            self._base(first).tuned(**values_of(self.choices, first, idle | SHAPING))
        self.models = [self._tuned(*pair) for pair in zip(self.settings, used, strict=True)]

    def _base(self, setting: Setting) -> YawModel | TurnModel:
        return self.bases[setting.get("model")]

    def _with_effect(self, setting: Setting) -> set[str]:
        """The names in a setting that its model takes, once its stages are in place."""
        key = tuple(shown for name, shown in setting.items() if name in {"model", *SHAPING})
        if key not in self._takes:
            base = self._base(setting)
            unfitted = replace(base, templates=np.empty(0)) if isinstance(base, YawModel) else base
            stages = values_of(self.choices, setting, SHAPING.intersection(base.tunable))
            self._takes[key] = set(setting).intersection(unfitted.tuned(**stages).tunable)
        return self._takes[key]

    def _tuned(self, setting: Setting, names: set[str]) -> YawModel | TurnModel:
        """A setting's model, with only those `names`, made step by step."""
        model, key = self._base(setting), [setting.get("model")]
        for step in [*STEPS, names.difference(*STEPS, LAST_STEP), LAST_STEP]:
            if changes := values_of(self.choices, setting, step & names):
                key += [(name, setting[name]) for name in changes]
                if tuple(key) not in self._made:
                    self._made[tuple(key)] = model.tuned(**changes)
                model = self._made[tuple(key)]
        return model
