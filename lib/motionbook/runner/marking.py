"""How nbgrader marks a course of ours. The course's ``nbgrader_config.py`` calls :func:`configure`.

Left to itself, nbgrader gives no marks to code that warns or whose kernel dies, and its feedback
shows the hidden tests.
"""

from pathlib import Path
from typing import Any

from nbclient.exceptions import CellTimeoutError, DeadKernelError
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output
from nbgrader import preprocessors as steps
from nbgrader.api import Gradebook
from nbgrader.utils import is_grade, is_locked

from motionbook.runner.solutions import STUBS, tags

Processed = tuple[NotebookNode, dict[str, Any]]


def configure(c: Any, root: Path) -> None:
    """Set nbgrader's configuration `c` for the course in the folder `root`."""
    c.CourseDirectory.root = str(root)
    c.ClearSolutions.code_stub = {"python": STUBS["code"]}
    c.ClearSolutions.text_stub = STUBS["markdown"]
    c.Autograde.sanitize_preprocessors = [
        RestoreCells,
        steps.OverwriteKernelspec,
        steps.CheckCellMetadata,
    ]
    c.Autograde.autograde_preprocessors = [
        RunToTheEnd,
        steps.LimitOutput,
        steps.SaveAutoGrades,
        steps.AssignLatePenalties,
        steps.CheckCellMetadata,
    ]
    c.GenerateFeedback.preprocessors = [
        steps.GetGrades,
        steps.ClearHiddenTests,
        "nbconvert.preprocessors.CSSHTMLHeaderPreprocessor",
    ]


class RestoreCells(steps.NbGraderPreprocessor):
    """Put back the cells that carry marks, whether they were edited, copied or deleted.

    A cell is known by its id too, so a copy from the book is marked as a released one is.
    """

    def preprocess(self, nb: NotebookNode, resources: dict[str, Any]) -> Processed:
        missing = _cells_as_set(**resources["nbgrader"])
        for index, cell in reversed(list(enumerate(nb.cells))):  # of two copies, the last counts
            name = _name(cell) or cell.metadata.get("id") or cell.get("id", "")
            cell.metadata.pop("nbgrader", None)
            if original := missing.pop(name, None):
                if not is_locked(original):
                    original.source = cell.source
                nb.cells[index] = original
        for cell in missing.values():
            if is_grade(cell):
                if not is_locked(cell):  # no longer the stub, so the lecturer is asked to mark it
                    cell.source = "*This cell was deleted. The answer may be in another.*"
                nb.cells.append(cell)
        nb.nbformat_minor = max(nb.nbformat_minor, 5)  # the first with cell ids
        for number, cell in enumerate(nb.cells):
            cell.id = f"cell-{number}"
        return nb, resources


def _cells_as_set(db_url: str, notebook: str, assignment: str, **_: str) -> dict[str, NotebookNode]:
    """The cells that nbgrader noted when it generated the assignment, by name."""
    with Gradebook(db_url) as gradebook:
        noted = gradebook.find_notebook(notebook, assignment)
        points = {each.name: each.max_score for each in [*noted.grade_cells, *noted.task_cells]}
        kinds = {
            kind: {each.name for each in getattr(noted, f"{kind}_cells")}
            for kind in ("grade", "solution", "task")
        }
        cells = {}
        for each in noted.source_cells:
            facts: dict[str, Any] = {kind: each.name in names for kind, names in kinds.items()}
            facts |= {"grade_id": each.name, "locked": each.locked, "schema_version": 3}
            facts |= {"checksum": each.checksum, "cell_type": each.cell_type}
            facts |= {"points": points[each.name]} if each.name in points else {}
            new = new_code_cell if each.cell_type == "code" else new_markdown_cell
            cells[each.name] = new(each.source, metadata={"nbgrader": facts})
        return cells


class RunToTheEnd(steps.Execute):
    """Run a submission. After a cell hangs or kills the kernel, start again without that cell.

    Experiments carry no marks and are slow, so they keep the outputs that the student saw.
    """

    def preprocess(self, nb: NotebookNode, resources: dict[str, Any]) -> Processed:
        self.interrupt_on_timeout, self.shutdown_kernel = False, "immediate"
        self.record_timing = False
        # IPython's own exit() ends the kernel a moment later, when another cell would be blamed.
        self.extra_arguments = [
            "--HistoryManager.hist_file=:memory:",
            "--IPKernelApp.exec_lines=from sys import exit, exit as quit",
        ]
        self.failures: dict[int, str] = {}
        while True:
            self.running: int | None = None
            try:
                return super().preprocess(nb, resources)
            except (CellTimeoutError, DeadKernelError) as error:
                if self.running is None:  # the kernel never started, which is no student's fault
                    raise
                died = isinstance(error, DeadKernelError)
                self._give_up(nb, "crashed Python" if died else f"ran for over {self.timeout} s")

    def _get_timeout(self, cell: NotebookNode | None) -> int | None:
        """Imports are slow on a busy machine, and every mark rests on them."""
        seconds = super()._get_timeout(cell)
        return 5 * seconds if seconds and cell and "setup" in tags(cell) else seconds

    def _give_up(self, nb: NotebookNode, cause: str) -> None:
        """A check's hidden tests would only hang as it did, so they fail with it."""
        name = _name(nb.cells[self.running])
        self.log.warning("Cell %s %s", name or self.running, cause)
        for index, cell in enumerate(nb.cells):
            if index == self.running or (name and _name(cell) == name.replace("-check", "-hidden")):
                self.failures[index] = cause

    def preprocess_cell(
        self, cell: NotebookNode, resources: dict[str, Any], index: int
    ) -> Processed:
        if index in self.failures:
            cell.outputs = [_error(f"Your code {self.failures[index]}.")]
        elif "experiment" not in tags(cell):
            self.running = index
            super().preprocess_cell(cell, resources, index)
            if cell.cell_type == "code" and is_grade(cell):
                cell.outputs = _outputs_to_mark(cell)
        return cell, resources


def _outputs_to_mark(cell: NotebookNode) -> list[NotebookNode]:
    """A warning costs no marks, and of hidden tests only the verdicts are kept."""
    outputs = [each for each in cell.outputs if each.get("name") != "stderr"]
    if not _name(cell).endswith("-hidden"):
        return outputs
    if not any(each.output_type == "execute_result" for each in outputs):
        return [_error("The hidden tests could not run.")]  # with no traceback, which quotes them
    return [each for each in outputs if each.output_type in ("stream", "execute_result")]


def _name(cell: NotebookNode) -> str:
    return cell.metadata.get("nbgrader", {}).get("grade_id", "")


def _error(message: str) -> NotebookNode:
    return new_output("error", ename="NoMarks", evalue=message, traceback=[message])
