"""How long the book takes to build from an empty cache, and again after an edit to one chapter."""

import json
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

import motionbook
from motionbook.speed.probe import Row, command_seconds, row
from motionbook.support.storage import PROJECT

EDITED = "notebooks/dance/bag-of-words.ipynb"


def book_speed(folder: Path) -> Iterator[Row]:
    """Build a copy of the project on every core, with an empty cache and no real data."""
    bundle = shutil.ignore_patterns("bundle")
    shutil.copytree(Path(motionbook.__file__).parent, folder / "lib/motionbook", ignore=bundle)
    for name in ("book", "data", "notebooks"):
        shutil.copytree(PROJECT / name, folder / name)
    for name in ("_config.yml", "_toc.yml", "CHANGELOG.md"):
        shutil.copy(PROJECT / name, folder)
    yield row(f"the book from an empty cache, on {os.cpu_count()} cores", _build(folder), "s")
    chapter = json.loads((folder / EDITED).read_bytes())
    chapter["cells"][0]["source"].append(" An edit.")
    (folder / EDITED).write_text(json.dumps(chapter))
    yield row("the book again, after an edit to one chapter", _build(folder), "s")


def _build(folder: Path) -> float:
    variables = {k: v for k, v in os.environ.items() if not k.startswith("MOTIONBOOK_")}
    variables |= {
        "MOTIONBOOK_DATA": str(folder / "none"),
        "MOTIONBOOK_CACHE": str(folder / "cache"),
    }
    variables["PYTHONPATH"] = str(folder / "lib")
    return command_seconds("build", variables=variables)
