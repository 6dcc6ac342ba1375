"""Makes nbval check what a reader does not see: each exercise's solution, and a lesson's claims."""

import ast
import re
from pathlib import Path

CLAIMS = Path(__file__).parent / "tests/notebooks/claims"
collect_ignore = [str(CLAIMS)]


def pytest_collection_modifyitems(items):
    cells = [item for item in items if hasattr(item, "cell")]
    for item in cells:
        if "exercise" in item.cell.metadata.get("tags", []):
            add_solution(item.cell, item.parent.nb.cells)
    last_cells = {item.path.stem: item.cell for item in cells}
    for lesson, cell in last_cells.items():
        if (claims := CLAIMS / f"{lesson}.py").exists():
            add_claims(cell, claims)


def add_solution(cell, cells):
    """An exercise's check must not pass as the notebook stands, and must pass once solved.

    The check is the cell's last line. The solution is the Python block in the cell after it.
    """
    after = cells[cells.index(cell) + 1].source
    (solution,) = re.findall(r"```python\n(.*?)```", after, re.DOTALL)
    check = ast.unparse(ast.parse(cell.source).body[-1])
    cell.source += f"\nassert {check}.right is None\n{solution}\nassert {check}.right"


def add_claims(cell, claims):
    """Run a file of assertions after a lesson's last cell, among the lesson's own variables."""
    code = claims.read_text(encoding="utf-8")
    cell.source += f"\nexec(compile({code!r}, {str(claims)!r}, 'exec'))"
