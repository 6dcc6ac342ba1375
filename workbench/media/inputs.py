"""What every input must be: a local file, of a size that a laptop can hold."""

import os
from pathlib import Path

from workbench.errors import InputError

MAX_SIDE = 8192
MAX_PIXELS = MAX_SIDE**2
SIZE_LIMIT = f"the limit of {MAX_SIDE}x{MAX_SIDE} pixels"


def local_file(name: str | os.PathLike) -> Path:
    """Return the path of a file that exists, can be read and is not empty."""
    if "://" in str(name):
        raise InputError(f"{name}: only local files are read; download it and give its path")
    path = Path(os.path.expanduser(name))  # noqa: PTH111 (pathlib's raises on "~lock.csv")
    if not os.path.exists(path):  # noqa: PTH110 (pathlib's raises on a name that is too long)
        raise InputError(f"{name}: no such file or folder; check the path")
    if not path.is_file():
        raise InputError(f"{name}: not a regular file; give the path of a file")
    if not os.access(path, os.R_OK):
        raise InputError(f"{name}: permission denied; make the file readable")
    if path.stat().st_size == 0:
        raise InputError(f"{name}: the file is empty; copy or record it again")
    return path


def check_size(name: object, width: int, height: int) -> None:
    """Refuse a frame that has more pixels than the limit."""
    if width * height > MAX_PIXELS:
        raise InputError(f"{name}: {width}x{height} is past {SIZE_LIMIT}; scale it down")
