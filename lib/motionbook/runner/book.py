"""Build the book: execute its chapters side by side in a copy, and give that to jupyter-book.

The copy is kept, so that after an edit to one chapter only that chapter runs again.
"""

import filecmp
import logging
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

import nbformat

from motionbook.benchmark.measurements import STUDIES
from motionbook.datasets.registry import DATASETS, files_stamp, is_present
from motionbook.errors import InputError
from motionbook.runner.assignments import ASSIGNMENTS
from motionbook.runner.downloads import install_cell
from motionbook.runner.grid import NOTEBOOKS, THIN, Job, read_grid, runnable
from motionbook.runner.notebooks import execute
from motionbook.runner.pages import (
    MARK,
    check_site,
    command_cell,
    read_page,
    site_config,
    start_source,
    write_pages,
)
from motionbook.runner.run import extract_features, log_file, run_grid, write_table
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

#: These chapters take much the longest, so they start first, and no core is left waiting for them.
FIRST = ("yours",)
#: These chapters report what the others saved, so they run after them.
LAST = ("results", "start")

log = logging.getLogger(__name__)


def build_book(
    profile: str, processes: int | None = None, publish: bool | None = None, repository: str = ""
) -> dict[Path, str]:
    """Run the book's grid and its chapters, and write ``_build/html``. Returns any failures.

    A book with a repository's address is taken as one to `publish`, unless that is False.
    """
    config = book_config(repository)
    url = config["repository"]["url"]
    publish = bool(url) if publish is None else publish
    check_site(build_dir())
    with (
        log_file(build_dir() / "motionbook.log"),
        _only_publishable() if publish else nullcontext(),
    ):
        jobs, chapters = read_grid("book", profile), copy_sources(config, profile)
        pages = page_jobs(jobs)
        if not all(_stamp_of(chapter).exists() for chapter in pages):
            extract_features(runnable(jobs)[0], processes)
        others = [job for job in jobs if job not in pages.values()]
        failures = run_grid(others, results_dir(), processes)
        chapters.sort(key=lambda chapter: chapter.parent.name not in FIRST)
        for last in (False, True):
            wave = [chapter for chapter in chapters if (chapter.parent.name in LAST) == last]
            failures |= _execute_changed(wave, pages, url, profile, processes)
        write_table(results_dir())
        if not failures:
            write_pages(build_dir())
            write_text(build_dir() / "html" / "runtime.txt", "python-3.11\n")  # for Binder
    return failures


def page_jobs(jobs: list[Job]) -> dict[Path, Job]:
    """The first job of each chapter that the grid names. That run is the chapter's page."""
    return {job.notebook: job for job in reversed(jobs) if job.config and job.notebook != THIN}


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
    config = site_config()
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


def copy_sources(config: dict[str, Any], profile: str) -> list[Path]:
    """Bring ``_build/source`` up to date but for its chapters, which are returned."""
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
    return chapters


def _start_afresh_unless_same(
    source: Path, config: dict[str, Any], profile: str, files: list[Path]
) -> None:
    """Any chapter may use any of the library and any data, so a change to those reruns them all."""
    data = _contents(PROJECT.glob("data/**/*.*")), [files_stamp(name) for name in DATASETS]
    url = config["repository"]["url"]
    code = library_fingerprint(), dependencies(), url and install_cell(url).source
    state = digest(code, data, config, profile, files, file_digest(PROJECT / "_toc.yml"))
    if not (source / MARK).exists() or (source / MARK).read_text() != state:
        start_source(source, config, state)


def _contents(files: Iterable[Path]) -> str:
    return digest([(file.name, file_digest(file)) for file in sorted(files)])


def _stamp_of(chapter: Path) -> Path:
    return build_dir() / "source" / chapter.parent.relative_to(PROJECT) / f".{chapter.stem}.done"


def _execute_changed(
    chapters: list[Path],
    jobs: dict[Path, Job],
    repository: str,
    profile: str,
    processes: int | None,
) -> dict[Path, str]:
    """Run the chapters whose own text, or the results that they can read, have changed."""
    source = build_dir() / "source"
    pages = {chapter: source / chapter.relative_to(PROJECT) for chapter in chapters}
    texts = {chapter: file_digest(chapter) for chapter in chapters}
    stamps = {chapter: _stamp_of(chapter) for chapter in chapters}
    results = _contents(results_dir().glob("[!.]*.json"))
    changed = [
        chapter
        for chapter, stamp in stamps.items()
        if not stamp.exists() or stamp.read_text() != digest(texts[chapter], results)
    ]
    log.info("Running %d chapters; %d are unchanged.", len(changed), len(chapters) - len(changed))
    for chapter in changed:
        stamps[chapter].unlink(missing_ok=True)
    tasks = [(each, pages[each], jobs.get(each), profile, repository) for each in changed]
    causes = run_all(_execute, tasks, processes, "chapters")
    failures = {pages[chapter]: cause for chapter, cause in zip(changed, causes) if cause}
    results = _contents(results_dir().glob("[!.]*.json"))  # chapters save results too
    for chapter in (chapter for chapter in chapters if pages[chapter] not in failures):
        write_text(stamps[chapter], digest(texts[chapter], results))
    return failures


def _execute(chapter: Path, target: Path, job: Job | None, profile: str, repository: str) -> str:
    cause = execute(chapter, target, job.parameters if job else {}, MOTIONBOOK_PROFILE=profile)
    if job:
        shutil.copyfile(target, results_dir() / f"{job.name}.ipynb")
        if not (cause or (results_dir() / f"{job.name}.json").exists()):
            cause = "the notebook saved no result"
    notebook = read_page(target)
    command = f"papermill {chapter.relative_to(PROJECT).as_posix()} {chapter.name}"
    notebook.cells.append(
        command_cell(f"MOTIONBOOK_PROFILE={profile} " * (profile != "quick") + command)
    )
    if repository:
        notebook.cells.insert(1, install_cell(repository))
    nbformat.write(notebook, target)
    return cause
