"""The bases of our encoders and classifiers, which follow scikit-learn's conventions.

Each is a dataclass of its settings, and keeps what it learns in arrays whose names end in ``_``.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from motionbook.errors import InputError
from motionbook.support.settings import Part

#: One array for each recording, or for each of its views.
Samples = Sequence[np.ndarray]


class Encoder(Part, TransformerMixin, BaseEstimator, ABC):
    """A transformer from a list of recordings' arrays, of any lengths, to a row for each."""

    def __sklearn_tags__(self) -> Any:
        """Most of ``check_estimator`` cannot apply, since it gives tables and not such lists."""
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array, tags.input_tags.three_d_array = False, True
        return tags

    def fit(self, X: Samples, y: Any = None) -> Self:
        """Learn the encoding from training recordings. Their labels play no part."""
        self.check()
        self.learn(X)
        return self

    def transform(self, X: Samples) -> Any:
        """A matrix with a row for each recording; or a list, if each is still many rows."""
        check_is_fitted(self)
        codes = [self.encode(sample) for sample in X]
        return np.array(codes) if all(code.ndim == 1 for code in codes) else codes

    @abstractmethod
    def learn(self, samples: Samples) -> None:
        """Fit whatever :meth:`encode` needs."""

    @abstractmethod
    def encode(self, sample: np.ndarray) -> np.ndarray:
        """One recording's row."""


class Scorer(Part, ClassifierMixin, BaseEstimator, ABC):
    """A classifier that also says how similar a sample is to each that it was trained on."""

    #: Whether its scores are minus a distance to each class.
    gives_distances: ClassVar[bool] = False

    @abstractmethod
    def scores_and_similarity(self, X: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """Scores (samples, classes) and similarities (samples, training samples). High is near."""

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Scores (samples, classes). With two classes, how far the second leads: (samples,)."""
        scores, _ = self.scores_and_similarity(X)
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The class that scores highest for each sample."""
        scores, _ = self.scores_and_similarity(X)
        return self.classes_[scores.argmax(axis=1)]


class Classifier(Scorer):
    """A :class:`Scorer` of a table. A sample such as an image is taken as one row."""

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn from samples and their labels."""
        self.check()
        rows, labels = validate_data(self, _flattened(X), y, dtype=[np.float64, np.float32])
        check_classification_targets(labels)
        self.classes_, classes = np.unique(labels, return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError("a classifier needs two classes, and was given 1 class")
        self.learn(rows, classes)
        return self

    def scores_and_similarity(self, X: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        return self.compare(self.rows_of(X))

    def rows_of(self, X: ArrayLike) -> np.ndarray:
        """Samples as (M, D) rows, if they are of the size that it was fitted to."""
        check_is_fitted(self)
        return validate_data(self, _flattened(X), reset=False, dtype=[np.float64, np.float32])

    @abstractmethod
    def learn(self, rows: np.ndarray, classes: np.ndarray) -> None:
        """Fit to (N, D) rows, whose (N,) `classes` are numbered from 0."""

    @abstractmethod
    def compare(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """:meth:`scores_and_similarity` of (M, D) rows."""


def _flattened(X: Any) -> Any:
    if isinstance(X, list | tuple):
        if len({np.shape(sample) for sample in X}) > 1:
            raise InputError("the recordings' arrays differ in shape, so they need an encoder")
        X = np.asarray(X)
    return X.reshape(len(X), -1) if getattr(X, "ndim", 0) > 2 else X
