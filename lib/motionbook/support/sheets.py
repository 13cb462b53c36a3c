"""CSV files in which text stays text when a spreadsheet opens them."""

import csv
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from motionbook.support.storage import atomic

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def guarded(value: object) -> object:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    risky = isinstance(value, str) and value.lstrip("'").startswith(_FORMULA_STARTS)
    return f"'{value}" if risky else value


def unguarded(text: str) -> str:
    """Undo :func:`guarded`."""
    return text.removeprefix("'") if text.lstrip("'").startswith(_FORMULA_STARTS) else text


def write_csv(path: Path, columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> None:
    """Write those columns of the rows as UTF-8, whole or not at all."""
    with atomic(path) as partial, partial.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(columns)
        writer.writerows([guarded(row[column]) for column in columns] for row in rows)
