"""What a user's mistake raises. `settings` and `outputs` guard models and files."""

from numbers import Integral, Real


class InputError(ValueError):
    """A mistake that the user can mend: one line that names the file, the cause and the remedy."""

    def _render_traceback_(self) -> list[str]:
        """What a notebook shows, in place of a traceback."""
        return [f"{type(self).__name__}: {self}"]


class MissingError(InputError, AttributeError):
    """Asking a model or a track for something that only another method has."""


def check_number(name: str, value: object, low: float, high: float) -> None:
    """Refuse anything but a number from `low` to `high`, and a whole one if `low` is an int."""
    whole = isinstance(low, int)
    if isinstance(value, bool) or not isinstance(value, Integral if whole else Real):
        kind = "a whole number" if whole else "a number"
        raise InputError(f"{name}={value!r:.40} is of the wrong kind; give {kind}")
    if not low <= float(value) <= high:
        raise InputError(f"{name}={value} is out of range; give {low:g} to {high:g}")
