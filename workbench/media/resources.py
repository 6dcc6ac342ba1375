"""Where the files that ship with the package are."""

from pathlib import Path


def shipped(name: str) -> Path:
    """Return "notebooks", "data/bundled" or "data/models", in a wheel or in a checkout."""
    package = Path(__file__).parents[1]
    return package / name if (package / name).exists() else package.parent / name
