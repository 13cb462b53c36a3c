"""Prose and tables that a chapter computes."""

import re
from collections.abc import Mapping
from html import escape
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


def show_table(
    table: Any, caption: str = "", digits: int = 2, links: Mapping[str, str] | None = None
) -> None:
    """Show a data frame, or rows that make one. Cells are text, and wide tables scroll.

    A cell whose text is in `links` becomes a link to that address.
    """
    markup = table_html(table, caption, digits)
    for text, address in (links or {}).items():
        cell = escape(text, quote=False)
        markup = markup.replace(
            f"<td>{cell}</td>", f'<td><a href="{escape(address)}">{cell}</a></td>'
        )
    display(HTML(markup))


def show_html(markup: str) -> None:
    """Show markup whose text has been escaped. No dollar sign in it starts an equation."""
    display(HTML(f'<div class="tex2jax_ignore mathjax_ignore">{markup}</div>'))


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
