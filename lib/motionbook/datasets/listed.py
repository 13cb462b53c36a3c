"""From the rows of a table of labels to recordings."""

import posixpath
import re
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import Any

from motionbook.datasets.layouts import (
    inferred_groups,
    leave_out,
    splits_and_classes,
)
from motionbook.datasets.ranges import cut_into_ranges
from motionbook.datasets.recording import Recording
from motionbook.datasets.table import Place, Row, comparable
from motionbook.errors import InputError
from motionbook.video.base import Video
from motionbook.video.read import open_video


def listed_recordings(
    sheet: Path, rows: dict[Place, Row], paths: dict[str, Path], fps: float | None
) -> list[Recording]:
    """The recordings that a table lists. They are in the folder's order, but for an exported set's.

    Folds are dealt in that order, so sorting a sheet changes no score.
    """
    name_at = _named_by_rows(sheet, rows, paths)
    listed = set(name_at.values())
    leave_out([name for name in paths if name not in listed], f"{sheet.name} does not list it")
    if not any(row.get("protocol") for row in rows.values()):
        rank = {name: index for index, name in enumerate(paths)}
        name_at = dict(sorted(name_at.items(), key=lambda item: rank[item[1]]))
    splits, folders = splits_and_classes(list(dict.fromkeys(name_at.values())))
    typed = {comparable(row["label"]): row["label"] for row in rows.values() if row["label"]}
    videos = _opened(rows, name_at, paths, fps)
    films = {}
    for place, name in name_at.items():
        row = rows[place]
        label = row["label"] or typed.get(comparable(folders[name]), folders[name])
        if not label:
            raise InputError(
                f"{place}: {name} has no class; give it a label, or --condition label=NAME"
            )
        films[place] = Recording(
            name,
            videos[name],
            label,
            row["group"],
            row["session"],
            split=row["split"] or splits[name],
            splits=tuple(row[column] for column in row if re.fullmatch(r"split\d+", column)),
            choreography=row["choreography"],
            uneven=bool(row.get("uneven")),
        )
    ungrouped = [film.name for film in films.values() if not film.group]
    groups = inferred_groups({film.name: film.label for film in films.values()}, ungrouped)
    films = {p: replace(film, group=film.group or groups[film.name]) for p, film in films.items()}
    return cut_into_ranges(rows, films)


def _opened(
    rows: dict[Place, Row], name_at: dict[Place, str], paths: dict[str, Path], fps: float | None
) -> dict[str, Video]:
    """Each film's video. A folder of frames has the rate `fps`, or else the one in its rows."""
    rates: dict[str, float] = {}
    for place, name in name_at.items():
        if fps is None and (cell := rows[place]["fps"]) and paths[name].is_dir():
            rate = rate_in(cell) or 0
            if not 1 <= rate <= 1000 or rates.setdefault(name, rate) != rate:
                raise InputError(f"{place}: give {name} one fps from 1 to 1000, not {cell!r}")
    return {name: open_video(paths[name], rates.get(name, fps)) for name in name_at.values()}


def _named_by_rows(sheet: Path, rows: dict[Place, Row], paths: dict[str, Path]) -> dict[Place, str]:
    """The name that each row's path means."""
    alike: dict[str, list[str]] = {}
    for name in paths:
        alike.setdefault(comparable(name), []).append(name)
    here = f"{sheet.parent.absolute().as_posix()}/"
    name_at = {}
    for place, row in rows.items():
        typed = posixpath.normpath(row["path"]).removeprefix(here)
        names = [typed] if typed in paths else alike.get(comparable(typed), [])
        if len(names) != 1:
            raise InputError(f"{place}: the folder has no recording {row['path']!r}")
        name_at[place] = names[0]
    return name_at


def rate_in(value: Any) -> float | None:
    """The number in ``30``, ``29,97``, ``30000/1001`` or ``30 fps``, if it is one."""
    try:
        return float(Fraction(str(value).lower().removesuffix("fps").replace(",", ".")))
    except (ValueError, ZeroDivisionError):
        return None
