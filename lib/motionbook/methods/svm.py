"""The classifiers that the dance methods end in. Each learns an encoding, and then an SVM."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

from motionbook.dance.kernel import chi2_kernel, mean_distance, one_versus_all
from motionbook.dance.sampling import sample_rows
from motionbook.methods.frames import Limits, check_limits, check_positive

Samples = Sequence[np.ndarray]


class Classifier(ClassifierMixin, BaseEstimator):
    """The base of an estimator whose settings are checked as they are set, before any work."""

    limits: ClassVar[Limits] = {}

    def check(self) -> None:
        """Refuse a setting that makes no sense."""
        check_limits(self.get_params(), self.limits)

    def set_params(self, **settings: Any) -> Self:
        """Change settings, and check them."""
        super().set_params(**settings)
        self.check()
        return self

    def predict(self, samples: Samples) -> np.ndarray:
        """The class that scores highest for each sample."""
        return self.classes_[self.decision_function(samples).argmax(axis=1)]


class KernelSVM(Classifier):
    """One-versus-all SVMs on what :meth:`encode` makes of each sample. A subclass has the kernel.

    Parameters
    ----------
    cost
        The SVM's C: what a training recording on the wrong side of the margin costs.
    """

    limits: ClassVar[Limits] = {
        "cost": (1e-06, 10**9),
        "seed": (0, 2**32 - 1),
        "words": (1, 100_000),
        "passes": (1, 10_000),
    }

    def __init__(self, cost: float = 100.0) -> None:
        self.cost = cost

    def check(self) -> None:
        check_positive(self.get_params())
        super().check()

    def learn(self, samples: Samples) -> None:
        """Fit whatever :meth:`encode` needs, on training samples alone."""

    def encode(self, sample: np.ndarray) -> np.ndarray:
        """One recording's features as an array of fixed shape."""
        return sample

    def fit(self, samples: Samples, labels: Sequence[str]) -> Self:
        """Learn the encoding, and an SVM for each class."""
        self.check()
        self.learn(samples)
        self.classes_ = np.unique(labels)
        self.codes_ = np.array([self.encode(sample) for sample in samples])
        self._learn_kernel()
        member = np.array(labels)[:, None] == self.classes_
        self.weights_, self.offsets_ = one_versus_all(self._kernel(self.codes_), member, self.cost)
        return self

    def decision_function(self, samples: Samples, alike: np.ndarray | None = None) -> np.ndarray:
        """Each sample's score for each of ``classes_``. Above 0 means that its SVM accepts it.

        A caller that already has the samples' :meth:`likeness` gives that as `alike`.
        """
        return (self.likeness(samples) if alike is None else alike) @ self.weights_ + self.offsets_

    def likeness(self, samples: Samples) -> np.ndarray:
        """The kernel (samples, training samples). Higher is more alike."""
        return self._kernel(np.array([self.encode(sample) for sample in samples]))

    def _learn_kernel(self) -> None:
        pass

    def _kernel(self, codes: np.ndarray) -> np.ndarray:
        raise NotImplementedError


class LinearSVM(KernelSVM):
    """SVMs for samples that encode as vectors. The kernel is their dot product."""

    def _kernel(self, codes: np.ndarray) -> np.ndarray:
        return codes.astype(float) @ self.codes_.T


class HistogramSVM(KernelSVM):
    """SVMs for samples that encode as (channels, K) histograms. The channels' kernels are averaged.

    That is the paper's kernel addition, scaled so that `cost` means the same for any number.
    """

    def _learn_kernel(self) -> None:
        self.scales_ = np.array([mean_distance(channel) for channel in self.codes_.swapaxes(0, 1)])

    def _kernel(self, codes: np.ndarray) -> np.ndarray:
        channels = zip(codes.swapaxes(0, 1), self.codes_.swapaxes(0, 1), self.scales_)
        return np.mean([chi2_kernel(*channel) for channel in channels], axis=0)


def pooled_rows(
    samples: Samples, size: int, seed: int, rows_of: Callable[[np.ndarray], np.ndarray] = np.asarray
) -> np.ndarray:
    """About `size` rows to learn a codebook from, with an equal share for each recording."""
    rng, share = np.random.default_rng(seed), -(-size // len(samples))
    return np.concatenate([sample_rows(rows_of(sample), share, rng) for sample in samples])
