"""Tables of results. Each function pools the seeds of a configuration."""

import shlex
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from operator import attrgetter
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from motionbook.benchmark.comparison import paired_tests, readable_tests
from motionbook.benchmark.results import Result, pool, select
from motionbook.benchmark.statistics import Rate
from motionbook.datasets.registry import DATASETS
from motionbook.methods.registry import METHODS
from motionbook.plots.page import plain, say
from motionbook.support.commands import cite

RATE = "rate (right/tested; 95% interval)"

#: Rows of ``mb.results()``, or the results themselves.
Results: TypeAlias = pd.DataFrame | Iterable[Result]
#: A field's name, a function of a result, or None for all that tells configurations apart.
Key = str | Callable[[Result], Any] | None


def listed(results: Results) -> list[Result]:
    """The results of a table's rows."""
    return list(results["result"] if isinstance(results, pd.DataFrame) else results)


def key_of(by: Key, results: Sequence[Result], but: str = "") -> Callable[[Result], Any]:
    """`by` as a function. None names a result by all that differs among `results`, `but` one."""
    if by is not None:
        return attrgetter(by) if isinstance(by, str) else by
    sets, methods = short_names(r.dataset for r in results), short_names(map(_method_of, results))
    differing = [f for f in ("protocol", "profile") if len({getattr(r, f) for r in results}) > 1]

    def title(result: Result) -> str:
        words = [methods[_method_of(result)], *[sets[result.dataset]] * (len(sets) > 1)]
        words += [getattr(result, field) for field in differing]
        changes = result.settings | result.conditions
        words += [f"{name}={value}" for name, value in changes.items() if name != but]
        return ", ".join(words + ["shuffled"] * result.shuffle)

    return title


def short_names(paths: Iterable[str]) -> dict[str, str]:
    """The last part of each path, with as many before it as tell it from the others."""
    parts = {path: Path(path).parts for path in paths}

    def name(own: tuple[str, ...]) -> str:
        others = [each for each in parts.values() if each != own]
        shared = [n for n in range(1, len(own)) if any(o[-n:] == own[-n:] for o in others)]
        return "/".join(own[-len(shared) - 1 :])

    return {path: name(own) for path, own in parts.items()}


def _method_of(result: Result) -> str:
    """Its name or, for one in a user's file, its whole path, which only the command has."""
    words = shlex.split(result.provenance["command"])
    return next((word for word in words if Path(word).name == result.method), result.method)


def pooled_by(results: Results, by: Key = None) -> dict[Any, Result]:
    """The results pooled over seeds, for each value of `by`. Methods keep the registry's order."""
    results, order = listed(results), {name: place for place, name in enumerate(METHODS)}
    cite(result.provenance["command"] for result in results)
    key, groups = key_of(by, results), defaultdict(list)
    for result in sorted(results, key=lambda r: order.get(r.method, len(order))):
        groups[key(result)].append(result)
    return {value: pool(group) for value, group in groups.items()}


def rate_table(results: Results, by: Key = None, title: str = "") -> pd.DataFrame:
    """A row for each value of `by`: the rate with its count, interval and chance level."""
    rows = []
    for value, result in pooled_by(results, by).items():
        row = {
            title or ("method" if by is None else by if isinstance(by, str) else ""): value,
            RATE: str(result.rate),
        }
        if result.uneven:
            row["balanced"] = f"{result.balanced_accuracy:.0%}"
            row["largest class"] = f"{result.largest_share:.0%}"
        row["chance"] = f"{result.chance:.0%}"
        rows.append(row | {"refused": len(result.unusable), "from": result.origin})
    table = pd.DataFrame(rows)
    return table if table.empty or table["refused"].any() else table.drop(columns="refused")


def difference_table(results: Results, by: Key = None) -> pd.DataFrame:
    """Paired tests between all pairs, on the recordings they share, with Holm's correction."""
    return readable_tests(paired_tests(pooled_by(results, by)))


def count_table(rows: pd.DataFrame, index: str, columns: str) -> pd.DataFrame:
    """A measurement's ``correct`` and ``total``, pooled over seeds, as rates in a grid."""
    sums = rows.groupby([index, columns], sort=False)[["correct", "total"]].sum()
    cells = [str(Rate(correct, total, total)) for correct, total in sums.to_numpy()]
    return pd.Series(cells, sums.index).unstack(sort=False)


def confusion_counts(result: Result) -> pd.DataFrame:
    """How often each true class (rows) got each answer, with a column for none if that happened."""
    counts = pd.DataFrame(0, index=result.classes, columns=[*result.classes, ""])
    for decision in result.decisions:
        counts.loc[decision.label, decision.predicted] += 1
    return counts if counts[""].any() else counts.drop(columns="")


def choice_table(results: Iterable[Result], method: str, *settings: str) -> pd.DataFrame:
    """What changing each setting does to a method on ``circle-dances``, at seed 0."""
    results = select(results, dataset="circle-dances", method=method, seed=0, vary=settings)
    results.sort(
        key=lambda r: [(settings.index(k), str(v).zfill(9)) for k, v in r.settings.items()]
    )
    ours = ", ".join(f"{name} = {results[0].parameters[name]}" for name in settings)

    def change(result: Result) -> str:
        return ", ".join(f"{k} = {v}" for k, v in result.settings.items()) or f"ours: {ours}"

    return rate_table(results, change, "setting").drop(columns="chance")


def report(result: Result) -> None:
    """Say what a method scored, on which kind of footage, and what it could not use."""
    cite([result.provenance["command"]])
    entry = DATASETS.get(result.dataset)
    name = result.dataset if entry else Path(result.dataset).name
    lines = [
        f"On **{plain(name)}** ({result.kind}; protocol `{result.protocol}`, profile "
        f"`{result.profile}`, seed {result.seed}), {plain(result.method)} scores **{result}**. "
        + (entry.caveat if entry else ""),
        "",
        *(f"- {plain(name)}: {plain(cause)}" for name, cause in result.unusable.items()),
    ]
    say("\n".join(lines))


def wide_table(results: Results, rows: Key = "method", columns: Key = "dataset") -> Any:
    """Rates with counts and intervals, in a grid. Headings give the footage's kind and chance."""
    results = listed(results)
    down, across = key_of(rows, results), key_of(columns, results)
    cells: dict[Any, dict[str, str]] = defaultdict(dict)
    for (row, column), r in pooled_by(results, lambda r: (down(r), across(r))).items():
        heading = f"{column} ({r.kind}; chance {r.chance:.0%})"
        cells[row][heading] = f"{r.rate}{' STALE' * r.stale}"
    table = pd.DataFrame(cells.values(), cells.keys()).sort_index(axis=1)
    return table.rename_axis(rows if isinstance(rows, str) else "")
