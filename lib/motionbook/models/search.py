"""Search an archive by example: find the stretches of its films that move like a query."""

import logging
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from motionbook.datasets.times import as_written, is_time
from motionbook.errors import InputError, UnusableRecording
from motionbook.methods.method import Method
from motionbook.models.index import Index, index_of, usable_pieces
from motionbook.models.ranking import Query, Scale, rank
from motionbook.models.recogniser import recordings_at
from motionbook.support.parallel import one_thread
from motionbook.support.storage import digest
from motionbook.video.base import Span, Video
from motionbook.video.picture import ArrayPicture, Picture
from motionbook.video.read import open_video

_FRAME = 0.05  # seconds by which two stretches may share an edge

log = logging.getLogger(__name__)


class Hit(NamedTuple):
    """A stretch of a recording, by a player's clock. Its score is 0 for an average stretch."""

    path: str
    start: float
    end: float
    score: float


@dataclass(frozen=True)
class Found:
    """A search's `hits`, with the stretch that it `asked` for, and what explains their scores."""

    asked: Hit
    hits: list[Hit]
    parts: list[dict[str, float]]
    method: Method
    query: Query
    scale: Scale
    skipped: dict[str, str]


def search(
    query: str | Path,
    archive: str | Path | Sequence[str | Path],
    method: Method,
    top: int = 10,
    jobs: int | None = None,
    fps: float | None = None,
) -> Found:
    """The `top` stretches that do not overlap, best first. Each is about the query's length."""
    if method.stages[0].framing is None:
        raise InputError(
            f"search takes methods for dances and actions, and {method.name} is not one. It is no "
            "tool for finding a person in footage: see the book's page on consent, book/consent.md"
        )
    if not isinstance(top, int | np.integer) or top < 1:
        raise InputError(f"top must be a whole number from 1, not {top!r}")
    paths = list({os.path.realpath(path): path for path in recordings_at(archive)[::-1]}.values())
    paths.reverse()  # a file that is given twice keeps its first name
    try:
        asked, video = _query(os.path.expanduser(query), fps)  # noqa: PTH111
        views = [usable_pieces(video, method.stages, jobs)]
        with suppress(UnusableRecording):  # a query may have only just enough motion
            views.append(usable_pieces(_Mirrored(video, 0.0, np.inf), method.stages, jobs))
    except UnusableRecording as error:
        raise InputError(f"{query}: {error}") from None
    index = index_of(paths, method, jobs, fps)
    for path, remark in index.remarks.items():
        log.warning("%s: %s", path, remark)
    stretches = stretches_of(index, _outside(asked, index), len(views[0]))
    if not len(stretches):
        raise InputError("the archive holds nothing but the query itself")
    with one_thread():
        wanted = Query(index.aspects, [[p.features.load() for p in view] for view in views])
        rough = wanted.by_codes(index.codes, stretches)

        def closely(chosen: np.ndarray) -> np.ndarray:
            return wanted.closely(index.codes, stretches[chosen], rough[..., chosen])

        order, shares, scale = rank(wanted, stretches, rough, closely, top)
    seconds = index.spans.round(3).tolist()
    hits = [
        Hit(paths[index.films[first]], seconds[first][0], seconds[after - 1][1], score)
        for (first, after), score in zip(stretches[order], shares.sum(axis=0).round(4).tolist())
    ]
    names = [aspect.name for aspect in index.aspects]
    parts = [dict(zip(names, each)) for each in shares.T.tolist()]
    return Found(asked, hits, parts, method, wanted, scale, index.skipped)


def folder_of(archive: str | Path | Sequence[str | Path]) -> Path:
    """The deepest folder that holds the whole archive: where its ``labels.csv`` belongs."""
    given = [archive] if isinstance(archive, str | Path) else archive
    places = [os.path.abspath(Path(each).expanduser()) for each in given]  # noqa: PTH100
    folders = [Path(each).parent if recordings_at(each) == [each] else each for each in places]
    return Path(os.path.commonpath(folders))


def _query(text: str, fps: float | None) -> tuple[Hit, Video]:
    """A recording, or a range of one such as ``feast.mp4@0:45-1:10``, by a player's clock."""
    ranged = None if Path(text).exists() else re.fullmatch(r"(.+)@([^@/\\]*)", text, re.DOTALL)
    path = ranged[1] if ranged else text
    recordings = recordings_at(path)
    if len(recordings) > 1:
        raise InputError(f"the query is one recording, and {path} holds several")
    [path] = recordings
    film = open_video(path, fps)
    first = film.start_time
    last = first + film.seconds
    if not ranged:
        return Hit(path, round(first, 3), round(last, 3), np.nan), film
    times = [time.strip() for time in re.split("[-–]", ranged[2])]
    if len(times) != 2 or not all(map(is_time, times)):
        raise UnusableRecording("write a range as FILM@START-END, in seconds, m:ss or h:mm:ss")
    start, end = map(as_written, times)
    if end <= start:
        raise UnusableRecording("the range is reversed or empty")
    if start >= last or end > max(last + _FRAME, round(last)):
        raise UnusableRecording(f"the range goes beyond the film, which lasts {last:.1f} s")
    return Hit(path, start, end, np.nan), Span(film, max(start - first, 0.0), end - first)


@dataclass(frozen=True)
class _Mirrored(Span):
    """A stretch with left and right exchanged, which finds mirrored copies with any method."""

    def pictures(self, start: float = 0.0) -> Iterator[tuple[float, Picture]]:
        for second, picture in super().pictures(start):
            yield second, ArrayPicture.of(cv2.flip(picture.pixels(picture.size), 1))

    def digest(self) -> str:
        return digest(super().digest(), "mirrored")


def _outside(asked: Hit, index: Index) -> np.ndarray:
    """Which pieces (N,) are no part of the query."""
    itself = Path(asked.path).stat()
    films = np.unique(index.films)
    same = [k for k in films if os.path.samestat(Path(index.paths[k]).stat(), itself)]
    starts, ends = index.spans.T
    within = (starts < asked.end - _FRAME) & (ends > asked.start + _FRAME)
    return ~(np.isin(index.films, same) & within)


def stretches_of(index: Index, allowed: np.ndarray, length: int) -> np.ndarray:
    """Every `length` allowed pieces in a row, and each run that is shorter, whole.

    A row (S, 2) is the number of a stretch's first piece, and of the one after its last.
    """
    pieces = np.flatnonzero(allowed)
    starts, ends = index.spans[pieces].T
    breaks = (np.diff(index.films[pieces]) != 0) | (starts[1:] - ends[:-1] > _FRAME)
    runs = [run.tolist() for run in np.split(pieces, np.flatnonzero(breaks) + 1) if len(run)]
    return np.array(
        [
            (first, min(first + length, run[-1] + 1))
            for run in runs
            for first in run[: max(len(run) - length, 0) + 1]
        ]
    )
