"""What the parts of a method offer to a search: ways to compare recordings that need no labels.

Each gives a recording a unit vector, its *code*, so that one matrix product compares a query with a
whole archive. A part whose signals are matched in time offers that too, for the best candidates.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone
from sklearn.pipeline import FeatureUnion, Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer

from motionbook.dance import rhythm_matching as matching
from motionbook.dance.speeds import direction_profile, mirrored_cells, speed_profile
from motionbook.errors import InputError
from motionbook.methods.classifier import is_stock
from motionbook.methods.figure_kernels import DirectionKernel, FigureKernels, SpeedKernel
from motionbook.methods.fusion import Fused, members_of
from motionbook.methods.kernels import DotKernel, RhythmKernel
from motionbook.methods.method import Method
from motionbook.methods.svm import ChiSquaredSVM
from motionbook.support.estimators import Encoder, Samples

CALMED = 16  # the most principal axes that are shrunk
SAMPLED = 16  # the most of an archive's signals by which a piece's usual match is found
LAGS = np.arange(0, 24, 2)  # frames


def unit(vectors: np.ndarray) -> np.ndarray:
    """Vectors (..., D) at length 1. Zeros stay zeros."""
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-12)


@dataclass(repr=False, eq=False)
class Similarity(Encoder):
    """The direction of an `encoder`'s row, or else of the array itself, from the archive's mean.

    Columns are brought to like spreads, so that a rare word counts. The strongest principal axes
    are shrunk by a square root, so that many columns which say one thing do not outvote the rest.
    """

    encoder: Any = None

    def learn(self, samples: Samples) -> None:
        self.prepare(samples)
        vectors = [self.vector(sample) for sample in samples]
        self._check_sizes(*vectors)
        self.mean_, spread = np.mean(vectors, axis=0), np.std(vectors, axis=0)
        self.spread_ = spread + spread.mean() / 2 + 1e-9
        rows = unit((vectors - self.mean_) / self.spread_)
        count = min(CALMED, len(rows) // 8, len(spread) // 4)
        _, sizes, axes = np.linalg.svd(rows, full_matrices=False)
        self.axes_ = axes[:count]
        self.excess_ = 1 - np.sqrt((sizes[count] + 1e-6) / (sizes[:count] + 1e-6))

    def encode(self, sample: np.ndarray) -> np.ndarray:
        return self.codes(self.vector(sample))

    def codes(self, vectors: np.ndarray) -> np.ndarray:
        """Vectors (..., D) about the archive's mean, at length 1."""
        self._check_sizes(vectors, self.mean_)
        rows = (vectors - self.mean_) / self.spread_
        return unit(rows - (rows @ self.axes_.T * self.excess_) @ self.axes_).astype(np.float32)

    def prepare(self, samples: Samples) -> None:
        """Fit whatever :meth:`vector` needs."""
        if self.encoder is not None:
            self.encoder.fit(samples)

    def vector(self, sample: np.ndarray) -> np.ndarray:
        """What describes a recording: (D,)."""
        row = sample if self.encoder is None else self.encoder.transform([sample])[0]
        return np.nan_to_num(np.ravel(row).astype(np.float32))

    def probes(self, sample: np.ndarray) -> np.ndarray:
        """The codes (V, D) that a query looks for. The one that fits best counts."""
        return self.encode(sample)[None]

    def signals(self, sample: np.ndarray) -> np.ndarray | None:
        """The signals (T, C) that :meth:`match` compares, if this part has any."""
        return None

    def match(self, queries: Samples, candidates: Samples) -> np.ndarray:
        """How well each of some signals matches each of others: (queries, candidates)."""
        raise NotImplementedError

    def usual_match(self, signals: np.ndarray) -> float:
        """How well signals match most of the archive's. A plain bounce matches nearly anything."""
        raise NotImplementedError

    @staticmethod
    def _check_sizes(*vectors: np.ndarray) -> None:
        if len({each.shape[-1] for each in vectors}) > 1:
            raise InputError(
                "a search needs features of one size, whatever a recording's length and "
                "proportions: put an encoder such as BagOfWords before the classifier"
            )


class Histograms(Similarity):
    """Square roots of counts, whose dot product (Hellinger's kernel) is close to chi-squared's."""

    def vector(self, sample: np.ndarray) -> np.ndarray:
        return np.sqrt(super().vector(sample).clip(0))


class Speeds(Similarity):
    """The figure's speed profile."""

    def prepare(self, samples: Samples) -> None:
        """The kernel's training rows are of no use here."""

    def vector(self, sample: np.ndarray) -> np.ndarray:
        return speed_profile(sample["cells"])


