"""A user's grid as a small book: its data, a leaderboard, sweeps, each run, and provenance.

The pages that sum up are the notebooks in ``notebooks/yours/book``.
"""

import logging
import re
import shlex
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import nbformat
import yaml

from motionbook.benchmark.configuration import Configuration
from motionbook.datasets.registry import is_folder
from motionbook.errors import InputError
from motionbook.methods.catalogue import CONTROLS, entry_of
from motionbook.plots.page import plain
from motionbook.plots.results import short_names
from motionbook.runner.downloads import for_jupyter
from motionbook.runner.grid import GRIDS, NOTEBOOKS, THIN, Job, job_of, read_grid, runnable
from motionbook.runner.notebooks import execute
from motionbook.runner.pages import (
    check_site,
    command_cell,
    is_injected,
    read_page,
    site_config,
    start_source,
    write_pages,
)
from motionbook.runner.private import Paths, publishable
from motionbook.runner.run import log_file, run_grid
from motionbook.support.commands import FOLD_OUT, commands_html
from motionbook.support.parallel import run_all
from motionbook.support.storage import PROJECT, write_text

SUMMARIES = ("data", "leaderboard", "sweeps", "provenance")
_FILE_OF_A_METHOD = re.compile(r"(?:^|\+)((?:[A-Za-z]:)?[/\\].*?\.py):")  # in a fused one too

log = logging.getLogger(__name__)


def build_own_book(
    grid: str,
    out: Path,
    profile: str | None = None,
    processes: int | None = None,
    publish: bool = False,
) -> dict[Path, str]:
    """Run a grid into ``out/results``, and write ``out/html``, whatever fails. Returns failures."""
    grid = grid if grid in GRIDS else str(Path(grid).expanduser().absolute())
    jobs = [_with_pictures(job, not publish) for job in read_grid(grid, profile)]
    folders = {Path(name) for job in jobs for name in job.datasets if is_folder(name)}
    for folder in folders:
        if out.resolve().is_relative_to(folder.resolve()):
            raise InputError(
                f"{out} is inside {folder}, and would be read as recordings; move it out"
            )
    check_site(out)
    with log_file(out / "motionbook.log"):
        failures = run_grid(jobs, out / "results", processes)
        here, absent = runnable(jobs)
        if controls := [_with_pictures(job, not publish) for job in _missing_controls(here)]:
            log.info("Adding a control for each set that has none.")
            failures |= run_grid(controls, out / "controls", processes)
        runs = {out / "results" / f"{job.name}.ipynb": job for job in here}
        runs |= {out / "controls" / f"{job.name}.ipynb": job for job in controls}
        words = ["motionbook", "build", "--grid", grid, "--out", str(out)]
        words += (["--profile", profile] if profile else []) + ["--publish"] * publish
        book = _Book(grid, out, runs, words, publish)
        failures |= book.write(failures, absent, processes)
        write_pages(out, strict=False)  # a user's notebook may draw any warning
    return failures


def _with_pictures(job: Job, pictures: bool) -> Job:
    extra = {"pictures": pictures} if job.notebook == THIN else {}
    return replace(job, parameters=job.parameters | extra)


def _missing_controls(jobs: Sequence[Job]) -> list[Job]:
    """A control for each way of scoring a set that the grid has left without one."""

    def scoring(config: Configuration) -> str:
        return repr(
            [config.dataset, config.protocol, config.profile, config.seed, config.conditions]
        )

    configs = [job.config for job in jobs if job.config]
    wanting = {scoring(config): config for config in reversed(configs)}
    for config in configs:
        if config.shuffle or config.method in CONTROLS.values():
            wanting.pop(scoring(config), None)
    controls = []
    for config in wanting.values():
        method = CONTROLS[entry_of(str(config.method)).subject]
        try:
            controls.append(job_of(replace(config, method=method, settings={})))
        except InputError:  # it cannot follow this protocol
            controls.append(job_of(replace(config, shuffle=True)))
    return controls[::-1]


def _is_needless(cell: nbformat.NotebookNode, thin: bool) -> bool:
    """papermill's word of a failure, a caption's copy, and what the head of a thin page says."""
    tags = cell.metadata.get("tags", [])
    repeated = thin and (cell.source.startswith(FOLD_OUT) or "parameters" in tags)
    return repeated or "papermill-error-cell-tag" in tags or cell.id.endswith("-caption")


