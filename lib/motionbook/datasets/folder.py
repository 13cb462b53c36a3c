"""A user's own recordings: class folders, a published set's layout, or ``labels.csv``."""

import logging
import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from motionbook.datasets.columns import HEADINGS
from motionbook.datasets.kth_walking import read_passes
from motionbook.datasets.labels import PROTOCOLS, read_exports, read_labels, read_sheet
from motionbook.datasets.layouts import (
    Published,
    inferred_groups,
    leave_out,
    published,
    published_classes,
    splits_and_classes,
)
from motionbook.datasets.listed import listed_recordings, rate_in
from motionbook.datasets.recording import Dataset, Recording
from motionbook.datasets.table import Place, Row, Table, comparable
from motionbook.errors import InputError
from motionbook.video.base import Excerpt
from motionbook.video.overlay import is_overlay
from motionbook.video.read import images_in, natural_order, open_video

VIDEO_SUFFIXES = re.compile(
    r"\.(3g[2p]|asf|avi|dv|flv|gif|m2ts|m[24]v|mkv|mo[dv]|mp4|mpe?g|mts|mxf|ogv|ts|vob|webm|wmv|y4m)",
    re.IGNORECASE,
)
CONDITIONS = (*HEADINGS, "ignore")
_TABLE_SUFFIXES = (".csv", ".tsv", ".txt")
_HIDDEN = (".", "__MACOSX", "$RECYCLE.BIN", "System Volume Information", "@eaDir")
_EMPTY_SCENE = re.compile(r"\d{3}-bkgrd-\d{3}\.avi")  # CASIA B films each scene with nobody in it

log = logging.getLogger(__name__)


def read_folder(folder: Path, **conditions: Any) -> Dataset:
    """The recordings under `folder`, with their classes, groups and splits.

    Parameters
    ----------
    conditions
        The heading of a column that ``labels.csv`` calls otherwise, as in ``group="dancer"``;
        ``ignore``, for columns to pass over; and ``fps``, the rate of folders of frames.
    """
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder")
    check_names(folder, conditions, CONDITIONS)
    title = _text_of(folder.resolve()).rpartition("/")[2]
    paths = _by_name(folder, list(find_recordings(folder)))
    if not paths:
        raise InputError(f"{folder} holds no videos and no folders of numbered frames")
    fps = rate_in(conditions.get("fps", ""))
    if fps is not None:
        del conditions["fps"]  # otherwise it is a heading
    if sheet := _find_sheet(folder, list(paths.values())):
        paths = _by_name(sheet.parent, list(paths.values()))
    table = read_sheet(sheet, list(paths), conditions) if sheet else _exports(folder, list(paths))
    if table:
        rows = read_labels(table, conditions)
        recordings = listed_recordings(table.file, rows, paths, fps)
    elif conditions:
        raise InputError(f"{folder} has no labels.csv, so {min(conditions)} names no column")
    else:
        rows, recordings = {}, _laid_out(folder, paths, fps)
    _refuse_parted_groups(recordings)
    return Dataset(title, "own recordings", _protocols(recordings, rows), recordings)


def check_names(name: str | Path, conditions: Mapping[str, Any], known: Collection[str]) -> None:
    """Refuse a condition that a set or a folder does not have."""
    for unknown in sorted(conditions.keys() - known):
        raise InputError(
            f"{name} has no condition {unknown!r}; it has {', '.join(known) or 'none'}"
        )


def _protocols(recordings: list[Recording], rows: dict[Place, Row]) -> tuple[str, ...]:
    """Those that the recordings allow. The default, which is first, is the one that was given."""
    allowed = {
        "given-split": any(recording.split for recording in recordings),
        **{comparable(row["protocol"]): True for row in rows.values() if row.get("protocol")},
    }
    allowed.setdefault("official", all(recording.splits for recording in recordings))
    allowed.setdefault("new-choreography", all(each.choreography for each in recordings))
    return tuple(dict.fromkeys([*filter(allowed.get, allowed), *PROTOCOLS]))


def find_recordings(folder: Path) -> Iterator[Path]:
    """Videos and folders of frames at any depth, in natural order.

    Hidden files are passed over, and so are the pictures and clips that motionbook draws.
    """
    return _find_below(folder, [folder.resolve()])


def _find_below(folder: Path, above: list[Path]) -> Iterator[Path]:
    for path in sorted(sorted(folder.iterdir()), key=natural_order):
        if path.name.startswith(_HIDDEN) or _EMPTY_SCENE.fullmatch(path.name) or is_overlay(path):
            continue
        if path.is_dir():
            target = path.resolve()
            if not any(place.is_relative_to(target) for place in above):  # or a link would loop
                yield from _frames_or_contents(path, list(_find_below(path, [*above, target])))
        elif VIDEO_SUFFIXES.fullmatch(path.suffix):
            yield path
        elif path.is_symlink() and not path.exists():
            raise InputError(f"{path} is a link to {path.readlink()}, which is not there")


def _frames_or_contents(folder: Path, contents: list[Path]) -> list[Path]:
    """A folder is one recording if it holds frames, and at most a GIF that previews them."""
    images = len(images_in(folder))
    if images < 2 or images <= 2 * len(contents):  # a thumbnail or two for each video
        return contents
    if all(path.suffix.lower() == ".gif" for path in contents):
        leave_out(contents, "the folder is read as frames")
        return [folder]
    log.warning(
        "%s: its %d images are left out, because it holds %s", folder, images, contents[0].name
    )
    return contents


