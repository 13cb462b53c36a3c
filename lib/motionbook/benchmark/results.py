"""The result of one configuration, and how results are saved, found and pooled."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cache, cached_property
from pathlib import Path
from statistics import fmean
from typing import Any, Self

from motionbook.benchmark.canaries import of_run, revisions
from motionbook.benchmark.configuration import Configuration
from motionbook.benchmark.records import FORMAT, Record
from motionbook.benchmark.scoring import Decision
from motionbook.benchmark.statistics import Rate
from motionbook.datasets.registry import DATASETS
from motionbook.errors import InputError
from motionbook.methods.catalogue import entry_of, is_named
from motionbook.methods.registry import make_method
from motionbook.support.commands import cite
from motionbook.support.tables import Rows, table_html

#: The keys of a record that list one field of every decision.
_LISTS = {"scores": "scores", "nearest": "nearest", "in_group": "group", "in_fold": "fold"}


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
    chosen
        For each fold, the parameters that a search chose, or the weights of fused methods.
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
    fingerprint: dict[str, int] | str = field(repr=False)
    provenance: dict[str, Any] = field(repr=False)
    source: str = "fresh"
    groups: int | None = None
    chosen: list[dict[str, Any]] = field(default_factory=list, repr=False)

    def __post_init__(self) -> None:
        # Format 1 kept no groups, so there each recording stands alone.
        grouped = (d if d.group else d._replace(group=d.recording) for d in self.decisions)
        self.decisions = Rows(grouped)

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
    def mean_class_rate(self) -> float:
        """Each fold's balanced rate, averaged: the measure that papers give for J-HMDB."""
        folds = defaultdict(list)
        for decision in self.decisions:
            folds[decision.fold].append(decision)
        return fmean(replace(self, decisions=each).balanced_accuracy for each in folds.values())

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

    @cached_property
    def rate(self) -> Rate:
        """The accuracy with its count and interval."""
        right, groups = [d.rank == 1 for d in self.decisions], [d.group for d in self.decisions]
        return Rate.of(right, groups, len({d.recording for d in self.decisions}))

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% interval of the accuracy, with each group as one unit."""
        return self.rate.interval

    @property
    def unit(self) -> str:
        """What the interval and the paired tests take as independent, in words."""
        groups = len({decision.group for decision in self.decisions})
        if groups < len(self.by_recording()):
            words = f"the unit is the group, of which {groups} were tested"
        else:
            words = "the unit is the recording"
        of_people = self.dataset in DATASETS and DATASETS[self.dataset].of_people
        if of_people or entry_of(self.method).subject == "gait":
            words += ", not the person, so the interval holds for these people alone"
        return words

    def where(self, wanted: Callable[[Decision], bool]) -> Self:
        """The result of just some decisions, such as those of one session."""
        decisions = list(filter(wanted, self.decisions))
        if not decisions:
            raise InputError(f"no decision of {self.name} is of the kind that was asked for")
        names = {decision.recording for decision in decisions}
        unusable = {name: cause for name, cause in self.unusable.items() if name in names}
        return replace(self, decisions=decisions, unusable=unusable)

    def configuration(self) -> Configuration:
        """What was run. A method of the user's own is never loaded on a file's say-so."""
        if not is_named(self.method):
            raise InputError(f"{self.method} is not one of motionbook's own methods")
        return Configuration(**{f.name: getattr(self, f.name) for f in fields(Configuration)})

    def current_fingerprint(self) -> dict[str, int]:
        return revisions(of_run(self, self.method))

    @cached_property
    def stale(self) -> bool:
        """Whether a canary that it rests on has moved, or a default that it used has changed."""
        if is_named(self.method):
            now = _defaults(self.dataset, self.method, self.profile)
            kept = self.parameters.keys() - {"seed", *self.settings, *self.conditions}
            if any(self.parameters[name] != now[name] for name in kept & now.keys()):
                return True
        return super().stale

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
        return facts if self.unit == "the unit is the recording" else [*facts, self.unit]

    def __str__(self) -> str:
        return f"{self.accuracy:.1%} ({'; '.join(self.facts())})"

    def _repr_html_(self) -> str:
        run = f"{self.kind}; {self.protocol}, profile {self.profile}, seed {self.seed}"
        rows = [{"method": self.method, "rate": str(self), "unusable": len(self.unusable)}]
        return table_html(rows, f"{Path(self.dataset).name} ({run})")

    def record(self) -> dict[str, Any]:
        rates = ("accuracy", "balanced_accuracy", "correct", "total", "interval", "chance")
        stored = [*rates, *(f.name for f in fields(self) if f.name != "source")]
        return {
            "format": FORMAT,
            **{key: getattr(self, key) for key in stored},
            "decisions": [decision[:4] for decision in self.decisions],
            **{key: [getattr(d, name) for d in self.decisions] for key, name in _LISTS.items()},
        }

    @classmethod
    def of(cls, record: dict[str, Any], source: str = "fresh") -> Self:
        given = {f.name: record[f.name] for f in fields(cls) if f.name in record}
        lists = {name: record[key] for key, name in _LISTS.items() if key in record}
        given["decisions"] = [
            Decision(*row, **{name: values[k] for name, values in lists.items()})
            for k, row in enumerate(record["decisions"])
        ]
        return cls(**given, source=source)


@cache
def _defaults(dataset: str, method: str, profile: str) -> dict[str, Any]:
    conditions = DATASETS[dataset].conditions() if dataset in DATASETS else {}
    return conditions | make_method(method, profile).settings()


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

    Each seed of a generated set brings new recordings. A real group stays one unit, however
    many seeds test it.
    """
    cite(result.provenance["command"] for result in results)
    if len({result.name.replace(f"_seed{result.seed}", "") for result in results}) != 1:
        raise ValueError(f"need the seeds of one configuration, not {[r.name for r in results]}")

    def unit(result: Result, name: str) -> str:
        return f"{name} (seed {result.seed})" if result.kind == "generated" else name

    pooled = replace(
        results[0],
        decisions=[
            d._replace(recording=unit(r, d.recording), group=unit(r, d.group))
            for r in results
            for d in r.decisions
        ],
        unusable={unit(r, name): cause for r in results for name, cause in r.unusable.items()},
        seconds={key: fmean(r.seconds[key] for r in results) for key in results[0].seconds},
        source="fresh" if all(result.source == "fresh" for result in results) else "recorded",
    )
    pooled.stale = any(result.stale for result in results)
    return pooled
