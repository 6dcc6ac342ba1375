"""The one exception that a user's mistake raises, and the checks of arguments that raise it."""

from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any

Limits = tuple[float, float]


class InputError(ValueError):
    """A mistake that the user can mend: one line that names the file, the cause and the remedy."""

    def _render_traceback_(self) -> list[str]:
        """What a notebook shows, in place of a traceback."""
        return [f"InputError: {self}"]


def check_number(name: str, value: Any, low: float, high: float) -> None:
    """Refuse anything but a number from `low` to `high`, and a whole one if `low` is an int."""
    whole = isinstance(low, int)
    if isinstance(value, bool) or not isinstance(value, Integral if whole else Real):
        kind = "a whole number" if whole else "a number"
        raise InputError(f"{name}={value!r:.40} is of the wrong kind; give {kind}")
    if not low <= float(value) <= high:
        raise InputError(f"{name}={value} is out of range; give {low:g} to {high:g}")


def check_changes(
    now: Mapping[str, Any], changes: Mapping[str, Any], limits: Mapping[str, Limits]
) -> None:
    """Refuse a change to a model unless the new value is of the kind that it has `now`."""
    for name, value in changes.items():
        if name not in now:
            raise InputError(f"this model has no {name!r}; choose from {', '.join(now)}")
        if name in limits:
            check_number(name, value, *limits[name])
        elif isinstance(now[name], bool) and value not in (True, False):
            raise InputError(f"{name}={value!r:.40} is not a switch; give True or False")
        elif callable(now[name]) and not callable(value):
            raise InputError(f"{name}={value!r:.40} is not a stage; give a function")
