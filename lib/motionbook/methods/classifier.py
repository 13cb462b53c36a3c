"""Fit and ask any scikit-learn classifier, pipeline or search, on a list of recordings' arrays."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from sklearn.base import clone, is_regressor
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.validation import has_fit_parameter

from motionbook.errors import InputError
from motionbook.methods.splits import grouped_splits
from motionbook.support.estimators import Samples, Scorer
from motionbook.support.settings import is_plain

INNER_FOLDS = 5  # as in scikit-learn


def is_stock(estimator: Any) -> bool:
    """Whether an estimator's class comes from scikit-learn itself."""
    return type(estimator).__module__.startswith("sklearn.")


def estimators_in(estimator: Any) -> dict[str, Any]:
    """An estimator and all those inside it, each by the prefix of its parameters' names."""
    inside = estimator.get_params().items()
    nested = {f"{name}__": each for name, each in inside if _is_estimator(each)}
    return {"": estimator} | nested


def _is_estimator(thing: Any) -> bool:
    return hasattr(thing, "get_params") and not isinstance(thing, type)


def fit_classifier(
    estimator: Any, samples: Samples, labels: Sequence[str], groups: Sequence[Any] | None = None
) -> Any:
    """A copy of the estimator, fitted. Any folds that it makes keep each of `groups` whole."""
    if is_stock(estimator) and is_regressor(estimator):
        raise InputError(f"{type(estimator).__name__} is a regressor; a method needs a classifier")
    fitted, groups = clone(estimator), range(len(samples)) if groups is None else groups
    given = {each: each.cv for each in _fold_makers(fitted)}
    for each, cv in given.items():
        splits = grouped_splits(INNER_FOLDS if cv is None else cv, labels, groups)
        each.cv = [(np.array(train), np.array(test)) for train, test in splits]
        if not each.cv:
            raise InputError(f"{type(each).__name__} needs two training groups of some class")
    more = {"groups": groups} if has_fit_parameter(fitted, "groups") else {}
    with _plain_errors(fitted):
        fitted.fit(_as_wanted(fitted, samples), np.array(labels), **more)
    for each, cv in given.items():
        each.cv = cv
    return fitted


def _fold_makers(estimator: Any) -> list[Any]:
    """The searches and the like that are given the whole training set, and fold it."""
    if isinstance(estimator, Pipeline):
        return [each for step in _steps(estimator) for each in _fold_makers(step)]
    cv = estimator.get_params(deep=False).get("cv", "absent")
    return [estimator] if cv is None or isinstance(cv, int) or hasattr(cv, "get_n_splits") else []


def _steps(estimator: Any) -> list[Any]:
    """The estimators that a sample goes through in turn. A fitted search stands for its best."""
    estimator = getattr(estimator, "best_estimator_", estimator)
    if not isinstance(estimator, Pipeline):
        return [estimator]
    return [each for _, step in estimator.steps if _is_estimator(step) for each in _steps(step)]


def settled(fitted: Any) -> tuple[Any, dict[str, Any]]:
    """A fitted estimator with each search replaced by its best, and what the searches chose."""
    if hasattr(fitted, "best_params_"):
        best, chosen = settled(fitted.best_estimator_)
        return best, {k: _plain(v) for k, v in fitted.best_params_.items()} | chosen
    chosen = dict(getattr(fitted, "chosen_", {}))
    for index, (name, step) in enumerate(fitted.steps if isinstance(fitted, Pipeline) else []):
        best, its = settled(step)
        fitted.steps[index] = name, best
        chosen |= {f"{name}__{key}": value for key, value in its.items()}
    return fitted, chosen


def _plain(value: Any) -> Any:
    value = value.item() if isinstance(value, np.generic) else value
    return value if is_plain(value) else repr(value)


def gives_distances(estimator: Any) -> bool:
    """Whether an estimator's scores are minus a distance to each class."""
    last = _steps(estimator)[-1]
    return isinstance(last, Scorer) and last.gives_distances


def class_scores(fitted: Any, samples: Samples) -> np.ndarray:
    """Scores (samples, classes), in which the highest is what the classifier itself predicts."""
    return scores_and_similarity(fitted, samples)[0]


