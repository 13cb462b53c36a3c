"""Figures that are not recognition rates, such as overlaps. They are kept as results are."""

from dataclasses import dataclass, fields
from pkgutil import resolve_name
from typing import Any, Self

import pandas as pd

from motionbook.benchmark.records import Record, provenance, read_record, write_record
from motionbook.datasets.registry import entry_of, files_stamp
from motionbook.errors import InputError
from motionbook.methods.registry import make_method
from motionbook.support.fingerprint import dependencies, fingerprint
from motionbook.support.parallel import one_thread
from motionbook.support.storage import cache_dir, digest, is_intact, sealed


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
    "timelines": Study(
        "motionbook.studies.films:timelines", ("circle-dances",), ("rhythm", "dancer")
    ),
    "stranger-walks": Study(
        "motionbook.studies.strangers:walkers", ("casia-a",), ("walker", "body-gei")
    ),
    "stranger-dances": Study(
        "motionbook.studies.strangers:dances",
        ("circle-dances", "shadow-walks"),
        ("dancer", "rhythm", "dt-sum"),
    ),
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

#: Behind every measurement called ``speed-PART``. Only ``motionbook speed`` takes those.
SPEED = Study("motionbook.speed.suite:measure_speed", methods=("dt-sum", "gei-tilt"))


@dataclass
class Measurement(Record):
    """The rows of one study at one profile and seed."""

    MARK = "study"

    study: str
    profile: str
    seed: int
    rows: list[dict[str, Any]]
    fingerprint: str
    provenance: dict[str, Any]
    source: str = "fresh"

    def __post_init__(self) -> None:
        self.name = measurement_name(self.study, self.profile, self.seed)

    def current_fingerprint(self) -> str:
        study = SPEED if self.study.startswith("speed-") else study_of(self.study)
        return study.fingerprint(self.profile)

    def table(self) -> pd.DataFrame:
        """The rows."""
        return pd.DataFrame(self.rows)

    def record(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key not in ("source", "stale")}

    @classmethod
    def of(cls, record: dict[str, Any], source: str = "fresh") -> Self:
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
    """Run a study, or read it from the cache if its code and data are unchanged."""
    code = study_of(name).fingerprint(profile)
    data = [files_stamp(dataset) for dataset in study_of(name).datasets]
    cached = (
        cache_dir() / "scores" / f"{digest(name, profile, seed, code, data, dependencies())}.json"
    )
    if not is_intact(cached):
        with one_thread():
            rows = resolve_name(study_of(name).function)(profile, seed)
        command = f"motionbook run --grid full --only 'measure_{name}_*' --profile {profile}"
        made = Measurement(name, profile, seed, rows, code, provenance(f"{command} --seed {seed}"))
        with sealed(cached) as partial:
            write_record(partial, made.record())
    return Measurement.of(read_record(cached))


def load_measurements(name: str, profile: str = "quick") -> pd.DataFrame:
    """A study's rows for every seed, fresh or else recorded, with ``seed`` and ``source`` added."""
    return pd.DataFrame(
        row | {"seed": each.seed, "source": each.origin}
        for each in Measurement.latest()
        if (each.study, each.profile) == (name, profile)
        for row in each.rows
    )
