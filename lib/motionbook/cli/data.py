"""``data list``, ``data fetch`` and ``data export``; ``cache`` and ``cache clear``."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Typer, echo

from motionbook.cli.options import Conditions, Jobs, Profile, Seed, assignments
from motionbook.errors import InputError
from motionbook.profiles import default_profile
from motionbook.support.outputs import check_writable
from motionbook.support.storage import CACHE_ROOMS, cache_dir, cached_files, data_dir

data = Typer(help="List, fetch and export data sets.", no_args_is_help=True)
cache = Typer(help="Show the cache's size, or clear it.")


@data.command("list")
def list_sets() -> None:
    """Show every data set, and whether it is here."""
    from motionbook.datasets.registry import DATASETS, is_present

    for name, entry in DATASETS.items():
        state = "present" if is_present(name) else f"absent: {entry.how_to_get()}"
        echo(f"{name} ({entry.kind}; {state})\n    {entry.summary}")


@data.command()
def fetch(names: Annotated[list[str], Argument(metavar="NAME...")]) -> None:
    """Download real data sets, after showing their credit and terms."""
    from motionbook.datasets.registry import entry_of
    from motionbook.datasets.transfer import fetch

    entries = [entry_of(name) for name in names]
    for entry in entries:
        if entry.kind != "generated" and not entry.manifest():
            raise InputError(f"{entry.name} cannot be fetched: {entry.how_to_get()}")
    for entry in entries:
        echo(f"{entry.name}\n    Credit: {entry.credit}\n    Terms: {entry.terms}", err=True)
        if entry.kind == "generated":
            echo("    It is generated on first use, so there is nothing to fetch.", err=True)
        else:
            fetch(entry.manifest(), data_dir() / entry.name)
            echo(data_dir() / entry.name)


@data.command()
def export(
    name: str,
    folder: Annotated[Path, Argument(metavar="DIR", file_okay=False)],
    profile: Profile = None,
    seed: Seed = 0,
    conditions: Conditions = None,
    jobs: Jobs = None,
) -> None:
    """Write a data set as videos in class folders, with labels.csv."""
    from motionbook.datasets.registry import entry_of, load_dataset
    from motionbook.datasets.transfer import export_labels, export_video
    from motionbook.support.parallel import run_all

    profile = profile or default_profile()
    dataset = load_dataset(entry_of(name).name, profile, seed, **assignments(conditions))
    if any(folder.glob("[!.]*")):
        raise InputError(
            f"{folder} is not empty; export into a new folder, so that nothing is lost"
        )
    check_writable(folder / "labels.csv")
    run_all(export_video, [(r, folder.absolute()) for r in dataset.recordings], jobs, "videos")
    export_labels(dataset, folder)
    echo(f"{folder}: {len(dataset.recordings)} recordings")


@cache.callback(invoke_without_command=True)
def show(context: Context) -> None:
    """Show the cache's size."""
    if context.invoked_subcommand is None:
        for room in CACHE_ROOMS:
            size = sum(file.stat().st_size for file in cached_files(room))
            echo(f"{size / 1e6:9.1f} MB  {cache_dir() / room}")


@cache.command()
def clear() -> None:
    """Delete the cache. Data sets, models and results stay."""
    for room in CACHE_ROOMS:
        for file in cached_files(room):
            file.unlink(missing_ok=True)
    echo(f"Cleared {cache_dir()}")
