"""CSV files in which text stays text when a spreadsheet opens them."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from motionbook.support.storage import write_text

#: Where a cell may begin. A spreadsheet that parts cells at semicolons or tabs minds no quotes.
_CELL = r"(?:^|(?<=[;\t\r\n]))"
_FORMULA = r"""(?=['"]*[=+\-@\t\r])"""


def guarded(value: object) -> object:
    """Put an apostrophe before text that a spreadsheet in any locale would run as a formula."""
    return re.sub(_CELL + _FORMULA, "'", value) if isinstance(value, str) else value


def unguarded(text: str) -> str:
    """Undo :func:`guarded`."""
    return re.sub(f"{_CELL}'{_FORMULA}", "", text)


def write_csv(path: Path, columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> None:
    """Write those columns of the rows, whole or not at all, with text in quotes.

    Excel needs the byte-order mark to know UTF-8. Bytes of a name that is not UTF-8 are escaped.
    """
    text = io.StringIO()
    csv.writer(text).writerow(columns)
    cells = ([guarded(row[column]) for column in columns] for row in rows)
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(cells)
    write_text(path, "\ufeff" + text.getvalue())
