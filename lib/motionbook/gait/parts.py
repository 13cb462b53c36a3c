"""Judge each part of a walker apart, and add up the verdicts. Not from the paper.

A coat spoils the trunk, a hat the head, and a shadow the feet. One discriminant over the whole
figure is misled by any of them. Apart, a spoilt part is equally far from everyone, and is outvoted.
"""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist
from sklearn.base import BaseEstimator, ClassifierMixin

from motionbook.errors import InputError
from motionbook.gait.classify import FisherCentroids
from motionbook.gait.edges import edge_energy, pooled
from motionbook.gait.swing import step_rate, swing_images

#: Where each part is in a :func:`signature`, and the weight of its verdict. Clothes change
#: the legs least.
PARTS = {
    "head": (np.s_[:12, :4], 1.0),
    "trunk": (np.s_[:12, 4:10], 1.0),
    "legs": (np.s_[:12, 10:], 2.0),
    "swing": (np.s_[12:16, :], 0.5),
    "pace": (np.s_[16, :1, :1], 0.1),
}


def signature(aligned: np.ndarray) -> np.ndarray:
    """A walk's (T, 64, 48) silhouettes as 17 planes of (16, 12) cells.

    Twelve hold the root of the edge energy, four the swing images, and the last the steps a second.
    """
    rate = step_rate(aligned)
    edges, swing = np.sqrt(pooled(edge_energy(aligned))), pooled(swing_images(aligned, rate))
    return np.concatenate([edges, swing, np.full_like(edges[:1], rate)]).astype(np.float32)


class PartVote(ClassifierMixin, BaseEstimator):
    """PCA and LDA for each part of a :func:`signature`, with the parts' distances averaged.

    Parameters
    ----------
    parts
        Those that vote, with commas between: ``head``, ``trunk``, ``legs``, ``swing`` and ``pace``.
    shrinkage
        From 0, plain LDA, to 1, which ignores the shape of the spread within a class.
    """

    def __init__(self, parts: str = ",".join(PARTS), shrinkage: float = 0.15) -> None:
        self.parts = parts
        self.shrinkage = shrinkage

    def _chosen(self) -> list[tuple[tuple, float]]:
        names = [name.strip() for name in self.parts.split(",")]
        if not set(names) <= set(PARTS):
            raise InputError(f"parts must be among {', '.join(PARTS)}, not {self.parts!r}")
        return [PARTS[name] for name in names]

    def fit(self, X: Sequence[np.ndarray], y: ArrayLike) -> Self:
        self.classes_, classes = np.unique(y, return_inverse=True)
        shape, axes = X[0].shape, max(len(self.classes_) - 1, 1)
        self.projections_ = np.zeros((len(self._chosen()), np.prod(shape), axes), np.float32)
        for projection, (where, _) in zip(self.projections_, self._chosen()):
            found = FisherCentroids(shrinkage=self.shrinkage).fit([x[where] for x in X], y)
            cells = np.arange(len(projection)).reshape(shape)[where].ravel()
            projection[cells, : found.projection_.shape[1]] = found.projection_
        self.points_ = self.transform(X)
        self.centroids_ = np.stack(
            [self.points_[:, classes == k].mean(axis=1) for k in np.unique(classes)], axis=1
        )
        return self

    def transform(self, X: Sequence[np.ndarray]) -> np.ndarray:
        """Project samples on each part's discriminant axes: (parts, n, classes - 1)."""
        return np.asarray(X, float).reshape(len(X), -1) @ self.projections_

    def _distances(self, X: Sequence[np.ndarray], targets: np.ndarray) -> np.ndarray:
        """Each part's distances, as a share of their mean so that parts compare, and averaged."""
        each = np.array([cdist(a, b) for a, b in zip(self.transform(X), targets)])
        shares = each / (each.mean(axis=2, keepdims=True) + 1e-12)
        return np.average(shares, axis=0, weights=[weight for _, weight in self._chosen()])

    def decision_function(self, X: Sequence[np.ndarray]) -> np.ndarray:
        """Minus the distance to each class's centroids: (n, classes)."""
        return -self._distances(X, self.centroids_)

    def likeness(self, X: Sequence[np.ndarray]) -> np.ndarray:
        """Minus the distance to each training sample: (n, samples)."""
        return -self._distances(X, self.points_)

    def predict(self, X: Sequence[np.ndarray]) -> np.ndarray:
        return self.classes_[self.decision_function(X).argmax(axis=1)]
