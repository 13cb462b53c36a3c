"""From executed notebooks to a site, for our book and for a user's."""

import logging
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

import nbformat
import yaml

from motionbook.errors import InputError
from motionbook.support.commands import FOLD_OUT, commands_html
from motionbook.support.outputs import check_writable
from motionbook.support.storage import PROJECT, write_text

MARK = ".motionbook"

log = logging.getLogger(__name__)


def check_site(out: Path) -> None:
    """Refuse to replace a ``source`` or ``html`` of another's: Sphinx uses those names too."""
    for folder in (out / "source", out / "html"):
        ours = (folder / MARK).exists() or any(folder.glob("notebooks/start/introduction.*"))
        if not ours and (folder.is_file() or any(folder.glob("*"))):
            raise InputError(
                f"{folder} was not made by motionbook: move it, or build in another folder"
            )
        check_writable(folder / MARK)


def site_config() -> dict[str, Any]:
    """``_config.yml``, for notebooks that have already run."""
    config = yaml.safe_load((PROJECT / "_config.yml").read_bytes())
    config["execute"]["execute_notebooks"] = "off"
    return config


def start_source(source: Path, config: dict[str, Any], state: str = "") -> None:
    """Empty the folder that jupyter-book will read, mark it as ours, and configure it."""
    _empty(source)
    write_text(source / "_config.yml", yaml.safe_dump(config))
    write_text(source / MARK, state)


def read_page(executed: Path, parameters: bool = False) -> nbformat.NotebookNode:
    """An executed notebook without papermill's notes, which name paths, or its `parameters`."""
    notebook = nbformat.read(executed, as_version=4)
    notebook.metadata.pop("papermill", None)
    for output in (each for cell in notebook.cells for each in cell.get("outputs", [])):
        if "text/html" in output.get("data", {}):
            output.data.pop("text/plain", None)  # never shown, and a repr may name a path
    cells = [cell for cell in notebook.cells if parameters or not is_injected(cell)]
    notebook.cells = [each for cell in cells for each in _with_commands_apart(cell)]
    return notebook


def _with_commands_apart(cell: nbformat.NotebookNode) -> list[nbformat.NotebookNode]:
    """A fold-out of commands becomes a cell, or it would get a copy of the figure's caption."""
    markup = [each.get("data", {}).get("text/html", "") for each in cell.get("outputs", [])]
    places = [place for place, text in enumerate(markup) if text.startswith(FOLD_OUT)]
    if not places or {"remove-cell", "remove-output"} & set(cell.metadata.get("tags", [])):
        return [cell]
    del cell.outputs[places[-1]]
    return [cell, nbformat.v4.new_markdown_cell(markup[places[-1]])]


def is_injected(cell: nbformat.NotebookNode) -> bool:
    """Whether it is the cell in which papermill set the parameters."""
    return "injected-parameters" in cell.metadata.get("tags", [])


def command_cell(command: str) -> nbformat.NotebookNode:
    """For the foot of a page, so that a figure with no command of its own still has one."""
    return nbformat.v4.new_markdown_cell(commands_html([command], "To make this whole page again"))


def write_pages(out: Path, strict: bool = True) -> None:
    """Turn ``source`` into ``html``, both in `out`. If `strict`, a warning is a failure."""
    log.info("Writing the pages with jupyter-book.")
    source, html = out / "source", out / "html"
    command = [sys.executable, "-c", "from jupyter_book.cli.main import main; main()", "build"]
    options = ["-W", "--keep-going", "-q"] if strict else ["-q"]
    done = subprocess.run([*command, source, *options], capture_output=True)
    if done.returncode:
        # Sphinx would not warn again of a page that it has read.
        shutil.rmtree(source / "_build" / ".doctrees", ignore_errors=True)
        log.error("%s", (done.stdout + done.stderr).decode(errors="replace"))
        raise InputError("jupyter-book gave the warnings above")
    _empty(html)  # no page of an earlier build survives
    shutil.copytree(source / "_build" / "html", html, dirs_exist_ok=True)


def _empty(folder: Path) -> None:
    """The mark stays throughout, so that a build that is killed here still knows its folder."""
    write_text(folder / MARK, "")
    for old in folder.iterdir():
        if old.is_dir():
            shutil.rmtree(old)
        elif old.name != MARK:
            old.unlink()
