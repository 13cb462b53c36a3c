"""Times in a film, as people type them and as spreadsheets save them.

A spreadsheet takes ``1:30`` for an hour and a half. It may save that as ``01:30:00`` or
``1:30:00 AM``, and from ``24:00`` on it always adds the ``:00``. It shows ``1:02:03.5`` as
``02:03.5``, and may save 1234 as ``1,234``. So one cell can have two meanings. The sheet's other
cells or the film's length usually rule one out; where they do not, the cell is refused.
"""

import logging
import re
import unicodedata
from collections.abc import Iterable

#: 1,200.5, 1.200,5 or 1 200: a separator of thousands that cannot be a decimal mark.
_GROUPED = re.compile(r"(\d{1,3})(?:,(?=\d{3}\.\d)|\.(?=\d{3},\d)|[\s'’](?=\d{3}\b))")
_SECONDS = re.compile(r"((?:\d+[.,]?\d*|[.,]\d+)(?:e[+-]\d\d)?)\s*(?:s|secs?)?", re.IGNORECASE)
_MINUTES = re.compile(r"(\d+):([0-5]\d(?:[.,]\d+)?)")
_HOURS = re.compile(r"(\d+):([0-5]\d):([0-5]\d(?:[.,]\d+)?)\s*(?:([ap])\.?m\.?)?", re.IGNORECASE)

_WHOLE_MINUTES = re.compile(r"\d+:[0-5]\d:00\s*([ap]\.?m\.?)?", re.IGNORECASE)
#: A sheet that has one of these has not been through a spreadsheet that adds ``:00``.
_UNTOUCHED = re.compile(r"\d+:\d\d|(00|\d):\d\d:(?!00)\d\d|12:\d\d:(?!00)\d\d\s*[Aa].*")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")

log = logging.getLogger(__name__)


def _fields(text: str) -> tuple[int, int, float]:
    """Hours, minutes and seconds as they are written."""
    if match := _SECONDS.fullmatch(_GROUPED.sub(r"\1", text)):
        return 0, 0, _number(match[1])
    if match := _MINUTES.fullmatch(text):
        return 0, int(match[1]), _number(match[2])
    if match := _HOURS.fullmatch(text):
        hours = int(match[1])
        if match[4]:
            hours = hours % 12 + (12 if match[4].lower() == "p" else 0)
        return hours, int(match[2]), _number(match[3])
    raise ValueError(f"{text!r} is not a time; write seconds, m:ss or h:mm:ss")


def _number(text: str) -> float:
    return float(text.replace(",", "."))


def as_written(text: str) -> float:
    """The seconds in ``90``, ``1:30`` or ``0:01:30``, with a decimal point or comma."""
    hours, minutes, seconds = _fields(text)
    return round(3600 * hours + 60 * minutes + seconds, 6)


def is_time(text: str) -> bool:
    """Whether a cell could be a time."""
    try:
        return as_written(text) >= 0
    except ValueError:
        return False


def in_seconds(heading: str, text: str) -> str:
    """A cell as any other time is written, where its heading gives it another unit."""
    text = unicodedata.normalize("NFKC", text)
    if text and re.search(r"frame|(?<![a-z])min(ute)?s?\b(?!:)", heading, re.IGNORECASE):
        raise ValueError(f"in place of {heading!r}, give start and end, in seconds")
    if text and re.search(r"(?<![a-z])(?<!ss.)(ms|msecs?|millisec.*)\W*$", heading, re.IGNORECASE):
        if _THOUSANDS.fullmatch(text):
            raise ValueError(f"{text!r} may be thousands or a decimal; write whole milliseconds")
        return f"{as_written(text) / 1000:.3f} s"
    return text


class Clock:
    """How one sheet writes its times, from each cell's text and the length of its film."""

    def __init__(self, cells: Iterable[tuple[str, float]]) -> None:
        lengths = dict(cells)
        self._untouched = any(_UNTOUCHED.fullmatch(text) for text in lengths)
        self._decimal_marks = {
            mark for text in lengths if not _THOUSANDS.fullmatch(text) for mark in text
        } & {".", ","}
        round_times = [t for t in lengths if _WHOLE_MINUTES.fullmatch(t) and as_written(t)]
        has_seconds = any(re.fullmatch(r"\d+:\d\d:(?!00)\d\d[^.,]*", text) for text in lengths)
        # Twice a film's length is no slip of the pen, and one time alone is no pattern.
        self._stretched = (
            not (self._untouched or has_seconds)
            and len(round_times) > 1
            and any(as_written(text) > 2 * lengths[text] for text in round_times)
        )
        if self._stretched:
            log.warning("Times such as %s are read as m:ss, to fit the films.", round_times[0])
        self._plain_hours = all(text.startswith("0:") for text in round_times)

    def seconds(self, text: str, length: float) -> float:
        """What a cell means in a film of `length` seconds, or else a ``ValueError``."""
        written = as_written(text)
        if _WHOLE_MINUTES.fullmatch(text):
            if self._stretched or written >= 24 * 3600:
                return written / 60
            if self._untouched or (self._plain_hours and written <= length + 1):
                return written
            other = written / 60
        elif (match := _THOUSANDS.fullmatch(text)) and match[1] not in self._decimal_marks:
            other = written * 1000
        elif re.fullmatch(r"\d\d:\d\d[.,]\d", text):
            other = written + 3600
        else:
            return written
        if other != written and other <= length + 1:
            raise ValueError(
                f"{text!r} is {written:g} s, but it is also how a spreadsheet saves {other:g} s; "
                "write the times in seconds, or as h:mm:ss.00 in columns of text"
            )
        return written
