"""A long film as pieces of a few seconds, each described once and cached, and windows of them.

A window is two neighbouring pieces where the extractor can join them, and else one.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise
from math import ceil
from typing import Any, TypeVar

import numpy as np

from motionbook.benchmark.cache import (
    Features,
    extract_all,
    look_up,
    recalled,
    remember,
    stages_key,
)
from motionbook.errors import InputError, UnusableRecording, remark
from motionbook.methods.extractor import Extractor, Framing, Stages, run_stages
from motionbook.models.rejection import Calibration
from motionbook.support.fingerprint import fingerprint
from motionbook.support.parallel import progress
from motionbook.support.storage import digest
from motionbook.video.base import Frames, Span, Video
from motionbook.video.conform import conform

T = TypeVar("T")
LONGEST_PIECE = 4.0  # seconds
PIECES_AT_ONCE = 16


def framing_of(stages: Stages) -> Framing:
    """The frames that a film's pieces are cut from."""
    if stages[0].framing is None:
        raise InputError("a timeline needs a dance method, which describes any stretch of frames")
    return stages[0].framing


def joins(stages: Stages) -> bool:
    """Whether a window is two pieces."""
    return len(stages) == 1 and stages[0].joins


def piece_seconds(stages: Stages, training: Sequence[Video]) -> float:
    """A window should be no longer than the recordings that the model knows."""
    usual = float(np.median([video.seconds for video in training]))
    return float(np.clip(round(usual / 2 if joins(stages) else usual), 2, LONGEST_PIECE))


def piece_length(calibration: Calibration | None) -> float:
    """The seconds in a piece of a model's timelines."""
    return (calibration and calibration.piece) or LONGEST_PIECE


@dataclass(frozen=True)
class _Piece(Span):
    """A stretch of a film whose frames are already in memory. Its sound is still the film's."""

    frames: Frames
    key: str

    @property
    def fps(self) -> float:
        return self.frames.fps

    def pictures(self, start: float = 0.0) -> Iterator[Any]:
        return self.frames.pictures(start)

    def digest(self) -> str:
        return digest(self.key, self.start, self.end)


def _cut(film: Video, framing: Framing, seconds: float, key: str = "") -> Iterator[_Piece]:
    """Decode a film once, into pieces that share their end frames. A short last one joins in."""
    side, fps, bars, restore = framing
    frames = iter(conform(film, side, fps, bars=bars, restore=restore))
    step, first = round(seconds * fps), 0
    held = list(islice(frames, step + step // 2 + 1))
    while held:
        more = list(islice(frames, step))
        length = step if more else len(held)
        start, end = first / fps, (first + length) / fps
        yield _Piece(film, start, end, Frames(held[: length + 1], fps), key)
        held, first = held[length:] + more, first + length


def _uncropped(stages: Stages) -> Stages:
    return (stages[0].uncropped(), *stages[1:])


def described_pieces(
    film: Video, stages: Stages, seconds: float, jobs: int | None = None
) -> tuple[list[float], list[Features]]:
    """The edges of a film's pieces, in seconds from its first frame, and each piece's features.

    A film whose pieces are all cached is not decoded.
    """
    framing, content = framing_of(stages), film.digest()
    key = digest(content, framing, seconds, fingerprint(type(film)))
    listing = digest(key, stages_key(stages), fingerprint(__name__))
    if known := recalled(listing):
        edges, causes, remarks = known
        blank = Frames(np.empty((0, 0, 0), np.uint8))
        pieces = [_Piece(film, *span, blank, key) for span in pairwise(edges)]
        found = zip(look_up(pieces, _uncropped(stages)), causes)
        features = [each or Features(None, cause, 0.0) for each, cause in found]
    if not known or not all(each.path or each.cause for each in features):
        edges, features = [0.0], []
        cut = progress(_cut(film, framing, seconds, key), "pieces", ceil(film.seconds / seconds))
        for batch in batches(cut):
            if film.digest() != content:
                raise UnusableRecording("the file changed while it was being read; run again")
            edges += [piece.end for piece in batch]
            features += extract_all(batch, _uncropped(stages), jobs, "")
        remarks = film.remarks
        remember(listing, [edges, [each.cause for each in features], remarks])
    for text in remarks:
        remark(text)
    return edges, features


def windows_of(features: Sequence[Features], paired: bool) -> Iterator[list[int]]:
    """The numbers of each usable piece and the next. A piece with no neighbour stands alone."""
    usable = [False, *(not each.cause for each in features), False]
    for index, (before, this, after) in enumerate(zip(usable, usable[1:], usable[2:])):
        if this and paired and after:
            yield [index, index + 1]
        elif this and not (paired and before):
            yield [index]


def window_array(stages: Stages, arrays: Sequence[np.ndarray], seconds: float) -> np.ndarray:
    """The array of a window, from those of its pieces."""
    frames = round(seconds * framing_of(stages).fps)
    return stages[0].joined(arrays, frames) if len(arrays) > 1 else arrays[0]


@dataclass(frozen=True)
class MiddleWindow(Extractor[Video]):
    """A recording's middle window, made as a film's windows are."""

    stages: Stages
    piece: float

    def __call__(self, video: Video) -> np.ndarray:
        length = self.piece * (2 if joins(self.stages) else 1)
        start = max(video.seconds - length, 0) / 2
        pieces = _cut(Span(video, start, start + length), framing_of(self.stages), self.piece)
        arrays = [run_stages(_uncropped(self.stages), piece) for piece in pieces]
        return window_array(self.stages, arrays, self.piece)


def batches(items: Iterable[T]) -> Iterator[list[T]]:
    """A few items at a time, which bounds memory however long the film is."""
    stream = iter(items)
    while batch := list(islice(stream, PIECES_AT_ONCE)):
        yield batch
