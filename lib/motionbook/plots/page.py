"""Prose and tables that a chapter computes."""

import re
from typing import Any

from IPython.display import HTML, Markdown, display

from motionbook.datasets.registry import entry_of, is_present
from motionbook.support.tables import table_html


def say(markdown: str) -> None:
    """Show a paragraph. Pass any name or label that a user chose through :func:`plain`."""
    display(Markdown(markdown))


def plain(text: object) -> str:
    """Text that Markdown shows as it stands: no tag, link, emphasis or mathematics."""
    return re.sub(r"[^\w ,-]|_", lambda match: f"&#{ord(match[0])};", str(text))


def show_table(table: Any, caption: str = "", digits: int = 2) -> None:
    """Show a data frame, or rows that make one. Cells are text, and wide tables scroll."""
    display(HTML(table_html(table, caption, digits)))


def absent(name: str, what: str) -> bool:
    """Whether a real set is missing. If so, say `what` would be here, and how to get it."""
    if is_present(name):
        return False
    entry = entry_of(name)
    fetch = f"Run `motionbook data fetch {name}`"
    own = f"Unpack your own copy from <{entry.page}> where `motionbook data list` says"
    how = fetch if entry.manifest() else own
    say(f"*With `{name}`, you would see {what} here.* {how}, and build again.")
    return True
