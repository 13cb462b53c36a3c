"""Judge each part of a walker apart, and add up the verdicts. Not from the paper.

A coat spoils the trunk, a hat the head, and a shadow the feet. One discriminant over the whole
figure is misled by any of them. Apart, a spoilt part is equally far from everyone, and is outvoted.
"""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from motionbook.errors import InputError
from motionbook.gait.classify import SHRINKAGE, FisherCentroids, distances
from motionbook.gait.edges import edge_energy, pooled
from motionbook.gait.swing import step_rate, swing_images
from motionbook.support.estimators import Classifier
from motionbook.support.settings import setting

SHAPE = (17, 16, 12)  # of a signature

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


@dataclass(repr=False, eq=False)
class PartVote(Classifier):
    """PCA and LDA for each part of a :func:`signature`, with the parts' distances averaged."""

    parts: str = setting(",".join(PARTS), "Those that vote.", choices=PARTS, separator=",")
    shrinkage: float = SHRINKAGE(0.15)

    gives_distances: ClassVar[bool] = True

    def __sklearn_tags__(self) -> Any:
        """Most of ``check_estimator`` cannot apply, since its tables are no signatures."""
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        return tags

    def _chosen(self) -> list[tuple[Any, float]]:
        return [PARTS[name.strip()] for name in self.parts.split(",")]

    def learn(self, rows: np.ndarray, classes: np.ndarray) -> None:
        if rows.shape[1] != np.prod(SHAPE):
            raise InputError("PartVote needs the signatures that BodySignature extracts")
        shape = (len(self._chosen()), rows.shape[1], len(self.classes_) - 1)
        self.projections_ = np.zeros(shape, np.float32)
        for projection, (where, _) in zip(self.projections_, self._chosen()):
            cells = np.arange(len(projection)).reshape(SHAPE)[where].ravel()
            found = FisherCentroids(shrinkage=self.shrinkage).fit(rows[:, cells], classes)
            projection[cells, : found.projection_.shape[1]] = found.projection_
        self.points_ = self.transform(rows)
        self.centroids_ = np.stack(
            [self.points_[:, classes == k].mean(axis=1) for k in np.unique(classes)], axis=1
        )

    def transform(self, X: ArrayLike) -> np.ndarray:
        """Samples on each part's discriminant axes: (parts, n, classes - 1)."""
        return self.rows_of(X).astype(float) @ self.projections_

    def compare(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Minus the distance to each class's centroids, and to each training sample."""
        points = self.transform(rows)
        return -self._distances(points, self.centroids_), -self._distances(points, self.points_)

    def _distances(self, points: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """Each part's distances, as a share of their mean so that parts compare, and averaged."""
        each = np.array([distances(a, b) for a, b in zip(points, targets)])
        shares = each / (each.mean(axis=2, keepdims=True) + 1e-12)
        return np.average(shares, axis=0, weights=[weight for _, weight in self._chosen()])
