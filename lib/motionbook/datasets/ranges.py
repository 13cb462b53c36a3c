"""The time ranges of ``labels.csv``: one film listed many times, as many recordings."""

import math
import re
from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path

from motionbook.datasets.labels import TIME_COLUMNS
from motionbook.datasets.recording import Recording
from motionbook.datasets.times import Clock
from motionbook.errors import InputError, UnusableRecording
from motionbook.video.base import Span, Video


@dataclass(frozen=True, order=True)
class _Range:
    """A row's seconds. It is open if the row leaves its start or its end empty."""

    start: float
    end: float
    line: int
    is_open: bool


def cut_into_ranges(
    sheet: Path, rows: dict[int, dict[str, str]], films: dict[int, Recording]
) -> dict[str, list[Recording]]:
    """For each film's name, its rows as recordings in order of time.

    `rows` and `films` go by the sheet's lines, and `films` has each row as if it gave no times.
    """
    timed = {line: films[line] for line, row in rows.items() if row["start"] or row["end"]}
    videos = {film.name: film.video for film in timed.values()}
    lengths = {name: _length(video) for name, video in videos.items()}
    clock = Clock(
        (rows[line][column], lengths[film.name])
        for line, film in timed.items()
        for column in TIME_COLUMNS
    )
    ranges = defaultdict(list)
    for line, film in films.items():
        try:
            start, end = _seconds(rows[line], clock, lengths.get(film.name, math.inf))
        except ValueError as error:
            raise InputError(f"{sheet}, line {line}: {error}") from None
        is_open = not (rows[line]["start"] and rows[line]["end"])
        ranges[film.name].append(_Range(start, end, line, is_open))
    for each in ranges.values():
        _refuse_overlaps(sheet, each, films)
    return {
        name: [_cut(films[r.line], r) if r.line in timed else films[r.line] for r in sorted(each)]
        for name, each in ranges.items()
    }


def _length(video: Video) -> float:
    try:
        return video.seconds
    except UnusableRecording:
        return math.inf  # it is reported with the features, as any bad file is


def _seconds(row: dict[str, str], clock: Clock, length: float) -> tuple[float, float]:
    """A row's start and end. The end may be the film's length rounded up, as players show it."""
    if re.fullmatch(r"0[.,]\d{4,}", row["end"]):
        raise ValueError(f"{row['end']!r} looks like a fraction of a day; write seconds or m:ss")
    start = clock.seconds(row["start"], length) if row["start"] else 0.0
    end = clock.seconds(row["end"], length) if row["end"] else length
    if row["end"] and end <= start:
        raise ValueError(f"the range is reversed or empty: from {start:g} s to {end:g} s")
    if start >= length or end > max(length + 0.05, round(length, 0)):
        raise ValueError(
            f"{max(start, end):g} s is beyond the end of {row['path']}, which lasts {length:.1f} s"
        )
    return start, end


def _refuse_overlaps(sheet: Path, ranges: list[_Range], films: dict[int, Recording]) -> None:
    """Ranges of one film may share frames only if no split and no fold can ever part them."""
    for earlier, later in combinations(ranges, 2):
        if max(earlier.start, later.start) >= min(earlier.end, later.end):
            continue
        first, second = films[earlier.line], films[later.line]
        where = f"{sheet}, line {later.line}"
        overlap = f"{where}: the range overlaps that of line {earlier.line}"
        if (first.split or "train") != (second.split or "train"):
            raise InputError(f"{overlap}, which is on the other side of the split")
        if (earlier.start, earlier.end) == (later.start, later.end):
            raise InputError(f"{where}: {first.name} is listed twice, also on line {earlier.line}")
        if first.group != second.group:
            raise InputError(f"{overlap}, in another group, so folds would part the same frames")
        if earlier.is_open or later.is_open:
            raise InputError(f"{overlap}; give each of them a start and an end")


def _cut(film: Recording, part: _Range) -> Recording:
    name = f"{film.name}@{round(part.start, 3):.10g}-{round(part.end, 3):.10g}"
    return replace(film, name=name, video=Span(film.video, part.start, part.end))
