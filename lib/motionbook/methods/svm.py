"""One-versus-all SVMs, with the chi-squared kernel for histograms, or with the dot product."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.utils.validation import check_non_negative

from motionbook.dance.kernel import chi2_kernel, mean_distance, one_versus_all
from motionbook.errors import InputError
from motionbook.support.estimators import Classifier
from motionbook.support.settings import setting


@dataclass(repr=False, eq=False)
class KernelSVM(Classifier):
    """An SVM for each class, on a subclass's kernel. A score above 0 means that it accepts."""

    cost: float = setting(
        100.0, "The SVM's C: what a recording on the wrong side of the margin costs.", 1e-06, 10**9
    )

    def learn(self, rows: np.ndarray, classes: np.ndarray) -> None:
        self.remember(rows)
        member = classes[:, None] == np.unique(classes)
        self.weights_, self.offsets_ = one_versus_all(self.kernel(rows), member, self.cost)

    def compare(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        kernel = self.kernel(rows)
        return kernel @ self.weights_ + self.offsets_, kernel

    def remember(self, rows: np.ndarray) -> None:
        """Keep what :meth:`kernel` needs of the training rows."""
        self.codes_ = rows.copy()

    @abstractmethod
    def kernel(self, rows: np.ndarray) -> np.ndarray:
        """The kernel (M, N) between rows and the training rows."""


@dataclass(repr=False, eq=False)
class LinearSVM(KernelSVM):
    """SVMs whose kernel is the dot product."""

    def kernel(self, rows: np.ndarray) -> np.ndarray:
        return rows.astype(float) @ self.codes_.T


@dataclass(repr=False, eq=False)
class ChiSquaredSVM(KernelSVM):
    """SVMs for rows of histograms, end to end. Each histogram is a channel, with its own kernel.

    Their mean is the paper's kernel addition, scaled so that `cost` means the same for any number.
    """

    channels: int = setting(0, "The histograms in a row. 0 counts them, since each sums to 1.", 0)
    fusion: str = setting(
        "sum",
        "``sum`` adds the channels' kernels; ``concat`` has one kernel for the whole row.",
        choices=("sum", "concat"),
    )

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = True
        return tags

    def remember(self, rows: np.ndarray) -> None:
        check_non_negative(rows, type(self).__name__)
        count = 1 if self.fusion == "concat" else self.channels or _histograms_in(rows)
        if rows.shape[1] % count:
            raise InputError(f"{rows.shape[1]} columns are not {count} channels of one size")
        self.codes_ = rows.reshape(len(rows), count, -1).copy()
        self.scales_ = np.array([mean_distance(channel) for channel in self.codes_.swapaxes(0, 1)])

    def kernel(self, rows: np.ndarray) -> np.ndarray:
        channels = zip(np.hsplit(rows, len(self.scales_)), self.codes_.swapaxes(0, 1), self.scales_)
        return np.mean([chi2_kernel(*channel) for channel in channels], axis=0)


def _histograms_in(rows: np.ndarray) -> int:
    """How many equal parts of a row each sum to 1; or else 1."""
    fullest = rows[rows.sum(axis=1).argmax()]
    count = round(float(fullest.sum()))
    whole = count > 0 and len(fullest) % count == 0
    return count if whole and np.allclose(fullest.reshape(count, -1).sum(axis=1), 1) else 1
