"""``labels.csv``: each recording's path, label, group, split and session, and its time range."""

import csv
import io
import logging
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from difflib import get_close_matches
from pathlib import Path

from motionbook.errors import InputError
from motionbook.support.sheets import unguarded

COLUMNS = ("path", "label", "group", "split", "session")
TIME_COLUMNS = ("start", "end")
SPLITS = {
    "train": "train",
    "training": "train",
    "val": "validation",
    "valid": "validation",
    "validation": "validation",
    "test": "test",
    "testing": "test",
}

_UNIT = r"[ _-]?(time)?[ _-]?[(\[]?(s|secs?|seconds?|(h+:)?m+:ss)?[)\]]?"
#: Plurals count, since a missed ``groups`` column would leak.
_HEADINGS = {
    "path": r"(path|file|file[ _]?name|video)s?",
    "label": r"labels?|class(es)?",
    "group": r"groups?",
    "split": r"splits?",
    "session": r"sessions?",
    "start": rf"(start|begin){_UNIT}",
    "end": rf"(end|stop){_UNIT}",
}
#: Headings that speak of a range in other terms. To ignore one would be to use the whole film.
_OTHER_TIMES = re.compile(r"(start|begin|end|stop)[ _(-]*(frame|ms|milli|min).*")

log = logging.getLogger(__name__)


def comparable(text: str) -> str:
    """The form in which names are compared: letter case, spacing and accents' encoding aside."""
    return " ".join(unicodedata.normalize("NFKC", text.casefold()).split())


def one_spelling(texts: Iterable[str], key: Callable[[str], str] = comparable) -> list[str]:
    """Each text as it was first spelled, among those with its key."""
    first: dict[str, str] = {}
    return [first.setdefault(key(text), text) for text in texts]


def _as_number(text: str) -> str:
    """Like :func:`comparable`, and ``01``, ``1`` and ``1.0`` are alike, as in a spreadsheet."""
    whole = re.fullmatch(r"0*(\d+)([.,]0+)?", comparable(text))
    return whole[1] if whole else comparable(text)


def read_labels(file: Path) -> dict[int, dict[str, str]]:
    """The rows by line number, each with every known column. An absent value is empty."""
    rows = {line: row for line, row in _rows(file) if any(row.values())}
    if not rows:
        raise InputError(f"{file} lists no recordings")
    for line, row in rows.items():
        if not row["path"]:
            raise InputError(f"{file}, line {line}: the path is empty")
        if row["split"] and comparable(row["split"]) not in SPLITS:
            raise InputError(
                f"{file}, line {line}: split is validation, train or test, not {row['split']!r}"
            )
        row["path"] = row["path"].replace("\\", "/")
        row["split"] = SPLITS.get(comparable(row["split"]), "")
    for column, key in (("label", comparable), ("group", _as_number), ("session", _as_number)):
        spellings = one_spelling([row[column] for row in rows.values()], key)
        for row, spelling in zip(rows.values(), spellings):
            row[column] = spelling
    return rows


def _rows(file: Path) -> Iterator[tuple[int, dict[str, str]]]:
    """The rows under the header, which is the first line that has a path column."""
    try:
        text = file.read_text(encoding="utf-8-sig")
        for delimiter in ",;\t":
            reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
            header = next((names for names in map(_column_names, reader) if "path" in names), None)
            if header:
                _check_header(file, header)
                for cells in reader:
                    yield reader.line_num, _row(f"{file}, line {reader.line_num}", header, cells)
                return
    except UnicodeDecodeError:
        raise InputError(f"{file} is not UTF-8 text; save it as 'CSV UTF-8'") from None
    except csv.Error as error:
        raise InputError(f"{file}: {error}") from None
    raise InputError(f"{file} needs a header with a path column, such as: path,label,group,split")


def _column_names(cells: list[str]) -> list[str]:
    """A header's cells, with the known columns under their own names."""
    names = [comparable(cell) for cell in cells]
    headings = _HEADINGS
    if {"from", "to"} <= set(names):  # either alone may be a place
        headings = _HEADINGS | {"start": "from", "end": "to"}
    return [next((c for c in headings if re.fullmatch(headings[c], name)), name) for name in names]


def _check_header(file: Path, header: list[str]) -> None:
    """Refuse a column that is doubled or may be a known one misnamed, and name those ignored."""
    for column in _HEADINGS:
        if header.count(column) > 1:
            raise InputError(f"{file} has more than one {column} column")
    times = set(TIME_COLUMNS) & set(header)
    absent = set(_HEADINGS if times else COLUMNS) - set(header)
    ignored = [name for name in header if name and name not in _HEADINGS]
    for name in ignored:
        if len(times) < 2 and (_OTHER_TIMES.fullmatch(name) or (times and "duration" in name)):
            raise InputError(f"{file}: in place of {name!r}, give start and end, in seconds")
        if get_close_matches(name, absent, cutoff=0.7):
            raise InputError(f"{file}: is column {name!r} meant as one of {', '.join(_HEADINGS)}?")
    if ignored:
        log.warning(
            "%s: ignoring %s; the columns that are read are %s",
            file,
            ", ".join(map(repr, ignored)),
            ", ".join(_HEADINGS),
        )


def _row(where: str, header: list[str], cells: list[str]) -> dict[str, str]:
    values = [unguarded(unicodedata.normalize("NFC", cell.strip())) for cell in cells]
    if any(values[len(header) :]):
        raise InputError(f"{where}: more cells than columns; quote any cell that holds a comma")
    named = dict(zip(header, values))
    return {column: named.get(column, "") for column in _HEADINGS}
