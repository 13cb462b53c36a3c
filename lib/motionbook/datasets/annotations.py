"""Tables as two annotation programs export them: ELAN's delimited text, and BORIS's events.

Each is given a column of films, starts and ends, and is then read as any other table.
"""

import logging
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import PurePosixPath
from urllib.parse import unquote

from motionbook.datasets.columns import HEADINGS
from motionbook.datasets.table import Lines, Place, Row, Table, comparable, under_header
from motionbook.datasets.times import as_written, in_seconds, is_time
from motionbook.errors import InputError

_RANGE = {"path": "(film)", "start": "(start)", "end": "(end)"}

#: ELAN's forms of a time, under the names that end its headings in any language.
_ELAN_FORMS = {"hh:mm:ss.ms": r"\d\d:\d\d:\d\d\.\d+", "ss.msec": r"\d+\.\d+", "msec": r"\d+"}
_ELAN_TIME = re.compile(r".+ - (hh:mm:ss\.ms|ss\.msec|msec|(hh:mm:ss:ff|pal|ntsc).*)", re.I)
_ELAN_MEDIA = re.compile(r"#(?:file:)?(.+?) -- offset: (\d+)")

_BORIS_FILMS = ("Media file name", "Media file path", "Media file", "Source")
_BORIS_ROUTINE = re.compile(
    r"(observation|media|image|fps|total|coding|time|duration|behavior|modifier|comment)\b.*"
    r"|description|source|status|behavioral category|(start|stop) \(s\)",
    re.IGNORECASE,
)

log = logging.getLogger(__name__)


def exported_table(lines: Lines, films: Sequence[str]) -> Table | None:
    """The table, if ELAN or BORIS wrote these lines about some of a folder's `films`."""
    if table := under_header(lines, _is_boris_header):
        return _from_boris(table, lines, films)
    table = under_header(lines, _is_elan_header) or _elan_without_header(lines)
    return table and _from_elan(table, lines, films)


def _film_meant(text: str, films: Sequence[str]) -> str:
    """The film that a path on the annotator's computer, or the name of an ``.eaf`` file, means.

    Of several with its name, it is the one whose suffix, and then whose folders, match the best.
    """
    path = PurePosixPath(comparable(text).replace("\\", "/"))
    if len(path.parts) > 1 and not re.match(r"/|\w+:", str(path)):
        return text  # it is a path within the folder
    fits = defaultdict(list)
    for film in films:
        own = PurePosixPath(comparable(film))
        if path.stem in (own.stem, own.name):
            fits[tuple(a == b for a, b in zip(own.parts[::-1], path.parts[::-1]))].append(film)
    best = fits[max(fits)] if fits else []
    return best[0] if len(best) == 1 else text


def _find_films(table: Table, heading: str, films: Sequence[str]) -> None:
    meant = {text: _film_meant(text, films) for text in set(table.column(heading))}
    for row in table.rows.values():
        row[heading] = row[_RANGE["path"]] = meant[row[heading]]


def _seconds(place: Place, heading: str, cell: str) -> float:
    try:
        return as_written(in_seconds(heading, cell))
    except ValueError as error:
        raise InputError(f"{place}: {error}") from None


def _set_range(row: Row, start: float, end: float) -> None:
    row[_RANGE["start"]], row[_RANGE["end"]] = f"{start:.3f} s", f"{end:.3f} s"


def _elan_times(header: list[str]) -> list[str]:
    """The headings of the start and the end, in the first form that has both."""
    for form in _ELAN_FORMS:
        found = [heading for heading in header if heading.lower().endswith(f" - {form}")]
        found = [heading for heading in found if not heading.lower().startswith(("dur", "dau"))]
        if len(found) > 1:
            return sorted(found[:2], key=lambda heading: heading.lower().startswith("end"))
    return []


def _is_elan_header(cells: list[str]) -> bool:
    return bool(_elan_times(cells))


def _elan_without_header(lines: Lines) -> Table | None:
    """ELAN's default: tier, participant, times, annotation and any file. Tiers become columns."""
    lines = {place: cells for place, cells in lines.items() if not _ELAN_MEDIA.match(cells[0])}
    columns = [list(column) for column in zip(*lines.values())]
    files = [column for column in columns if all(cell.endswith(".eaf") for cell in column)]
    columns = columns[: len(columns) - len(files)]
    found = _unheaded_times(columns[:-1])
    if not found:
        return None
    start, end, form = found
    lists_files = start > 0 and re.search(r"\.\w{2,4}$", columns[0][0])
    if lists_files or (":" not in form and all(map(is_time, columns[-1]))):
        return None  # a sheet that lacks its header, or numbers such as boxes
    named = {f"Begin Time - {form}": columns[start], f"End Time - {form}": columns[end]}
    named |= {"Participant": columns[1]} if start > 1 else {}
    named |= {"File": files[-1]} if files else {}
    tiers = columns[0] if start else ["Annotation"] * len(lines)
    header = [*named, *dict.fromkeys(tiers)]
    rows = {
        place: dict.fromkeys(header, "") | dict(zip(named, cells)) | {tier: annotation}
        for place, tier, annotation, *cells in zip(lines, tiers, columns[-1], *named.values())
    }
    return Table(next(iter(lines)).file, header, rows)


def _unheaded_times(columns: list[list[str]]) -> tuple[int, int, str] | None:
    """Which columns are the start and the end, and their form. A duration may follow them."""
    for form, pattern in _ELAN_FORMS.items():
        alike = [
            k for k, cells in enumerate(columns) if all(re.fullmatch(pattern, c) for c in cells)
        ]
        for first in range(len(alike) - 1):  # a participant may be a number too
            times = zip(*(map(as_written, columns[k]) for k in alike[first:]))
            if all(a < b and all(abs(b - a - d) < 0.002 for d in rest) for a, b, *rest in times):
                return alike[first], alike[first + 1], form
    return None


