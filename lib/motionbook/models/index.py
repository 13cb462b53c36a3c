"""An archive's index: compact codes for every piece of every film, kept in the cache.

A file is known by its path, size and times, so a query opens no film and no features. What is
kept of a film goes by its content, so one that was only moved or touched is not decoded again.
"""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from motionbook.benchmark.cache import Features, recalled, remember, stages_key
from motionbook.errors import InputError, UnusableRecording, remarks_made
from motionbook.methods.catalogue import is_named
from motionbook.methods.extractor import Stages, bundle
from motionbook.methods.method import Method
from motionbook.methods.similarity import Aspect, aspects_of
from motionbook.models import serialisation as packing
from motionbook.models.pieces import LONGEST_PIECE, PIECES_AT_ONCE, described_pieces
from motionbook.models.ranking import TEACHERS, Codes, learn_aspects, spread_out
from motionbook.support.fingerprint import dependencies, fingerprint
from motionbook.support.parallel import one_thread, progress, run_all
from motionbook.support.storage import cache_dir, digest, is_intact, sealed
from motionbook.video.base import Video
from motionbook.video.read import open_video

log = logging.getLogger(__name__)


class Piece(NamedTuple):
    """A piece that the method could use. Its seconds count from the film's first frame."""

    start: float
    end: float
    features: Features


def usable_pieces(film: Video, stages: Stages, jobs: int | None) -> list[Piece]:
    """A film's pieces, but for those that the method refuses. If it refuses all, so does this."""
    edges, features = described_pieces(film, stages, LONGEST_PIECE, jobs)
    pieces = [Piece(*span, each) for span, each in zip(pairwise(edges), features) if not each.cause]
    if not pieces:
        raise UnusableRecording(features[0].cause if features else "it has no frames")
    return pieces


class _Listing(NamedTuple):
    """What reading a file found: its pieces' seconds, or else the `cause` of there being none."""

    content: str = ""
    start_time: float = 0.0
    spans: Sequence[tuple[float, float]] = ()
    remark: str = ""
    cause: str = ""


@dataclass(frozen=True)
class Index:
    """The pieces of an archive, film after film.

    Attributes
    ----------
    films, spans
        For each piece: its number in `paths` (N,), and its seconds (N, 2) by a player's clock.
    skipped, remarks
        By path: why a file could not be used, and what reading one had to work round.
    """

    paths: list[str]
    films: np.ndarray
    spans: np.ndarray
    aspects: list[Aspect]
    codes: Codes
    skipped: dict[str, str]
    remarks: dict[str, str]


def index_of(paths: list[str], method: Method, jobs: int | None, fps: float | None) -> Index:
    """Read whichever of the recordings are new. Work that is cut short goes on where it stopped."""
    code = digest(method.fingerprint(), fingerprint(__name__), dependencies())
    reader = digest(stages_key(method.stages), fingerprint(__name__), fps)
    states = [_state(Path(path)) for path in paths]
    keys = [digest(reader, state) for state in states]
    known = recalled(whole := digest(code, keys)) or [None] * len(paths)
    films = [open_video(path, fps) for path in paths]
    listings = _listings(films, keys, known, method.stages, jobs)
    if None in known:
        remember(whole, listings)
    skipped = {path: each.cause for path, each in zip(paths, listings) if each.cause}
    for path, cause in skipped.items():
        log.warning("%s is skipped: %s", path, cause)
    usable = [k for k, each in enumerate(listings) if each.spans]
    if not usable:
        raise InputError("the archive has no recording that can be searched")

    oldest_first = sorted(usable, key=lambda k: (states[k][0], k))
    teachers = _teachers([(films[k], listings[k]) for k in oldest_first])
    key = digest(code, [listing.content for _, listing in teachers])
    aspects = _aspects(key, method, teachers)
    files = [_file(digest(key, listings[k].content)) for k in usable]
    if not is_intact(merged := _file(digest(key, [file.name for file in files], "merged"))):
        new = {file: films[k] for k, file in zip(usable, files) if not is_intact(file)}
        run_all(_encode, [(*each, method.stages, aspects) for each in new.items()], jobs, "index")
        _kept(merged, lambda: Codes.joined([Codes(np.load(file)) for file in files]).fields)
    return Index(
        paths,
        np.repeat(usable, [len(listings[k].spans) for k in usable]),
        np.vstack([np.add(listings[k].spans, listings[k].start_time) for k in usable]),
        aspects,
        Codes(np.asarray(np.load(merged, mmap_mode="r"))),
        skipped,
        {path: each.remark for path, each in zip(paths, listings) if each.remark},
    )


