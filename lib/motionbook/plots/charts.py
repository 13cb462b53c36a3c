"""Figures of results. Each takes rows of ``mb.results()``, or a list of results.

The seeds of a configuration are pooled. `by` names each point or line: a field such as
``"protocol"``, or a function of a result. By default the name has all that tells them apart.
Give `ax` to draw into your own axes.
"""

import textwrap
from collections.abc import Iterable, Mapping
from itertools import cycle
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, PercentFormatter

from motionbook.benchmark.results import Result
from motionbook.errors import InputError
from motionbook.plots.results import Key, Results, confusion_counts, key_of, listed, pooled_by
from motionbook.plots.style import COLOURS, GREY, literal

MARKERS = "osD^vPX*<>hpd"


def plot_rates(
    results: Results,
    by: Key = None,
    paper: Mapping[str, float] | None = None,
    ax: Axes | None = None,
) -> None:
    """A leaderboard: rates with 95% intervals, best first unless `by` is given.

    A `paper`'s own figures for the same names are drawn beside them.
    """
    pooled = _pooled(results, by)
    if by is None:
        pooled = dict(sorted(pooled.items(), key=lambda item: -item[1].accuracy))
    rates, rows, names = list(pooled.values()), np.arange(len(pooled)), list(map(_label, pooled))
    ax = _axes(ax, 1.1 + len(rows) * (0.3 + 0.15 * max(name.count("\n") for name in names)))
    kinds = " and ".join(dict.fromkeys(result.kind for result in rates))
    ax.errorbar([r.accuracy for r in rates], rows, xerr=_errors(rates), fmt="o", label=kinds)
    if paper:
        theirs = [paper.get(name, np.nan) for name in pooled]
        ax.plot(theirs, rows, "D", color=COLOURS[1], mfc="none", label="the paper's private data")
    ax.vlines([r.chance for r in rates], rows - 0.5, rows + 0.5, GREY, "dotted", label="chance")
    ax.set_yticks(rows, names)
    ax.set(xlim=(-0.02, 1.02), ylim=(len(rows) - 0.5, -0.5), xlabel="recognition rate")
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    ax.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=3, borderaxespad=0)


def plot_sweep(
    results: Results,
    parameter: str,
    xlabel: str = "",
    ax: Axes | None = None,
    by: Key = None,
    log: bool = False,
) -> None:
    """Rate against a setting or condition, with 95% intervals, for the results that have it."""
    results = [result for result in listed(results) if parameter in result.parameters]
    if not results:
        raise InputError(f"none of these results has a setting or condition {parameter!r}")
    values = [result.parameters[parameter] for result in results]
    numbers = all(type(value) in (int, float) for value in values)
    ticks = {f"{v:g}" if numbers else str(v): v for v in (sorted(values) if numbers else values)}
    places = ticks if numbers else {tick: place for place, tick in enumerate(ticks)}
    key, ax = key_of(by, results, but=parameter), _axes(ax)
    lines: dict[Any, list[tuple[float, Result]]] = {}
    for (name, _), result in pooled_by(
        results, lambda r: (key(r), str(r.parameters[parameter]))
    ).items():
        value = result.parameters[parameter]
        lines.setdefault(name, []).append((value if numbers else places[str(value)], result))
    for marker, (name, points) in zip(cycle(MARKERS), lines.items()):
        x, line = zip(*sorted(points, key=lambda point: point[0]))
        rates = [result.accuracy for result in line]
        if numbers and len(line) > 1:
            [drawn] = ax.plot(x, rates, marker=marker, label=_label(name))
            band = np.transpose([result.interval for result in line])
            ax.fill_between(x, *band, color=drawn.get_color(), alpha=0.1, linewidth=0)
        else:
            aside = 0 if numbers else 0.4 * ((list(lines).index(name) + 0.5) / len(lines) - 0.5)
            ax.errorbar(np.add(x, aside), rates, _errors(line), fmt=marker, label=_label(name))
    ax.set(xlabel=literal(xlabel or parameter), xscale="log" if log else "linear")
    ax.set_xticks(list(places.values()), list(map(_label, places)), size=8)
    ax.minorticks_off()
    _finish(ax, results, len(lines))


def plot_cost(results: Results, by: Key = None, ax: Axes | None = None) -> None:
    """Rate against the CPU time of one seed, features and folds together, with 95% intervals."""
    pooled = _pooled(results, by)
    ax = _axes(ax, max(3.0, 0.5 + 0.24 * len(pooled)))
    for marker, (name, result) in zip(cycle(MARKERS), pooled.items()):
        seconds = max(sum(result.seconds.values()), 0.01)
        ax.errorbar(seconds, result.accuracy, _errors([result]), fmt=marker, label=_label(name))
    ax.set(xlabel="CPU time (s)", xscale="log")
    ax.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    ax.xaxis.set_major_formatter("{x:g}")
    ax.minorticks_off()
    _finish(ax, pooled.values(), len(pooled))


def plot_confusion(results: Result | Results, ax: Axes | None = None) -> None:
    """The confusion matrix of one configuration, with counts in its cells."""
    pooled = _pooled([results] if isinstance(results, Result) else results)
    if len(pooled) > 1:
        raise InputError(f"choose the rows of one configuration, not of {'; '.join(pooled)}")
    [result] = pooled.values()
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
    ax.set(xlabel="answer", ylabel="true class", title=literal(result.method))


def _pooled(results: Results, by: Key = None) -> dict[Any, Result]:
    if not (pooled := pooled_by(results, by)):
        raise InputError("there are no results to draw")
    return pooled


def _errors(results: Iterable[Result]) -> np.ndarray:
    return np.abs([np.subtract(r.interval, r.accuracy) for r in results]).T


def _axes(ax: Axes | None, height: float = 3.0, width: float = 6.8) -> Axes:
    return ax or plt.subplots(figsize=(width, height), layout="constrained")[1]


def _label(name: object) -> str:
    return literal(textwrap.fill(str(name), 36))


def _finish(ax: Axes, results: Iterable[Result], entries: int) -> None:
    """The axis of rates, the chance level and the key, which stands aside if the axes are alone."""
    for count, chance in enumerate({result.chance for result in results}):
        ax.axhline(chance, color=GREY, linestyle=":", label=None if count else "chance")
    ax.set(ylabel="recognition rate", ylim=(0, 1.03))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    if len(ax.figure.axes) == 1:
        ax.legend(loc="upper left", bbox_to_anchor=(1, 1))
    else:
        ax.legend(ncols=1 + (entries > 3))
