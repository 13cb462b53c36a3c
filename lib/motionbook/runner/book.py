"""Build the book: execute its chapters side by side in a copy, and give that to jupyter-book.

The copy is kept, so that after an edit to one chapter only that chapter runs again.
"""

import filecmp
import logging
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

import nbformat
import yaml

from motionbook.benchmark.measurements import STUDIES
from motionbook.datasets.registry import DATASETS, files_stamp, is_present
from motionbook.errors import InputError
from motionbook.runner.assignments import ASSIGNMENTS
from motionbook.runner.grid import NOTEBOOKS, THIN, read_grid
from motionbook.runner.notebooks import execute
from motionbook.runner.run import log_file, run_grid
from motionbook.support.fingerprint import dependencies, library_fingerprint
from motionbook.support.parallel import environment, run_all
from motionbook.support.storage import (
    PROJECT,
    build_dir,
    data_dir,
    digest,
    file_digest,
    results_dir,
    write_text,
)

#: These chapters report what the others saved, so they run after them.
LAST = ("results", "start")
MARK = ".motionbook"

log = logging.getLogger(__name__)


def build_book(
    profile: str, processes: int | None = None, publish: bool = False, repository: str = ""
) -> dict[Path, str]:
    """Run the book's grid and its chapters, and write ``_build/html``. Returns any failures."""
    config = book_config(repository)
    for name in ("source", "html"):
        _check_ours(build_dir() / name)
    with (
        log_file(build_dir() / "motionbook.log"),
        _only_publishable() if publish else nullcontext(),
    ):
        # Each chapter runs once, as its page. The grid's runs go through the thin notebook.
        jobs = [replace(job, notebook=THIN) for job in read_grid("book", profile)]
        failures = run_grid(jobs, results_dir(), processes)
        failures |= execute_chapters(config, profile, processes)
        if not failures:
            write_pages()
    return failures


def _check_ours(folder: Path) -> None:
    """``_build/html`` is also where Sphinx puts anybody's pages."""
    ours = (folder / MARK).exists() or any(folder.glob("notebooks/start/introduction.*"))
    if not ours and (folder.is_file() or any(folder.glob("*"))):
        raise InputError(
            f"{folder} was not made by motionbook: move it, or build in another folder"
        )


@contextmanager
def _only_publishable() -> Iterator[None]:
    """Hide every real set whose terms do not allow its pictures to be published."""
    with tempfile.TemporaryDirectory() as shown:
        for name in (name for name, entry in DATASETS.items() if entry.publishable):
            if is_present(name):
                shutil.copytree(data_dir() / name, Path(shown, name))
        with environment(MOTIONBOOK_DATA=shown, MOTIONBOOK_RESULTS=str(build_dir() / "published")):
            yield


def book_config(repository: str = "") -> dict[str, Any]:
    """``_config.yml`` for chapters that have already run, with launch buttons if it has an address.

    The buttons open the published copies of the notebooks, since those can install the package.
    """
    config = yaml.safe_load((PROJECT / "_config.yml").read_bytes())
    config["execute"]["execute_notebooks"] = "off"
    url = (repository or config["repository"]["url"] or "").strip().rstrip("/").removesuffix(".git")
    if url and not re.fullmatch(r"https://github\.com/[\w.-]+/[\w.-]+", url):
        raise InputError(f"Colab needs an address like https://github.com/OWNER/NAME, not {url!r}")
    if url:
        config["repository"] = {"url": url, "branch": "gh-pages", "path_to_book": "_sources"}
        config["html"] = config.get("html", {}) | {"use_repository_button": True}
        config["launch_buttons"] = {
            "colab_url": "https://colab.research.google.com",
            "binderhub_url": "https://mybinder.org",
            "notebook_interface": "jupyterlab",
        }
    return config


def execute_chapters(
    config: dict[str, Any], profile: str, processes: int | None = None
) -> dict[Path, str]:
    """Bring ``_build/source`` up to date, with its chapters executed. Returns any failures."""
    source, notebooks = build_dir() / "source", sorted(NOTEBOOKS.glob("[!.]*/*.ipynb"))
    chapters = [path for path in notebooks if path.parent not in (ASSIGNMENTS, STUDIES)]
    pages = [path for path in sorted(PROJECT.glob("book/**/[!.]*")) if path.is_file()]
    pages += [path for path in notebooks if path not in chapters]  # shown, and not run
    _start_afresh_unless_same(source, config, profile, [*chapters, *pages])
    for path in [*pages, PROJECT / "_toc.yml", PROJECT / "CHANGELOG.md"]:
        copy = source / path.relative_to(PROJECT)
        if not (copy.exists() and filecmp.cmp(path, copy, shallow=False)):
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, copy)
    failures: dict[Path, str] = {}
    for last in (False, True):
        wave = [chapter for chapter in chapters if (chapter.parent.name in LAST) == last]
        failures |= _execute_changed(wave, config["repository"]["url"], profile, processes)
    return failures


