"""Scores that no configuration gives, for the studies: of altered features, and of claims."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from sklearn.metrics import roc_curve

from motionbook.benchmark.cache import extract_all
from motionbook.benchmark.protocols import make_folds
from motionbook.benchmark.scoring import score_fold
from motionbook.datasets.recording import Recording
from motionbook.methods.method import Method

Arrays = Sequence[np.ndarray | None]


def arrays_of(recordings: Sequence[Recording], method: Method) -> Arrays:
    """Each recording's features, through the cache; None where the method refuses it."""
    features = extract_all([recording.video for recording in recordings], method.stages)
    return [None if each.cause else each.load() for each in features]


def count_right(
    method: Method, recordings: Sequence[Recording], protocol: str, train: Arrays, test: Arrays
) -> dict[str, int]:
    """``correct`` and ``total``, if a recording trains with one array and tests with another."""
    names, labels = [r.name for r in recordings] * 2, [r.label for r in recordings] * 2
    decisions = []
    for fold in make_folds(recordings, protocol):
        moved = replace(fold, test=tuple(index + len(recordings) for index in fold.test))
        decisions += score_fold(method, moved, [*train, *test], names, labels)[0]
    return {"correct": sum(decision.rank == 1 for decision in decisions), "total": len(decisions)}


def equal_error_rate(genuine: np.ndarray, scores: np.ndarray) -> float:
    """The error rate at the threshold where false accepts and false rejects are equally common.

    Each score is one claim of identity, higher if it is more credible; `genuine` marks true ones.
    """
    false_accepts, true_accepts, _ = roc_curve(genuine.ravel(), scores.ravel())
    return float(np.interp(0, false_accepts - (1 - true_accepts), false_accepts))
