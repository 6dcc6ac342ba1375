"""Handing out the notebooks, and opening them."""

import hashlib
import json
import os
from itertools import count
from pathlib import Path

from workbench.errors.outputs import atomic
from workbench.media.resources import shipped

FIRST = "00_start.ipynb"

# A copy's metadata holds the digest of the cells that it was given, so that edits can be told.
# Release 0.1.0 stored none, and these are its digests. No later release needs to be listed.
_STAMP = "workbench_cells"
_UNSTAMPED = (
    "966443c99e7b",
    "bcea95066eb2",
    "1ad0074d11da",
    "880073b38a89",
    "b1c4afd0d616",
    "d35aebc77655",
    "ab2721bf4686",
    "440d68fc403f",
    "7e3653dac706",
    "5a05b125f263",
    "c0ba0377e3b6",
)


def copy_notebooks(folder: Path) -> list[str]:
    """Bring `folder` up to date with the course, and return what the user should be told."""
    folder.mkdir(parents=True, exist_ok=True)
    lessons = sorted(shipped("notebooks").glob("*.ipynb"))
    labs = sorted(shipped("notebooks").glob("labs/release/*/*.ipynb"))  # without their solutions
    return list(filter(None, (_copy(notebook, folder) for notebook in lessons + labs)))


def _copy(lesson: Path, folder: Path) -> str:
    """Write a lesson over an older, unedited copy, or else beside the edited ones."""
    notebook = json.loads(lesson.read_bytes())
    current = notebook["metadata"][_STAMP] = _digest(notebook)
    target, news = folder / lesson.name, ""
    for number in count(2):
        if not os.path.lexists(target):
            break
        cells, given = _digests(target)
        if current in (cells, given):
            return ""
        if cells in (given, *_UNSTAMPED) and os.access(target, os.W_OK):
            news = f"{target} is replaced by this release's lesson"
            break
        target = folder / f"{lesson.stem}-{number}.ipynb"
        news = f"{folder / lesson.name} has your edits, and is kept; the new lesson is {target}"
    with atomic(target, "notebook") as scratch:
        scratch.write_text(json.dumps(notebook, indent=1))
    return news


def _digests(path: Path) -> tuple[str, str | None]:
    """The digest of a copy's cells as they are, and as it was given them."""
    try:
        notebook = json.loads(path.read_bytes())
        return _digest(notebook), notebook["metadata"].get(_STAMP)
    except (OSError, ValueError, KeyError, TypeError):
        return "unreadable", None


def _digest(notebook: dict) -> str:
    """Outputs do not count, and nor does the empty cell that Shift-Enter adds at the end."""
    cells = [(cell["cell_type"], "".join(cell["source"])) for cell in notebook["cells"]]
    written = [(kind, text) for kind, text in cells if text.strip()]
    return hashlib.sha256(json.dumps(written).encode()).hexdigest()[:12]


def serve(folder: Path, options: list[str]) -> None:
    """Open JupyterLab on `folder`, passing `options` on to it."""
    from jupyterlab.labapp import LabApp

    os.chdir(folder)
    os.environ["JUPYTER_PREFER_ENV_PATH"] = "1"  # This Python's kernel, not a user's "python3".
    start = [f"--LabApp.default_url=/lab/tree/{FIRST}", "--ServerApp.root_dir=."]
    LabApp.launch_instance([*start, *options])