class _Book:
    """Writes ``out/source``. `runs` has the job of each executed notebook."""

    def __init__(
        self, grid: str, out: Path, runs: dict[Path, Job], words: list[str], publish: bool
    ) -> None:
        self.grid, self.source, self.runs, self.publish = grid, out / "source", runs, publish
        self.configs = [job.config for job in runs.values() if job.config]
        self.pages = {executed: f"runs/{number}" for number, executed in enumerate(runs, 1)}
        self.methods = {config.name: config.make_method().name for config in self.configs}
        self.sets = short_names(config.dataset for config in self.configs)
        self.paths = Paths(Path(grid).absolute().parent, [out, *self._users_files()])
        self.command = shlex.join(map(self._told, words))

    def write(
        self, failures: dict[Path, str], absent: list[str], processes: int | None
    ) -> dict[Path, str]:
        """Write every page. Returns the failures among those that sum up."""
        config = site_config()
        config |= {"title": "Results", "author": "", "repository": {"url": ""}}
        del config["bibtex_bibfiles"]
        config["sphinx"]["config"] |= {"html_show_copyright": False}
        start_source(self.source, config)
        for folder in ("book/static", "book/templates"):
            shutil.copytree(PROJECT / folder, self.source / folder, copy_function=shutil.copyfile)
        for executed, job in self.runs.items():
            self._write_run(executed, job, failures.get(executed, ""))
        tasks = [
            (NOTEBOOKS / "yours/book" / f"{name}.ipynb", self.source / f"{name}.ipynb", parameters)
            for name, parameters in zip(SUMMARIES, self._parameters(failures))
        ]
        causes = run_all(execute, tasks, processes, "pages")
        for _, executed, _ in tasks:
            page = read_page(executed)
            page.cells.append(command_cell(self.command))
            self._save(page, executed, ours=True)
        self._write_contents(failures, absent)
        return {executed: cause for (_, executed, _), cause in zip(tasks, causes) if cause}

    def _parameters(self, failures: dict[Path, str]) -> Iterator[dict[str, Any]]:
        """Those of each of the :data:`SUMMARIES`."""
        scored = [path for path, job in self.runs.items() if job.config and path not in failures]
        saved = {str(path.with_suffix(".json")): f"{self.pages[path]}.html" for path in scored}
        sets = {c.dataset: [c.profile, c.seed, c.conditions] for c in reversed(self.configs)}
        yield {"saved": saved, "sets": dict(reversed(sets.items())), "pictures": not self.publish}
        yield {"saved": saved, "failed": self._failed(failures, ".html")}
        yield {"saved": saved}
        text = "" if self.grid in GRIDS else Path(self.grid).read_text("utf-8-sig")
        yield {"saved": saved, "grid": self._told(text), "command": self.command}

    def _failed(self, failures: dict[Path, str], suffix: str) -> list[list[str]]:
        return [
            [self._title(self.runs[path]), self._told(cause), self.pages[path] + suffix]
            for path, cause in failures.items()
        ]

    def _write_run(self, executed: Path, job: Job, cause: str) -> None:
        """A job's notebook, under a title of its own, its failure if any, and its command."""
        page = for_jupyter(read_page(executed, parameters=True))
        page.cells = [cell for cell in page.cells if not _is_needless(cell, job.notebook == THIN)]
        for cell in page.cells:
            if cell.cell_type == "markdown":
                cell.source = re.sub(r"\A# .*\n*", "", cell.source)
                cell.source = re.sub(r"\\tag\{(.*?)\}\$\$", r"\\quad (\1)$$", cell.source)
            elif is_injected(cell):
                given = self.paths.hide(job.parameters) if self.publish else job.parameters
                cell.source = "\n".join(f"{name} = {value!r}" for name, value in given.items())
                cell.metadata.tags.append("hide-input")
        command = job.config.command() if job.config and job.notebook == THIN else self._rerun(job)
        head = [f"# {'Failed: ' * bool(cause)}{plain(self._title(job))}"]
        head += [f"**This run failed.** {plain(self._told(cause))}"] * bool(cause)
        head.append(
            commands_html([command], "To run this again").replace("<details", "<details open")
        )
        page.cells.insert(0, nbformat.v4.new_markdown_cell("\n\n".join(head)))
        self._save(page, self.source / f"{self.pages[executed]}.ipynb", job.notebook == THIN)

    def _rerun(self, job: Job) -> str:
        run = ["motionbook", "run", "--grid", self.grid, "--only", job.name]
        return shlex.join([*run, "--profile", job.parameters["profile"]])

    def _write_contents(self, failures: dict[Path, str], absent: list[str]) -> None:
        done = len(self.runs) - len(failures)
        parts = [f"# {plain(Path(self.grid).stem)}"]
        parts.append(f"Of {len(self.runs)} runs, controls included, {done} gave a result.")
        parts += [
            f"- **Failed:** [{plain(title)}]({page}): {plain(cause)}"
            for title, cause, page in self._failed(failures, ".ipynb")
        ]
        if absent:
            parts.append(f"Left out, because their data is absent: runs on {', '.join(absent)}.")
        parts += [
            commands_html([self.command], "To make this book again"),
            "```{tableofcontents}\n```",
        ]
        write_text(self.source / "index.md", "\n\n".join(parts) + "\n")
        chapters = {"Summary": SUMMARIES, "Each configuration": self.pages.values()}
        toc = [
            {"caption": caption, "chapters": [{"file": file} for file in files]}
            for caption, files in chapters.items()
            if files
        ]
        contents = {"format": "jb-book", "root": "index", "parts": toc}
        write_text(self.source / "_toc.yml", yaml.safe_dump(contents))

    def _title(self, job: Job) -> str:
        """A run's method and set, and whatever else tells it from the others."""
        if not (config := job.config):
            return f"{job.notebook.stem}, seed {job.parameters['seed']}"
        words = [self.methods[job.name], self.sets[config.dataset]]
        words += [
            f"{name}={value}" for name, value in (config.settings | config.conditions).items()
        ]
        for field in ("protocol", "profile", "seed"):
            if len({getattr(each, field) for each in self.configs}) > 1:
                words.append(f"{field} {getattr(config, field)}")
        return ", ".join(words + ["shuffled"] * config.shuffle)

    def _users_files(self) -> Iterator[Path]:
        for job in self.runs.values():
            yield from [job.notebook, *(Path(name) for name in job.datasets if is_folder(name))]
        for config in self.configs:
            yield from map(Path, _FILE_OF_A_METHOD.findall(str(config.method)))

    def _told(self, text: str) -> str:
        return self.paths.hide_any(text) if self.publish else text

    def _save(self, page: nbformat.NotebookNode, path: Path, ours: bool) -> None:
        write_text(
            path, nbformat.writes(publishable(page, self.paths, ours) if self.publish else page)
        )
