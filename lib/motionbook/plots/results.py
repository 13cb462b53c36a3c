"""Tables and figures of results. Each function pools the seeds of a configuration."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from operator import attrgetter
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from motionbook.benchmark.comparison import paired_tests, readable_tests
from motionbook.benchmark.results import Result, pool, select
from motionbook.benchmark.statistics import Rate
from motionbook.datasets.registry import DATASETS
from motionbook.methods.registry import METHODS
from motionbook.plots.page import plain, say
from motionbook.plots.style import COLOURS, GREY, literal

RATE = "rate (right/tested; 95% interval)"
MARKERS = "osD^vPX*"

#: A field's name, or a function of a result.
Key = str | Callable[[Result], Any]


def pooled_by(results: Iterable[Result], by: Key = "method") -> dict[Any, Result]:
    """The results pooled over seeds, for each value of `by`. Methods keep the registry's order."""
    key, order = attrgetter(by) if isinstance(by, str) else by, list(METHODS)
    groups = defaultdict(list)
    for result in sorted(results, key=lambda r: [*order, r.method].index(r.method)):
        groups[key(result)].append(result)
    return {value: pool(group) for value, group in groups.items()}


def rate_table(results: Iterable[Result], by: Key = "method", title: str = "") -> pd.DataFrame:
    """A row for each value of `by`: the rate with its count, interval and chance level."""
    rows = []
    for value, result in pooled_by(results, by).items():
        row = {title or (by if isinstance(by, str) else ""): value, RATE: str(result.rate)}
        if result.uneven:
            row["balanced"] = f"{result.balanced_accuracy:.0%}"
            row["largest class"] = f"{result.largest_share:.0%}"
        row["chance"] = f"{result.chance:.0%}"
        rows.append(row | {"refused": len(result.unusable), "from": result.origin})
    table = pd.DataFrame(rows)
    return table if table.empty or table["refused"].any() else table.drop(columns="refused")


def difference_table(results: Iterable[Result], by: Key = "method") -> pd.DataFrame:
    """Paired sign tests between all pairs, on the recordings they share, with Holm's correction."""
    return readable_tests(paired_tests(pooled_by(results, by)))


def count_table(rows: pd.DataFrame, index: str, columns: str) -> pd.DataFrame:
    """A measurement's ``correct`` and ``total``, pooled over seeds, as rates in a grid."""
    sums = rows.groupby([index, columns], sort=False)[["correct", "total"]].sum()
    cells = [str(Rate(correct, total, total)) for correct, total in sums.to_numpy()]
    return pd.Series(cells, sums.index).unstack(sort=False)


def _errors(results: list[Result]) -> np.ndarray:
    return np.abs([np.subtract(r.interval, r.accuracy) for r in results]).T


def _axes(ax: Axes | None, height: float = 3.0, width: float = 6.8) -> Axes:
    return ax or plt.subplots(figsize=(width, height))[1]


def plot_rates(
    results: Iterable[Result],
    by: Key = "method",
    paper: Mapping[str, float] | None = None,
    ax: Axes | None = None,
) -> None:
    """Rates with 95% intervals, and the `paper`'s own figures for the same names."""
    pooled = pooled_by(results, by)
    rates, rows = list(pooled.values()), np.arange(len(pooled))
    ax = _axes(ax, 1.1 + 0.3 * len(pooled))
    kind = rates[0].kind
    ax.errorbar([r.accuracy for r in rates], rows, xerr=_errors(rates), fmt="o", label=kind)
    if paper:
        theirs = [paper.get(name, np.nan) for name in pooled]
        ax.plot(theirs, rows, "D", color=COLOURS[1], mfc="none", label="the paper's private data")
    ax.axvline(rates[0].chance, color=GREY, linestyle=":", label="chance")
    ax.set_yticks(rows, [literal(str(name)) for name in pooled])
    ax.set(xlim=(-0.02, 1.02), ylim=(len(rows) - 0.5, -0.5), xlabel="recognition rate")
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    ax.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=3, borderaxespad=0)


