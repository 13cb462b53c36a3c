"""The result of one configuration, and how results are saved, found and pooled."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields, replace
from itertools import repeat
from pathlib import Path
from statistics import fmean
from typing import Any, Self

from motionbook.benchmark.configuration import Configuration
from motionbook.benchmark.records import Record
from motionbook.benchmark.scoring import Decision
from motionbook.benchmark.statistics import Rate
from motionbook.errors import InputError
from motionbook.methods.registry import METHODS
from motionbook.support.tables import Rows, table_html


@dataclass
class Result(Record):
    """A :class:`Configuration`'s fields, with every decision that it made.

    Attributes
    ----------
    kind
        Of the footage: ``generated``, ``motion capture``, ``real video`` or ``own recordings``.
    parameters
        Every setting and condition; `settings` and `conditions` hold only those that were changed.
    unusable
        The cause, for each recording that the method could not use. Those count as errors.
    remarks
        What the method had to say of other recordings, such as that one was silent.
    seconds
        CPU time for ``features`` and for the ``classifier``, over all folds.
    source
        ``fresh``, or ``recorded`` if it was read from ``data/results``.
    groups
        How many groups the folds kept apart: 0 if every recording stood alone.
    """

    MARK = "decisions"

    name: str
    dataset: str
    method: str
    protocol: str
    profile: str
    seed: int
    settings: dict[str, Any]
    conditions: dict[str, Any]
    shuffle: bool
    kind: str
    parameters: dict[str, Any] = field(repr=False)
    classes: list[str] = field(repr=False)
    decisions: list[Decision] = field(repr=False)
    unusable: dict[str, str] = field(repr=False)
    remarks: dict[str, str] = field(repr=False)
    seconds: dict[str, float] = field(repr=False)
    fingerprint: str = field(repr=False)
    provenance: dict[str, Any] = field(repr=False)
    source: str = "fresh"
    groups: int | None = None

    def __post_init__(self) -> None:
        self.decisions = Rows(self.decisions)

    @property
    def correct(self) -> int:
        return sum(decision.rank == 1 for decision in self.decisions)

    @property
    def total(self) -> int:
        return len(self.decisions)

    @property
    def accuracy(self) -> float:
        return self.correct / self.total

    @property
    def balanced_accuracy(self) -> float:
        """The mean of the classes' rates."""
        tested = Counter(decision.label for decision in self.decisions)
        right = Counter(decision.label for decision in self.decisions if decision.rank == 1)
        return fmean(right[label] / count for label, count in tested.items())

    @property
    def chance(self) -> float:
        return 1 / len(self.classes)

    @property
    def largest_share(self) -> float:
        """What always answering with the largest class would score."""
        return max(Counter(decision.label for decision in self.decisions).values()) / self.total

    @property
    def uneven(self) -> bool:
        """Whether the tested classes differ in size."""
        return len(set(Counter(decision.label for decision in self.decisions).values())) > 1

    @property
    def rate(self) -> Rate:
        """The accuracy with its count and interval."""
        return Rate(self.correct, self.total, len({d.recording for d in self.decisions}))

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% interval of the accuracy, with each recording as one unit."""
        return self.rate.interval

    def configuration(self) -> Configuration:
        """What was run. A method of the user's own is never loaded on a file's say-so."""
        if self.method not in METHODS:
            raise InputError(f"{self.method} is not one of motionbook's own methods")
        return Configuration(**{f.name: getattr(self, f.name) for f in fields(Configuration)})

    def current_fingerprint(self) -> str:
        return self.configuration().fingerprint()

    def by_recording(self) -> dict[str, float]:
        """The share of each tested recording's decisions that were right."""
        outcomes = defaultdict(list)
        for decision in self.decisions:
            outcomes[decision.recording].append(decision.rank == 1)
        return {name: fmean(right) for name, right in outcomes.items()}

    def facts(self) -> list[str]:
        """What must be known to read the rate."""
        low, high = self.interval
        facts = [f"{self.correct} of {self.total}", f"95% interval {low:.0%} to {high:.0%}"]
        facts.append(f"chance {self.chance:.0%}")
        if self.uneven:
            facts.append(f"balanced {self.balanced_accuracy:.0%}")
            facts.append(f"largest class {self.largest_share:.0%}")
        if self.groups is not None:
            alone = "no groups, so each recording stood alone"
            facts.append(f"{self.groups} groups kept apart" if self.groups else alone)
        return facts

    def __str__(self) -> str:
        return f"{self.accuracy:.1%} ({'; '.join(self.facts())})"

    def _repr_html_(self) -> str:
        run = f"{self.kind}; {self.protocol}, profile {self.profile}, seed {self.seed}"
        rows = [{"method": self.method, "rate": str(self), "unusable": len(self.unusable)}]
        return table_html(rows, f"{Path(self.dataset).name} ({run})")

    def record(self) -> dict[str, Any]:
        rates = ("accuracy", "balanced_accuracy", "correct", "total", "interval", "chance")
        stored = [*rates, *(f.name for f in fields(self) if f.name != "source")]
        return {key: getattr(self, key) for key in stored} | {
            "decisions": [decision[:4] for decision in self.decisions],
            "scores": [decision.scores for decision in self.decisions],
            "nearest": [decision.nearest for decision in self.decisions],
        }

    @classmethod
    def of(cls, record: dict[str, Any], source: str = "fresh") -> Self:
        given = {f.name: record[f.name] for f in fields(cls) if f.name in record}
        extras = zip(record["scores"], record["nearest"]) if "scores" in record else repeat(())
        given["decisions"] = [
            Decision(*row, *more) for row, more in zip(given["decisions"], extras)
        ]
        return cls(**given, source=source)


