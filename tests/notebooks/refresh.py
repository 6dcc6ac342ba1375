"""Run notebooks again and save their outputs, as they are committed.

python -m tests.notebooks.refresh [NOTEBOOK...]
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from nbclient import NotebookClient

ROOT = Path(__file__).parents[2]
KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}


def refresh(path):
    """Keep each panel's still picture, and drop widgets, timings and standard error."""
    notebook = nbformat.read(path, as_version=4)
    client = NotebookClient(
        notebook, record_timing=False, store_widget_state=False, coalesce_streams=True
    )
    with TemporaryDirectory() as scratch:
        client.execute(cwd=scratch)
    notebook.metadata = {"kernelspec": KERNEL, "language_info": {"name": "python"}}
    for cell in notebook.cells:
        for output in list(cell.get("outputs", [])):
            data = output.get("data", {})
            widget = data.pop("application/vnd.jupyter.widget-view+json", None)
            if output.get("name") == "stderr":
                print(f"{path.name}: dropped from standard error: {output.text}")
            if output.get("name") == "stderr" or (widget and set(data) == {"text/plain"}):
                cell.outputs.remove(output)
    text = nbformat.writes(nbformat.from_dict(notebook)) + "\n"
    for folder in (str(ROOT), scratch):
        text = text.replace(folder, ".")
    path.write_text(text, encoding="utf-8")
    print(f"{path.name}: {path.stat().st_size // 1000} kB")


if __name__ == "__main__":
    for path in map(Path, sys.argv[1:] or sorted(ROOT.glob("notebooks/*.ipynb"))):
        refresh(path)
