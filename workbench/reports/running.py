"""Running a notebook's cells on this Python, whatever kernels and IPython settings the user has."""

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from jupyter_client import AsyncKernelManager
from jupyter_client.kernelspec import KernelSpecManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, DeadKernelError
from nbformat import NotebookNode
from tqdm import tqdm

from workbench.errors import InputError


def run(
    notebook: NotebookNode, path: Path, folder: Path, env: dict[str, str], own: bool, progress: bool
) -> None:
    """Give the notebook new outputs, by running it in `folder`. Its file, `path`, is not touched.

    In the user's `own` notebook, every failure names its cell.
    """
    with _kernel(notebook, folder, env) as client:
        cells = tqdm(notebook.cells, path.name, unit="cell", leave=False, disable=not progress)
        for index, cell in enumerate(cells):
            first = cell.source.strip().partition("\n")[0]
            place = f"{path.name}, cell {index + 1} ({first[:40]}{'...' * (len(first) > 40)})"
            saved = _panel_settings(cell)
            try:
                client.execute_cell(cell, index)
            except DeadKernelError as error:
                cause = "Python crashed, perhaps for lack of memory; try a shorter clip"
                raise InputError(f"{place}: {cause}" if own else cause) from error
            except CellExecutionError as error:
                if error.ename in ("InputError", "MissingError"):
                    raise InputError(f"{place}: {error.evalue}" if own else error.evalue) from None
                cause = " ".join(f"{error.ename}: {error.evalue}".split())[:300].rstrip(".:")
                raise InputError(f"{place}: {cause}; mend that cell, and run it again") from None
            if own and saved and saved != _panel_settings(cell):
                warnings.warn(
                    f"{place}: the panel was left at other settings than its code gives; "
                    f"to report on those, call its set({saved}) before it is shown",
                    stacklevel=1,
                )


@contextmanager
def _kernel(notebook: NotebookNode, folder: Path, env: dict[str, str]) -> Iterator[NotebookClient]:
    kernels = KernelSpecManager(kernel_dirs=[])  # What is left is ipykernel's own "python3".
    manager = AsyncKernelManager(kernel_name="python3", kernel_spec_manager=kernels)
    client = NotebookClient(
        notebook, manager, store_widget_state=False, shutdown_kernel="immediate"
    )
    env = {name: value for name, value in env.items() if name != "MPLBACKEND"}
    posix = os.name == "posix"
    with TemporaryDirectory(dir="/tmp" if posix else None) as scratch:
        if posix:  # Sockets in a private folder, and no open ports. Their paths must be short.
            manager.transport, manager.ip = "ipc", f"{scratch}/kernel"
        # `client.execute` would take Ctrl-C for itself, and end in a traceback.
        with client.setup_kernel(cwd=folder, env=env | {"IPYTHONDIR": scratch}, cleanup_kc=True):
            yield client


def _panel_settings(cell: NotebookNode) -> str:
    """Where the controls stood in the last picture of a panel that this cell shows, if any."""
    pictures = [each.get("metadata", {}).get("image/jpeg", {}) for each in cell.get("outputs", [])]
    return next((about["settings"] for about in pictures[::-1] if "settings" in about), "")