def save_result(result: Result, folder: Path | None = None) -> None:
    """Write a result where the book will find it."""
    result.save(folder)


def fresh_results(folder: Path | None = None) -> list[Result]:
    """The results that this build has saved."""
    return Result.fresh(folder)


def recorded_results() -> list[Result]:
    """The results in ``data/results``."""
    return Result.recorded()


def load_results() -> list[Result]:
    """One result for each configuration: the fresh one, unless only a record is up to date."""
    return Result.latest()


def select(
    results: Iterable[Result],
    *,
    profile: str = "quick",
    shuffle: bool = False,
    settings: dict[str, Any] | None = None,
    conditions: dict[str, Any] | None = None,
    vary: str | Sequence[str] = (),
    **where: Any,
) -> list[Result]:
    """The results whose fields have the values in `where`; a list or tuple allows several.

    All settings and conditions must be at their defaults, except those given and those named by
    `vary`, which may be anything.
    """
    wanted = (settings or {}) | (conditions or {})
    free = [vary] if isinstance(vary, str) else vary
    where |= {"profile": profile, "shuffle": shuffle}
    allowed = {k: v if isinstance(v, list | tuple) else [v] for k, v in where.items()}
    return [
        result
        for result in results
        if all(getattr(result, key) in values for key, values in allowed.items())
        and all(result.parameters.get(key) == value for key, value in wanted.items())
        and (result.settings | result.conditions).keys() <= {*wanted, *free}
    ]


def pool(results: Sequence[Result]) -> Result:
    """One configuration's results over several seeds, as one. `seconds` becomes their mean.

    Each seed of a generated set brings new recordings. A real recording stays one unit, however
    many seeds test it.
    """
    if len({result.name.replace(f"_seed{result.seed}", "") for result in results}) != 1:
        raise ValueError(f"need the seeds of one configuration, not {[r.name for r in results]}")

    def unit(result: Result, name: str) -> str:
        return f"{name} (seed {result.seed})" if result.kind == "generated" else name

    pooled = replace(
        results[0],
        decisions=[
            d._replace(recording=unit(r, d.recording)) for r in results for d in r.decisions
        ],
        unusable={unit(r, name): cause for r in results for name, cause in r.unusable.items()},
        seconds={key: fmean(r.seconds[key] for r in results) for key in results[0].seconds},
        source="fresh" if all(result.source == "fresh" for result in results) else "recorded",
    )
    pooled.stale = any(result.stale for result in results)
    return pooled
