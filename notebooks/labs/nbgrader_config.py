"""nbgrader's settings for the two labs. docs/teaching.md has the commands."""

import nbformat
from nbgrader import preprocessors as steps


def name_of(cell):
    return cell.metadata.get("nbgrader", {}).get("grade_id")


class Mend(steps.NbGraderPreprocessor):
    """Undo a student's copying and deleting of the lab's own cells, so that neither costs marks.

    nbgrader's `DeduplicateIds` leaves metadata that stops the grading of the whole class, and its
    `add_missing_cells` puts back only test cells.
    """

    def preprocess(self, notebook, resources):
        cells, kept = notebook.cells, {name_of(cell): cell for cell in notebook.cells}
        for cell in cells:
            if cell is not kept[name_of(cell)] or not name_of(cell):  # The last copy counts.
                cell.metadata.pop("nbgrader", None)
        path = "release/{assignment}/{notebook}.ipynb".format(**resources["nbgrader"])
        place = len(cells)
        for cell in filter(name_of, nbformat.read(path, as_version=4).cells[::-1]):
            if name_of(cell) in kept:
                place = list(map(name_of, cells)).index(name_of(cell))
            elif not cell.metadata.nbgrader.solution:
                cells.insert(0 if name_of(cell) == "setup" else place, cell)
        return notebook, resources


c = get_config()  # noqa: F821 (nbgrader supplies it)
c.CourseDirectory.course_id = "head-rotation"
c.Execute.timeout = 300  # seconds for a cell; a student's loops over a whole video can be slow
c.Autograde.sanitize_preprocessors = [
    steps.ClearOutput,
    Mend,
    steps.OverwriteKernelspec,
    steps.OverwriteCells,
    steps.CheckCellMetadata,
]
