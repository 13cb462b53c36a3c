"""What a table's columns mean: as the user states, as their headings say, or as their values do."""

import logging
import re
import shlex
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches
from itertools import pairwise
from statistics import median
from typing import Any

from motionbook.datasets.layouts import SPLITS, decides
from motionbook.datasets.table import Table, comparable
from motionbook.datasets.times import as_written, is_time
from motionbook.errors import InputError

_UNIT = r"[ _-]?(time)?[ _-]?[(\[]?(m?s|m?secs?|(milli)?seconds?|(h+:)?m+:ss)?[)\]]?"
#: Each column that is read, and its headings. Plurals count, since a missed ``groups`` would leak.
HEADINGS = {
    "path": r"(path|file|file[ _]?name|video)s?",
    "label": r"labels?|class(es)?",
    "group": r"groups?",
    "split": r"splits?",
    "session": r"sessions?",
    "start": rf"(start|begin){_UNIT}",
    "end": rf"(end|stop){_UNIT}",
    "fps": r"fps|frame[ _]?rate",
    "choreography": r"choreograph(y|ies)",
}
#: Headings that speak of a range in other terms. To ignore one would be to use the whole film.
_OTHER_TIMES = re.compile(r"(start|begin|end|stop)[ _(-]*(frame|min).*|frame[ _-]*(start|end)")
_TIMING = re.compile(r"(?<![a-z])(time|timestamp|onset|offset|start|begin|end|stop)(?![a-z])")
_NOTES = re.compile(r"(note|comment|remark|description|duration|length)s?\b.*")
_FOLDS = re.compile(r"(is[ _]?)?(train|test)(ing)?|fold|partition|subset")

log = logging.getLogger(__name__)


def meanings_of(table: Table, conditions: Mapping[str, Any]) -> dict[str, str]:
    """The heading of each column that is read."""
    stated = {m: _stated(table, m, conditions[m]) for m in HEADINGS if m in conditions}
    meanings = table.meanings | stated
    taken = {*meanings.values(), *table.routine, *_waved_through(table, conditions)}
    free = [heading for heading in table.header if heading not in taken]
    patterns = HEADINGS
    if {"from", "to"} <= set(map(comparable, free)):  # either alone may be a place
        patterns = HEADINGS | {"start": "from", "end": "to"}
    for meaning in patterns.keys() - meanings.keys():
        found = [h for h in free if re.fullmatch(patterns[meaning], comparable(h))]
        if len(found) > 1:
            raise InputError(
                f"{table.file} has more than one {meaning} column; "
                f"remove one, or choose with {_condition(meaning, found[0])}"
            )
        meanings |= {meaning: found[0]} if found else {}
    tiers = [heading for heading in free if heading in table.tiers - set(meanings.values())]
    tiers = [heading for heading in tiers if not _NOTES.fullmatch(comparable(heading))]
    if tiers and "label" not in meanings and meanings.get("path") not in table.header:
        if len(tiers) > 1:
            raise InputError(
                f"{table.file} has the tiers {', '.join(map(repr, tiers))}; "
                f"say which has the classes, as with {_condition('label', tiers[0])}"
            )
        meanings["label"] = tiers[0]
    return meanings


def _stated(table: Table, meaning: str, name: Any) -> str:
    if not (heading := table.heading(str(name))):
        raise InputError(
            f"{meaning}={name}: {table.file} has no such column; it has {', '.join(table.header)}"
        )
    return heading


def _waved_through(table: Table, conditions: Mapping[str, Any]) -> set[str]:
    """The headings in ``ignore``, which is a list, or text with commas between them."""
    names = conditions.get("ignore", [])
    if not isinstance(names, list | tuple | set):
        names = [names] if table.heading(str(names)) else filter(None, str(names).split(","))
    return {_stated(table, "ignore", name) for name in names}


def _condition(name: str, value: str) -> str:
    return f"--condition {shlex.quote(f'{name}={value}')}"


def judge_other_columns(
    table: Table, meanings: Mapping[str, str], conditions: Mapping[str, Any]
) -> None:
    """Refuse a column that could stand for one that is absent, and name those that are ignored."""
    taken = {*meanings.values(), *table.routine, *_waved_through(table, conditions)}
    others = [heading for heading in table.header if heading not in taken]
    doubts = list(_doubts(table, meanings, others))
    if doubts:
        cause, uses = doubts[0]
        suspects = dict.fromkeys(h for _, each in doubts for h in each.values() if h in others)
        waved = ",".join([*sorted(_waved_through(table, conditions)), *suspects])
        use = " ".join(_condition(meaning, heading) for meaning, heading in uses.items())
        raise InputError(
            f"{table.file}: {cause}; give {use} if so, or else {_condition('ignore', waved)}"
        )
    if others:
        log.warning(
            "%s: ignoring %s; the columns that are read are %s",
            table.file,
            ", ".join(map(repr, others)),
            ", ".join(HEADINGS),
        )


