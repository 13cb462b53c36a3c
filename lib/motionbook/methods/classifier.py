"""Fit and ask any scikit-learn classifier: ours, which take lists of arrays, or a stock one."""

import inspect
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.base import clone, is_regressor
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer

from motionbook.errors import InputError

Samples = Sequence[np.ndarray]


def is_stock(estimator: Any) -> bool:
    """Whether an estimator's class comes from scikit-learn itself."""
    return type(estimator).__module__.startswith("sklearn.")


def fit_classifier(estimator: Any, samples: Samples, labels: Sequence[str]) -> Any:
    """A copy of the estimator, fitted."""
    if is_stock(estimator) and is_regressor(estimator):
        raise InputError(f"{type(estimator).__name__} is a regressor; a method needs a classifier")
    with _plain_errors(estimator):
        return clone(estimator).fit(_as_wanted(estimator, samples), np.array(labels))


def class_scores(fitted: Any, samples: Samples) -> np.ndarray:
    """Scores (samples, classes), in which the highest is what the classifier itself predicts.

    They are its decision function, or else its probabilities, or else 1 for its answer.
    """
    given, classes = _as_wanted(fitted, samples), fitted.classes_
    with _plain_errors(fitted):
        if hasattr(fitted, "decision_function") and "ovo" not in _words_in(fitted):
            scores = np.array(fitted.decision_function(given), float)
        elif hasattr(fitted, "predict_proba"):
            scores = np.array(fitted.predict_proba(given), float)
        else:
            scores = (fitted.predict(given)[:, None] == classes).astype(float)
        if scores.size == len(samples):  # with two classes, one column speaks for the second
            scores = scores.reshape(-1, 1) * [-1, 1]
        if is_stock(fitted):  # votes and tuned thresholds can overrule the highest score
            answers = fitted.predict(given)[:, None] == classes
            overruled = classes[scores.argmax(axis=1)] != classes[answers.argmax(axis=1)]
            scores[answers & overruled[:, None]] = scores[overruled].max(axis=1) + 1e-4
    return scores


def scores_and_likeness(fitted: Any, samples: Samples) -> tuple[np.ndarray, np.ndarray | None]:
    """:func:`class_scores`, and the estimator's own likeness if it has one, for the cost of one."""
    if not hasattr(fitted, "likeness"):
        return class_scores(fitted, samples), None
    alike = fitted.likeness(samples)
    if "alike" in inspect.signature(fitted.decision_function).parameters:
        return fitted.decision_function(samples, alike), alike
    return class_scores(fitted, samples), alike


def likeness(fitted: Any, samples: Samples, training: Samples) -> np.ndarray | None:
    """How like each training sample each sample is, (samples, training), if that can be told.

    Without the estimator's own measure it is minus the distance, with every value standardised.
    """
    if hasattr(fitted, "likeness"):
        return fitted.likeness(samples)
    if len({np.shape(sample) for sample in [*samples, *training]}) > 1:
        return None
    rows, known = _table(samples), _table(training)
    return -cdist(rows, known, "seuclidean", V=known.var(axis=0) + 1e-12)


def _words_in(estimator: Any) -> list[str]:
    return [value for value in estimator.get_params().values() if isinstance(value, str)]


def _table(samples: Samples) -> np.ndarray:
    return np.reshape(samples, (len(samples), -1))


def _as_wanted(estimator: Any, samples: Samples) -> Any:
    """A stock estimator wants a table, with a row for each sample. Any other gets them whole."""
    while isinstance(estimator, Pipeline):
        estimator = estimator.steps[0][1]
    if type(estimator).__module__.startswith("motionbook."):
        return list(samples)
    shapes = sorted({np.shape(sample) for sample in samples})
    if not is_stock(estimator) or isinstance(estimator, FunctionTransformer):
        return np.array(samples) if len(shapes) == 1 else list(samples)
    if len(shapes) > 1:
        raise InputError(
            f"{type(estimator).__name__} needs features of one shape, and got {shapes[0]} and "
            f"{shapes[-1]}: recordings differ in length and in proportions"
        )
    return _table(samples)


@contextmanager
def _plain_errors(estimator: Any) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        if isinstance(error, InputError) or not is_stock(estimator):
            raise
        raise InputError(
            f"{type(estimator).__name__}: {str(error).strip()}".splitlines()[0]
        ) from error
