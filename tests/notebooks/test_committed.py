import re

import nbformat
import pytest

from tests.notebooks.refresh import ROOT


@pytest.mark.parametrize(
    "path", sorted(ROOT.glob("notebooks/[01]*.ipynb")), ids=lambda path: path.stem
)
def test_a_lesson_reads_well_without_a_kernel(path):
    text = path.read_text(encoding="utf-8")
    assert path.stat().st_size < 1_000_000
    assert "image/jpeg" in text, "run python -m tests.notebooks.refresh"
    assert "vnd.jupyter.widget" not in text, "run python -m tests.notebooks.refresh"


@pytest.mark.parametrize("path", sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda path: path.stem)
def test_links_lead_to_a_lesson_or_a_lab(path):
    given = {notebook.name for notebook in ROOT.glob("notebooks/**/*.ipynb")}
    for cell in nbformat.read(path, as_version=4).cells:
        assert set(re.findall(r"\]\(([\w.]+\.ipynb)\)", cell.source)) <= given