def _doubts(
    table: Table, meanings: Mapping[str, str], others: list[str]
) -> Iterator[tuple[str, dict[str, str]]]:
    """Each reason to stop, with the conditions that would put the columns to use."""
    edges = {"start", "end"} & meanings.keys()
    absent = [m for m in HEADINGS if m not in meanings and (edges or m not in ("start", "end"))]
    for heading in others:
        name = comparable(heading)
        if len(edges) < 2 and (_OTHER_TIMES.fullmatch(name) or (edges and "duration" in name)):
            raise InputError(
                f"{table.file}: in place of {heading!r}, give start and end, in seconds; "
                f"or give {_condition('ignore', heading)}"
            )
        for meaning in get_close_matches(name, absent, n=1, cutoff=0.7):
            yield f"is column {heading!r} meant as {meaning}? It is not read", {meaning: heading}
    if len(edges) < 2 and (times := _time_columns(table, meanings, others)):
        yield f"the values of {' and '.join(map(repr, times.values()))} may be times", times
    for heading in others:
        values = [comparable(cell) for cell in table.column(heading)]
        if _are_splits(values, heading) and "split" not in meanings:
            numbered = not SPLITS.keys() & set(values) and "group" not in meanings
            yield f"column {heading!r} may be a split", {"group" if numbered else "split": heading}
        elif SPLITS.keys() >= set(values) - {""} or _NOTES.fullmatch(comparable(heading)):
            continue
        elif "label" not in meanings and not any("/" in p for p in table.column(meanings["path"])):
            yield f"no column has the classes, unless {heading!r} does", {"label": heading}
        elif "group" not in meanings and _are_groups(values, table, meanings):
            cause = f"the values of {heading!r} repeat, and may be groups, such as performers"
            yield cause, {"group": heading}


def _are_splits(values: Sequence[str], heading: str) -> bool:
    """Whether most values name a side, or a column that is headed like a split has a few values."""
    filled = list(filter(None, values))
    sides = [SPLITS[value] for value in filled if value in SPLITS]
    if _FOLDS.fullmatch(comparable(heading)):
        return len(set(values)) > 1
    return 2 * len(sides) >= len(filled) and bool({"train", "test"} & set(sides))


def _are_groups(values: Sequence[str], table: Table, meanings: Mapping[str, str]) -> bool:
    """Whether short values are shared by different films, and say more than the classes do."""
    paths = table.column(meanings["path"])
    labels = table.column(meanings.get("label", ""))
    classes = [comparable(label or path.rpartition("/")[0]) for label, path in zip(labels, paths)]
    films = Counter(value for value, _ in set(zip(values, paths)) if value)
    shared = sum(count for count in films.values() if count > 1)
    if 4 * shared < len(set(paths)) or decides(classes, values) or len(films) < 2:
        return False
    are_measures = all(re.fullmatch(r"-?\d*[.,]\d+|\d+", v) for v in films) and any(
        re.search(r"[.,]\d*[1-9]", value) for value in films
    )
    return not are_measures and median(len(value.split()) for value in films) <= 3


def _time_columns(table: Table, meanings: Mapping[str, str], others: list[str]) -> dict[str, str]:
    """Two neighbours that rise from one to the other, as start and end; or one, as the start."""
    known = {meanings[edge]: edge for edge in ("start", "end") if edge in meanings}
    headings = [heading for heading in table.header if heading in others or heading in known]
    times = {h: cells for h in headings if any(cells := table.column(h)) and _are_times(cells)}
    for first, second in pairwise(headings):
        if {first, second} <= times.keys() and known.get(first) != "end":
            pairs = [
                map(as_written, pair) for pair in zip(times[first], times[second]) if all(pair)
            ]
            if pairs and all(start < end for start, end in pairs):
                return {"start": first, "end": second}
    paths = table.column(meanings["path"])
    for heading in (h for h in times if h not in known and not _NOTES.fullmatch(comparable(h))):
        # Only a time tells the rows of one film apart.
        tells_apart = len(set(paths)) < len(paths) == len(set(zip(paths, times[heading])))
        shows = any(":" in cell for cell in times[heading]) or _TIMING.search(comparable(heading))
        if shows or (tells_apart and not known):
            return {"end" if "start" in meanings else "start": heading}
    return {}


def _are_times(cells: Sequence[str]) -> bool:
    return all(is_time(cell) for cell in cells if cell)
