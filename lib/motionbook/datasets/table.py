"""A table of labels as it was saved, before any of its columns has a meaning."""

import csv
import io
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from motionbook.errors import InputError
from motionbook.support.sheets import unguarded


class Place(NamedTuple):
    """Where a row stands."""

    file: Path
    line: int

    def __str__(self) -> str:
        return f"{self.file}, line {self.line}"


#: A row's cells, by heading or by meaning.
Row = dict[str, str]
#: A file's lines that are not blank, as cells.
Lines = dict[Place, list[str]]


@dataclass
class Table:
    """The rows under a header.

    Attributes
    ----------
    meanings
        The heading of ``start``, say, where the program that wrote the table fixes that.
    routine
        The headings of that program's bookkeeping.
    tiers
        The headings of ELAN's tiers, one of which holds the classes.
    """

    file: Path
    header: list[str]
    rows: dict[Place, Row]
    meanings: dict[str, str] = field(default_factory=dict)
    routine: set[str] = field(default_factory=set)
    tiers: set[str] = field(default_factory=set)

    def column(self, heading: str) -> list[str]:
        """Each row's cell under a heading."""
        return [row.get(heading, "") for row in self.rows.values()]

    def heading(self, *names: str) -> str:
        """The first of the names that heads a column, as the table spells it; or nothing."""
        spelled = {comparable(heading): heading for heading in self.header}
        return next(filter(None, (spelled.get(comparable(name)) for name in names)), "")


def comparable(text: str) -> str:
    """The form in which names are compared: letter case, spacing and accents' encoding aside."""
    return " ".join(unicodedata.normalize("NFKC", text.casefold()).split())


def one_spelling(texts: Iterable[str], key: Callable[[str], str] = comparable) -> list[str]:
    """Each text as it was first spelled, among those with its key."""
    first: dict[str, str] = {}
    return [first.setdefault(key(text), text) for text in texts]


def readings(file: Path) -> Iterator[Lines]:
    """A file's lines as parted by commas, then by semicolons, and then by tabs."""
    try:
        text = file.read_text(encoding="utf-8-sig")
        for delimiter in ",;\t":
            reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
            lines = {Place(file, reader.line_num): list(map(_text, cells)) for cells in reader}
            yield {place: cells for place, cells in lines.items() if any(cells)}
    except UnicodeDecodeError:
        raise InputError(f"{file} is not UTF-8 text; save it as 'CSV UTF-8'") from None
    except csv.Error as error:
        raise InputError(f"{file}: {error}") from None


def _text(cell: str) -> str:
    return unguarded(unicodedata.normalize("NFC", cell.strip()))


def under_header(lines: Lines, is_header: Callable[[list[str]], bool]) -> Table | None:
    """The table below the first line that `is_header`. A column with no heading gets its number."""
    top = next((place for place, cells in lines.items() if is_header(cells)), None)
    if top is None:
        return None
    header = [cell or f"column {number}" for number, cell in enumerate(lines[top], 1)]
    below = {place: cells for place, cells in lines.items() if place > top}
    for place, cells in below.items():
        if any(cells[len(header) :]):
            raise InputError(f"{place}: more cells than columns; quote any cell that holds a comma")
    rows = {place: dict(zip(header, cells + [""] * len(header))) for place, cells in below.items()}
    used = [h for h in header if h in lines[top] or any(row[h] for row in rows.values())]
    return Table(top.file, used, rows)


def stacked(tables: list[Table]) -> Table:
    """One table with the rows and columns of several."""
    first, *others = tables
    for table in others:
        first.header += [heading for heading in table.header if heading not in first.header]
        first.rows |= table.rows
        first.routine |= table.routine
        first.tiers |= table.tiers
    return first
