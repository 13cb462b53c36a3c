"""Two ways to stand a shadow up from its moments, with no search. Neither is from the paper.

Both start from a view in which the feet line is y = 0 and the head is above it, at negative y.
"""

from collections.abc import Sequence

import cv2
import numpy as np

from motionbook.errors import remark
from motionbook.gait.normalise import transform
from motionbook.gait.silhouette import Silhouette


def lean(points: np.ndarray) -> float:
    """How far (N, 2) points go across for each step down: cov(x, y) / var(y)."""
    x, y = (points - points.mean(axis=0)).T
    return float(x @ y / (y @ y + 1e-9))


def deskew(cycle: Sequence[Silhouette], view: np.ndarray) -> np.ndarray:
    """The same view, sheared along the feet line until the cycle's shadows do not lean.

    Parameters
    ----------
    cycle
        The shadows of one gait cycle.
    view
        A 3x3 homography in which the feet line is level.

    Returns
    -------
    ndarray
        The 3x3 view in which x and y have no covariance.

    Notes
    -----
    The chapter *Standing a shadow up without a search* explains it.

    Examples
    --------
    >>> diagonal = Silhouette.of(np.eye(5, dtype=bool))
    >>> deskew([diagonal], np.eye(3))[0].round(2).tolist()
    [1.0, -1.0, 0.0]
    """
    shadows = (transform(silhouette.points(), view) for silhouette in cycle)
    shear = lean(np.concatenate([points - points.mean(axis=0) for points in shadows]))
    return np.array([[1, -shear, 0], [0, 1, 0], [0, 0, 1]]) @ view


def swept_corners(shadows: Sequence[np.ndarray], cycle: int) -> np.ndarray:
    """The quadrilateral that a shadow's axis sweeps: first foot and head, last foot and head.

    Each of `shadows` is (N, 2) points. Averaging over `cycle` frames removes the limbs' swing.
    Perspective keeps lines straight, so the head's path and the lean are each fitted by a line.
    """
    measures = np.array([(*points.mean(0), points[:, 1].min(), lean(points)) for points in shadows])
    x, y, top, slope = (np.convolve(m, np.ones(cycle) / cycle, "valid") for m in measures.T)
    foot = x - slope * y
    ends = foot[[0, -1]]
    head_line = np.polynomial.Polynomial.fit(foot + slope * top, top, 1)
    heads = ends + np.polynomial.Polynomial.fit(foot, slope, 1)(ends) * top[[0, -1]]
    return np.column_stack([ends, [0, 0], heads, head_line(heads)]).reshape(4, 2)


def self_calibrate(
    walk: Sequence[Silhouette], view: np.ndarray, cycle: int, passes: int = 3
) -> np.ndarray:
    """The view in which the shadow keeps one height and stands upright all along the walk.

    A walk of under one and a half cycles shows too little perspective, and is only deskewed.
    """
    view = deskew(walk, view)
    if len(walk) < 1.5 * cycle:
        remark("the walk is under three steps long, so its shadow was deskewed with no homography")
        return view
    shadows = [silhouette.points()[::3] for silhouette in walk]
    for _ in range(passes):
        corners = swept_corners([transform(points, view) for points in shadows], cycle)
        (first, last), top = corners[::2, 0], corners[1::2, 1].mean()
        box = np.array([(first, 0), (first, top), (last, 0), (last, top)], np.float32)
        view = cv2.getPerspectiveTransform(corners.astype(np.float32), box) @ view
    return view
