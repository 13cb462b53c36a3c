"""Grids: TOML files that list what to run. Every list in an entry multiplies it."""

import tomllib
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from fnmatch import fnmatchcase
from itertools import product
from pathlib import Path
from typing import Any

from motionbook.benchmark.configuration import Configuration
from motionbook.benchmark.measurements import STUDIES, measurement_name, study_of
from motionbook.datasets.registry import DATASETS, is_present
from motionbook.errors import InputError
from motionbook.methods.registry import check_seed, located
from motionbook.profiles import check_profile, default_profile
from motionbook.support.storage import PROJECT

GRIDS = {"book": ("book",), "full": ("book", "full")}  # the folders of data/grids that each runs
NOTEBOOKS = PROJECT / "notebooks"
THIN = NOTEBOOKS / "benchmark.ipynb"

_KINDS: dict[str, dict[str, type]] = {
    "run": {"dataset": str, "method": str, "protocol": str, "profile": str, "seed": int}
    | {"shuffle": bool, "settings": dict, "conditions": dict, "notebook": str},
    "measure": {"name": str, "profile": str, "seed": int},
}


@dataclass(frozen=True)
class Job:
    """One run of a notebook, which saves the record called `name`."""

    name: str
    notebook: Path
    parameters: dict[str, Any]
    datasets: tuple[str, ...]
    config: Configuration | None = None

    def matches(self, pattern: str) -> bool:
        """Whether a glob fits the job's name, its notebook's, or its set's or method's."""
        named = [self.parameters.get(key, "") for key in ("dataset", "method")]
        return any(fnmatchcase(name, pattern) for name in [self.name, self.notebook.stem, *named])


def read_grid(grid: str, profile: str | None = None, seed: int | None = None) -> list[Job]:
    """The jobs of ``book``, ``full`` or a TOML file. A `profile` or `seed` replaces the grid's."""
    folders = [PROJECT / "data" / "grids" / folder for folder in GRIDS.get(grid, ())]
    files = [file for folder in folders for file in sorted(folder.glob("[!.]*.toml"))]
    if not files and not Path(grid).is_file():
        raise InputError(f"no grid or file is called {grid!r}; the grids are {', '.join(GRIDS)}")
    forced: dict[str, Any] = {} if profile is None else {"profile": check_profile(profile)}
    forced |= {} if seed is None else {"seed": check_seed(seed)}
    jobs: dict[str, Job] = {}
    for file in files or [Path(grid)]:
        for job in _jobs_in(file, forced):
            if job.name not in jobs or jobs[job.name].notebook == THIN:  # a chapter says more
                jobs[job.name] = job
    if not jobs:
        raise InputError(f"{grid} has no [[run]] or [[measure]] entry with anything in it")
    return list(jobs.values())


def runnable(jobs: Sequence[Job]) -> tuple[list[Job], list[str]]:
    """The jobs whose data is here, and the names of the sets that are not."""
    absent = {name for job in jobs for name in job.datasets if not is_present(name)}
    return [job for job in jobs if absent.isdisjoint(job.datasets)], sorted(absent)


def _jobs_in(file: Path, forced: dict[str, Any]) -> list[Job]:
    try:
        tables = tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise InputError(f"{file} is not UTF-8 text; save it as UTF-8") from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{file}: {error}") from None
    jobs = []
    for kind, entries in tables.items():
        entries = entries if isinstance(entries, list) else [entries]
        if kind not in _KINDS or not all(isinstance(entry, dict) for entry in entries):
            raise InputError(f"{file}: {kind!r} is not a [[run]] or [[measure]] entry")
        for number, entry in enumerate(entries, 1):
            try:
                for values in _multiply(entry):
                    _check(values, _KINDS[kind])
                    make = _run if kind == "run" else _measure
                    jobs.append(
                        make({"profile": default_profile(), "seed": 0} | values | forced, file)
                    )
            except InputError as error:
                raise InputError(f"{file}, [[{kind}]] number {number}: {error}") from None
    return jobs


def _multiply(value: Any) -> list[Any]:
    """Every way to choose one item from each list in a table, at any depth."""
    if isinstance(value, dict):
        return [dict(zip(value, each)) for each in product(*map(_multiply, value.values()))]
    if value == []:
        raise InputError("a list is empty, so nothing would run")
    return value if isinstance(value, list) else [value]


def _check(values: dict[str, Any], kinds: dict[str, type]) -> None:
    words = {str: "text in quotes", int: "a whole number", bool: "true or false", dict: "a table"}
    for key, value in values.items():
        if key not in kinds:
            raise InputError(f"there is no key {key!r}; the keys are {', '.join(kinds)}")
        if type(value) is not kinds[key]:
            raise InputError(f"{key} must be {words[kinds[key]]}, not {value!r}")
    for key in sorted(kinds.keys() & {"dataset", "method", "name"} - values.keys()):
        raise InputError(f"{key} is missing")


def _run(values: dict[str, Any], file: Path) -> Job:
    """Folders, and the files of methods and notebooks, are looked for beside the grid's file."""
    chapter = values.pop("notebook", "benchmark")
    notebook = (
        file.parent / chapter if chapter.endswith(".ipynb") else NOTEBOOKS / f"{chapter}.ipynb"
    )
    if not notebook.is_file():
        raise InputError(f"there is no notebook {notebook}")
    folder = file.parent / Path(values["dataset"]).expanduser()
    if values["dataset"] and values["dataset"] not in DATASETS and folder.is_dir():
        values["dataset"] = folder
    values["method"] = located(values["method"], file.parent)
    return job_of(Configuration(**values), notebook)


def job_of(config: Configuration, notebook: Path = THIN) -> Job:
    """The run of a configuration through a notebook."""
    parameters = asdict(config)
    if notebook != THIN and parameters.pop("shuffle"):
        raise InputError("a chapter does not shuffle labels; leave out `notebook` for that control")
    for key in () if notebook.is_relative_to(NOTEBOOKS) else ("settings", "conditions"):
        if not parameters[key]:  # a user's notebook need not know of them
            del parameters[key]
    return Job(config.name, notebook, parameters, (config.dataset,), config)


def _measure(values: dict[str, Any], file: Path) -> Job:
    name, profile, seed = (
        values["name"],
        check_profile(values["profile"]),
        check_seed(values["seed"]),
    )
    parameters, study = {"profile": profile, "seed": seed}, study_of(name)
    title, notebook = measurement_name(name, profile, seed), STUDIES / f"{name}.ipynb"
    return Job(title, notebook, parameters, tuple(study.datasets))
