"""``labels.csv``: each recording's path, label, group, split and session, and its time range."""

import logging
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from motionbook.datasets.annotations import exported_table, rows_of_tier
from motionbook.datasets.columns import HEADINGS, judge_other_columns, meanings_of
from motionbook.datasets.layouts import SPLITS
from motionbook.datasets.table import (
    Place,
    Row,
    Table,
    comparable,
    one_spelling,
    readings,
    stacked,
    under_header,
)
from motionbook.datasets.times import in_seconds
from motionbook.errors import InputError

#: The protocols that any folder has, and those that need a column.
PROTOCOLS = ("three-fold", "leave-one-out", "mixed", "cross-view", "cross-session")
_ALL_PROTOCOLS = {*PROTOCOLS, "given-split", "official", "new-choreography"}

log = logging.getLogger(__name__)


def read_sheet(file: Path, films: Sequence[str], conditions: Mapping[str, Any]) -> Table:
    """The table in a user's file. Its header is the first line that has a path column."""
    stated = re.escape(comparable(str(conditions["path"]))) if "path" in conditions else None
    path = re.compile(stated or HEADINGS["path"])
    for lines in readings(file):
        table = exported_table(lines, films) or under_header(
            lines, lambda cells: any(path.fullmatch(comparable(cell)) for cell in cells)
        )
        if table:
            return table
    raise InputError(
        f"{file} needs a header with a path column, such as: path,label,group,split; "
        "if it has another name, give --condition path=NAME"
    )


def read_exports(files: Sequence[Path], films: Sequence[str]) -> Table | None:
    """One table from those of the files that ELAN or BORIS wrote."""
    tables = []
    for file in files:
        found = []
        with suppress(InputError):  # what is not text is no export
            found = list(readings(file))
        if table := next(filter(None, (exported_table(lines, films) for lines in found)), None):
            _check_names_a_film(table, table.meanings)
            tables.append(table)
    if tables:
        log.warning("The labels are read from %s", ", ".join(each.file.name for each in tables))
    return stacked(tables) if tables else None


def _check_names_a_film(table: Table, meanings: Mapping[str, str]) -> None:
    if "path" not in meanings:
        raise InputError(f"{table.file} does not say which film it is of; name it after the film")


def read_labels(table: Table, conditions: Mapping[str, Any]) -> dict[Place, Row]:
    """Each row, with its cells by their meaning. An absent value is empty."""
    meanings = meanings_of(table, conditions) | _folds_of_export(table, conditions)
    _check_names_a_film(table, meanings)
    if meanings.get("label") in table.tiers and meanings["path"] not in table.header:
        table.rows = rows_of_tier(table, meanings["label"])
    table.rows = {
        place: row for place, row in table.rows.items() if any(map(row.get, meanings.values()))
    }
    if not table.rows:
        raise InputError(f"{table.file} lists no recordings")
    judge_other_columns(table, meanings, conditions)
    rows = {place: _by_meaning(place, row, meanings) for place, row in table.rows.items()}
    numbered = dict.fromkeys(("group", "session", "choreography"), _as_number)
    for column, key in ({"label": comparable} | numbered).items():
        spellings = one_spelling([row[column] for row in rows.values()], key)
        for row, spelling in zip(rows.values(), spellings):
            row[column] = spelling
    return rows


def _folds_of_export(table: Table, conditions: Mapping[str, Any]) -> dict[str, str]:
    """The columns in which ``data export`` keeps a set's folds, known by heading and values."""
    allowed = {r"split\d+": SPLITS.keys(), "protocol": _ALL_PROTOCOLS, "uneven": {"yes"}}
    return {
        comparable(heading): heading
        for heading in table.header
        for pattern, values in allowed.items()
        if re.fullmatch(pattern, comparable(heading))
        and all(comparable(cell) in values for cell in table.column(heading) if cell)
        and heading != table.heading(str(conditions.get("split")))
    }


def _by_meaning(place: Place, cells: Row, meanings: Mapping[str, str]) -> Row:
    row = dict.fromkeys(HEADINGS, "") | {m: cells.get(h, "") for m, h in meanings.items()}
    if not row["path"]:
        raise InputError(f"{place}: the path is empty")
    row["path"] = row["path"].replace("\\", "/")
    for column in (name for name in row if name.startswith("split") and row[name]):
        if comparable(row[column]) not in SPLITS:
            raise InputError(f"{place}: split is validation, train or test, not {row[column]!r}")
        row[column] = SPLITS[comparable(row[column])]
    try:
        return row | {
            edge: in_seconds(meanings.get(edge, ""), row[edge]) for edge in ("start", "end")
        }
    except ValueError as error:
        raise InputError(f"{place}: {error}") from None


def _as_number(text: str) -> str:
    """Like :func:`comparable`, and ``01``, ``1`` and ``1.0`` are alike, as in a spreadsheet."""
    whole = re.fullmatch(r"0*(\d+)([.,]0+)?", comparable(text))
    return whole[1] if whole else comparable(text)
