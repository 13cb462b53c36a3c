"""Score one fold: fit on its training recordings, and decide each of its test samples."""

import time
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from motionbook.benchmark.protocols import Fold
from motionbook.methods.classifier import class_scores, fit_classifier, likeness
from motionbook.methods.method import Method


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


class _Sample(NamedTuple):
    name: str
    label: str
    values: Any  # None if the recording is unusable


def score_fold(
    method: Method,
    fold: Fold,
    features: Sequence[np.ndarray | None],
    names: Sequence[str],
    labels: Sequence[str],
    shuffle: int | None = None,
) -> tuple[list[Decision], float]:
    """The fold's decisions, and their cost in CPU seconds.

    A recording whose `features` are None is unusable: it cannot train, and it is wrong whenever it
    is tested. With a seed in `shuffle`, the training labels are permuted, as a control.
    """
    start = time.process_time()
    taught = {i: labels[i] for i in fold.train if features[i] is not None}
    if shuffle is not None:
        rng = np.random.default_rng([shuffle, *fold.test])
        taught = dict(zip(taught, map(str, rng.permutation(list(taught.values())))))
    train = [
        _Sample(names[i], label, values)
        for i, label in taught.items()
        for values in _views(method, features[i], fold.train_view)
    ]
    test = [
        _Sample(names[i], labels[i], values)
        for i in fold.test
        for values in _views(method, features[i], fold.test_view)
    ]
    decisions = [Decision(sample.name, sample.label, "", 0) for sample in test]
    usable = [k for k, sample in enumerate(test) if sample.values is not None]
    if not usable or len(set(taught.values())) < 2:
        return decisions, 0.0
    known = [sample.values for sample in train]
    fitted = fit_classifier(method.estimator, known, [sample.label for sample in train])
    for k, scores in zip(usable, class_scores(fitted, [test[k].values for k in usable])):
        decisions[k] = _decide(test[k], fitted.classes_, scores)
    seconds = time.process_time() - start

    wrong = [k for k in usable if decisions[k].rank != 1]
    alike = likeness(fitted, [test[k].values for k in wrong], known) if wrong else None
    for k, row in zip(wrong, [] if alike is None else alike):
        decisions[k] = decisions[k]._replace(nearest=train[row.argmax()].name)
    return decisions, seconds


def _views(
    method: Method, features: np.ndarray | None, view: int | None
) -> list[np.ndarray | None]:
    samples = [None] * method.views if features is None else method.samples(features)
    return list(samples) if view is None else [samples[view]]


def _decide(sample: _Sample, classes: np.ndarray, scores: np.ndarray) -> Decision:
    order = np.argsort(-scores, kind="stable")
    ranking = [str(label) for label in classes[order]]
    rank = ranking.index(sample.label) + 1 if sample.label in ranking else 0
    rounded = [float(f"{score:.6g}") for score in scores[order]]
    return Decision(sample.name, sample.label, ranking[0], rank, dict(zip(ranking, rounded)))
