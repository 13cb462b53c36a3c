"""The book's own configuration and Sphinx extension, on a book of one page."""

import shutil

import yaml

from motionbook.runner import book
from motionbook.support.storage import PROJECT, write_text


def test_pages_are_written_from_any_folder(tmp_path, monkeypatch):
    source = tmp_path / "_build" / "source"
    shutil.copytree(PROJECT / "book", source / "book")
    write_text(source / "_config.yml", yaml.safe_dump(book.book_config()))
    write_text(source / "_toc.yml", "format: jb-book\nroot: first")
    write_text(source / "first.md", "# A title")
    monkeypatch.setattr(book, "build_dir", lambda: tmp_path / "_build")
    monkeypatch.chdir(tmp_path)
    book.write_pages()
    search = (tmp_path / "_build/html/_static/language_data.js").read_text("utf-8")
    assert (PROJECT / "book/static/scorer.js").read_text("utf-8").strip() in search
