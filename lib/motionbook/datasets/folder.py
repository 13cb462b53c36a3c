"""A user's own recordings: class folders, a published set's layout, or ``labels.csv``."""

import logging
import posixpath
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from motionbook.datasets.kth_walking import read_passes
from motionbook.datasets.labels import comparable, read_labels
from motionbook.datasets.layouts import (
    Published,
    published,
    published_classes,
    published_groups,
    splits_and_classes,
)
from motionbook.datasets.ranges import cut_into_ranges
from motionbook.datasets.recording import Dataset, Recording
from motionbook.errors import InputError
from motionbook.video.base import Excerpt
from motionbook.video.overlay import is_overlay
from motionbook.video.read import images_in, natural_order, open_video

VIDEO_SUFFIXES = re.compile(
    r"\.(3g[2p]|asf|avi|dv|flv|gif|m2ts|m[24]v|mkv|mo[dv]|mp4|mpe?g|mts|mxf|ogv|ts|vob|webm|wmv|y4m)",
    re.IGNORECASE,
)
_HIDDEN = (".", "__MACOSX", "$RECYCLE.BIN", "System Volume Information", "@eaDir")
_EMPTY_SCENE = re.compile(r"\d{3}-bkgrd-\d{3}\.avi")  # CASIA B films each scene with nobody in it

log = logging.getLogger(__name__)


def read_folder(folder: Path) -> Dataset:
    """The recordings under `folder`, with their classes, groups and splits."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder")
    title = _text_of(folder.resolve()).rpartition("/")[2]
    paths = _by_name(folder, list(find_recordings(folder)))
    if not paths:
        raise InputError(f"{folder} holds no videos and no folders of numbered frames")
    sheet = _find_sheet(folder, list(paths.values()))
    if sheet:
        recordings = _listed(sheet, _by_name(sheet.parent, list(paths.values())))
    else:
        recordings = _laid_out(folder, paths)
    _refuse_parted_groups(recordings)
    protocols = ("three-fold", "leave-one-out", "mixed", "cross-view", "cross-session")
    given = ("given-split",) if any(recording.split for recording in recordings) else ()
    return Dataset(title, "own recordings", given + protocols, recordings)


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
        _leave_out(contents, "the folder is read as frames")
        return [folder]
    log.warning(
        "%s: its %d images are left out, because it holds %s", folder, images, contents[0].name
    )
    return contents


def _leave_out(names: Sequence[str | Path], cause: str) -> None:
    if names:
        more = f" and {len(names) - 5} more" if len(names) > 5 else ""
        log.warning("%s%s: left out, because %s", ", ".join(map(str, names[:5])), more, cause)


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
    misnamed = [file for file in sorted(folder.glob("[Ll]abel*")) if file.is_file()]
    _leave_out([file for file in misnamed if file not in paths], "only labels.csv is read")
    return None


def _laid_out(folder: Path, paths: dict[str, Path]) -> list[Recording]:
    """Classes from folders or, where most names are a published set's, from that set's layout."""
    known = published(paths)
    scenes = [name for name in paths if known and "backgrounds" in name.lower().split("/")[:-1]]
    _leave_out(scenes, "a published set's backgrounds show nobody")
    names = [name for name in paths if name not in scenes]
    is_published = 2 * len(known) > len(names)
    if is_published:
        strays = [name for name in names if name not in known]
        _leave_out(strays, "the other names follow a published set's; to use all, write labels.csv")
        names = _one_form_each(known, paths)
    known = published(names)
    splits, labels = splits_and_classes(names)
    if is_published:
        labels = published_classes(known, labels)
    groups = published_groups(known, labels)
    has_train_folder = "train" in splits.values()
    recordings = []
    for name in names:
        if not labels[name]:
            raise InputError(_no_class(paths[name]))
        if has_train_folder and not splits[name]:
            raise InputError(f"{paths[name]} has no split: move it under train, validation or test")
        video, group = open_video(paths[name]), groups.get(name) or name
        recordings.append(Recording(name, video, labels[name], group, split=splits[name]))
    if is_published and len({each.action for each in known.values()}) == 1:
        return _kth_passes(folder, recordings, known)
    return recordings


def _no_class(path: Path) -> str:
    return f"{path} has no class: move it into a class folder, or label it in labels.csv"


def _one_form_each(known: dict[str, Published], paths: dict[str, Path]) -> list[str]:
    """Of a clip that is there in several forms, keep the video, or else the frames, or the GIF."""
    rank = {name: paths[name].is_dir() + 2 * name.lower().endswith(".gif") for name in known}
    best: dict[str, int] = {}
    for name in sorted(known, key=rank.__getitem__):
        best.setdefault(known[name].clip, rank[name])
    spare = [name for name in known if rank[name] > best[known[name].clip]]
    _leave_out(spare, "the same clip is there in another form")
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


def _listed(sheet: Path, paths: dict[str, Path]) -> list[Recording]:
    """The recordings that ``labels.csv`` lists, in the folder's order rather than the sheet's."""
    rows = read_labels(sheet)
    name_at = _named_by_rows(sheet, rows, paths)
    listed = set(name_at.values())
    _leave_out([name for name in paths if name not in listed], f"{sheet.name} does not list it")
    names = [name for name in paths if name in listed]
    splits, folders = splits_and_classes(names)
    typed = {comparable(row["label"]): row["label"] for row in rows.values() if row["label"]}
    films = {}
    for line, row in rows.items():
        name = name_at[line]
        label = row["label"] or typed.get(comparable(folders[name]), folders[name])
        if not label:
            raise InputError(f"{sheet}, line {line}: {_no_class(paths[name])}")
        video, split = open_video(paths[name]), row["split"] or splits[name]
        films[line] = Recording(name, video, label, row["group"], row["session"], split=split)
    groups = published_groups(published(names), {film.name: film.label for film in films.values()})
    for line, film in films.items():
        films[line] = replace(film, group=film.group or groups.get(film.name) or film.name)
    ranges = cut_into_ranges(sheet, rows, films)
    return [recording for name in names for recording in ranges[name]]


def _named_by_rows(
    sheet: Path, rows: dict[int, dict[str, str]], paths: dict[str, Path]
) -> dict[int, str]:
    """The name that each row's path means."""
    alike: dict[str, list[str]] = {}
    for name in paths:
        alike.setdefault(comparable(name), []).append(name)
    here = f"{sheet.parent.absolute().as_posix()}/"
    name_at = {}
    for line, row in rows.items():
        typed = posixpath.normpath(row["path"]).removeprefix(here)
        names = [typed] if typed in paths else alike.get(comparable(typed), [])
        if len(names) != 1:
            raise InputError(f"{sheet}, line {line}: the folder has no recording {row['path']!r}")
        name_at[line] = names[0]
    return name_at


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
