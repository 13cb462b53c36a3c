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
    grid: Annotated[str, Option(metavar="FILE", help="Make a book of your own grid.")] = "",
    out: Annotated[Path | None, Option(metavar="DIR", help="Where that book goes.")] = None,
    profile: Profile = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    publish: Annotated[
        bool | None,
        Option(
            "--publish/--no-publish",
            help="Show no frame of yours, no path, and no set whose terms forbid it. "
            "--repository implies it.",
        ),
    ] = None,
    repository: Annotated[str, Option(metavar="URL", help="For Colab and Binder buttons.")] = "",
) -> None:
    """Build the book in _build/html or, with --grid and --out, a book of your own results."""
    from motionbook.runner.book import build_book
    from motionbook.runner.own_book import build_own_book
    from motionbook.support.parallel import cluster

    if bool(grid) != bool(out):
        raise InputError("a book of your own needs both --grid FILE and --out DIR")
    if grid and repository:
        raise InputError("--repository is for motionbook's own book; yours has no launch buttons")
    site = out.expanduser().absolute() if out else build_dir()
    with cluster(scheduler):
        if grid:
            failures = build_own_book(grid, site, profile, jobs, bool(publish))
        else:
            failures = build_book(
                check_profile(profile or default_profile()), jobs, publish, repository
            )
    if grid or not failures:
        echo(site / "html" / "index.html")
    _fail_on(failures)


def _fail_on(failures: dict[Path, str]) -> None:
    for notebook, cause in failures.items():
        echo(f"{notebook} failed: {cause}", err=True)
    if failures:
        raise Exit(1)
