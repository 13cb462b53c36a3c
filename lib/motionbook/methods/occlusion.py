"""What the parts of a method offer to an explanation: shares of a score, and things to take away.

Trajectories know where and when they are, and signals know when. Any other array is left whole.
"""

from collections.abc import Callable
from copy import copy
from typing import Any, NamedTuple

import numpy as np
from sklearn.pipeline import Pipeline

from motionbook.dance.kernel import chi2_kernel
from motionbook.dance.placed_tracks import PLACES
from motionbook.dance.trajectories import LAST_FRAME, track_length, track_points
from motionbook.methods.dancer import TracksAndFigure
from motionbook.methods.encoders import BagOfWords, descriptor_spans
from motionbook.methods.extractor import Stages, bundle
from motionbook.methods.figure_kernels import FigureKernels
from motionbook.methods.fusion import Fusion, Together, members_of
from motionbook.methods.method import Method
from motionbook.methods.rhythm import StepSignals
from motionbook.methods.ridge import FusedRidge
from motionbook.methods.svm import ChiSquaredSVM
from motionbook.methods.trajectories import Trajectories


class Tracks(NamedTuple):
    """Trajectories: `points` (N, L + 1, 2) in shorter sides of the frame, and their `seconds`."""

    points: np.ndarray
    seconds: np.ndarray


def tracks_in(stages: Stages, array: np.ndarray) -> Tracks | None:
    """The trajectories in a method's array, if it has any; of a fused one, its first member's."""
    stage = stages[-1]
    if isinstance(stage, Together):
        return next(filter(None, map(tracks_in, stage.members, members_of(array))), None)
    if not isinstance(stage, Trajectories):
        return None
    rows = array["tracks"][:, : -len(PLACES)] if isinstance(stage, TracksAndFigure) else array
    frames = rows[:, [LAST_FRAME]] + np.arange(-track_length(rows), 1)
    return Tracks(track_points(rows) / stage.side, frames / stage.fps)


def without(
    stages: Stages,
    array: np.ndarray,
    tracks: Callable[[Tracks], np.ndarray],
    seconds: Callable[[np.ndarray], np.ndarray],
) -> np.ndarray:
    """An array less the chosen `tracks`, and with signals at rest in the chosen `seconds`.

    Each gives a mask of what it is given. If nothing goes, the array itself is returned.
    """
    stage = stages[-1]

    def fewer(rows: np.ndarray) -> np.ndarray:
        gone = tracks(found) if (found := tracks_in(stages, array)) else np.zeros(0, bool)
        return rows[~gone] if gone.any() else rows

    def stilled(signals: np.ndarray) -> np.ndarray:
        gone = seconds(np.arange(len(signals)) / stage.settings()["fps"])
        return (signals.T * ~gone).T if gone.any() else signals

    if isinstance(stage, Together):
        old = members_of(array)
        new = [without(its, each, tracks, seconds) for its, each in zip(stage.members, old)]
    elif isinstance(stage, TracksAndFigure):
        old = members_of(array)
        new = [fewer(old[0]), *map(stilled, old[1:])]
    elif isinstance(stage, Trajectories):
        return fewer(array)
    else:
        return stilled(array) if isinstance(stage, StepSignals) else array
    same = all(first is second for first, second in zip(old, new))
    return array if same else bundle(**dict(zip(array.dtype.names or (), new)))


def scores_by_part(fitted: Method, array: np.ndarray) -> dict[str, np.ndarray]:
    """Each part's scores (classes,) for one recording. They add up to the method's."""
    estimator = fitted.estimator
    first, last = (estimator[0], estimator[-1]) if isinstance(estimator, Pipeline) else (None, None)
    if isinstance(estimator, Fusion):
        return _by_shares(estimator, estimator.names, [array])
    if isinstance(first, FigureKernels) and isinstance(last, FusedRidge) and len(estimator) == 2:
        return _by_shares(last, list(first.kernels), first.transform([array]))
    if isinstance(first, BagOfWords) and isinstance(last, ChiSquaredSVM) and len(estimator) == 2:
        names = {span.start: name for name, span in descriptor_spans(array).items()}
        if len(first.spans_) == len(last.scales_) > 1:
            chosen = [names[start] for start, _ in first.spans_]
            return _by_channels(last, chosen, first.transform([array]))
    return {fitted.name: fitted.score([array]).classes[0].mean(axis=0)}


def _by_shares(fused: Any, names: list[str], samples: Any) -> dict[str, np.ndarray]:
    """The scores of a weighted sum, with all weights but one at 0."""
    scores, alone = {}, copy(fused)
    for name, shares in zip(names, np.diag(fused.shares_)):
        alone.shares_ = shares
        scores[name] = alone.scores_and_similarity(samples)[0][0]
    return scores


def _by_channels(svm: ChiSquaredSVM, names: list[str], row: np.ndarray) -> dict[str, np.ndarray]:
    """Each channel's part of the mean kernel, with an equal part of the offsets."""
    channels = zip(np.hsplit(row, len(names)), svm.codes_.swapaxes(0, 1), svm.scales_)
    scores = [chi2_kernel(*channel)[0] @ svm.weights_ + svm.offsets_ for channel in channels]
    return {name: each / len(names) for name, each in zip(names, scores)}
