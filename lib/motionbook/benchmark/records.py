"""Records: results and measurements, with one way to be saved, found and to go stale.

A fresh record is a JSON file of its own in the results folder. The project's own are lists in
``data/results``, with a file for each data set and one for the studies.
"""

import json
import logging
import os
import platform
import re
import subprocess
from abc import ABC, abstractmethod
from collections.abc import Iterable
from datetime import date
from functools import cache, cached_property
from pathlib import Path
from typing import Any, ClassVar, Self

from motionbook import __version__
from motionbook.benchmark.canaries import moved
from motionbook.errors import InputError
from motionbook.support.fingerprint import dependencies
from motionbook.support.storage import PROJECT, results_dir, write_text

FORMAT = 2
RECORDED = PROJECT / "data" / "results"

log = logging.getLogger(__name__)


class Record(ABC):
    """Something measured. Its `source` is ``fresh``, or ``recorded`` if it is the project's own."""

    #: The key that only this kind of record has.
    MARK: ClassVar[str]
    name: str
    #: The revision of each canary that it rests on. A hash, if it is older than the canaries.
    fingerprint: dict[str, int] | str
    provenance: dict[str, Any]
    source: str

    @abstractmethod
    def record(self) -> dict[str, Any]:
        """The record as JSON values."""

    @classmethod
    @abstractmethod
    def of(cls, record: dict[str, Any], source: str = "fresh") -> Self:
        """Undo :meth:`record`."""

    @abstractmethod
    def current_fingerprint(self) -> dict[str, int]:
        """The fingerprint that it would have if it were measured now."""

    @cached_property
    def stale(self) -> bool:
        """Whether the code that it rests on behaves otherwise than when it was made."""
        try:
            known = self.fingerprint
            return isinstance(known, str) or bool(moved(known, self.current_fingerprint()))
        except InputError:  # its method, set or setting is no more
            return True

    @property
    def origin(self) -> str:
        """Where it comes from, in words for a table."""
        return (
            "this build" if self.source == "fresh" else "stored record"
        ) + ", STALE" * self.stale

    def made_now(self) -> Self:
        """The same record, known not to be stale."""
        self.stale = False
        return self

    def save(self, folder: str | Path | None = None) -> None:
        """Write the record where the book will find it."""
        write_record(Path(folder or results_dir()) / f"{self.name}.json", self.record())

    @classmethod
    def fresh(cls, folder: Path | None = None) -> list[Self]:
        """The records that runs have saved. Files of any other kind are passed over."""
        found = []
        for path in sorted((folder or results_dir()).glob("[!.]*_seed*.json")):
            try:
                record = read_record(path)
                found += [cls.of(record)] if cls.MARK in record else []
            except (InputError, KeyError, TypeError):
                log.warning("Passing over %s, which is not a record that can be read.", path)
        return found

    @classmethod
    def recorded(cls) -> list[Self]:
        """The records in ``data/results``."""
        texts = (path.read_bytes() for path in sorted(RECORDED.glob("[!.]*.json")))
        lists = (json.loads(text) for text in texts if f'"{cls.MARK}"'.encode() in text)
        return [cls.of(r, "recorded") for each in lists for r in each if cls.MARK in r]

    @classmethod
    def latest(cls) -> list[Self]:
        """One record of each name: the fresh one, unless only the recorded one is up to date."""
        found = {record.name: record for record in cls.recorded()}
        for record in cls.fresh():
            if record.name not in found or not record.stale:
                found[record.name] = record
        return list(found.values())


def provenance(command: str) -> dict[str, Any]:
    """The command, commit, date, versions and hardware of a run."""
    cpuinfo = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else None
    processor = named[1] if named else platform.processor() or platform.machine()
    return {
        "command": command,
        "commit": commit_of(PROJECT),
        "date": date.today().isoformat(),
        "versions": {"motionbook": __version__} | dependencies(),
        "hardware": f"{processor}, {os.cpu_count()} cores, {platform.system()}",
    }


@cache
def commit_of(checkout: Path) -> str:
    """The commit, with ``-dirty`` if more than records has changed. An installed copy has none."""
    if not (checkout / ".git").exists():
        return ""

    def git(*words: str) -> str:
        done = subprocess.run(["git", *words], cwd=checkout, capture_output=True, text=True)
        return done.stdout.strip()

    edited = git("status", "--porcelain", "--untracked-files=no", "--", ":!data/results")
    return git("describe", "--always", "--exclude=*") + ("-dirty" if edited else "")


def write_record(path: Path, record: dict[str, Any]) -> None:
    """Write one record as a JSON object."""
    write_text(path, f"{_as_text(record)}\n")


def read_record(path: Path) -> dict[str, Any]:
    """Read a record of this or an earlier format."""
    try:
        record = json.loads(Path(path).read_bytes())
        newer = record["format"] > FORMAT
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} is damaged or is not a result") from error
    if newer:
        raise InputError(f"{path} has format {record['format']}, which needs a newer motionbook")
    return _upgraded(record)


def _upgraded(record: dict[str, Any]) -> dict[str, Any]:
    """Format 1 has a hash of source. The canaries' first revisions are how 0.2.0 behaved."""
    version = record.get("provenance", {}).get("versions", {}).get("motionbook")
    return record | {"fingerprint": {}} if (record["format"], version) == (1, "0.2.0") else record


def add_to_records(records: Iterable[dict[str, Any]]) -> None:
    """Put records into ``data/results``, in place of any with their names.

    Each decision's scores and nearest recording are left out: they would be most of the project.
    """
    for record in records:
        path = RECORDED / f"{record.get('dataset', 'studies')}.json"
        listed = {each["name"]: each for each in _read_list(path)}
        listed[record["name"]] = {k: v for k, v in record.items() if k not in ("scores", "nearest")}
        write_text(path, "[" + ", ".join(_as_text(listed[name]) for name in sorted(listed)) + "]\n")


def _read_list(path: Path) -> list[dict[str, Any]]:
    return json.loads(path.read_bytes()) if path.exists() else []


def _as_text(record: dict[str, Any]) -> str:
    """One key a line, which keeps a record's history readable."""
    lines = [
        f"{json.dumps(key)}: {json.dumps(value, ensure_ascii=False)}"
        for key, value in ({"format": FORMAT} | record).items()
    ]
    return "{\n" + ",\n".join(lines) + "\n}"
