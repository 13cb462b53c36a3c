"""Build the book: execute its chapters side by side in a copy, and give that to jupyter-book."""

import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

import nbformat
import yaml

from motionbook.benchmark.parallel import run_all
from motionbook.errors import InputError
from motionbook.runner.grid import NOTEBOOKS
from motionbook.runner.notebooks import execute
from motionbook.storage import PROJECT, build_dir, write_text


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
    """Copy the book to ``_build/source`` with its chapters executed. Returns any failures."""
    source = build_dir() / "source"
    shutil.rmtree(source, ignore_errors=True)
    shutil.copytree(PROJECT / "book", source / "book")
    for name in ("_toc.yml", "CHANGELOG.md"):
        shutil.copy(PROJECT / name, source)
    write_text(source / "_config.yml", yaml.safe_dump(config))
    chapters = {
        path: source / path.relative_to(PROJECT) for path in NOTEBOOKS.glob("[!.]*/*.ipynb")
    }
    tasks = [(*paths, profile, config["repository"]["url"]) for paths in sorted(chapters.items())]
    causes = run_all(_execute, tasks, processes, "chapters")
    return {task[1]: cause for task, cause in zip(tasks, causes) if cause}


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


def write_pages() -> bool:
    """Turn ``_build/source`` into ``_build/html``. Returns whether there was no warning."""
    for stale in ("html", ".doctrees", "jupyter_execute"):  # no page of an earlier build survives
        shutil.rmtree(build_dir() / stale, ignore_errors=True)
    command = [sys.executable, "-c", "from jupyter_book.cli.main import main; main()", "build"]
    command += [str(build_dir() / "source"), "--path-output", str(build_dir().parent)]
    done = subprocess.run([*command, "-W", "--keep-going", "-q"], capture_output=True)
    if done.returncode:
        sys.stderr.write((done.stdout + done.stderr).decode(errors="replace"))
    write_text(build_dir() / "html" / "runtime.txt", "python-3.11\n")  # for Binder
    return done.returncode == 0
