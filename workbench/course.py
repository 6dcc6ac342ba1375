"""Opening the notebooks, and running one into a report."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from workbench.errors import InputError
from workbench.media.output import atomic, check_output, make_folder
from workbench.resources import shipped

if TYPE_CHECKING:
    from nbformat import NotebookNode

FIRST = "00_start.ipynb"

# JupyterLab's look without its scripts, under a policy that lets the page load and run nothing.
_PAGE = """{% extends "lab/index.html.j2" %}
{% block html_head_js %}<meta http-equiv="Content-Security-Policy"
content="default-src 'none'; style-src 'unsafe-inline'; img-src data:; media-src data:">
{% endblock %}
{% block html_head_js_mathjax %}{% endblock %}
{% block html_head_js_mermaidjs %}{% endblock %}
{% block html_head_css %}<style>main { max-width: 64em; margin: auto }</style>{% endblock %}
"""


def copy_notebooks(folder: Path) -> None:
    """Copy whatever `folder` lacks of the course. A file that is there is never touched."""
    source = shipped("notebooks")
    for file in source.glob("*.ipynb"):
        target = folder / (name := file.relative_to(source))
        wanted = file.is_file() and not any(part.startswith((".", "__")) for part in name.parts)
        if wanted and not os.path.lexists(target):
            make_folder(target.parent)
            with atomic(target, "notebook") as scratch:
                scratch.write_bytes(file.read_bytes())


def lab(folder: str | Path, options: tuple[str, ...] = ()) -> None:
    """Copy the notebooks to `folder` and serve them, passing `options` on to JupyterLab."""
    from jupyterlab.labapp import LabApp

    copy_notebooks(Path(folder))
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
    clip = None if source is None else open_clip(source)
    check_output(output, "report", [source, labels, model, *(clip and clip.paths or [])])
    if clip and labels:
        true_yaw(clip, labels)
    if model:
        YawModel.load(model)


def _execute(notebook: "NotebookNode", env: dict[str, str]) -> None:
    """Run a notebook on this Python, whatever kernels and IPython settings the user has."""
    from jupyter_client import AsyncKernelManager
    from jupyter_client.kernelspec import KernelSpecManager
    from nbclient import NotebookClient
    from nbclient.exceptions import CellExecutionError

    kernels = KernelSpecManager(kernel_dirs=[])  # What is left is ipykernel's own "python3".
    manager = AsyncKernelManager(kernel_name="python3", kernel_spec_manager=kernels)
    client = NotebookClient(notebook, manager, store_widget_state=False)
    with TemporaryDirectory() as scratch:
        if os.name == "posix":  # Sockets in a private folder, and no open ports.
            manager.transport, manager.ip = "ipc", f"{scratch}/kernel"
        try:
            client.execute(cwd=scratch, env=env | {"IPYTHONDIR": scratch}, cleanup_kc=True)
        except CellExecutionError as error:
            if error.ename == "InputError":
                raise InputError(error.evalue) from None
            raise
