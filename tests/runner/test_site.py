"""The book's own configuration and Sphinx extension, on a book of two pages."""

import shutil

import nbformat
import yaml
from nbformat.v4 import new_markdown_cell, new_notebook

from motionbook.runner.book import book_config
from motionbook.runner.pages import write_pages
from motionbook.support.storage import PROJECT, write_text

CHAPTER = "notebooks/dance/bag-of-words"


def test_pages_are_written_from_any_folder_with_their_questions(tmp_path, monkeypatch):
    source, html = tmp_path / "_build" / "source", tmp_path / "_build" / "html"
    shutil.copytree(PROJECT / "book", source / "book")
    write_text(source / "_config.yml", yaml.safe_dump(book_config()))
    write_text(source / "_toc.yml", f"format: jb-book\nroot: first\nchapters:\n- file: {CHAPTER}")
    write_text(source / "first.md", "# A title")
    chapter = new_notebook(cells=[new_markdown_cell("# Words\n\n## Sorting\n\nBy k-means.")])
    write_text(source / f"{CHAPTER}.ipynb", nbformat.writes(chapter))
    monkeypatch.chdir(tmp_path)
    write_pages(tmp_path / "_build")

    search = (html / "_static/language_data.js").read_text("utf-8")
    assert (PROJECT / "book/static/scorer.js").read_text("utf-8").strip() in search
    assert '"k-means": [[1, "sorting", true]]' in (html / "searchindex.js").read_text("utf-8")
    for file in (f"{CHAPTER}.html", f"_sources/{CHAPTER}.ipynb"):
        assert "What problem does a bag of words solve?" in (html / file).read_text("utf-8")
