"""The students' copies of the assignments, and a course that nbgrader can mark.

Both come from each assignment's one notebook. ``book/lecturers.md`` says how its cells are tagged.
"""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from textwrap import indent

import nbformat

from motionbook.errors import InputError
from motionbook.runner.downloads import for_jupyter, install_cell, published_folder
from motionbook.runner.solutions import students_copy, tags
from motionbook.support.storage import PROJECT

PAGES = "notebooks/assignments"
ASSIGNMENTS = PROJECT / PAGES

#: The tests are inside a function, so that their names cannot replace a student's own.
_HIDDEN = """\
# Hidden tests run here when your work is marked.
### BEGIN HIDDEN TESTS
def hidden_marks():
    from motionbook.runner.hidden import award

{}

    return award({})


hidden_marks()
### END HIDDEN TESTS"""

_CONFIG = r'''"""nbgrader reads this file when it is run in this folder."""

from pathlib import Path

from motionbook.runner.marking import configure

c = get_config()  # noqa: F821
here = Path(__file__).resolve().parent
configure(c, here)

c.CourseDirectory.course_id = "motionbook"
c.Execute.timeout = 30  # seconds for each cell

# For `nbgrader collect`. On a shared server, name a folder that students can reach.
c.Exchange.root = str(here / "exchange")

# For `nbgrader zip_collect`: files named like STUDENT_1-flow.ipynb.
c.FileNameCollectorPlugin.named_regexp = r".*[/\\](?P<student_id>.+)_(?P<file_id>[^_/\\]+)\.ipynb"
'''


def sources(only: Sequence[str] = ()) -> list[Path]:
    """The assignments' notebooks: all, or those named as ``3-words``, ``3`` or ``words``."""
    every = sorted(ASSIGNMENTS.glob("[!.]*.ipynb"))
    names = {name: p for p in every for name in (p.name, p.stem, *p.stem.split("-", 1))}
    for name in only:
        if name.lower() not in names:
            known = ", ".join(path.stem for path in every)
            raise InputError(f"there is no assignment {name!r}; there are {known}")
    return sorted({names[name.lower()] for name in only}) or every


def standing_alone(
    notebook: nbformat.NotebookNode, repository: str = "", links: str = "."
) -> nbformat.NotebookNode:
    """An assignment for Jupyter or Colab. With no `repository`, its links start from `links`."""
    copy = for_jupyter(notebook, published_folder(repository, PAGES) or links)
    if not any("%pip install" in cell.source for cell in copy.cells):
        copy.cells.insert(1, install_cell(repository))
    return copy


def hand_out(folder: Path, only: Sequence[str] = (), repository: str = "") -> dict[Path, bool]:
    """Write the students' copies. Returns whether each was written: none replaces a file."""
    near = folder.resolve().is_relative_to(PROJECT)
    links = Path(os.path.relpath(ASSIGNMENTS, folder.resolve())).as_posix() if near else "."
    texts = {}
    for source in sources(only):
        copy = standing_alone(students_copy(nbformat.read(source, as_version=4)), repository, links)
        texts[folder / source.name] = nbformat.writes(copy)
    return _write_new(texts)


def write_course(folder: Path, only: Sequence[str] = (), repository: str = "") -> dict[Path, bool]:
    """Write an nbgrader course, with solutions and hidden tests. It replaces no file either."""
    texts = {folder / "nbgrader_config.py": _CONFIG}
    for source in sources(only):
        notebook = nbformat.read(source, as_version=4)
        if not any("solution" in tags(cell) for cell in notebook.cells):
            raise InputError(
                "an installed package holds no solutions: clone the repository, "
                "and run `pip install -e '.[course]'` in the clone"
            )
        marked = for_nbgrader(standing_alone(notebook, repository))
        texts[folder / "source" / source.stem / source.name] = nbformat.writes(marked)
    (folder / "exchange").mkdir(parents=True, exist_ok=True)
    return _write_new(texts)


def for_nbgrader(notebook: nbformat.NotebookNode) -> nbformat.NotebookNode:
    """A copy that says in nbgrader's terms which cells are answers, and which carry marks."""
    copy = nbformat.from_dict(notebook)
    for cell in copy.cells:
        if "solution" in tags(cell):
            _label(cell, cell.metadata.get("marks", 0), solution=True)
        elif "check" in tags(cell):
            _label(cell, 1)
        elif "hidden" in tags(cell):
            tests = re.findall(r"^def (test_\w+)", cell.source, re.MULTILINE)
            cell.source = _HIDDEN.format(indent(cell.source, "    "), ", ".join(tests))
            _label(cell, len(tests))
    return copy


def _label(cell: nbformat.NotebookNode, marks: int, solution: bool = False) -> None:
    facts = {"grade_id": cell.id, "schema_version": 3, "task": False}
    facts |= {"solution": solution, "locked": not solution, "grade": marks > 0}
    cell.metadata["nbgrader"] = facts | ({"points": marks} if marks else {})


def _write_new(texts: dict[Path, str]) -> dict[Path, bool]:
    written = {}
    for path, text in texts.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with path.open("x", encoding="utf-8") as file:
                file.write(text)
            written[path] = True
        except FileExistsError:
            written[path] = False
    return written
