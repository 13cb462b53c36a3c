"""The students' copies of the assignments.

An assignment has one source. In it a cell tagged ``starter`` is followed by one tagged
``solution``, which replaces it when the notebook runs, and then by one tagged ``check``.
"""

from pathlib import Path

import nbformat

from motionbook.runner.downloads import for_jupyter
from motionbook.support.storage import PROJECT

ASSIGNMENTS = PROJECT / "notebooks" / "assignments"


def students_copy(source: nbformat.NotebookNode) -> nbformat.NotebookNode:
    """The notebook, less its solutions and any outputs that a run of them left."""
    from nbconvert.preprocessors import ClearOutputPreprocessor, TagRemovePreprocessor  # slow

    copy = nbformat.from_dict(source)
    for step in (TagRemovePreprocessor(remove_cell_tags={"solution"}), ClearOutputPreprocessor()):
        copy, _ = step.preprocess(copy, {})
    return copy


def hand_out(folder: Path) -> dict[Path, bool]:
    """Write the students' copies. Returns whether each was written: none replaces a file."""
    folder.mkdir(parents=True, exist_ok=True)
    written = {}
    for source in sorted(ASSIGNMENTS.glob("[!.]*.ipynb")):
        copy = for_jupyter(students_copy(nbformat.read(source, as_version=4)))
        target = folder / source.name
        try:
            with target.open("x", encoding="utf-8") as file:
                nbformat.write(copy, file)
            written[target] = True
        except FileExistsError:
            written[target] = False
    return written
