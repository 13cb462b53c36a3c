"""``run``, ``build``, ``evaluate`` and ``speed``."""

import json
import tempfile
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, echo

from motionbook.cli.options import (
    AsJson,
    Conditions,
    Jobs,
    MethodName,
    Profile,
    Scheduler,
    Seed,
    Settings,
    assignments,
)
from motionbook.errors import InputError
from motionbook.profiles import check_profile, default_profile
from motionbook.storage import build_dir, results_dir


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
    from motionbook.benchmark.parallel import cluster
    from motionbook.runner.grid import read_grid
    from motionbook.runner.run import run_grid

    chosen = [job for job in read_grid(grid, profile, seed) if job.matches(only)]
    if not chosen:
        raise InputError(f"nothing in the grid {grid!r} matches {only!r}")
    out = (out or results_dir()).absolute()
    with cluster(scheduler):
        failures = run_grid(chosen, out, jobs, record)
    echo(out / "results.csv")
    _fail_on(failures)


def build(
    profile: Profile = None,
    jobs: Jobs = None,
    publish: Annotated[bool, Option("--publish", help="Show no real footage.")] = False,
    repository: Annotated[str, Option(metavar="URL", help="For Colab and Binder buttons.")] = "",
) -> None:
    """Run the book's grid, and build the book in _build/html."""
    from motionbook.benchmark.parallel import environment
    from motionbook.runner.book import book_config, execute_chapters, write_pages
    from motionbook.runner.grid import read_grid
    from motionbook.runner.run import run_grid

    profile, config = check_profile(profile or default_profile()), book_config(repository)
    with tempfile.TemporaryDirectory() as empty:
        hidden = {"MOTIONBOOK_DATA": empty, "MOTIONBOOK_RESULTS": str(build_dir() / "published")}
        with environment(**hidden if publish else {}):
            failures = run_grid(read_grid("book", profile), results_dir(), jobs)
            _fail_on(failures | execute_chapters(config, profile, jobs))
    if not write_pages():
        raise InputError("jupyter-book gave the warnings above")
    echo(build_dir() / "html" / "index.html")


def _fail_on(failures: dict[Path, str]) -> None:
    for notebook, cause in failures.items():
        echo(f"{notebook} failed: {cause}", err=True)
    if failures:
        raise Exit(1)


def evaluate(
    dataset: Annotated[str, Argument(help="A data set's name, or a folder of recordings.")],
    method: MethodName,
    protocol: Annotated[str, Option(help="By default, the set's first.")] = "",
    profile: Profile = None,
    seed: Seed = 0,
    settings: Settings = None,
    conditions: Conditions = None,
    shuffle: Annotated[bool, Option("--shuffle", help="Control: shuffle the labels.")] = False,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Score one method on one data set or folder."""
    from motionbook.benchmark.configuration import Configuration
    from motionbook.benchmark.evaluate import evaluate
    from motionbook.benchmark.parallel import cluster
    from motionbook.datasets.registry import is_folder

    changes = assignments(settings), assignments(conditions)
    profile = profile or default_profile()
    config = Configuration(dataset, method, protocol, profile, seed, *changes, shuffle)
    with cluster(scheduler):
        result = evaluate(config, jobs)
    for name, remark in result.remarks.items():
        echo(f"{name}: {remark}", err=True)
    for name, cause in result.unusable.items():
        echo(f"{name}: {cause} (an error wherever it is tested)", err=True)
    summary = f"{method} on {dataset} ({result.kind}, {result.protocol}): {result}"
    echo(json.dumps(result.record()) if as_json else summary)
    if result.unusable and is_folder(dataset):
        raise Exit(1)


def speed(
    video: Annotated[Path | None, Argument(help="Time trajectories on this clip alone.")] = None,
    frames: Annotated[str, Option(metavar="FIRST-LAST", help="Of the clip, from 1.")] = "",
    size: Annotated[str, Option(metavar="WxH", help="Resize the clip first.")] = "",
    reference: Annotated[str, Option(metavar="PROGRAM", help="A DenseTrack to time too.")] = "",
    only: Annotated[str, Option(help="trajectories, clip, memory, scaling, martin or gait.")] = "",
    record: Annotated[bool, Option("--record", help="Also save to data/results.")] = False,
    as_json: AsJson = False,
) -> None:
    """Measure speed and memory, on one core."""
    from motionbook.studies.speed.suite import measure_clip, measure_speed, record_speed

    if (frames or size) and not video:
        raise InputError("--frames and --size need a clip")
    rows = []
    for row in (
        measure_clip(video, frames, size, reference) if video else measure_speed(only, reference)
    ):
        rows.append(row)
        if not as_json:
            echo(f"{row['measure']:<66}{row['value']:>9.2f} {row['unit']}")
    if as_json:
        echo(json.dumps(rows))
    if record:
        record_speed(rows)
