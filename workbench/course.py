"""Opening the notebooks, and running one into a report."""

import hashlib
import json
import os
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from workbench.errors import InputError
from workbench.media.output import atomic, check_output, make_folder
from workbench.resources import shipped

if TYPE_CHECKING:
    from nbformat import NotebookNode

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

# JupyterLab's look without its scripts, under a policy that lets the page load and run nothing.
_PAGE = """{% extends "lab/index.html.j2" %}
{% block html_head_js %}<meta http-equiv="Content-Security-Policy"
content="default-src 'none'; style-src 'unsafe-inline'; img-src data:; media-src data:">
{% endblock %}
{% block html_head_js_mathjax %}{% endblock %}
{% block html_head_js_mermaidjs %}{% endblock %}
{% block html_head_css %}<style>main { max-width: 64em; margin: auto }</style>{% endblock %}
"""


def copy_notebooks(folder: Path) -> list[str]:
    """Bring `folder` up to date with the course, and return what the user should be told."""
    make_folder(folder)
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


def report(
    source: str | Path | None,
    output: str | Path,
    labels: str | Path | None = None,
    model: str | Path | None = None,
) -> None:
    """Write one HTML file: the report on the papers' claims or, given a `source`, on that clip."""
    import nbformat
    from nbconvert import HTMLExporter

    _check_inputs(source, output, labels, model)
    name = "09_report.ipynb" if source is None else "clip_report.ipynb"
    notebook = nbformat.read(shipped("notebooks") / name, as_version=4)
    given = {"WORKBENCH_CLIP": source, "WORKBENCH_LABELS": labels, "WORKBENCH_MODEL": model}
    env = {key: value for key, value in os.environ.items() if key not in (*given, "MPLBACKEND")}
    _execute(
        notebook, env | {key: str(Path(path).absolute()) for key, path in given.items() if path}
    )
    for cell in notebook.cells:
        for shown in cell.get("outputs", []):
            shown.get("data", {}).pop("application/vnd.jupyter.widget-view+json", None)
    notebook.metadata["title"] = "Report" if source is None else Path(source).name
    exporter = HTMLExporter(
        raw_template=_PAGE,
        exclude_input=True,
        exclude_output_prompt=True,
        exclude_input_prompt=True,
    )
    page, _ = exporter.from_notebook_node(notebook)
    with atomic(output, "report") as scratch:
        scratch.write_text(page, encoding="utf-8", errors="replace")


def _check_inputs(
    source: str | Path | None,
    output: str | Path,
    labels: str | Path | None,
    model: str | Path | None,
) -> None:
    """Find the user's mistakes now, not after a kernel has started."""
    from workbench.media.clips import open_clip
    from workbench.media.truth import true_yaw
    from workbench.yaw.model import YawModel

    if source is None and (labels or model):
        raise InputError("--labels and --model are for the report on a clip; name the clip too")
    check_output(output, "report", [source, labels, model])
    clip = None if source is None else open_clip(source)
    if clip and labels:
        true_yaw(clip, labels)
    if model:
        YawModel.load(model)


def _execute(notebook: "NotebookNode", env: dict[str, str]) -> None:
    """Run a notebook on this Python, whatever kernels and IPython settings the user has."""
    from jupyter_client import AsyncKernelManager
    from jupyter_client.kernelspec import KernelSpecManager
    from nbclient import NotebookClient
    from nbclient.exceptions import CellExecutionError, DeadKernelError

    kernels = KernelSpecManager(kernel_dirs=[])  # What is left is ipykernel's own "python3".
    manager = AsyncKernelManager(kernel_name="python3", kernel_spec_manager=kernels)
    client = NotebookClient(
        notebook, manager, store_widget_state=False, shutdown_kernel="immediate"
    )
    posix = os.name == "posix"
    with TemporaryDirectory(dir="/tmp" if posix else None) as scratch:
        if posix:  # Sockets in a private folder, and no open ports. Their paths must be short.
            manager.transport, manager.ip = "ipc", f"{scratch}/kernel"
        try:
            # `client.execute` would take Ctrl-C for itself, and end in a traceback.
            with client.setup_kernel(
                cwd=scratch, env=env | {"IPYTHONDIR": scratch}, cleanup_kc=True
            ):
                for number, cell in enumerate(notebook.cells):
                    client.execute_cell(cell, number)
        except DeadKernelError as error:
            raise InputError(
                "the report crashed, perhaps for lack of memory; try a shorter clip"
            ) from error
        except CellExecutionError as error:
            if error.ename == "InputError":
                raise InputError(error.evalue) from None
            raise