def _by_name(folder: Path, paths: list[Path]) -> dict[str, Path]:
    """The paths by their names within `folder`, with accents encoded in one way."""
    named: dict[str, Path] = {}
    for path in paths:
        name = _text_of(path.relative_to(folder))
        if name in named:
            raise InputError(
                f"{folder} has two recordings called {name}, whose accents are encoded "
                "differently; rename one"
            )
        named[name] = path
    return named


def _text_of(path: Path) -> str:
    """A path as text, with its accents composed. Python holds undecoded bytes as surrogates."""
    raw = path.as_posix().encode(errors="surrogateescape")
    try:
        return unicodedata.normalize("NFC", raw.decode())
    except UnicodeDecodeError as error:
        fault = raw[: error.start] + raw[error.start :].partition(b"/")[0]
        shown = fault.decode(errors="backslashreplace")
        raise InputError(f"{shown} has a name that is not UTF-8; rename it") from None


def _find_sheet(folder: Path, paths: list[Path]) -> Path | None:
    """``labels.csv`` in the folder, or in one below it that holds every recording."""
    places = {folder / parent for path in paths for parent in path.relative_to(folder).parents}
    for place in sorted(places):
        for file in sorted(place.iterdir()):
            if file.name.lower() == "labels.csv":
                if not all(path.is_relative_to(place) for path in paths):
                    raise InputError(f"{file} covers only part of {folder}; keep one, at the top")
                return file
    return None


def _exports(folder: Path, names: list[str]) -> Table | None:
    """What ELAN or BORIS wrote, under any name, if the films are not sorted into classes."""
    classes = set(splits_and_classes(names)[1].values())
    if "" in classes or len(classes) < 2:
        files = [f for f in sorted(folder.rglob("[!.]*")) if f.suffix.lower() in _TABLE_SUFFIXES]
        if table := read_exports([file for file in files if file.is_file()], names):
            return table
    misnamed = [file for file in sorted(folder.glob("[Ll]abel*")) if file.is_file()]
    leave_out([file for file in misnamed if file.name not in names], "only labels.csv is read")
    return None


def _laid_out(folder: Path, paths: dict[str, Path], fps: float | None) -> list[Recording]:
    """Classes from folders or, where most names are a published set's, from that set's layout."""
    known = published(paths)
    scenes = [name for name in paths if known and "backgrounds" in name.lower().split("/")[:-1]]
    leave_out(scenes, "a published set's backgrounds show nobody")
    names = [name for name in paths if name not in scenes]
    is_published = 2 * len(known) > len(names)
    if is_published:
        strays = [name for name in names if name not in known]
        leave_out(strays, "the other names follow a published set's; to use all, write labels.csv")
        names = _one_form_each(known, paths)
    known = published(names)
    splits, labels = splits_and_classes(names)
    if is_published:
        labels = published_classes(known, labels)
    groups = inferred_groups(labels, names)
    has_train_folder = "train" in splits.values()
    recordings = []
    for name in names:
        if not labels[name]:
            raise InputError(
                f"{paths[name]} has no class: move it into a class folder, or write labels.csv"
            )
        if has_train_folder and not splits[name]:
            raise InputError(f"{paths[name]} has no split: move it under train, validation or test")
        video = open_video(paths[name], fps)
        recordings.append(Recording(name, video, labels[name], groups[name], split=splits[name]))
    if is_published and len({each.action for each in known.values()}) == 1:
        return _kth_passes(folder, recordings, known)
    return recordings


def _one_form_each(known: dict[str, Published], paths: dict[str, Path]) -> list[str]:
    """Of a clip that is there in several forms, keep the video, or else the frames, or the GIF."""
    rank = {name: paths[name].is_dir() + 2 * name.lower().endswith(".gif") for name in known}
    best: dict[str, int] = {}
    for name in sorted(known, key=rank.__getitem__):
        best.setdefault(known[name].clip, rank[name])
    spare = [name for name in known if rank[name] > best[known[name].clip]]
    leave_out(spare, "the same clip is there in another form")
    return [name for name in known if rank[name] == best[known[name].clip]]


def _kth_passes(
    folder: Path, clips: list[Recording], known: dict[str, Published]
) -> list[Recording]:
    """KTH's index, if it is there, cuts the clips of one action into passes.

    A clip's passes are one group, and their session is its scenario, d1 to d4.
    """
    index = next(folder.rglob("00sequences.txt"), None)
    passes = read_passes(index.read_text(encoding="latin-1")) if index else {}
    recordings = []
    for clip in clips:
        original = re.sub(r"(_uncomp)? \(\d+\)$", "", known[clip.name].clip)
        if original not in passes:
            recordings.append(clip)
        for number, (start, stop) in enumerate(passes.get(original, []), 1):
            name, video = f"{clip.name}-pass{number}", Excerpt(clip.video, start, stop)
            session = original.rpartition("_")[2]
            recordings.append(
                replace(clip, name=name, video=video, group=original, session=session)
            )
    return recordings


def _refuse_parted_groups(recordings: list[Recording]) -> None:
    """Refuse a group that is both trained on and held out."""
    trained = {r.group: r for r in recordings if r.split in ("", "train")}
    for recording in recordings:
        if recording.split not in ("", "train") and recording.group in trained:
            raise InputError(
                f"group {recording.group!r} is on both sides of the given split: "
                f"{trained[recording.group].name} is for training, and {recording.name} for "
                f"{recording.split}. Move one, or give them different groups in labels.csv"
            )