def _start_afresh_unless_same(
    source: Path, config: dict[str, Any], profile: str, files: list[Path]
) -> None:
    """Any chapter may use any of the library and any data, so a change to those reruns them all."""
    data = _contents(PROJECT.glob("data/**/*.*")), [files_stamp(name) for name in DATASETS]
    code = library_fingerprint(), dependencies()
    state = digest(code, data, config, profile, files, file_digest(PROJECT / "_toc.yml"))
    if not (source / MARK).exists() or (source / MARK).read_text() != state:
        shutil.rmtree(source, ignore_errors=True)
        write_text(source / MARK, state)
        write_text(source / "_config.yml", yaml.safe_dump(config))


def _contents(files: Iterable[Path]) -> str:
    return digest([(file.name, file_digest(file)) for file in sorted(files)])


def _execute_changed(
    chapters: list[Path], repository: str, profile: str, processes: int | None
) -> dict[Path, str]:
    """Run the chapters whose own text, or the results that they can read, have changed."""
    source = build_dir() / "source"
    pages = {chapter: source / chapter.relative_to(PROJECT) for chapter in chapters}
    texts = {chapter: file_digest(chapter) for chapter in chapters}
    stamps = {chapter: page.with_name(f".{page.stem}.done") for chapter, page in pages.items()}
    results = _contents(results_dir().glob("[!.]*.json"))
    changed = [
        chapter
        for chapter, stamp in stamps.items()
        if not stamp.exists() or stamp.read_text() != digest(texts[chapter], results)
    ]
    log.info("Running %d chapters; %d are unchanged.", len(changed), len(chapters) - len(changed))
    for chapter in changed:
        stamps[chapter].unlink(missing_ok=True)
    tasks = [(chapter, pages[chapter], profile, repository) for chapter in changed]
    causes = run_all(_execute, tasks, processes, "chapters")
    failures = {pages[chapter]: cause for chapter, cause in zip(changed, causes) if cause}
    results = _contents(results_dir().glob("[!.]*.json"))  # chapters save results too
    for chapter in (chapter for chapter in chapters if pages[chapter] not in failures):
        write_text(stamps[chapter], digest(texts[chapter], results))
    return failures


def _execute(chapter: Path, target: Path, profile: str, repository: str) -> str:
    cause = execute(chapter, target, {}, MOTIONBOOK_PROFILE=profile)
    notebook = nbformat.read(target, as_version=4)
    notebook.metadata.pop("papermill", None)  # it names paths, and readers can download this file
    if repository:
        notebook.cells.insert(1, install_cell(repository))
    nbformat.write(notebook, target)
    return cause


def install_cell(repository: str) -> nbformat.NotebookNode:
    """A cell that installs the package where it is missing, as on Colab. Pages do not show it."""
    source = (
        "import importlib.util\n\n"
        'if importlib.util.find_spec("motionbook") is None:\n'
        f"    %pip install --quiet git+{repository}"
    )
    return nbformat.v4.new_code_cell(source, metadata={"tags": ["remove-cell"]})


def write_pages() -> None:
    """Turn ``_build/source`` into ``_build/html``. A warning counts as a failure."""
    log.info("Writing the pages with jupyter-book.")
    source, html = build_dir() / "source", build_dir() / "html"
    command = [sys.executable, "-c", "from jupyter_book.cli.main import main; main()", "build"]
    done = subprocess.run([*command, source, "-W", "--keep-going", "-q"], capture_output=True)
    if done.returncode:
        # Sphinx would not warn again of a page that it has read.
        shutil.rmtree(source / "_build" / ".doctrees", ignore_errors=True)
        log.error("%s", (done.stdout + done.stderr).decode(errors="replace"))
        raise InputError("jupyter-book gave the warnings above")
    shutil.rmtree(html, ignore_errors=True)  # no page of an earlier build survives
    write_text(html / MARK, "")
    shutil.copytree(source / "_build" / "html", html, dirs_exist_ok=True)
    write_text(html / "runtime.txt", "python-3.11\n")  # for Binder
