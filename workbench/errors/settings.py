"""What every model shares: changing its settings with checks, and saving them."""

import json
from dataclasses import dataclass, is_dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np

from workbench.errors import InputError, check_number
from workbench.errors.outputs import atomic

FORMAT = 3  # of a model's file; `tracking.saved` reads it


@dataclass(frozen=True, eq=False)
class Settings:
    """A frozen dataclass of stages and settings."""

    LIMITS: ClassVar[dict[str, tuple[float, float]]] = {}  # of the settings that are numbers
    SWITCHES: ClassVar[dict[str, str]] = {}  # for a setting, the switch that changing it turns on

    @property
    def tunable(self) -> list[str]:
        """The names that `tuned` takes: those that would change this model's answers."""
        return list(vars(self))

    def tuned(self, **changes: Any) -> Self:
        """A copy with other settings or stages. Only what depends on them is fitted again."""
        for name, value in changes.items():
            now = getattr(self, name, None)
            if name in self.LIMITS:
                check_number(name, value, *self.LIMITS[name])
            elif isinstance(now, bool) and value not in (True, False):
                raise InputError(f"{name}={value!r:.40} is not a switch; give True or False")
            elif callable(now) and not callable(value):
                raise InputError(f"{name}={value!r:.40} is not a stage; give a function")
        switches = {self.SWITCHES[name]: True for name in changes if name in self.SWITCHES}
        model = replace(self, **switches | {n: changes[n] for n in changes if n in vars(self)})
        if idle := [name for name in changes if name not in model.tunable]:
            raise model.no_such(idle[0])
        return model.following(changes)

    def no_such(self, name: str) -> InputError:
        """The refusal of a name that is not `tunable`."""
        return InputError(
            f"{name} would have no effect on this model; switch its stage on, "
            f"or choose from {', '.join(self.tunable)}"
        )

    def following(self, changes: dict) -> Self:
        """This model, whose fields have just been changed, with what follows from the changes."""
        return self

    def stored(self) -> dict[str, object]:
        """The fields that `save` writes."""
        return vars(self)

    def save(self, path: str | Path) -> None:
        """Write the model to a .npz file, which holds no code, and so no stage of your own."""
        arrays: dict[str, Any] = {}

        def named(value: Any) -> object:
            if isinstance(value, np.generic):
                return value.item()
            if isinstance(value, np.ndarray):
                arrays[name := f"array{len(arrays)}"] = value
                return {"array": name}
            if isinstance(value, partial):
                return {"stage": value.func, "with": value.keywords}
            if not getattr(value, "__module__", "").startswith("workbench."):
                raise InputError(
                    f"{path}: a model's file holds no code, and {name_of(value)} is your own; "
                    "save the model without it, and put it back with tuned(...)"
                )
            if is_dataclass(value):
                fields = value.stored() if isinstance(value, Settings) else vars(value)
                return {"own": name_of(value), "fields": fields}
            return {"own": name_of(value)}

        text = json.dumps({"format": FORMAT, "model": self}, default=named)
        with atomic(path, "model") as scratch, scratch.open("wb") as file:
            np.savez_compressed(file, settings=text, **arrays)


def name_of(stage: object) -> str:
    """The name of a function, also under `functools.partial`, or of an object's class."""
    return getattr(getattr(stage, "func", stage), "__name__", type(stage).__name__)


def written(value: object) -> str:
    """A setting as short text. A stage is given by its name.

    >>> written([0.30000000001, True, np.mean, partial(np.round, decimals=2)])
    '[0.3, True, mean, round(decimals=2)]'
    """
    if isinstance(value, list | tuple | np.ndarray):
        return f"[{', '.join(map(written, value))}]"
    if isinstance(value, float):
        return f"{value:.4g}"
    if isinstance(value, partial):
        given = ", ".join(f"{name}={written(each)}" for name, each in value.keywords.items())
        return f"{name_of(value)}({given})"
    return str(value) if isinstance(value, str | int | np.generic | None) else name_of(value)
