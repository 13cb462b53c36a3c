"""Score one fold: fit on its training recordings, and decide each of its test samples."""

import time
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from motionbook.benchmark.protocols import Fold
from motionbook.methods.method import Method
from motionbook.support.compiled import seconds_compiling


class Decision(NamedTuple):
    """One test sample's outcome.

    Attributes
    ----------
    rank
        The true class's place, from 1; 0 means no answer.
    scores
        Of every class that was taught, best first.
    nearest
        For a mistake, the training recording that the sample was most like.
    group, fold
        The recording's group, and the number of the fold that tested it, from 0.
    """

    recording: str
    label: str
    predicted: str
    rank: int
    scores: Mapping[str, float] = {}
    nearest: str = ""
    group: str = ""
    fold: int = 0


class FoldScore(NamedTuple):
    """A fold's decisions, their cost in CPU seconds, and what any search or fusion chose."""

    decisions: list[Decision]
    seconds: float
    chosen: dict[str, Any]


def score_fold(
    method: Method,
    fold: Fold,
    features: Sequence[np.ndarray | None],
    names: Sequence[str],
    labels: Sequence[str],
    shuffle: int | None = None,
    groups: Sequence[str] | None = None,
) -> FoldScore:
    """A decision for each view of each test recording.

    A recording whose `features` are None is unusable: it cannot train, and it is wrong whenever it
    is tested. With a seed in `shuffle`, the training labels are permuted, as a control.
    """
    start, groups = time.process_time() - seconds_compiling(), groups or names
    train, test = ([i for i in side if features[i] is not None] for side in (fold.train, fold.test))
    taught = np.array(list(labels))
    if shuffle is not None:
        taught[train] = np.random.default_rng([shuffle, *fold.test]).permutation(taught[train])
    views = method.views if fold.test_view is None else 1
    decided = {
        i: [Decision(names[i], labels[i], "", 0, group=groups[i])] * views for i in fold.test
    }
    chosen = {}
    if test and len(set(taught[train])) > 1:
        both = fold.train_view, fold.test_view
        fitted, scores = method.hold_out(features, taught.tolist(), groups, train, test, both)
        chosen, known = fitted.chosen, [names[i] for i in train]
        for row, i in enumerate(test):
            for view, blank in enumerate(decided[i]):
                alike = None if scores.similarity is None else scores.similarity[row, view]
                answer = _decide(blank, fitted.classes, scores.classes[row, view])
                decided[i][view] = _with_nearest(answer, alike, known)
    decisions = [decision for each in decided.values() for decision in each]
    return FoldScore(decisions, time.process_time() - seconds_compiling() - start, chosen)


def _decide(blank: Decision, classes: list[str], scores: np.ndarray) -> Decision:
    order = np.argsort(-scores, kind="stable")
    ranking = [classes[best] for best in order]
    rank = ranking.index(blank.label) + 1 if blank.label in ranking else 0
    rounded = [float(f"{score:.6g}") for score in scores[order]]
    return blank._replace(predicted=ranking[0], rank=rank, scores=dict(zip(ranking, rounded)))


def _with_nearest(decision: Decision, similarity: np.ndarray | None, known: list[str]) -> Decision:
    """`similarity` has a value for each view of each `known` recording."""
    if decision.rank == 1 or similarity is None:
        return decision
    return decision._replace(nearest=known[similarity.reshape(len(known), -1).max(axis=1).argmax()])
