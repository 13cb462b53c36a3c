"""The book's Sphinx extension: questions, no solutions, plain downloads, search and references.

``_config.yml`` names it, so it also serves a plain ``jupyter-book build``.
"""

import gc
import posixpath
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import nbformat
from pybtex.backends import plaintext
from pybtex.plugin import register_plugin
from pybtex.style.formatting import plain
from sphinx.application import Sphinx

from motionbook.runner.assignments import PAGES, standing_alone
from motionbook.runner.downloads import for_jupyter, published_folder
from motionbook.runner.indexing import ProseSearch, index_what_is_taught
from motionbook.runner.quizzes import quiz_markdown, read_quiz
from motionbook.runner.solutions import students_copy
from motionbook.support.storage import write_text

_HOW_TO_START = """\
````{{admonition}} How to start
[Install motionbook](../../book/manual/install.md), and then make your own copy and open it:

```console
motionbook assignments my-work --only {name}
jupyter lab
```

Or <a href="../../_sources/{page}.ipynb" download>download the notebook</a>, for Jupyter or Colab.
If your lecturer has handed out a copy, use that. Before you hand it in, restart the kernel, run
every cell and save, and keep the file's name.
````"""


class ByAuthor(plain.Style):
    """References in the order of their authors, surnames first."""

    default_name_style = "lastfirst"


def prepare_page(app: Sphinx, page: str, source: list[str]) -> None:
    """Give Sphinx a chapter with its questions, and an assignment without its solutions.

    So neither a page nor the search can hold a solution.
    """
    if Path(app.env.doc2path(page)).suffix == ".ipynb":
        notebook = _for_readers(app, page, source[0])
        if page.startswith(PAGES):
            how = _HOW_TO_START.format(name=posixpath.basename(page), page=page)
            notebook.cells.insert(1, nbformat.v4.new_markdown_cell(how))
        if _quiz_file(app, page).exists():
            app.env.note_dependency(str(_quiz_file(app, page)))
        source[0] = nbformat.writes(notebook)


def _for_readers(app: Sphinx, page: str, text: str) -> nbformat.NotebookNode:
    notebook = nbformat.reads(text, as_version=4)
    if _quiz_file(app, page).exists():
        questions = quiz_markdown(read_quiz(_quiz_file(app, page)))
        notebook.cells.append(nbformat.v4.new_markdown_cell(questions, id="check-yourself"))
    return students_copy(notebook) if page.startswith(PAGES) else notebook


def _quiz_file(app: Sphinx, page: str) -> Path:
    return Path(app.srcdir, "book", "quizzes", f"{page.removeprefix('notebooks/')}.toml")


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
        notebook = _for_readers(app, page, text)
        repository = app.config.html_theme_options.get("repository_url", "")
        if page.startswith(PAGES):
            notebook = standing_alone(notebook, repository)
        else:
            links = published_folder(repository, posixpath.dirname(page))
            notebook = for_jupyter(notebook, links or ".")
        text = nbformat.writes(notebook)
    write_text(Path(app.outdir, "_sources", context["sourcename"]), text)


def drop_thebe(app: Sphinx, page: str, template: str, context: dict[str, Any], _: Any) -> None:
    """jupyter-book adds Thebe's scripts though it is off, and one of them twice, which fails."""
    scripts = context["script_files"]
    scripts[:] = [each for each in scripts if "thebe" not in f"{each.filename}{each.attributes}"]


def find_scorer(app: Sphinx) -> None:
    """Sphinx would look for the search's scorer in whatever folder the command was run in."""
    app.config.html_search_scorer = str(Path(app.srcdir, app.config.html_search_scorer))


def share_sidebar(
    sidebars: dict[str, str], app: Sphinx, page: str, template: str, context: dict[str, Any], _: Any
) -> None:
    """No page of source code is in the contents, so those of one folder have the same sidebar."""
    key = posixpath.dirname(page) if page.startswith("_modules/") else page

    def shared(caller: Callable[[], str]) -> str:
        if key not in sidebars:
            sidebars[key] = caller()
        return sidebars[key]

    context["shared_sidebar"] = shared


def setup(app: Sphinx) -> dict[str, bool]:
    """Sphinx calls this."""
    register_plugin("pybtex.style.formatting", "by-author", ByAuthor)
    # Otherwise each citation searches every installed package for it.
    register_plugin("pybtex.backends", "plaintext", plaintext.Backend, force=True)
    gc.set_threshold(200_000)  # pages are millions of small objects, and few of them are garbage
    app.add_search_language(ProseSearch)
    app.connect("builder-inited", copy_no_sources)
    app.connect("builder-inited", find_scorer)
    app.connect("source-read", prepare_page)
    app.connect("doctree-resolved", index_what_is_taught)
    app.connect("html-page-context", write_download)
    app.connect("html-page-context", drop_thebe)
    app.connect("html-page-context", partial(share_sidebar, {}), priority=400)  # before the theme
    return {"parallel_read_safe": True}
