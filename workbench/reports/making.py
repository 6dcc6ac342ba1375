"""Choosing a report's notebook, and handing it the command's arguments."""

import json
import os
import warnings
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_output

from workbench import plots, provenance
from workbench.errors import InputError
from workbench.errors.outputs import atomic, check_output
from workbench.evaluation.labelled import labelled_videos
from workbench.media.clips import open_clip
from workbench.media.folders import videos_in
from workbench.media.inputs import local_file
from workbench.media.resources import shipped
from workbench.media.truth import true_yaw
from workbench.reports.page import page_of
from workbench.reports.running import run
from workbench.tracking.methods import frame_model
from workbench.tracking.observing import Point, check_point

Name = str | Path

# The environment variables in which a notebook finds the command's arguments.
ARGUMENTS = {
    "WORKBENCH_CLIP": "INPUT",
    "WORKBENCH_STUDY": "INPUTs",
    "WORKBENCH_LABELS": "--labels",
    "WORKBENCH_MODEL": "--model",
    "WORKBENCH_POINT": "--point",
}


def report(
    inputs: Sequence[Name],
    output: Name,
    *,
    notebook: Name | None = None,
    labels: Name | None = None,
    model: Name | None = None,
    point: Point | None = None,
    progress: bool = False,
) -> None:
    """Write one HTML file: of your own `notebook`, of a clip, of a study, or of the papers' claims.

    A study is several inputs, or a folder of videos.
    """
    if not (inputs or notebook) and (labels or model or point):
        raise InputError("--labels, --model and --point are for a clip's report; name the clip too")
    study = len(inputs) > 1 or any(map(videos_in, inputs))
    usual = "study_report" if study else "clip_report" if inputs else "09_report"
    check_output(output, "report", [*inputs, notebook, labels, model])
    _check_inputs(inputs, study, labels, point)
    check_point(point, frame_model(None, model))
    path = local_file(notebook or shipped("notebooks") / f"{usual}.ipynb").absolute()
    cells = read(path)

    paths = [_absolute(name) for name in inputs]
    given = {
        "WORKBENCH_CLIP": paths[0] if paths and not study else None,
        "WORKBENCH_STUDY": json.dumps(paths) if study else None,
        "WORKBENCH_LABELS": labels and _absolute(labels),
        "WORKBENCH_MODEL": model and _absolute(model),
        "WORKBENCH_POINT": point and json.dumps(list(map(float, point))),
    }
    variables = {name: str(value) for name, value in given.items() if value}
    _check_read(variables, cells, path)
    env = {name: value for name, value in os.environ.items() if name not in ARGUMENTS} | variables
    files = [Path(_absolute(name)) for name in (*inputs, path, labels, model) if name]
    with TemporaryDirectory() as scratch:
        folder = path.parent if notebook else Path(scratch)
        run(cells, path, folder, env, own=bool(notebook), progress=progress)
        if "wb-provenance" not in str([cell.get("outputs") for cell in cells.cells]):
            closing = plots.report.provenance(provenance.inputs(path, role="Notebook"))
            shown = new_output("display_data", {"text/html": closing.data})
            cells.cells.append(new_code_cell(outputs=[shown]))
        private = [folder, *(file.parent for file in files), shipped("notebooks").parent]
        page = page_of(cells, path, private, code=bool(notebook))
    with atomic(output, "report") as file:
        file.write_text(page, encoding="utf-8", errors="replace")


def read(path: Path) -> NotebookNode:
    """A Python notebook, of any version of the format."""
    try:
        with warnings.catch_warnings(action="ignore"):  # of the cells' ids, which it mends
            notebook = nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=4)
        nbformat.validate(notebook, relax_add_props=True)
    except Exception as error:  # JSON, Unicode and nbformat each fail in their own ways
        raise InputError(f"{path}: damaged, or not a notebook; save it from JupyterLab") from error
    language = notebook.metadata.get("kernelspec", {}).get("language", "python")
    if language.lower() != "python":
        raise InputError(f"{path}: it is written in {language}; give a Python notebook")
    return notebook


def _absolute(name: Name) -> str:
    return os.path.abspath(os.path.expanduser(name))  # noqa: PTH100, PTH111 (links keep their names)


def _check_inputs(
    inputs: Sequence[Name], study: bool, labels: Name | None, point: Point | None
) -> None:
    """Find the user's mistakes now, not after a kernel has started."""
    if study and point:
        raise InputError("--point picks a person in one clip, and a study takes all; leave it out")
    if study:
        with warnings.catch_warnings(action="ignore"):  # The page has them.
            labelled_videos(list(inputs), labels)
    elif inputs:
        with open_clip(inputs[0]) as clip:
            if labels:
                true_yaw(clip, labels)
    elif labels:
        local_file(labels)


def _check_read(variables: dict[str, str], notebook: NotebookNode, path: Path) -> None:
    """Refuse an argument that the notebook would never look at."""
    code = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "code")
    for name in variables:
        if name not in code:
            raise InputError(
                f"{path.name} would ignore the {ARGUMENTS[name]}; leave that out, "
                f'or read os.environ["{name}"] in the notebook'
            )
