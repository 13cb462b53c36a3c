"""In a notebook, a cell that quotes results ends with a fold-out of the commands that make them."""

import shlex
import sys
import tempfile
from collections.abc import Iterable
from html import escape
from pathlib import Path
from typing import Any

FOLD_OUT = '<details class="commands tex2jax_ignore mathjax_ignore">'

_cited: set[str] = set()


def cite(commands: Iterable[str]) -> None:
    """List these commands under the running cell's output. Outside a notebook it does nothing."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if hasattr(shell, "kernel"):
        _cited.update(commands)
        shell.events.register("post_run_cell", _show_cited)  # type: ignore[union-attr]


def commands_html(commands: Iterable[str], summary: str) -> str:
    """A line that opens to the commands."""
    lines = "".join(f"<code>{escape(command)}</code><br>" for command in commands)
    return f"{FOLD_OUT}<summary>{escape(summary)}</summary>{lines}</details>"


def _show_cited(_: Any) -> None:
    from IPython.display import HTML, display

    if _cited:
        commands = sorted(map(_without_scratch, _cited))
        display(HTML(commands_html(commands, "To get these figures again")))
        _cited.clear()


def _without_scratch(command: str) -> str:
    """A folder that a chapter made for itself is gone when the page is read, so it keeps a name."""
    scratch = tempfile.gettempdir()
    words = shlex.split(command)
    return shlex.join(Path(w).name if Path(w).is_relative_to(scratch) else w for w in words)
