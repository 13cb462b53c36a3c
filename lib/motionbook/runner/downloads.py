"""Notebooks for readers to open in Jupyter, which does not know the book's MyST markup."""

import re
from functools import cache

import nbformat
import pybtex.database

from motionbook.support.storage import PROJECT

_ROLE = re.compile(r"\{([\w:]+)\}`([^`]+)`")
_DIRECTIVE = re.compile(
    r"^(?P<fence>`{3,}|:{3,})\{(?P<name>[\w-]+)\}(?P<argument>.*)\n"
    r"(?::[\w-]+:.*\n)*(?P<body>(?s:.*?))^(?P=fence)$",
    re.MULTILINE,
)
_LABELLED_EQUATION = re.compile(r"\$\$ +\(([\w:-]+)\)$", re.MULTILINE)
_LINK_TO_A_PAGE = re.compile(r"\[([^\[\]]*)\]\((?!https?:)([^()\s]+)\.(?:ipynb|md)(?:#[\w-]*)?\)")


def for_jupyter(notebook: nbformat.NotebookNode) -> nbformat.NotebookNode:
    """A copy whose prose, written or computed, is plain Markdown, with figures' captions in it."""
    copy = nbformat.from_dict(notebook)
    prose = "\n".join(cell.source for cell in copy.cells if cell.cell_type == "markdown")
    equations = _LABELLED_EQUATION.findall(prose)
    cells = []
    for cell in copy.cells:
        if cell.cell_type == "markdown":
            cell.source = plain_markdown(cell.source, equations)
        for data in (output.get("data", {}) for output in cell.get("outputs", [])):
            if "text/markdown" in data:
                data["text/markdown"] = plain_markdown(data["text/markdown"], equations)
        if cell.source.strip():
            cells.append(cell)
        if caption := cell.metadata.get("mystnb", {}).get("figure", {}).get("caption"):
            text = plain_markdown(caption, equations)
            cells.append(nbformat.v4.new_markdown_cell(text, id=f"{cell.id}-caption"))
    copy.cells = cells
    return copy


def plain_markdown(myst: str, equations: list[str]) -> str:
    """MyST as Markdown. `equations` are the notebook's labels, which are numbered in that order."""
    numbers = {label: str(number) for number, label in enumerate(equations, 1)}
    text = _DIRECTIVE.sub(_directive, myst)
    text = _LABELLED_EQUATION.sub(lambda m: rf"\tag{{{numbers.get(m[1], m[1])}}}$$", text)
    text = _ROLE.sub(lambda m: _role(m[1], m[2], numbers), text)
    return _LINK_TO_A_PAGE.sub(lambda m: f"*{m[1] or m[2].rpartition('/')[2]}*", text)


def _directive(found: re.Match[str]) -> str:
    name, argument = found["name"].removesuffix("-start"), found["argument"].strip()
    body = _DIRECTIVE.sub(_directive, found["body"]).strip()
    if name.endswith("-end"):
        return ""
    if name == "math":
        return f"$$\n{body}\n$$"
    if name in ("admonition", "dropdown"):
        return f"**{argument}**\n\n{body}"
    remark = "" if name == "solution" else argument  # a solution's argument is a label
    return f"**{name.capitalize()}.** {remark}".strip() + f"\n\n{body}"


def _role(name: str, content: str, numbers: dict[str, str]) -> str:
    if name.startswith("cite"):
        works = [_authors_and_year(key.strip()) for key in content.split(",")]
        if name == "cite:t":
            return ", ".join(f"{authors} ({year})" for authors, year in works)
        return "({})".format("; ".join(f"{authors}, {year}" for authors, year in works))
    if name == "eq":
        return f"({numbers.get(content, content)})"
    shown = re.sub(r"\s*<[^<>]+>$", "", content)
    if name in ("term", "ref", "numref", "doc"):
        return shown
    return f"`{shown.rpartition('.')[2] if shown.startswith('~') else shown}`"


def _authors_and_year(key: str) -> tuple[str, str]:
    entry = _bibliography().entries.get(key)
    if entry is None:  # Sphinx reports it, with its place
        return key, "?"
    names = [" ".join(each.prelast_names + each.last_names) for each in entry.persons["author"]]
    authors = f"{names[0]} et al." if len(names) > 2 else " and ".join(names)
    return re.sub("[{}]", "", authors), entry.fields["year"]


@cache
def _bibliography() -> pybtex.database.BibliographyData:
    return pybtex.database.parse_file(PROJECT / "book" / "references.bib", encoding="utf-8")
