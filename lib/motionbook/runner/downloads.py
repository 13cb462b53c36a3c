"""Notebooks for readers to open in Jupyter, which does not know the book's MyST markup."""

import posixpath
import re
import subprocess
from functools import cache
from urllib.parse import urljoin

import nbformat
import pybtex.database

from motionbook import __version__
from motionbook.support.storage import PROJECT

_ROLE = re.compile(r"\{([\w:]+)\}`([^`]+)`")
_DIRECTIVE = re.compile(
    r"^(?P<fence>`{3,}|:{3,})\{(?P<name>[\w-]+)\}(?P<argument>.*)\n"
    r"(?::[\w-]+:.*\n)*(?P<body>(?s:.*?))^(?P=fence)$",
    re.MULTILINE,
)
_TARGET = re.compile(r"^\(([\w-]+)\)=$", re.MULTILINE)
_LABELLED_EQUATION = re.compile(r"\$\$ +\(([\w:-]+)\)$", re.MULTILINE)
_LINK_TO_A_PAGE = re.compile(
    r"\[(?P<text>[^\[\]]*)\]"
    r"\((?!https?:)(?P<page>[^()\s]+)(?P<suffix>\.ipynb|\.md)(?P<anchor>#[\w-]*|)\)"
)
_INSTALL = """\
import importlib.util

repository = "{}"  # where the book is kept, such as https://github.com/OWNER/NAME
version = "{}"  # the commit or tag that this notebook belongs to
if importlib.util.find_spec("motionbook") is None:  # as on Colab
    assert repository, "motionbook is not installed. Give its repository's address above."
    %pip install --quiet git+{{repository}}@{{version}}"""


def install_cell(repository: str) -> nbformat.NotebookNode:
    """A cell that installs this version where it is missing, as on Colab. Pages do not show it."""
    version = f"v{__version__}"
    if (PROJECT / ".git").exists():
        version = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=PROJECT, text=True)
    source, hidden = _INSTALL.format(repository, version.strip()), {"tags": ["remove-cell"]}
    return nbformat.v4.new_code_cell(source, id="install", metadata=hidden)


def published_folder(repository: str, folder: str) -> str:
    """Where GitHub Pages serves a folder of the repository's book; nothing, with no repository."""
    if not repository:
        return ""
    owner, name = repository.split("/")[-2:]
    host = f"{owner.lower()}.github.io"
    return "https://" + posixpath.join(host, "" if name.lower() == host else name, folder)


def for_jupyter(notebook: nbformat.NotebookNode, links: str = "") -> nbformat.NotebookNode:
    """A copy whose prose, written or computed, is plain Markdown, with figures' captions in it.

    Links to other pages start from `links`: a folder of notebooks, or a published folder.
    """
    copy = nbformat.from_dict(notebook)
    equations = _equations(copy)
    cells = []
    for cell in copy.cells:
        if cell.cell_type == "markdown":
            cell.source = plain_markdown(cell.source, equations, links)
        for data in (output.get("data", {}) for output in cell.get("outputs", [])):
            if "text/markdown" in data:
                data["text/markdown"] = plain_markdown(data["text/markdown"], equations, links)
        if cell.source.strip():
            cells.append(cell)
        if caption := cell.metadata.get("mystnb", {}).get("figure", {}).get("caption"):
            text = plain_markdown(caption, equations, links)
            cells.append(nbformat.v4.new_markdown_cell(text, id=f"{cell.id}-caption"))
    copy.cells = cells
    return copy


def plain_markdown(myst: str, equations: list[str], links: str = "") -> str:
    """MyST as Markdown. `equations` are the notebook's labels, which are numbered in that order."""
    numbers = {label: str(number) for number, label in enumerate(equations, 1)}
    text = _TARGET.sub(r'<a id="\1"></a>', _DIRECTIVE.sub(_directive, myst))
    text = _LABELLED_EQUATION.sub(lambda m: rf"\tag{{{numbers.get(m[1], m[1])}}}$$", text)
    text = _ROLE.sub(lambda m: _role(m[1], m[2], numbers), text)
    return _LINK_TO_A_PAGE.sub(lambda m: _link(m, links), text)


def _link(found: re.Match[str], start: str) -> str:
    text = found["text"] or posixpath.basename(found["page"])
    if not start:
        return f"*{text}*"
    if start.startswith("https://"):
        return f"[{text}]({urljoin(f'{start}/', found['page'])}.html{found['anchor']})"
    return f"[{text}]({posixpath.normpath(posixpath.join(start, found['page']))}{found['suffix']})"


def _directive(found: re.Match[str]) -> str:
    name, argument = found["name"].removesuffix("-start"), found["argument"].strip()
    body = _DIRECTIVE.sub(_directive, found["body"]).strip()
    if name.endswith("-end") or name == "index":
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
        return f"({numbers[content]})" if content in numbers else _elsewhere().get(content, content)
    shown = re.sub(r"\s*<[^<>]+>$", "", content)
    if name in ("term", "ref", "numref", "doc"):
        return shown
    return f"`{shown.rpartition('.')[2] if shown.startswith('~') else shown}`"


def _equations(notebook: nbformat.NotebookNode) -> list[str]:
    prose = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    return _LABELLED_EQUATION.findall(prose)


@cache
def _elsewhere() -> dict[str, str]:
    """How one chapter names each equation of the others."""
    names = {}
    for path in PROJECT.glob("notebooks/[!.]*/*.ipynb"):
        chapter = nbformat.read(path, as_version=4)
        for number, label in enumerate(_equations(chapter), 1):
            title = chapter.cells[0].source.partition("\n")[0].lstrip("# ")
            names[label] = f"({number}) of [{title}](../{path.parent.name}/{path.name})"
    return names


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
