"""Figures that are not recognition rates, such as overlaps. They are kept as results are."""

import ast
import json
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, Self

import pandas as pd

from motionbook.benchmark.canaries import REVISIONS, of_method, of_set, revisions
from motionbook.benchmark.records import Record, provenance
from motionbook.errors import InputError
from motionbook.support.commands import cite
from motionbook.support.storage import PROJECT
from motionbook.support.tables import table_html

STUDIES = PROJECT / "notebooks" / "studies"


@dataclass(frozen=True)
class Study:
    """What the notebook ``notebooks/studies/NAME.ipynb`` rests on.

    The notebook declares it in one line of plain values, which a grid reads without running it::

        study = Study("compass", datasets=["shadow-walks"], methods=["gei-tilt"])

    Any other `canaries` are given by name, such as ``search``, ``threshold`` or ``timeline``.
    """

    name: str
    datasets: Sequence[str] = ()
    methods: Sequence[str] = ()
    canaries: Sequence[str] = ()

    def __post_init__(self) -> None:
        if unknown := [name for name in self.canaries if name not in REVISIONS]:
            raise InputError(f"the study {self.name} names no known canary: {', '.join(unknown)}")

    def fingerprint(self, profile: str) -> dict[str, int]:
        """The revision of each canary that it rests on."""
        of_sets = [canary for name in self.datasets for canary in of_set(name, profile, {})]
        of_methods = [canary for name in self.methods for canary in of_method(name, {})]
        return revisions([*of_sets, *of_methods, *self.canaries])

    def save(self, rows: list[dict[str, Any]], profile: str, seed: int) -> "Measurement":
        """Keep the study's rows, of plain JSON values, where the book will find them."""
        if not rows:
            raise InputError(f"the study {self.name} has no rows")
        command = f"motionbook run --grid full --only 'measure_{self.name}_*' --profile {profile}"
        made = provenance(f"{command} --seed {seed}")
        measurement = Measurement(self.name, profile, seed, rows, self.fingerprint(profile), made)
        measurement.save()
        return measurement


#: Behind every measurement called ``speed-PART``. Only ``motionbook speed`` takes those.
SPEED = Study("speed")


@dataclass
class Measurement(Record):
    """The rows of one study at one profile and seed."""

    MARK = "study"

    study: str
    profile: str
    seed: int
    rows: list[dict[str, Any]]
    fingerprint: dict[str, int] | str
    provenance: dict[str, Any]
    source: str = "fresh"

    def __post_init__(self) -> None:
        self.name = measurement_name(self.study, self.profile, self.seed)

    def current_fingerprint(self) -> dict[str, int]:
        study = SPEED if self.study.startswith("speed-") else study_of(self.study)
        return study.fingerprint(self.profile)

    def table(self) -> pd.DataFrame:
        """The rows."""
        return pd.DataFrame(self.rows)

    def _repr_html_(self) -> str:
        return table_html(self.rows, f"{self.study}, profile {self.profile}, seed {self.seed}", 3)

    def record(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key not in ("source", "stale")}

    @classmethod
    def of(cls, record: dict[str, Any], source: str = "fresh") -> Self:
        return cls(*(record.get(field.name, source) for field in fields(cls)))


def study_of(name: str) -> Study:
    """The :class:`Study` that a notebook declares."""
    names = sorted(path.stem for path in STUDIES.glob("[!.]*.ipynb"))
    if name not in names:
        raise InputError(f"no measurement is called {name!r}; try {', '.join(names)}")
    for cell in json.loads((STUDIES / f"{name}.ipynb").read_bytes())["cells"]:
        source = "".join(cell["source"])
        if cell["cell_type"] == "code" and "= Study(" in source:
            for node in ast.walk(ast.parse(source)):
                if isinstance(node, ast.Call) and ast.unparse(node.func) == "Study":
                    given = {str(k.arg): ast.literal_eval(k.value) for k in node.keywords}
                    study = Study(*map(ast.literal_eval, node.args), **given)
                    if study.name == name:
                        return study
    raise InputError(f'{name}.ipynb needs the line: study = Study("{name}", datasets=[...])')


def measurement_name(study: str, profile: str, seed: int) -> str:
    """The name of a measurement's files."""
    return f"measure_{study}_{profile}_seed{seed}"


def load_measurements(name: str, profile: str = "quick") -> pd.DataFrame:
    """A study's rows for every seed, fresh or else recorded, with ``seed`` and ``source`` added."""
    found = [each for each in Measurement.latest() if (each.study, each.profile) == (name, profile)]
    cite(each.provenance["command"] for each in found)
    return pd.DataFrame(
        row | {"seed": each.seed, "source": each.origin} for each in found for row in each.rows
    )
