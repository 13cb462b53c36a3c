"""Take the solutions and hidden tests out of an assignment.

The wheel's build runs this file by itself, so it imports only the standard library.
"""

import copy
import re
from typing import Any, TypeVar

Notebook = TypeVar("Notebook", bound=dict[str, Any])

#: What stands in a solution's place, in each type of cell.
STUBS = {"code": "raise NotImplementedError", "markdown": "*Your answer.*"}
_SOLUTION = re.compile(r"### BEGIN SOLUTION.*?(### END SOLUTION|\Z)", re.DOTALL)


def tags(cell: dict[str, Any]) -> list[str]:
    """A cell's tags, which say what part it plays."""
    return cell["metadata"].get("tags", [])


def students_copy(source: Notebook) -> Notebook:
    """The notebook, less its solutions, its hidden tests and any outputs that a run left."""
    notebook = copy.deepcopy(source)
    notebook["cells"] = [cell for cell in notebook["cells"] if "hidden" not in tags(cell)]
    for cell in notebook["cells"]:
        stub = STUBS.get(cell["cell_type"], "")
        cell["source"], regions = _SOLUTION.subn(stub, "".join(cell["source"]))
        if "solution" in tags(cell):
            cell["source"] = cell["source"] if regions else stub
            cell["metadata"]["tags"] = ["starter"]
        if cell["cell_type"] == "code":
            cell.update(outputs=[], execution_count=None)
    return notebook
