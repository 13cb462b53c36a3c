"""Which of several results is higher, and whether luck could explain the gap."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any

import pandas as pd

from motionbook.benchmark.results import Result
from motionbook.benchmark.statistics import holm, paired_test
from motionbook.errors import InputError

COLUMNS = ["higher", "lower", "higher rate", "lower rate", "points", "recordings", "groups", "p"]


def titled(results: Sequence[Any]) -> dict[str, Result]:
    """Two or more results on the same recordings, each under a title that tells it apart."""
    if len(results) == 1 and isinstance(results[0], list | tuple):
        results = results[0]
    if len(results) < 2 or not all(isinstance(result, Result) for result in results):
        raise InputError("a comparison needs two or more results of evaluate")
    if len({(r.dataset, r.kind == "generated" and r.seed) for r in results}) > 1:
        raise InputError("a paired test needs the same recordings: one set, and one seed of it")
    names = [_title(result, results) for result in results]
    counts = Counter(names)
    return {
        name if counts[name] == 1 else f"{name} #{number}": result
        for number, (name, result) in enumerate(zip(names, results), 1)
    }


def _title(result: Result, results: Sequence[Result]) -> str:
    words = [f"{key}={value}" for key, value in (result.settings | result.conditions).items()]
    for key in ("protocol", "profile", "seed"):
        if len({getattr(each, key) for each in results}) > 1:
            words.append(f"{key}={getattr(result, key)}")
    return ", ".join([result.method, *words, *["shuffled"] * result.shuffle])


def paired_tests(results: Mapping[Any, Result]) -> pd.DataFrame:
    """A paired test for each pair, by group, on the recordings that both tested.

    The rates are the results' own. A gap is ``significant`` if p is under 0.05 after Holm's
    correction.
    """
    counts = {title: _counts(result) for title, result in results.items()}
    rows = []
    for pair in combinations(results, 2):
        higher, lower = sorted(pair, key=lambda title: -results[title].accuracy)
        first, second = counts[higher].align(counts[lower], join="inner", axis=0)
        if first.empty:
            raise InputError(f"{pair[0]} and {pair[1]} tested no recording in common")
        # A result of format 1 kept no groups, and the other may have them.
        groups = min(first["group"], second["group"], key=pd.Series.nunique)
        p = paired_test(_shares(first), _shares(second), groups)
        high, low = results[higher].accuracy, results[lower].accuracy
        gap = round(100 * (high - low), 1)
        rows.append((higher, lower, high, low, gap, len(first), groups.nunique(), p))
    table = pd.DataFrame(rows, columns=COLUMNS)
    table["p (Holm)"] = holm(table["p"])
    return table.assign(significant=table["p (Holm)"] < 0.05)


def _counts(result: Result) -> pd.DataFrame:
    """Each recording's group, and how many of its decisions were right, of how many."""
    decisions = pd.DataFrame(list(result.decisions)).assign(right=lambda d: d["rank"] == 1)
    return decisions.groupby("recording").agg(
        group=("group", "first"), right=("right", "sum"), tested=("right", "size")
    )


def _shares(counts: pd.DataFrame) -> pd.Series:
    """Each recording's score, scaled so that their mean is the rate of the decisions."""
    return counts["right"] / counts["tested"].mean()


def readable_tests(tests: pd.DataFrame) -> pd.DataFrame:
    """:func:`paired_tests` in words, for a page or a terminal."""
    return pd.DataFrame(
        {
            "higher": tests["higher"],
            "lower": tests["lower"],
            "points": tests["points"].map("{:.1f}".format),
            "p (Holm)": [f"{p:.3f}" if p >= 0.001 else "< 0.001" for p in tests["p (Holm)"]],
            "the gap": ["passes the test" if s else "could be luck" for s in tests["significant"]],
        }
    )