def plot_sweep(
    results: Iterable[Result],
    parameter: str,
    xlabel: str = "",
    ax: Axes | None = None,
    by: Key = "method",
    log: bool = False,
) -> None:
    """Rate against a setting or condition, with 95% intervals: a line for each value of `by`."""
    key, ax = attrgetter(by) if isinstance(by, str) else by, _axes(ax)
    pooled = pooled_by(results, lambda result: (key(result), result.parameters[parameter]))
    names = list(dict.fromkeys(name for name, _ in pooled))
    for index, name in enumerate(names):
        values = sorted(value for each, value in pooled if each == name)
        line, marker = [pooled[name, value] for value in values], MARKERS[index % len(MARKERS)]
        [drawn] = ax.plot(values, [r.accuracy for r in line], marker=marker, label=str(name))
        band = np.transpose([r.interval for r in line])
        ax.fill_between(values, *band, color=drawn.get_color(), alpha=0.1, linewidth=0)
    ax.axhline(next(iter(pooled.values())).chance, color=GREY, linestyle=":", label="chance")
    ax.set(xlabel=xlabel or parameter, ylabel="recognition rate", ylim=(0, 1.03))
    if log:
        ax.set_xscale("log")
    ticks = sorted({value for _, value in pooled})
    ax.set_xticks(ticks, [f"{tick:g}" for tick in ticks], size=8)
    ax.minorticks_off()
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.legend(ncols=1 + (len(names) > 3))


def plot_ranks(results: Iterable[Result], by: Key = "method", ax: Axes | None = None) -> None:
    """Rank curves: how often the true class is among the first k."""
    ax = _axes(ax)
    for marker, (name, result) in zip(MARKERS * 3, pooled_by(results, by).items()):
        ranks, k = np.array([d.rank for d in result.decisions]), np.arange(len(result.classes)) + 1
        within = ((ranks > 0) & (ranks <= k[:, None])).mean(axis=1)
        ax.plot(k, within, marker=marker, markersize=4, label=literal(str(name)))
    ax.plot(k, k / len(k), color=GREY, linestyle=":", label="chance")
    ax.set(xlabel="rank k", ylabel="true class among the first k", ylim=(0, 1.03))
    ax.xaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.legend()


def confusion_counts(result: Result) -> pd.DataFrame:
    """How often each true class (rows) got each answer, with a column for none if that happened."""
    counts = pd.DataFrame(0, index=result.classes, columns=[*result.classes, ""])
    for decision in result.decisions:
        counts.loc[decision.label, decision.predicted] += 1
    return counts if counts[""].any() else counts.drop(columns="")


def plot_confusion(result: Result, ax: Axes | None = None) -> None:
    """The confusion matrix, with counts in its cells."""
    counts = confusion_counts(result)
    side = min(2.6 + 0.2 * len(counts), 6.5)
    ax, small = _axes(ax, side, side), 8 if len(counts) > 6 else 10
    shares = counts.div(counts.sum(axis=1).clip(lower=1), axis=0).to_numpy()
    ax.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    for row, column in np.argwhere(shares):
        colour = "white" if shares[row, column] > 0.55 else "black"
        text = str(counts.iloc[row, column])
        ax.text(column, row, text, ha="center", va="center", color=colour, size=small - 1)
    answers = [literal(name) or "(none)" for name in counts.columns]
    ax.set_xticks(range(len(answers)), answers, rotation=90, size=small)
    ax.set_yticks(range(len(counts)), answers[: len(counts)], size=small)
    ax.set(xlabel="answer", ylabel="true class", title=result.method)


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


def wide_table(results: Iterable[Result], rows: Key = "method", columns: Key = "dataset") -> Any:
    """Rates with counts and intervals, in a grid. Headings give the footage's kind and chance."""
    down, across = (attrgetter(key) if isinstance(key, str) else key for key in (rows, columns))
    cells: dict[Any, dict[str, str]] = defaultdict(dict)
    for (row, column), r in pooled_by(results, lambda r: (down(r), across(r))).items():
        heading = f"{column} ({r.kind}; chance {r.chance:.0%})"
        cells[row][heading] = f"{r.rate}{' STALE' * r.stale}"
    table = pd.DataFrame(cells.values(), cells.keys()).sort_index(axis=1)
    return table.rename_axis(rows if isinstance(rows, str) else "")
