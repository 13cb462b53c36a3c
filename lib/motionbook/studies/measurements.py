"""Figures that are not recognition rates, such as overlaps. They are kept as results are."""

from dataclasses import asdict, dataclass, fields
from pkgutil import resolve_name
from typing import Any

import pandas as pd

from motionbook.benchmark.parallel import one_thread
from motionbook.benchmark.records import RECORDED, provenance, read_record, records_in, write_record
from motionbook.datasets.registry import entry_of
from motionbook.errors import InputError
from motionbook.fingerprint import fingerprint
from motionbook.methods.registry import make_method
from motionbook.storage import cache_dir, digest, is_intact, results_dir, sealed


@dataclass(frozen=True)
class Study:
    """Where a ``function(profile, seed) -> rows`` is, and the sets and methods that it names."""

    function: str
    datasets: tuple[str, ...] = ()
    methods: tuple[str, ...] = ()

    def fingerprint(self, profile: str) -> str:
        """A hash of all the code behind the rows."""
        return digest(
            fingerprint(resolve_name(self.function)),
            *(entry_of(name).fingerprint() for name in self.datasets),
            *(make_method(name, profile).fingerprint() for name in self.methods),
        )


MEASUREMENTS: dict[str, Study] = {
    "rhythm-tempo": Study(
        "motionbook.studies.rhythm_studies:changed_tempo", ("circle-dances",), ("rhythm",)
    ),
    "rhythm-shared-meter": Study(
        "motionbook.studies.rhythm_studies:shared_meter", ("circle-dances",), ("rhythm-audio",)
    ),
    "rhythm-short-clips": Study(
        "motionbook.studies.rhythm_studies:short_clips", ("circle-dances",), ("rhythm-audio",)
    ),
    "feet-finders": Study("motionbook.studies.gait_masks:feet_finders", ("shadow-walks",)),
    "compass": Study("motionbook.studies.gait_masks:compass", ("shadow-walks",)),
    "bus-station": Study("motionbook.studies.gait_masks:bus_station", ("cdnet-bus-station",)),
    "oracles": Study("motionbook.studies.gait_studies:oracles", ("shadow-walks",), ("gei-deskew",)),
    "larger-study": Study(
        "motionbook.studies.gait_studies:larger_study",
        ("shadow-walks",),
        ("gei-tilt", "gei-deskew", "body-gei"),
    ),
}


@dataclass(frozen=True)
class Measurement:
    """The rows of one study at one profile and seed."""

    study: str
    profile: str
    seed: int
    rows: list[dict[str, Any]]
    fingerprint: str
    provenance: dict[str, Any]
    source: str = "fresh"

    @property
    def name(self) -> str:
        return measurement_name(self.study, self.profile, self.seed)

    @property
    def stale(self) -> bool:
        """Whether the code has changed since the rows were measured."""
        return study_of(self.study).fingerprint(self.profile) != self.fingerprint

    def table(self) -> pd.DataFrame:
        """The rows."""
        return pd.DataFrame(self.rows)

    def record(self) -> dict[str, Any]:
        """The measurement as JSON values."""
        return {key: value for key, value in asdict(self).items() if key != "source"}

    @classmethod
    def of(cls, record: dict[str, Any], source: str = "fresh") -> "Measurement":
        """Undo :meth:`record`."""
        return cls(*(record.get(field.name, source) for field in fields(cls)))


def study_of(name: str) -> Study:
    """A study's entry in the registry."""
    if name not in MEASUREMENTS:
        raise InputError(f"no measurement is called {name!r}; try {', '.join(MEASUREMENTS)}")
    return MEASUREMENTS[name]


def measurement_name(study: str, profile: str, seed: int) -> str:
    """The name of a measurement's files."""
    return f"measure_{study}_{profile}_seed{seed}"


def measure(name: str, profile: str, seed: int = 0) -> Measurement:
    """Run a study, or read it from the cache if its code is unchanged."""
    code = study_of(name).fingerprint(profile)
    cached = cache_dir() / "scores" / f"{digest(name, profile, seed, code)}.json"
    if not is_intact(cached):
        with one_thread():
            rows = resolve_name(study_of(name).function)(profile, seed)
        command = f"motionbook run --grid full --only 'measure_{name}_*' --profile {profile}"
        made = Measurement(name, profile, seed, rows, code, provenance(f"{command} --seed {seed}"))
        with sealed(cached) as partial:
            write_record(partial, made.record())
    return Measurement.of(read_record(cached))


def save_measurement(measurement: Measurement) -> None:
    """Write a measurement where the book will find it."""
    write_record(results_dir() / f"{measurement.name}.json", measurement.record())


def recorded_measurements() -> list[Measurement]:
    """The measurements in ``data/results``."""
    return [Measurement.of(record, "recorded") for record in records_in(RECORDED, "rows")]


def load_measurements(name: str, profile: str = "quick") -> pd.DataFrame:
    """A study's rows for every seed, fresh or else recorded, with ``seed`` and ``source`` added."""
    found: dict[int, Measurement] = {}
    for folder, source in ((RECORDED, "recorded"), (results_dir(), "fresh")):
        for record in records_in(folder, "rows"):
            each = Measurement.of(record, source)
            wanted = (each.study, each.profile) == (name, profile)
            if wanted and not (each.seed in found and each.stale):
                found[each.seed] = each
    return pd.DataFrame(
        row | {"seed": each.seed, "source": each.source + ", stale" * each.stale}
        for each in found.values()
        for row in each.rows
    )
