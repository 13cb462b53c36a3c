"""The book's Sphinx extension: no solutions, plain downloads, a search of prose, and references.

``_config.yml`` names it, so it also serves a plain ``jupyter-book build``.
"""

import re
from pathlib import Path
from typing import Any

import nbformat
from pybtex.plugin import register_plugin
from pybtex.style.formatting import plain
from sphinx.application import Sphinx
from sphinx.search.en import SearchEnglish

from motionbook.runner.assignments import students_copy
from motionbook.runner.downloads import for_jupyter
from motionbook.support.storage import write_text

ASSIGNMENT_PAGES = "notebooks/assignments/"
_IMPORT = re.compile(r"^(from \S+ import (\([^)]*\)|.*)|import \S+( as \w+)?)$", re.MULTILINE)


class ProseSearch(SearchEnglish):
    """Index no import, and index a symbol by the words that a reader would type."""

    def split(self, input: str) -> list[str]:
        return super().split(re.sub(r"\\chi\^2|χ²", " chi squared ", _IMPORT.sub("", input)))


class ByAuthor(plain.Style):
    """References in the order of their authors, surnames first."""

    default_name_style = "lastfirst"


def hide_solutions(app: Sphinx, page: str, source: list[str]) -> None:
    """Give Sphinx the student's copy, so that neither a page nor the search can hold a solution."""
    if page.startswith(ASSIGNMENT_PAGES):
        source[0] = nbformat.writes(students_copy(nbformat.reads(source[0], as_version=4)))


def copy_no_sources(app: Sphinx) -> None:
    """Sphinx would publish each source as it stands; :func:`write_download` does so instead."""
    app.builder.copysource = False  # type: ignore[attr-defined]


def write_download(app: Sphinx, page: str, template: str, context: dict[str, Any], _: Any) -> None:
    """Write the file that a page's download and launch buttons open."""
    if not context.get("sourcename"):
        return
    source = Path(app.env.doc2path(page))
    text = source.read_text("utf-8")
    if source.suffix == ".ipynb":
        notebook = nbformat.reads(text, as_version=4)
        if page.startswith(ASSIGNMENT_PAGES):
            notebook = students_copy(notebook)
        text = nbformat.writes(for_jupyter(notebook))
    write_text(Path(app.outdir, "_sources", context["sourcename"]), text)


def drop_thebe(app: Sphinx, page: str, template: str, context: dict[str, Any], _: Any) -> None:
    """jupyter-book adds Thebe's scripts though it is off, and one of them twice, which fails."""
    scripts = context["script_files"]
    scripts[:] = [each for each in scripts if "thebe" not in f"{each.filename}{each.attributes}"]


def find_scorer(app: Sphinx) -> None:
    """Sphinx would look for the search's scorer in whatever folder the command was run in."""
    app.config.html_search_scorer = str(Path(app.srcdir, app.config.html_search_scorer))


def setup(app: Sphinx) -> dict[str, bool]:
    """Sphinx calls this."""
    register_plugin("pybtex.style.formatting", "by-author", ByAuthor)
    app.add_search_language(ProseSearch)
    app.connect("builder-inited", copy_no_sources)
    app.connect("builder-inited", find_scorer)
    app.connect("source-read", hide_solutions)
    app.connect("html-page-context", write_download)
    app.connect("html-page-context", drop_thebe)
    return {"parallel_read_safe": True}
