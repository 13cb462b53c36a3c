"""Label a long film by time: score its windows, and smooth their answers."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from motionbook.dance.segments import best_path, runs
from motionbook.errors import UnusableRecording
from motionbook.models.model import Model
from motionbook.models.pieces import (
    batches,
    described_pieces,
    joins,
    piece_length,
    window_array,
    windows_of,
)
from motionbook.support.parallel import one_thread
from motionbook.video.base import Video

#: What a change of label costs, in the unit of :func:`gains`.
PENALTY = 0.25


class Segment(NamedTuple):
    """A stretch of a film, by a player's clock. Its label is None if it is of no class."""

    start: float
    end: float
    label: str | None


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
    edges, members, scores, margins = _scored_windows(model, film, jobs)
    # A window that spans a change looks strange, so each piece follows its more familiar one.
    least_familiar_first = np.lexsort([scores.max(axis=1), margins])
    window_of = {piece: window for window in least_familiar_first for piece in members[window]}
    by_piece = np.tile([-np.inf] * len(model.classes) + [0], (len(edges) - 1, 1))  # if refused
    chosen = list(window_of.values())
    by_piece[list(window_of)] = gains(scores[chosen], margins[chosen])
    labels = [*model.classes, None]
    stretches = runs(best_path(by_piece, PENALTY))
    clock = [round(second, 3) for second in np.add(film.start_time, edges).tolist()]
    return [Segment(clock[a], clock[b], labels[k]) for a, b, k in stretches], scores.mean(axis=0)


def longest_label(segments: list[Segment]) -> str | None:
    """The class that lasts longest, if there is any."""
    seconds: dict[str, float] = defaultdict(float)
    for start, end, label in segments:
        if label is not None:
            seconds[label] += end - start
    return max(seconds, key=seconds.__getitem__, default=None)


def _scored_windows(
    model: Model, film: Video, jobs: int | None
) -> tuple[list[float], list[list[int]], np.ndarray, np.ndarray]:
    """The pieces' edges in seconds, and each window's pieces, scores and margin."""
    stages, calibration = model.method.stages, model.calibration
    seconds = piece_length(calibration)
    edges, pieces = described_pieces(film, stages, seconds, jobs)
    members = list(windows_of(pieces, joins(stages)))
    if not members:
        raise UnusableRecording(pieces[0].cause if pieces else "it has no frames")
    scores, margins = [], []
    for batch in batches(members):
        arrays = [window_array(stages, [pieces[k].load() for k in each], seconds) for each in batch]
        with one_thread():
            scored, cues = model.score(arrays)
        scores += list(scored)
        threshold = calibration.window if calibration else None
        margins += list(threshold.margin(cues)) if threshold else [np.inf] * len(batch)
    return edges, members, np.array(scores), np.array(margins)