class Directions(Speeds):
    """Likewise its direction profile, averaged with its mirror image's if those are the same."""

    def vector(self, sample: np.ndarray) -> np.ndarray:
        views = [sample["cells"], mirrored_cells(sample["cells"])][: 1 + self.encoder.mirror]
        return np.mean([direction_profile(cells) for cells in views], axis=0)


class Rhythms(Similarity):
    """Signals in time. Their code is a correlogram, which is the same wherever a clip starts."""

    def prepare(self, samples: Samples) -> None:
        self.encoder.fit(samples[:: -(-len(samples) // SAMPLED)])

    def vector(self, sample: np.ndarray) -> np.ndarray:
        return correlograms(self.signals(sample), np.ones(1))[0]

    def probes(self, sample: np.ndarray) -> np.ndarray:
        stretches = matching.stretch_grid(np.sqrt(self.encoder.stretch)) ** 2  # in double steps
        return self.codes(correlograms(self.signals(sample), stretches))

    def signals(self, sample: np.ndarray) -> np.ndarray:
        return self.encoder.encode(sample)

    def match(self, queries: Samples, candidates: Samples) -> np.ndarray:
        usual = np.median([len(each) for each in queries])
        window = min(self.encoder.window, int(0.6 * usual))
        return matching.similarities(queries, candidates, window, self.encoder.stretch)

    def usual_match(self, signals: np.ndarray) -> float:
        return float(np.median(self.match(self.encoder.known(), [signals])))


def correlograms(signals: np.ndarray, stretches: np.ndarray) -> np.ndarray:
    """Unit vectors (S, lags × C × C): how each of signals (T, C) goes with each, `LAGS` later.

    Stretching the lags by s gives the correlogram of the same steps danced s times as fast.
    """
    lags = np.outer(stretches, LAGS)
    whole, rest = lags.astype(int), (lags % 1)[..., None, None]
    later = [signals[lag:] for lag in range(whole.max() + 2)]
    products = np.array([signals[: len(each)].T @ each for each in later])
    between = (1 - rest) * products[whole] + rest * products[whole + 1]
    return unit(between.reshape(len(stretches), -1))


class Aspect(NamedTuple):
    """A named similarity, and which `member` of a fused method it belongs to, if any."""

    name: str
    similarity: Similarity
    member: int | None = None

    def sample(self, array: np.ndarray) -> np.ndarray:
        """What it reads of the method's array."""
        return array if self.member is None else members_of(array)[self.member]


def aspects_of(method: Method) -> list[Aspect]:
    """The ways in which a method can compare recordings, unfitted."""
    if isinstance(method, Fused):
        return [
            Aspect(name if each.name == member.name else f"{name}: {each.name}", each.similarity, k)
            for k, (name, member) in enumerate(zip(method.estimator.names, method.members))
            for each in aspects_of(member)
        ]
    *steps, classifier = _steps(clone(method.estimator))
    encoders = list(takewhile(_needs_no_labels, steps))
    first = encoders[0] if encoders else None
    if isinstance(first, FigureKernels):
        return [Aspect(name, _similarity(_steps(each))) for name, each in first.kernels.items()]
    if isinstance(first, FeatureUnion) and len(encoders) == 1:
        parts = first.transformer_list
        return [Aspect(name.removesuffix("kernel"), _similarity(_steps(e))) for name, e in parts]
    kind = Histograms if isinstance(classifier, ChiSquaredSVM) else Similarity
    return [Aspect(method.name, _similarity(encoders, kind))]


def _similarity(encoders: Sequence[Any], kind: type[Similarity] = Similarity) -> Similarity:
    """The similarity of encoders in a row."""
    kernels = {RhythmKernel: Rhythms, SpeedKernel: Speeds, DirectionKernel: Directions}
    for kernel, its_kind in kernels.items():
        if encoders and isinstance(encoders[0], kernel):
            return its_kind(encoders[0])
    kept = [each for each in encoders if not isinstance(each, DotKernel)]
    return kind(make_pipeline(*kept) if kept else None)


def _steps(estimator: Any) -> list[Any]:
    """The estimators that a sample goes through. A search has no labels to choose by."""
    if hasattr(estimator, "refit"):
        return _steps(estimator.estimator)
    if not isinstance(estimator, Pipeline):
        return [estimator]
    return [s for _, step in estimator.steps if hasattr(step, "fit") for s in _steps(step)]


def _needs_no_labels(step: Any) -> bool:
    if isinstance(step, FeatureUnion):
        return all(_needs_no_labels(s) for _, each in step.transformer_list for s in _steps(each))
    return not is_stock(step) or isinstance(step, FunctionTransformer)