def _state(path: Path) -> tuple[int, str]:
    """When a file or a folder of frames came here, and a hash that changes whenever it does."""
    try:
        files = [path, *sorted(path.iterdir())] if path.is_dir() else [path]
        facts = [(s.st_ctime_ns, s.st_mtime_ns, s.st_size, s.st_ino) for s in map(Path.stat, files)]
    except OSError:  # reading it will give the cause
        facts = [(0, 0, 0, 0)]
    return facts[0][0], digest(path.absolute(), facts)


def _listings(
    films: list[Video], keys: list[str], known: list[list | None], stages: Stages, jobs: int | None
) -> list[_Listing]:
    """Short recordings go to the workers whole, and long films piece by piece.

    A file that was refused is tried again, since the cause may have passed.
    """
    found = [_Listing(*(each or recalled(key) or ())) for each, key in zip(known, keys)]
    new = [k for k, each in enumerate(found) if not each.spans]
    long = [k for k in new if _is_long(films[k])]
    short = sorted(set(new) - set(long))
    read = run_all(_read, [(films[k], keys[k], stages, 1) for k in short], jobs, "clips")
    read += [_read(films[k], keys[k], stages, jobs) for k in progress(long, "films", len(long))]
    for k, listing in zip(short + long, read):
        found[k] = listing
    return found


def _is_long(film: Video) -> bool:
    try:
        return film.seconds > PIECES_AT_ONCE * LONGEST_PIECE
    except UnusableRecording:
        return False


def _read(film: Video, key: str, stages: Stages, jobs: int | None) -> _Listing:
    try:
        with remarks_made() as remarks:
            spans = [(piece.start, piece.end) for piece in usable_pieces(film, stages, jobs)]
        listing = _Listing(film.digest(), film.start_time, spans, "; ".join(dict.fromkeys(remarks)))
    except UnusableRecording as error:
        return _Listing(cause=str(error))
    remember(key, listing)
    return listing


def _teachers(films: list[tuple[Video, _Listing]]) -> list[tuple[Video, _Listing]]:
    """The oldest films, which hold half of the archive or more; all, if it is small.

    What they teach stands until the archive has doubled, so that a new film is encoded alone.
    """
    *before, total = accumulate((len(listing.spans) for _, listing in films), initial=0)
    enough = max(2 ** int(np.log2(total)), TEACHERS)
    chosen = [film for film, count in zip(films, before) if count < enough]
    return sorted(chosen, key=lambda film: film[1].content)


def _aspects(key: str, method: Method, teachers: list[tuple[Video, _Listing]]) -> list[Aspect]:
    """The fitted aspects. They are kept as a model's parts are, with no pickle."""
    ours = is_named(method.name)
    pack = packing.pack_arrays if ours else packing.pack_objects

    def learnt() -> np.ndarray:
        films = spread_out([film for film, _ in teachers], TEACHERS)
        pieces = [piece for film in films for piece in usable_pieces(film, method.stages, 1)]
        arrays = [piece.features.load() for piece in spread_out(pieces, TEACHERS)]
        with one_thread():
            aspects = learn_aspects(method, arrays)
        packed = [pack(aspect.similarity).items() for aspect in aspects]
        named = {f"{k}:{name}": data for k, each in enumerate(packed) for name, data in each}
        return bundle(**{name: np.frombuffer(data, np.uint8) for name, data in named.items()})

    kept = np.load(_kept(_file(key), learnt), max_header_size=2**20)
    aspects = []
    for k, aspect in enumerate(aspects_of(method)):
        names = [name for name in kept.dtype.names if name.startswith(f"{k}:")]
        members = {name.partition(":")[2]: kept[name].tobytes() for name in names}
        if ours:
            similarity = packing.unpack_arrays(aspect.similarity, members)
        else:
            similarity = packing.unpack_objects(aspect.similarity, members[packing.SKOPS])
        aspects.append(aspect._replace(similarity=similarity))
    return aspects


def _encode(file: Path, film: Video, stages: Stages, aspects: list[Aspect]) -> None:
    pieces = usable_pieces(film, stages, 1)
    _kept(file, lambda: Codes.of(aspects, (piece.features.load() for piece in pieces)).fields)


def _file(key: str) -> Path:
    return cache_dir() / "features" / f"{key}.npy"


def _kept(file: Path, make: Callable[[], np.ndarray]) -> Path:
    if not is_intact(file):
        array = make()
        with sealed(file) as partial:
            np.save(partial, array, allow_pickle=False)
    return file
