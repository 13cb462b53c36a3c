"""Data sets by name, as ``data/datasets.toml`` lists them, and users' folders by path."""

import csv
import inspect
import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

from motionbook.datasets.folder import CONDITIONS, check_names, read_folder
from motionbook.datasets.recording import Dataset, Recording
from motionbook.errors import InputError
from motionbook.profiles import check_profile
from motionbook.support.storage import PROJECT, data_dir, digest


@dataclass(frozen=True)
class SetEntry:
    """What is known about a set without reading it."""

    name: str
    kind: str
    summary: str
    credit: str
    terms: str
    page: str = ""
    caveat: str = ""
    protocols: tuple[str, ...] = ()
    publishable: bool = False
    of_people: bool = False  # each class is a person

    def loader(self) -> Callable[..., list[Recording]]:
        """The function ``load(profile, seed, **conditions)`` of the set's module."""
        return import_module(f"motionbook.datasets.{self.name.replace('-', '_')}").load

    def conditions(self) -> dict[str, Any]:
        """What can be varied in the set, with the defaults."""
        parameters = inspect.signature(self.loader()).parameters.values()
        return {p.name: p.default for p in parameters if p.kind is p.KEYWORD_ONLY}

    def manifest(self) -> list[dict[str, str]]:
        """Each file's path, SHA-256 and address; nothing, for a set that cannot be fetched."""
        path = PROJECT / "data" / "manifests" / f"{self.name}.csv"
        return list(csv.DictReader(path.read_text("utf-8").splitlines())) if path.exists() else []

    def how_to_get(self) -> str:
        """What to do when the set is absent."""
        if self.manifest():
            return f"run `motionbook data fetch {self.name}`"
        return f"get it from {self.page} and unpack it into {data_dir() / self.name}"


DATASETS = {
    name: SetEntry(name, **facts | {"protocols": tuple(facts.get("protocols", ()))})
    for name, facts in tomllib.loads((PROJECT / "data/datasets.toml").read_text("utf-8")).items()
}


def entry_of(name: str) -> SetEntry:
    """A set's entry in the registry."""
    if name not in DATASETS:
        raise InputError(f"no data set or folder is called {name!r}; try {', '.join(DATASETS)}")
    return DATASETS[name]


def is_folder(name: str) -> bool:
    """Whether `name` means a user's folder. A set's name wins: write ``./name`` for the folder."""
    return name not in DATASETS and bool(name) and Path(name).expanduser().is_dir()


def is_present(name: str) -> bool:
    """Whether a set can be loaded without fetching anything."""
    return (
        is_folder(name) or entry_of(name).kind == "generated" or any(data_dir().glob(f"{name}/*"))
    )


def files_stamp(name: str) -> str:
    """A hash that changes when a file of a real set is added, removed, renamed or written."""
    files = {path: path.stat() for path in (data_dir() / name).rglob("*") if path.is_file()}
    return digest(sorted((p, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for p, s in files.items()))


def check_conditions(name: str | Path, conditions: dict[str, Any]) -> None:
    """Refuse a condition that the set or folder does not have."""
    is_set = isinstance(name, str) and name in DATASETS
    check_names(name, conditions, DATASETS[str(name)].conditions() if is_set else CONDITIONS)


def load_dataset(name: str | Path, profile: str, seed: int = 0, **conditions: Any) -> Dataset:
    """The recordings of a registered set or of a folder. No frame is read or rendered yet."""
    check_profile(profile)
    check_conditions(name, conditions)
    if isinstance(name, Path) or is_folder(name):
        return read_folder(Path(name).expanduser(), **conditions)
    entry = entry_of(name)
    if not is_present(name):
        raise InputError(f"{name} is not in {data_dir()}; {entry.how_to_get()}")
    recordings = entry.loader()(profile, seed, **conditions)
    return Dataset(name, entry.kind, entry.protocols, recordings, entry.caveat)
