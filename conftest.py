"""Makes nbval run each exercise's hidden solution too."""

import ast
import re


def pytest_collection_modifyitems(items):
    """An exercise's check must not pass as the notebook stands, and must pass once solved.

    An exercise is a code cell tagged "exercise" that ends in a call of `check`. Its solution is
    the Python block in the Markdown cell after it.
    """
    for item in items:
        cell = getattr(item, "cell", None)
        if cell and "exercise" in cell.metadata.get("tags", []):
            cells = item.parent.nb.cells
            after = cells[cells.index(cell) + 1].source
            (solution,) = re.findall(r"```python\n(.*?)```", after, re.DOTALL)
            check = ast.unparse(ast.parse(cell.source).body[-1])
            cell.source += f"\nassert {check}.right is None\n{solution}\nassert {check}.right"