def scores_and_similarity(fitted: Any, samples: Samples) -> tuple[np.ndarray, np.ndarray | None]:
    """:func:`class_scores`, and the similarity to each training sample where there is one."""
    *encoders, last = _steps(fitted)
    with _plain_errors(fitted):
        rows = _as_wanted(fitted, samples)
        for encoder in encoders:
            rows = encoder.transform(rows)
        if isinstance(last, Scorer):
            return last.scores_and_similarity(rows)
        return _foreign_scores(last, rows, len(samples)), None


def _foreign_scores(fitted: Any, rows: Any, count: int) -> np.ndarray:
    """Its decision function, or else its probabilities, or else 1 for its answer."""
    classes = fitted.classes_
    shapes = [getattr(e, "decision_function_shape", "") for e in estimators_in(fitted).values()]
    one_against_one = "ovo" in shapes
    if hasattr(fitted, "decision_function") and not one_against_one:
        scores = np.array(fitted.decision_function(rows), float)
    elif hasattr(fitted, "predict_proba"):
        scores = np.array(fitted.predict_proba(rows), float)
    else:
        return (np.asarray(fitted.predict(rows))[:, None] == classes).astype(float)
    if scores.size == count:  # with two classes, one column speaks for the second
        scores = scores.reshape(-1, 1) * [-1, 1]
    if is_stock(fitted):  # votes and tuned thresholds can overrule the highest score
        answers = fitted.predict(rows)[:, None] == classes
        overruled = scores.argmax(axis=1) != answers.argmax(axis=1)
        scores[answers & overruled[:, None]] = scores[overruled].max(axis=1) + 1e-4
    return scores


def encoded_rows(fitted: Any, samples: Samples) -> np.ndarray | None:
    """The samples as a table (N, D): after the encoders, and before any stock step.

    Distances in it stand in for a similarity. A classifier of ours has its own, and needs none.
    """
    *encoders, last = _steps(fitted)
    if isinstance(last, Scorer):
        return None
    rows = _as_wanted(fitted, samples)
    for encoder in encoders:
        if _wants_table(encoder):
            break
        with _plain_errors(fitted):
            rows = encoder.transform(rows)
    if not (isinstance(rows, np.ndarray) and rows.dtype.kind in "biuf"):
        return None
    return rows.reshape(len(rows), -1).astype(np.float32)


def _first(estimator: Any) -> Any:
    """The estimator that is given the samples, inside any pipeline, union, search or vote."""
    [first, *_] = _steps(estimator)
    inner = list(estimators_in(first).values())[1:2]
    return _first(inner[0]) if inner and is_stock(first) else first


def _wants_table(estimator: Any) -> bool:
    first = _first(estimator)
    return is_stock(first) and not isinstance(first, FunctionTransformer)


def _as_wanted(estimator: Any, samples: Samples) -> Any:
    """A stock estimator wants a table, with a row for each sample. Any other gets them whole."""
    first = _first(estimator)
    if type(first).__module__.startswith("motionbook."):
        return list(samples)
    kinds = sorted({(np.shape(sample), str(sample.dtype.names or "")) for sample in samples})
    if not _wants_table(first):
        return np.array(samples) if len(kinds) == 1 and not kinds[0][1] else list(samples)
    cure = "put an encoder such as BagOfWords or FisherVectors before it"
    if kinds[0][1]:
        raise InputError(
            f"{type(first).__name__} needs numbers, and got the fields {kinds[0][1]}: "
            "put an encoder of those before it, such as PlacedFisherVectors"
        )
    if len(kinds) > 1:
        raise InputError(
            f"{type(first).__name__} needs features of one shape, and got {kinds[0][0]} and "
            f"{kinds[-1][0]}, as recordings differ in length and in proportions: {cure}"
        )
    return np.reshape(samples, (len(samples), -1))


@contextmanager
def _plain_errors(estimator: Any) -> Iterator[None]:
    """scikit-learn refuses with a ValueError. An error in a user's own part keeps its trace."""
    try:
        yield
    except ValueError as error:
        own = [each for each in estimators_in(estimator).values() if not is_stock(each)]
        ours = all(type(each).__module__.startswith("motionbook.") for each in own)
        if isinstance(error, InputError) or not ours:
            raise
        lines = str(error).strip().splitlines() or [""]
        cause = lines[-1] if "fits failed" in lines[0] else lines[0]  # a search ends on the cause
        raise InputError(f"{type(estimator).__name__}: {cause}") from error
