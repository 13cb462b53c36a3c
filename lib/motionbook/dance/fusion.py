"""Fuse several kernels' scores, each weighed by how well it names clips that it has not seen.

`classes` (N,) numbers each training clip's class from 0 to K - 1.
"""

import numpy as np
from scipy.optimize import minimize
from scipy.spatial.distance import cdist
from scipy.special import log_softmax, softmax


def gaussian_kernel(first: np.ndarray, second: np.ndarray, known: np.ndarray) -> np.ndarray:
    """exp(-d² / 4) between vectors (N, D) and (M, D), as (N, M).

    d² is the mean square of their differences, in standard deviations of the `known` vectors.
    """
    spread = known.std(axis=0) + 0.01
    return np.exp(-cdist(first / spread, second / spread, "sqeuclidean") / (4 * len(spread)))


def centred(kernel: np.ndarray, means: np.ndarray) -> np.ndarray:
    """A kernel (M, N) about the mean training clip. `means` (N,) are the training kernel's."""
    return kernel - kernel.mean(axis=1, keepdims=True) - means + means.mean()


def clip_weights(classes: np.ndarray) -> np.ndarray:
    """Weights (N,) with a mean of 1, which give every class the same total."""
    counts = np.bincount(classes)
    return counts.mean() / counts[classes]


def ridge_regression(
    kernel: np.ndarray, classes: np.ndarray, ridge: float
) -> tuple[np.ndarray, np.ndarray]:
    """Coefficients A = G Y (N, K), with G = (kernel + ridge / weights)⁻¹, and left-out scores.

    Y marks each clip's class, and has rows that sum to 0. A clip whose kernel with the training
    clips is k scores ``k @ A``. Had clip i been left out of training, it would have scored
    Y[i] - A[i] / G[i, i]. So all N of those scores (N, K) cost nothing more.

    Best matches are not quite dot products, so a kernel may have negative eigenvalues. Those
    directions are taken out of it, and out of A, where they would only magnify noise in k.
    """
    values, vectors = np.linalg.eigh(kernel)
    values, vectors = values[values > 1e-8], vectors[:, values > 1e-8]
    marks = np.eye(classes.max() + 1)[classes]
    targets = marks - marks.mean(axis=1, keepdims=True)
    inverse = np.linalg.inv(vectors * values @ vectors.T + np.diag(ridge / clip_weights(classes)))
    coefficients = inverse @ targets
    left_out = targets - coefficients / np.diag(inverse)[:, None]
    return vectors @ (vectors.T @ coefficients), left_out


def fusion_weights(scores: np.ndarray, classes: np.ndarray, doubt: float = 1.0) -> np.ndarray:
    """Shares (P,) for the parts whose left-out `scores` (P, N, K) are given. They sum to 1.

    They make the true classes likeliest under a softmax of the scores' weighted sum. Their
    logarithms have a Gaussian prior of precision `doubt`, so a few clips leave them nearly equal.
    """
    # Left out, the only clip of a class can never be named, and says nothing about any part.
    weights = clip_weights(classes) * (np.bincount(classes)[classes] > 1)

    def loss(logarithms: np.ndarray) -> float:
        chances = log_softmax(np.tensordot(np.exp(logarithms), scores, 1), axis=1)
        level = logarithms.mean()
        prior = doubt * np.sum((logarithms - level) ** 2) + 0.05 * (level - 1) ** 2
        return prior / 2 - weights @ chances[np.arange(len(classes)), classes]

    start = np.zeros(len(scores))
    return softmax(minimize(loss, start, bounds=[(-10, 10)] * len(start)).x)
