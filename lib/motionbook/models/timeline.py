"""Label a long film by time: describe it piece by piece, score windows, and smooth them.

A window is two neighbouring pieces, so each frame is described once and seen in two windows.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice, pairwise
from math import ceil
from typing import Any, NamedTuple

import numpy as np

from motionbook.dance.segments import best_path, runs
from motionbook.errors import InputError, UnusableRecording
from motionbook.methods.frames import WorkingFrames
from motionbook.methods.method import Method
from motionbook.models.model import Model
from motionbook.support.parallel import one_thread, progress, run_all
from motionbook.video.base import Frames, Span, Video
from motionbook.video.conform import conform

LONGEST_PIECE = 4.0  # seconds
PIECES_AT_ONCE = 16
#: What a change of label costs, in the unit of :func:`gains`.
PENALTY = 0.25


class Segment(NamedTuple):
    """A stretch of a film, in seconds. Its label is None where it is of none of the classes."""

    start: float
    end: float
    label: str | None


def has_timeline(method: Method) -> bool:
    """Whether a method describes any stretch of frames, as the dance methods do."""
    return isinstance(method.stages[0], WorkingFrames) and method.views == 1


def piece_seconds(method: Method, training: Sequence[Video]) -> float:
    """A window should be no longer than the recordings that the model knows."""
    usual = float(np.median([video.seconds for video in training]))
    return float(np.clip(round(usual / 2 if _joins(method.stages) else usual), 2, LONGEST_PIECE))


def _joins(stages: Sequence[Any]) -> bool:
    return len(stages) == 1 and hasattr(stages[0], "joined")


@dataclass(frozen=True)
class _Piece(Span):
    """A stretch of a film whose frames are already in memory. Its sound is still the film's."""

    frames: Frames

    @property
    def fps(self) -> float:
        return self.frames.fps

    def pictures(self, start: float = 0.0) -> Iterator[Any]:
        return self.frames.pictures(start)


def _pieces(film: Video, stage: Any, seconds: float) -> Iterator[_Piece]:
    """Decode a film once, into pieces that share their end frames. A short last one joins in."""
    side = max(each.side for each in (stage, *getattr(stage, "parts", ())))
    frames = iter(conform(film, side, stage.fps, bars=stage.bars))
    step, first = round(seconds * stage.fps), 0
    held = list(islice(frames, step + step // 2 + 1))
    while held:
        more = list(islice(frames, step))
        length = step if more else len(held)
        start, end = first / stage.fps, (first + length) / stage.fps
        yield _Piece(film, start, end, Frames(held[: length + 1], stage.fps))
        held, first = held[length:] + more, first + length


def _described(stages: Sequence[Any], piece: _Piece) -> np.ndarray | str:
    """A piece's array, or why it has none."""
    value: Any = piece
    try:
        for stage in (replace(stages[0], bars=False), *stages[1:]):
            value = stage(value)
    except UnusableRecording as error:
        return str(error)
    return np.asarray(value)


def _window(stages: Sequence[Any], arrays: list[np.ndarray], seconds: float) -> np.ndarray:
    return stages[0].joined(arrays, round(seconds * stages[0].fps)) if arrays[1:] else arrays[0]


@dataclass(frozen=True)
class MiddleWindow:
    """A stage: a recording's middle window, made as a film's windows are."""

    stages: tuple[Any, ...]
    piece: float

    def __call__(self, video: Video) -> np.ndarray:
        length = self.piece * (2 if _joins(self.stages) else 1)
        start = max(video.seconds - length, 0) / 2
        pieces = _pieces(Span(video, start, start + length), self.stages[0], self.piece)
        arrays = [_described(self.stages, piece) for piece in pieces]
        if causes := [array for array in arrays if isinstance(array, str)]:
            raise UnusableRecording(causes[0])
        return _window(self.stages, list(map(np.asarray, arrays)), self.piece)


def gains(scores: np.ndarray, margins: np.ndarray) -> np.ndarray:
    """What each piece gains by each class, and last by none: (N, K) scores to (N, K + 1).

    The best class gains 0, and the others lose by how far behind they are, in units of the typical
    range of a piece's scores. None gains by how far `margins` (N,) fall below 0, up to one unit.
    """
    unit = max(float(np.median(np.ptp(scores, axis=1))), 1e-9)
    behind = (scores - scores.max(axis=1, keepdims=True)) / unit
    return np.column_stack([behind, np.clip(-margins, -1, 1)])


def timeline(model: Model, film: Video, jobs: int | None) -> tuple[list[Segment], np.ndarray]:
    """A film's segments, which cover it from start to end, and each class's mean score."""
    if not has_timeline(model.method):
        raise InputError(f"a timeline needs a dance method, which {model.name} is not")
    edges, members, scores, margins = _scored_windows(model, film, jobs)
    # A window that spans a change looks strange, so each piece follows its more familiar one.
    least_familiar_first = np.lexsort([scores.max(axis=1), margins])
    window_of = {piece: window for window in least_familiar_first for piece in members[window]}
    by_piece = np.tile([-np.inf] * len(model.classes) + [0], (len(edges) - 1, 1))  # if refused
    chosen = list(window_of.values())
    by_piece[list(window_of)] = gains(scores[chosen], margins[chosen])
    labels = [*model.classes, None]
    stretches = runs(best_path(by_piece, PENALTY))
    return [Segment(edges[a], edges[b], labels[k]) for a, b, k in stretches], scores.mean(axis=0)


def _scored_windows(
    model: Model, film: Video, jobs: int | None
) -> tuple[list[float], list[list[int]], np.ndarray, np.ndarray]:
    """The pieces' edges in seconds, and each window's pieces, scores and margin."""
    stages, calibration = model.method.stages, model.calibration
    seconds = calibration.piece if calibration else LONGEST_PIECE
    pieces = progress(_pieces(film, stages[0], seconds), "pieces", ceil(film.seconds / seconds))
    edges, causes = [0.0], []

    def arrays() -> Iterator[np.ndarray | None]:
        for batch in _batches(pieces):
            edges.extend(round(piece.end, 3) for piece in batch)
            for array in run_all(_described, [(stages, piece) for piece in batch], jobs, ""):
                causes.append(array if isinstance(array, str) else "")
                yield None if isinstance(array, str) else array

    members, scores, margins = [], [], []
    for batch in _batches(_windows(arrays(), _joins(stages))):
        with one_thread():
            scored, cues = model.judge([_window(stages, list(w.values()), seconds) for w in batch])
        members += [list(window) for window in batch]
        scores += list(scored)
        threshold = calibration and calibration.window
        margins += list(threshold.margin(cues)) if threshold else [np.inf] * len(batch)
    if not members:
        raise UnusableRecording(causes[0])
    return edges, members, np.array(scores), np.array(margins)


def _windows(arrays: Iterable[np.ndarray | None], paired: bool) -> Iterator[dict[int, np.ndarray]]:
    """Each usable piece with the next, by their numbers. A piece with no neighbour stands alone."""
    covered = False
    for index, (array, following) in enumerate(pairwise(chain(arrays, [None]))):
        if array is None:
            covered = False
        elif paired and following is not None:
            covered = True
            yield {index: array, index + 1: following}
        elif not covered:
            yield {index: array}


def _batches(items: Iterable[Any]) -> Iterator[list[Any]]:
    stream = iter(items)
    while batch := list(islice(stream, PIECES_AT_ONCE)):
        yield batch
