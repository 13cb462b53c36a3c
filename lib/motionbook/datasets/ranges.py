"""The time ranges of ``labels.csv``: one film listed many times, as many recordings."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import combinations

from motionbook.datasets.recording import Recording
from motionbook.datasets.table import Place, Row
from motionbook.datasets.times import Clock
from motionbook.errors import InputError, UnusableRecording
from motionbook.video.base import Span, Video


@dataclass(frozen=True, order=True)
class _Range:
    """A row's seconds, on a player's clock. It is open if nothing gives its start or its end."""

    start: float
    end: float
    place: Place
    is_open: bool


def cut_into_ranges(rows: dict[Place, Row], films: dict[Place, Recording]) -> list[Recording]:
    """The rows as recordings: in the order of `films`, and those of one film in order of time.

    `films` has each row as if it gave no times.
    """
    timed = {place: films[place] for place, row in rows.items() if row["start"] or row["end"]}
    videos = {film.name: film.video for film in timed.values()}
    extents = defaultdict(lambda: (0.0, math.inf), {n: _extent(v) for n, v in videos.items()})
    clock = Clock(
        (rows[place][edge], extents[film.name][1])
        for place, film in timed.items()
        for edge in ("start", "end")
    )
    ranges = defaultdict(list)
    for place, film in films.items():
        try:
            start, end = _seconds(rows[place], clock, *extents[film.name])
        except ValueError as error:
            raise InputError(f"{place}: {error}") from None
        is_open = not (rows[place]["start"] and rows[place]["end"])
        ranges[film.name].append(_Range(start, end, place, is_open))
    parts = [part for each in ranges.values() for part in _until_the_next(each, rows)]
    originals = _originals(films.values()) if timed else {}
    films = {p: replace(f, group=originals.get(f.group, f.group)) for p, f in films.items()}
    copies = defaultdict(list)
    for part in sorted(parts, key=lambda part: part.place):
        name = films[part.place].name
        copies[originals.get(name, name)].append(part)
    for each in copies.values():
        _refuse_overlaps(each, films)
    whole = [(films[part.place], part) for part in parts]
    return [_cut(f, part, extents[f.name][0]) if part.place in timed else f for f, part in whole]


def _extent(video: Video) -> tuple[float, float]:
    """The seconds that a player shows as the picture starts, and as it ends."""
    try:
        start = video.start_time
    except UnusableRecording:
        start = 0.0
    try:
        return start, start + video.seconds
    except UnusableRecording:
        return start, math.inf  # it is reported with the features, as any bad file is


def _originals(films: Iterable[Recording]) -> dict[str, str]:
    """For each film's name, the first name that has the same content."""
    first: dict[str, str] = {}
    originals = {}
    for name, video in {film.name: film.video for film in films}.items():
        with suppress(UnusableRecording):
            originals[name] = first.setdefault(video.digest(), name)
    return originals


def _until_the_next(ranges: list[_Range], rows: dict[Place, Row]) -> Iterator[_Range]:
    """One film's ranges in order. One with a start and no end lasts until the next starts."""
    for part in sorted(ranges):
        later = [other.start for other in ranges if other.start > part.start]
        if rows[part.place]["start"] and not rows[part.place]["end"]:
            yield replace(part, end=min(later, default=part.end), is_open=False)
        else:
            yield part


def _seconds(row: Row, clock: Clock, first: float, length: float) -> tuple[float, float]:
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
    if end <= first:
        raise ValueError(f"the range ends before the picture starts, at {first:g} s")
    return start, end


def _refuse_overlaps(ranges: list[_Range], films: dict[Place, Recording]) -> None:
    """Ranges of one film may share frames only if no split and no fold can ever part them."""
    for earlier, later in combinations(ranges, 2):
        if max(earlier.start, later.start) >= min(earlier.end, later.end):
            continue
        first, second = films[earlier.place], films[later.place]
        other = f"line {earlier.place.line}"
        if earlier.place.file != later.place.file:
            other += f" of {earlier.place.file.name}"
        if first.name != second.name:
            other += f" ({second.name} is a copy of {first.name})"
        overlap = f"{later.place}: the range overlaps that of {other}"
        if (first.split or "train") != (second.split or "train"):
            raise InputError(f"{overlap}, which is on the other side of the split; shorten one")
        if (earlier.start, earlier.end) == (later.start, later.end):
            raise InputError(f"{later.place}: {first.name} is listed twice, also on {other}")
        if first.group != second.group:
            raise InputError(f"{overlap}, in another group, so folds would part the same frames")
        if earlier.is_open or later.is_open:
            raise InputError(f"{overlap}; give each of them a start and an end")


def _cut(film: Recording, part: _Range, first: float) -> Recording:
    name = f"{film.name}@{round(part.start, 3):.10g}-{round(part.end, 3):.10g}"
    span = Span(film.video, max(part.start - first, 0.0), part.end - first)
    return replace(film, name=name, video=span)
