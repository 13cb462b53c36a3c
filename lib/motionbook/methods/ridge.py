"""Classifiers by kernel ridge regression. A row holds one or more kernels with the training set."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from motionbook.dance.fusion import centred, fusion_weights, ridge_regression
from motionbook.dance.rhythm_matching import class_weights
from motionbook.errors import InputError
from motionbook.support.estimators import Classifier
from motionbook.support.settings import setting


class OnKernels(Classifier):
    """The base of a classifier whose encoder gives kernels, such as ``RhythmKernel``."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = True
        return tags

    @staticmethod
    def kernels(rows: np.ndarray, trained: int) -> list[np.ndarray]:
        """Rows (M, P × N) as P kernels (M, N) with so many training samples."""
        if rows.shape[1] % trained:
            raise InputError(
                f"{rows.shape[1]} feature(s) are no kernels with {trained} training samples; "
                "put a kernel's encoder before this classifier"
            )
        return np.hsplit(rows, rows.shape[1] // trained)


@dataclass(repr=False, eq=False)
class KernelRidge(OnKernels):
    """A weighted sum of a clip's matches with the training clips: near 1 if perfect, 0 if none."""

    def learn(self, rows: np.ndarray, classes: np.ndarray) -> None:
        self.weights_ = class_weights(self.kernels(rows, len(rows))[0], classes)

    def compare(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        kernel = self.kernels(rows, len(self.weights_))[0]
        return kernel @ self.weights_, kernel


@dataclass(repr=False, eq=False)
class MeterRidge(KernelRidge):
    """Let the sound rule out classes in the wrong meter, and the motion choose among the rest.

    A row holds the kernel of motion, and then that of sound. Sound never counts against a class
    that was not heard.
    """

    use: str = setting(
        "both",
        "What decides. A silent clip is judged on its motion in any case.",
        choices=("both", "motion", "sound"),
    )
    margin: float = setting(
        0.06, "How far a class may sound worse than the best before that counts against it.", 0, 2
    )

    def learn(self, rows: np.ndarray, classes: np.ndarray) -> None:
        super().learn(rows, classes)
        self.labels_ = classes
        self.heard_ = np.bincount(classes, rows[:, len(rows) :].any(axis=1)) > 0

    def compare(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        motion, kernel = super().compare(rows)
        if self.use == "motion" or not self.heard_.any():
            return motion, kernel
        heard = rows[:, len(self.labels_) :].T
        sound = np.column_stack([heard[self.labels_ == k].max(0) for k in np.unique(self.labels_)])
        shortfall = (sound.max(axis=1, keepdims=True) - sound - self.margin).clip(0)
        scores = sound if self.use == "sound" else motion - shortfall * self.heard_
        return np.where(heard.any(axis=0, keepdims=True).T, scores, motion), kernel


@dataclass(repr=False, eq=False)
class FusedRidge(OnKernels):
    """A regression for each kernel, with classes weighed equally, and their scores added.

    A clip's scores sum to 0, so above 0 is likelier than the average. ``shares_`` are the weights.
    """

    fusion: str = setting(
        "learnt",
        "``learnt`` weighs each kernel by how well it names left-out training clips.",
        choices=("learnt", "equal"),
    )
    ridge: float = setting(
        1.0, "How far the regression prefers small coefficients to a close fit.", 1e-4, 10**4
    )

    def learn(self, rows: np.ndarray, classes: np.ndarray) -> None:
        raw = self.kernels(rows, len(rows))
        # Centred, and with a mean of 1 on the diagonal, the kernels are on one scale.
        self.means_ = np.mean(raw, axis=1)
        self.spreads_ = np.array([np.diag(k).mean() - k.mean() + 1e-6 for k in raw])
        fits = [ridge_regression(kernel, classes, self.ridge) for kernel in self._standardised(raw)]
        self.coefficients_, left_out = map(np.array, zip(*fits))
        self.shares_ = np.full(len(fits), 1 / len(fits))
        if self.fusion == "learnt":
            self.shares_ = fusion_weights(left_out, classes)

    def compare(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        kernels = self.kernels(rows, self.means_.shape[1])
        scores = np.array(self._standardised(kernels)) @ self.coefficients_
        return np.tensordot(self.shares_, scores, 1), np.tensordot(self.shares_, kernels, 1)

    def _standardised(self, kernels: list[np.ndarray]) -> list[np.ndarray]:
        scaled = zip(kernels, self.means_, self.spreads_)
        return [centred(kernel, means) / spread for kernel, means, spread in scaled]
