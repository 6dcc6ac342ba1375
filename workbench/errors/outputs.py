"""Writing a file whole or not at all, and never over one that the package did not write."""

import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from workbench.errors import InputError

_OUR_COLUMNS = rb"(,(visit|file|pitch_deg|roll_deg|x|y|size|person|video))*\n"
# For each kind of file: how its name ends, and a pattern for how ours begin.
KINDS = {
    "track": (".csv", rb"frame,time_s,yaw_deg,yaw_raw_deg,confidence" + _OUR_COLUMNS),
    "table of events": (".csv", rb"kind,start_s,end_s,duration_s,\w+,\w+,direction" + _OUR_COLUMNS),
    "model": (".npz", rb"PK.{28}(settings|turn)\.npy"),
    "report": (".html .htm", rb".*default-src 'none'; style-src 'unsafe-inline'; img-src data:"),
    "video": (".mp4 .mov .mkv .webm", rb".{4}ftyp(isom|mp4|qt)|\x1a\x45\xdf\xa3"),
    "notebook": (".ipynb", rb"\s*{"),
    "receipt": (".json", rb""),
}


def is_ours(path: Path, kind: str) -> bool:
    """Whether a file is empty, or begins as the package's files of this kind do."""
    with path.open("rb") as file:
        start = file.read(2048)
    return not start or bool(re.match(KINDS[kind][1], start, re.DOTALL))


def check_output(path: str | Path, kind: str, inputs: Iterable[str | Path | None] = ()) -> None:
    """Refuse, before any work is done, a place where a file of this `kind` must not go.

    The name must suit the kind. A file that is there must be one of ours, and none of `inputs`.
    """
    target, suffixes = Path(path).resolve(), KINDS[kind][0].split()
    with _scratch(path) as trial:
        if target.is_dir():
            raise InputError(f"{path}: this is a folder; name a file in it")
        if target.exists():
            if any(Path(each).exists() and target.samefile(each) for each in inputs if each):
                raise InputError(f"{path}: this is an input; choose another name for the output")
            if not (target.is_file() and is_ours(target, kind)):
                raise InputError(
                    f"{path}: this file is not a {kind} that workbench wrote; choose another name"
                )
            if not os.access(target, os.W_OK):
                raise InputError(f"{path}: this file is read-only; choose another name")
        if Path(path).suffix.lower() not in suffixes:
            raise InputError(f"{path}: not a {kind}'s name; end it with {' or '.join(suffixes)}")
        trial.touch()


@contextmanager
def atomic(path: str | Path, kind: str) -> Iterator[Path]:
    """Yield a scratch path with the same suffix, which replaces `path` if the block succeeds."""
    check_output(path, kind)
    target = Path(path).resolve()
    with _scratch(path) as scratch:
        yield scratch
        with scratch.open("rb+") as file:
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, scratch)
        scratch.replace(target)


@contextmanager
def _scratch(path: str | Path) -> Iterator[Path]:
    """A hidden name beside a path. On Windows, `tempfile` retries for hours if it cannot write."""
    target = Path(path).resolve()
    scratch = target.parent / f".partial-{uuid4().hex[:12]}{target.suffix}"
    try:
        yield scratch
    except OSError as error:
        cause = error.strerror or error
        raise InputError(f"{path}: cannot write here ({cause}); choose another place") from error
    finally:
        with suppress(OSError):
            scratch.unlink()
