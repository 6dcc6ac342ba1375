"""Running a notebook's cells on this Python, whatever kernels and IPython settings the user has."""

import os
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from jupyter_client import AsyncKernelManager
from jupyter_client.kernelspec import KernelSpecManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, DeadKernelError
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell
from tqdm import tqdm

from workbench.errors import InputError

# The last cell of a notebook that does not say what made it.
CLOSING = "import workbench.plots\nworkbench.plots.report.provenance_of({path!r}, globals())"


class Client(NotebookClient):
    """Shows, beside the count of cells, any percentage that the running cell sends to a widget."""

    bar: tqdm

    def process_message(self, msg: dict[str, Any], cell: NotebookNode, cell_index: int) -> Any:
        if msg["msg_type"] == "comm_msg":
            for value in msg["content"]["data"].get("state", {}).values():
                if isinstance(value, str) and (share := re.search(r"\d+%$", value[-5:])):
                    self.bar.set_postfix_str(f"this cell {share[0]}")
        return super().process_message(msg, cell, cell_index)


def run(
    notebook: NotebookNode, path: Path, folder: Path, env: dict[str, str], own: bool, progress: bool
) -> None:
    """Give the notebook new outputs, by running it in `folder`. Its file, `path`, is not touched.

    In the user's `own` notebook, every failure names its cell.
    """
    look: Any = {"bar_format": "{l_bar}{bar}| {n}/{total} cells [{elapsed}{postfix}]"}
    bar = tqdm(None, path.name, len(notebook.cells), leave=False, disable=not progress, **look)
    with bar, _kernel(notebook, folder, env) as client:
        client.bar = bar

        def execute(index: int) -> None:
            cell = notebook.cells[index]
            first = cell.source.strip().partition("\n")[0]
            place = f"{path.name}, cell {index + 1} ({first[:40]}{'...' * (len(first) > 40)})"
            saved = _panel_settings(cell)
            try:
                client.execute_cell(cell, index)
            except DeadKernelError as error:
                cause = "Python crashed, perhaps for lack of memory; try a shorter clip"
                raise InputError(f"{place}: {cause}" if own else cause) from error
            except CellExecutionError as error:
                if error.ename == "InputError":
                    raise InputError(f"{place}: {error.evalue}" if own else error.evalue) from None
                cause = " ".join(f"{error.ename}: {error.evalue}".split())[:300].rstrip(".:")
                raise InputError(f"{place}: {cause}; mend that cell, and run it again") from None
            if own and saved and saved != _panel_settings(cell):
                warnings.warn(
                    f"{place}: the panel was left at other settings than its code gives; "
                    f"to report on those, call its set({saved}) before it is shown",
                    stacklevel=1,
                )

        for index in range(len(notebook.cells)):
            execute(index)
            bar.set_postfix_str("", refresh=False)
            bar.update()
        if not any("wb-provenance" in data.get("text/html", "") for data in _shown(notebook)):
            hidden = {"jupyter": {"source_hidden": True}}
            notebook.cells.append(new_code_cell(CLOSING.format(path=str(path)), metadata=hidden))
            execute(len(notebook.cells) - 1)


@contextmanager
def _kernel(notebook: NotebookNode, folder: Path, env: dict[str, str]) -> Iterator[Client]:
    kernels = KernelSpecManager(kernel_dirs=[])  # What is left is ipykernel's own "python3".
    manager = AsyncKernelManager(kernel_name="python3", kernel_spec_manager=kernels)
    client = Client(notebook, manager, store_widget_state=False, shutdown_kernel="immediate")
    env = {name: value for name, value in env.items() if name != "MPLBACKEND"}
    posix = os.name == "posix"
    with TemporaryDirectory(dir="/tmp" if posix else None) as scratch:
        if posix:  # Sockets in a private folder, and no open ports. Their paths must be short.
            manager.transport, manager.ip = "ipc", f"{scratch}/kernel"
        # `client.execute` would take Ctrl-C for itself, and end in a traceback.
        with client.setup_kernel(cwd=folder, env=env | {"IPYTHONDIR": scratch}, cleanup_kc=True):
            yield client


def _shown(notebook: NotebookNode) -> list[dict]:
    return [output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])]


def _panel_settings(cell: NotebookNode) -> str:
    """Where the controls stood in the last picture of a panel that this cell shows, if any."""
    pictures = [each.get("metadata", {}).get("image/jpeg", {}) for each in cell.get("outputs", [])]
    return next((about["settings"] for about in pictures[::-1] if "settings" in about), "")
