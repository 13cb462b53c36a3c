"""Name the walker: PCA, LDA and the nearest centroid (section II.C), or the nearest neighbour."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import eigh
from scipy.spatial.distance import cdist
from sklearn.base import TransformerMixin

from motionbook.support.estimators import Classifier
from motionbook.support.settings import Setting, setting

SHRINKAGE = Setting(
    "From 0, the paper's plain LDA, to 1, which ignores the shape of the spread within a class.",
    0,
    1,
)


def principal_axes(centred: np.ndarray, variance: float) -> np.ndarray:
    """The fewest axes that hold a share of the variance of (n, d) samples: (d, k).

    Parameters
    ----------
    centred
        A sample in each row, with the mean taken off.
    variance
        The share to keep, up to 1.

    Returns
    -------
    ndarray
        The principal components as columns, the widest first. Their signs are arbitrary.

    Notes
    -----
    The chapter *From an energy image to a name* explains it.

    Examples
    --------
    >>> abs(principal_axes(np.array([[3.0, 4], [-3, -4]]), 0.95)).round(2).tolist()
    [[0.6], [0.8]]
    """
    _, values, axes = np.linalg.svd(centred, full_matrices=False)
    left_over = np.cumsum(values[::-1] ** 2)[::-1]
    return axes[: max(1, np.sum(left_over > max(1 - variance, 1e-12) * left_over[0]))].T


def fisher_axes(samples: np.ndarray, classes: np.ndarray, shrinkage: float) -> np.ndarray:
    """The axes that spread classes 0, 1, ... most, relative to the spread within them.

    With few samples, some directions show no spread within a class by accident, and Fisher's
    criterion would trust those above all. `shrinkage` blends the within-class scatter with a
    multiple of the identity, so that no direction looks perfect.

    Parameters
    ----------
    samples, classes
        Of shapes (n, d) and (n,).
    shrinkage
        α, from 0 to 1.

    Returns
    -------
    ndarray
        The paper's Φ: the leading solutions of ``S_B w = F S_W w``, as (d, classes − 1) at most.

    Notes
    -----
    The chapter *From an energy image to a name* explains it.

    Examples
    --------
    The samples spread most along x, but the classes differ in y.

    >>> samples = np.array([[-9, 0], [9, 0], [-9, 1], [9, 1]], float)
    >>> int(abs(fisher_axes(samples, np.array([0, 0, 1, 1]), 0.05)).argmax())
    1
    """
    centroids = np.array([samples[classes == k].mean(axis=0) for k in range(classes.max() + 1)])
    own = centroids[classes]
    between, within = own - samples.mean(axis=0), samples - own
    scatter, identity = within.T @ within, np.eye(samples.shape[1])
    scatter = (1 - shrinkage) * scatter + shrinkage * scatter.diagonal().mean() * identity
    scatter += (1e-10 * np.sum(samples**2) or 1) * identity  # solvable even with no spread at all
    return eigh(between.T @ between, scatter)[1][:, ::-1][:, : len(centroids) - 1]


def distances(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """From each of (m, k) points to each of (n, k) centres: (m, n). Equal distances tie exactly.

    The last digits of a centroid depend on how many samples it has. When one walk is left out,
    its class alone is one short, so those digits would name it where the features cannot.

    Examples
    --------
    >>> distances(np.array([[0.1]]), np.array([[np.mean([0.1] * 3)], [0.1], [1.1]])).tolist()
    [[0.0, 0.0, 1.0]]
    """
    return cdist(points, centres).round(9)


@dataclass(repr=False, eq=False)
class FisherCentroids(TransformerMixin, Classifier):
    """The nearest class centroid after PCA and LDA (equation 6).

    Notes
    -----
    The chapter *From an energy image to a name* explains it.

    Examples
    --------
    >>> model = FisherCentroids().fit([[0, 0], [9, 9], [2, 0], [11, 9]], ["a", "a", "b", "b"])
    >>> model.predict([[20, 20], [-8, -10]]).tolist()
    ['a', 'b']
    """

    variance: float = setting(1.0, "The share of the variance that PCA keeps.", 1e-06, 1)
    shrinkage: float = SHRINKAGE(0.05)

    gives_distances: ClassVar[bool] = True

    def learn(self, rows: np.ndarray, classes: np.ndarray) -> None:
        self.mean_ = rows.mean(axis=0, dtype=float)
        centred = rows - self.mean_
        axes = principal_axes(centred, self.variance)
        self.projection_ = axes @ fisher_axes(centred @ axes, classes, self.shrinkage)
        self.points_ = points = self.transform(rows)
        self.centroids_ = np.array([points[classes == k].mean(0) for k in np.unique(classes)])

    def transform(self, X: ArrayLike) -> np.ndarray:
        """Samples on the discriminant axes: (n, classes - 1) at most."""
        return (self.rows_of(X) - self.mean_) @ self.projection_

    def compare(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Minus the distance to each class's centroid, and to each training sample."""
        points = self.transform(rows)
        return -distances(points, self.centroids_), -distances(points, self.points_)


@dataclass(repr=False, eq=False)
class NearestNeighbour(Classifier):
    """The class of the nearest training sample, with a score for every class so they can rank."""

    gives_distances: ClassVar[bool] = True

    def learn(self, rows: np.ndarray, classes: np.ndarray) -> None:
        self.samples_, self.labels_ = rows.astype(float), classes

    def compare(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Minus the distance to each class's nearest sample, and to each training sample."""
        near = -cdist(self.samples_, rows)
        return np.transpose(
            [near[self.labels_ == k].max(0) for k in np.unique(self.labels_)]
        ), near.T