def _from_elan(table: Table, lines: Lines, films: Sequence[str]) -> Table:
    table.meanings = dict(_RANGE)
    table.routine = set(filter(_ELAN_TIME.fullmatch, table.header))
    for place, row in table.rows.items():
        _set_range(row, *(_seconds(place, h, row[h]) for h in _elan_times(table.header)))
    files = [h for h in table.header if all(c.endswith(".eaf") for c in table.column(h))]
    for heading in files:
        _find_films(table, heading, films)
    table.routine |= set(files)
    has_paths = any(re.fullmatch(HEADINGS["path"], comparable(h)) for h in table.header)
    if not (files or has_paths) and (film := _elan_film(table, lines, films)):
        table.rows = {place: row | {_RANGE["path"]: film} for place, row in table.rows.items()}
    elif not files:
        del table.meanings["path"]
    table.tiers = set(table.header) - table.routine - {"Participant"}
    return table


def _elan_film(table: Table, lines: Lines, films: Sequence[str]) -> str:
    """The film that the lines above the table name, or the one that the table is named after."""
    for place, cells in lines.items():
        if media := _ELAN_MEDIA.match(cells[0]):
            if int(media[2]):
                raise InputError(
                    f"{place}: the film has an offset; export with that added to the times, "
                    "and without the lines on media"
                )
            if (film := _film_meant(unquote(media[1]), films)) in films:
                return film
    is_for_all = table.file.name.lower() == "labels.csv"
    film = films[0] if is_for_all and len(films) == 1 else _film_meant(table.file.name, films)
    return film if film in films else ""


def rows_of_tier(table: Table, tier: str) -> dict[Place, Row]:
    """The annotations of one of ELAN's tiers, each with what the others say at its middle."""
    spans = defaultdict(list)
    for place, row in table.rows.items():
        start, end = (as_written(row[_RANGE[edge]]) for edge in ("start", "end"))
        spans[place.file, row.get(_RANGE["path"]), row.get("path")].append((start, end, place, row))
    rows = {}
    for same_film in spans.values():
        for start, end, place, row in (span for span in same_film if span[3].get(tier)):
            during = [other for a, b, _, other in same_film if a <= (start + end) / 2 < b]
            rows[place] = {h: cell for each in [*during, row] for h, cell in each.items() if cell}
    return rows


def _is_boris_header(cells: list[str]) -> bool:
    names = set(map(comparable, cells))
    wanted = ({"behavior"}, {"behavior type", "status"}, set(map(comparable, _BORIS_FILMS)))
    return all(names & some for some in wanted)


def _from_boris(table: Table, lines: Lines, films: Sequence[str]) -> Table:
    """BORIS has a row for each stretch (aggregated events), or for each of its ends (tabular)."""
    table.meanings = _RANGE | {"label": table.heading("Behavior")}
    table.routine = set(filter(_BORIS_ROUTINE.fullmatch, table.header))
    kind, film = table.heading("Behavior type", "Status"), table.heading(*_BORIS_FILMS)
    if points := table.column(kind).count("POINT"):
        log.warning("%s: %d point event(s) left out, as they last no time", table.file, points)
    table.rows = {place: row for place, row in table.rows.items() if row.get(kind) != "POINT"}
    _refuse_playlists(table, film)
    _find_films(table, film, films)
    start, end = table.heading("Start (s)", "Time"), table.heading("Stop (s)")
    if not end:
        end, table.rows = "(stop)", _paired(table, kind, start)
    above = next((cells[1] for cells in lines.values() if cells[0] == "Time offset (s)"), "0")
    for place, row in table.rows.items():
        offset = row.get(table.heading("Time offset (s)")) or above
        shift = _seconds(place, "", offset.lstrip("-")) * (-1 if offset.startswith("-") else 1)
        _set_range(row, *(_seconds(place, "", row.get(h, "")) - shift for h in (start, end)))
    return table


def _refuse_playlists(table: Table, film: str) -> None:
    """An observation of several films in a row has one clock for them all."""
    seen: dict[str, str] = {}
    for place, row in table.rows.items():
        first_player = row.get(table.heading("Source", film), "").split("player #2")[0]
        earlier = seen.setdefault(row.get(table.heading("Observation id"), ""), row[film])
        if earlier != row[film] or re.search(r"\.\w{2,4}\s*[;|]\s*\w*[:/\\\w]", first_player):
            raise InputError(
                f"{place}: the observation runs over several films, so its times are not theirs; "
                "make an observation of each"
            )


def _paired(table: Table, kind: str, time: str) -> dict[Place, Row]:
    """Each START row, with the time of the next STOP of its subject and behaviour."""
    keys = [table.heading(name) for name in ("Observation id", "Subject", "Behavior")]
    keys += [heading for heading in table.header if heading.lower().startswith("modifier")]
    events = defaultdict(list)
    for place, row in table.rows.items():
        events[tuple(row.get(key) for key in keys)].append((place, row))
    rows = {}
    for each in events.values():
        each.sort(key=lambda e: (_seconds(e[0], "", e[1].get(time, "")), e[1].get(kind) != "STOP"))
        for (place, start), (_, stop) in zip(each[::2], [*each[1::2], (None, {})]):
            if (start.get(kind), stop.get(kind)) != ("START", "STOP"):
                raise InputError(f"{place}: the event is not paired; give each START a STOP")
            rows[place] = start | {"(stop)": stop[time]}
    return rows
