"""What every input must be: a local file, whole, and of a size that a laptop can hold."""

import os
from pathlib import Path
from typing import BinaryIO

from workbench.errors import InputError

MAX_SIDE = 8192
MAX_PIXELS = MAX_SIDE**2
SIZE_LIMIT = f"the limit of {MAX_SIDE}x{MAX_SIDE} pixels"
VIDEOS = (".mp4", ".mov", ".m4v", ".mkv", ".webm", ".avi", ".wmv", ".mpg", ".ts", ".mts")

# The identifier of the part of a WMV header that states the size of the file.
_ASF_PROPERTIES = bytes.fromhex("a1dcab8c47a9cf118ee400c00c205365")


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


def is_video(path: Path) -> bool:
    """Whether the name is that of a video. Opening one goes by its contents, not by this."""
    return path.suffix.lower() in VIDEOS


def check_size(name: object, width: int, height: int) -> None:
    """Refuse a frame that has more pixels than the limit."""
    if width * height > MAX_PIXELS:
        raise InputError(f"{name}: {width}x{height} is past {SIZE_LIMIT}; scale it down")


def cut_short(path: Path, container: str) -> bool:
    """Whether a video ends before its own structure says that it should.

    FFmpeg plays such a file as far as it goes without a word, so the lengths are checked here.
    `container` is FFmpeg's name for the format.
    """
    size = path.stat().st_size
    with path.open("rb") as file:
        if container == "mpegts":
            return all(size % packet for packet in (188, 192, 204))
        if container == "asf":
            properties = file.read(1 << 16).partition(_ASF_PROPERTIES)[2]
            return int.from_bytes(properties[24:32], "little") > size
        skip = {"mov": _skip_box, "avi": _skip_chunk, "matroska": _skip_element}.get(container)
        while skip and file.tell() < size and (length := skip(file)) is not None:
            if file.tell() + length > size:
                return True
            file.seek(length, os.SEEK_CUR)
    return False


# Each of these reads one header and returns the bytes to the next, or None if it cannot tell.


def _skip_box(file: BinaryIO) -> int | None:
    length, kind = int.from_bytes(file.read(4)), file.read(4)
    if kind not in b"ftyp moov moof mdat free skip wide uuid sidx styp meta".split():
        return None  # Phones append data of their own.
    if length == 1:
        length = int.from_bytes(file.read(8)) - 8
    return length - 8 if length >= 8 else None


def _skip_chunk(file: BinaryIO) -> int | None:
    kind, length = file.read(4), int.from_bytes(file.read(4), "little")
    return length if kind == b"RIFF" and length != 0xFFFFFFFF else None


def _skip_element(file: BinaryIO) -> int | None:
    for _ in ("identifier", "length"):
        first = file.read(1)
        if first == b"\0":
            return None
        width = 9 - int.from_bytes(first).bit_length()
        number = first + file.read(width - 1)
        if len(number) < width:
            return None  # Chrome stops after the first byte of a frame that it never writes.
    unknown = (1 << 7 * width) - 1  # As a browser records: step inside, to the parts.
    length = int.from_bytes(number) & unknown
    return 0 if length == unknown else length
