"""A method: extractors that turn a video into an array, and an estimator that classifies arrays."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.base import clone

from motionbook.errors import InputError
from motionbook.methods import classifier
from motionbook.methods.extractor import Extractor, Stages, as_text, run_stages
from motionbook.methods.knobs import Knob, changes_by_stage, knobs_of
from motionbook.methods.panels import Panel
from motionbook.support.estimators import Samples
from motionbook.support.fingerprint import fingerprint
from motionbook.support.storage import digest
from motionbook.video.base import Video


class Scores(NamedTuple):
    """What a fitted method makes of R recordings, in each of V views.

    Attributes
    ----------
    classes
        (R, V, classes). The highest is the answer.
    similarity
        (R, V, training samples), if that can be told. Higher is more alike.
    """

    classes: np.ndarray
    similarity: np.ndarray | None


@dataclass(frozen=True)
class Method:
    """The one object behind a method's notebook, ``evaluate`` and ``train``.

    Attributes
    ----------
    stages
        The extractors. The first takes a video, and each later one the array before it.
    estimator
        Any scikit-learn classifier, or a pipeline of encoders and a classifier, or a search.
    views
        The samples in a recording's array, such as the first and last cycle of a walk. By
        default, as many as the last stage says.
    chosen
        Once it is fitted: what any search chose, or the weights of fused methods.
    known
        Once it is fitted: the training rows, if the classifier has no similarity of its own.
    """

    stages: Stages
    estimator: Any
    views: int = 0
    name: str = field(default="", compare=False)
    chosen: dict[str, Any] = field(default_factory=dict, compare=False, repr=False)
    known: np.ndarray | None = field(default=None, compare=False, repr=False)

    def __post_init__(self) -> None:
        for stage in self.stages:
            if not isinstance(stage, Extractor):
                raise InputError(f"{type(stage).__name__} must derive from methods.Extractor")
        views = self.views or (self.stages[-1].view_count if self.stages else 1)
        object.__setattr__(self, "views", views)

    def extract(self, video: Video) -> np.ndarray:
        """Run every stage, without the cache."""
        return run_stages(self.stages, video)

    def show(self, video: Video) -> Iterator[Panel]:
        """A picture of each step in turn. It raises at a step that refuses the recording."""
        return self.stages[-1].show(video, *self.stages[:-1])

    def play(self, video: Video) -> Iterator[list[Panel]]:
        """Each frame's pictures, if what the method sees moves."""
        return self.stages[-1].play(video)

    def samples(self, features: np.ndarray, view: int | None = None) -> Samples:
        """One recording's array as its views, or as just one `view`."""
        views = list(features) if self.views > 1 else [features]
        return views if view is None else [views[view]]

    def fit(
        self,
        features: Samples,
        labels: Sequence[str],
        groups: Sequence[Any] | None = None,
        view: int | None = None,
    ) -> Self:
        """A copy that is fitted to recordings' arrays. Its inner folds keep `groups` whole."""
        samples = [sample for each in features for sample in self.samples(each, view)]
        owners = range(len(features)) if groups is None else groups
        repeats = len(samples) // len(features)
        labels, owners = (np.repeat(each, repeats).tolist() for each in (labels, owners))
        fitted = classifier.fit_classifier(self.estimator, samples, labels, owners)
        fitted, chosen = classifier.settled(fitted)
        known = classifier.encoded_rows(fitted, samples)
        return replace(self, estimator=fitted, chosen=chosen, known=known)

    @property
    def classes(self) -> list[str]:
        """The labels that it can give, once it is fitted."""
        return [str(label) for label in self.estimator.classes_]

    def score(self, features: Samples, view: int | None = None) -> Scores:
        """The fitted method's scores for recordings' arrays."""
        samples = [sample for each in features for sample in self.samples(each, view)]
        scores, similarity = classifier.scores_and_similarity(self.estimator, samples)
        rows = None if self.known is None else classifier.encoded_rows(self.estimator, samples)
        if rows is not None and self.known is not None:
            similarity = -_standard_distances(rows, self.known)
        shape = len(features), len(samples) // len(features), -1
        return Scores(
            scores.reshape(shape), None if similarity is None else similarity.reshape(shape)
        )

    def hold_out(
        self,
        features: Sequence[Any],
        labels: Sequence[str],
        groups: Sequence[Any],
        train: Sequence[int],
        test: Sequence[int],
        views: tuple[int | None, int | None] = (None, None),
    ) -> tuple[Self, Scores]:
        """Fit to the recordings at some indices, and score those at others, as any fold does."""
        arrays, owners = [features[i] for i in train], [groups[i] for i in train]
        fitted = self.fit(arrays, [labels[i] for i in train], owners, views[0])
        return fitted, fitted.score([features[i] for i in test], views[1])

    def knobs(self) -> dict[str, list[Knob]]:
        """Each setting's name, with the part or parts that have it."""
        return knobs_of(self.stages, self.estimator)

    def settings(self) -> dict[str, Any]:
        """Every setting of the parts that is a plain value, by name."""
        return {name: knobs[0].value for name, knobs in self.knobs().items()}

    def with_settings(self, /, **settings: Any) -> "Method":
        """An unfitted copy in which those settings are changed, if they are allowed."""
        changes = changes_by_stage(self.knobs(), settings)
        stages = tuple(s.with_settings(changes.get(k, {})) for k, s in enumerate(self.stages))
        estimator = clone(self.estimator).set_params(**changes.get(None, {}))
        for knobs in knobs_of((), estimator).values():  # those that it was made with, too
            knobs[0].checked(knobs[0].short, knobs[0].value)
        return Method(stages, estimator, self.views, self.name)

    def fingerprint(self) -> str:
        """A hash of the method's source and settings, for the cache."""
        code = fingerprint(*self.stages, clone(self.estimator))
        return digest(code, self.description(), self.views)

    def description(self) -> str:
        """Its parts and all their parameters."""
        parts = classifier.estimators_in(self.estimator).values()
        return as_text([self.stages, [(type(p).__name__, p.get_params(deep=False)) for p in parts]])


def _standard_distances(rows: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Distances (M, N) in standard deviations. A column that hardly varied does not swamp them."""
    if rows.shape[1] != known.shape[1]:
        raise InputError(f"it gives {rows.shape[1]} features, and training gave {known.shape[1]}")
    variances = np.nan_to_num(known).var(axis=0, dtype=float)
    floor = 0.1 * np.median(variances[variances > 0]) if variances.any() else 1.0
    return cdist(np.nan_to_num(rows), np.nan_to_num(known), "seuclidean", V=variances + floor)
