"""Results as a table."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from motionbook.benchmark.records import RECORDED
from motionbook.benchmark.results import Result
from motionbook.errors import InputError

RUN = ["dataset", "method", "protocol", "profile", "seed", "changes", "shuffle"]
FIGURES = [
    *("kind", "accuracy", "correct", "total", "low", "high", "chance", "unusable", "cpu_seconds"),
    *("name", "balanced_accuracy", "groups", "largest_share"),
]
ORIGIN = ["stale", "source", "command", "result"]


def results_table(folder: str | Path | None = None) -> pd.DataFrame:
    """A row for each result: the project's records and this build's, or else those in `folder`.

    Parameters
    ----------
    folder
        The ``--out`` of ``motionbook run`` or ``motionbook build``, or where results were saved.

    Returns
    -------
    table : DataFrame
        ``dataset``, ``method``, ``protocol``, ``profile``, ``seed`` and ``shuffle`` say what ran.
        ``changes`` lists the settings and conditions that are not at their defaults, and each that
        any row changes has a column, with the default in the other rows that have one.
        ``accuracy`` is ``correct`` of ``total``, with the 95% interval from ``low`` to ``high``.
        ``balanced_accuracy``, ``largest_share``, ``chance``, ``unusable``, ``cpu_seconds``,
        ``stale`` and ``command`` are as their names say. ``result`` is the
        :class:`~motionbook.benchmark.results.Result` itself, with every decision.

    Examples
    --------
    >>> sweep = results_table().query("method == 'dt-sum' and changes.str.startswith('words')")
    >>> bool(sweep["words"].min() < sweep["words"].max() and (sweep.low < sweep.high).all())
    True
    """
    if folder is None:
        return tabulate(Result.latest())
    folder = Path(folder).expanduser()
    if not folder.is_dir():
        raise InputError(f"there is no folder {folder}")
    if folder.resolve() == RECORDED.resolve():
        return tabulate(Result.recorded())
    return tabulate(Result.fresh(folder) or Result.fresh(folder / "results"))


def tabulate(results: Iterable[Result]) -> pd.DataFrame:
    """:func:`results_table` for results that you have in hand."""
    results = list(results)
    changed = sorted({name for result in results for name in result.settings | result.conditions})
    # A user's setting may be called `low`, say.
    columns = {f"settings.{n}" if n in RUN + FIGURES + ORIGIN else n: n for n in changed}
    rows = [
        row_of(result) | {column: result.parameters.get(name) for column, name in columns.items()}
        for result in results
    ]
    return pd.DataFrame(rows, columns=[*RUN, *columns, *FIGURES, *ORIGIN])


def row_of(result: Result) -> dict[str, Any]:
    """The columns that every result has."""
    changes = result.settings | result.conditions
    made = {
        "changes": " ".join(f"{name}={value}" for name, value in changes.items()),
        "low": result.interval[0],
        "high": result.interval[1],
        "unusable": len(result.unusable),
        "cpu_seconds": round(sum(result.seconds.values()), 2),
        "command": result.provenance["command"],
        "result": result,
    }
    return {
        name: getattr(result, name) for name in RUN + FIGURES + ORIGIN if name not in made
    } | made
