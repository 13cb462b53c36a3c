"""``run`` and ``build``."""

from pathlib import Path
from typing import Annotated

from typer import Exit, Option, echo

from motionbook.cli.options import (
    Jobs,
    Profile,
    Scheduler,
)
from motionbook.errors import InputError
from motionbook.profiles import check_profile, default_profile
from motionbook.support.storage import build_dir, results_dir


def run(
    grid: Annotated[str, Option(help="book, full, or a TOML file of your own.")] = "book",
    profile: Profile = None,
    only: Annotated[str, Option(metavar="GLOB", help="A run's name, set or method.")] = "*",
    seed: Annotated[int | None, Option(help="Replaces the grid's seeds.")] = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    out: Annotated[Path | None, Option(help="By default, _build/results.")] = None,
    record: Annotated[bool, Option("--record", help="Also save to data/results.")] = False,
) -> None:
    """Run every configuration of a grid through papermill."""
    from motionbook.runner.grid import read_grid
    from motionbook.runner.run import log_file, run_grid
    from motionbook.support.parallel import cluster

    chosen = [job for job in read_grid(grid, profile, seed) if job.matches(only)]
    if not chosen:
        raise InputError(f"nothing in the grid {grid!r} matches {only!r}")
    out = (out or results_dir()).absolute()
    with cluster(scheduler), log_file(out / "motionbook.log"):
        failures = run_grid(chosen, out, jobs, record)
    echo(out / "results.csv")
    _fail_on(failures)


def build(
    profile: Profile = None,
    jobs: Jobs = None,
    publish: Annotated[
        bool, Option("--publish", help="Show only sets whose terms allow it.")
    ] = False,
    repository: Annotated[str, Option(metavar="URL", help="For Colab and Binder buttons.")] = "",
) -> None:
    """Run the book's grid, and build the book in _build/html."""
    from motionbook.runner.book import build_book

    _fail_on(build_book(check_profile(profile or default_profile()), jobs, publish, repository))
    echo(build_dir() / "html" / "index.html")


def _fail_on(failures: dict[Path, str]) -> None:
    for notebook, cause in failures.items():
        echo(f"{notebook} failed: {cause}", err=True)
    if failures:
        raise Exit(1)
