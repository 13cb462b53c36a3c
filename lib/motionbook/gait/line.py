"""The line along which the feet travel."""

from dataclasses import dataclass

import numpy as np

from motionbook.errors import UnusableRecording


@dataclass(frozen=True, eq=False)
class Line:
    """A point (x, y) on a line, and a unit vector along it."""

    point: np.ndarray
    direction: np.ndarray

    @property
    def normal(self) -> np.ndarray:
        """The unit vector across the line that points down the picture."""
        along, down = self.direction
        return np.copysign(1, along) * np.array([-down, along])

    def depth(self, points: np.ndarray) -> np.ndarray:
        """How far below the line each of (..., 2) points is; negative above it."""
        return points @ self.normal - self.point @ self.normal


def fit_line(points: np.ndarray, weights: np.ndarray | None = None) -> Line:
    """Total least squares: the first principal axis of (N, 2) points."""
    _, axes = np.linalg.eigh(np.cov(points.T, aweights=weights))
    return Line(np.average(points, axis=0, weights=weights), axes[:, -1])


def ransac_line(points: np.ndarray, tolerance: float, trials: int = 200, seed: int = 0) -> Line:
    """RANSAC (Fischler and Bolles, 1981): the line that most of (N, 2) points agree with.

    Each trial draws the line through two points and counts those within `tolerance` of it. The
    best trial's supporters are then fitted by least squares. Rows of NaN are ignored.

    Parameters
    ----------
    points
        The guesses (x, y), of which many may be wrong.
    tolerance
        In pixels, across the line.
    trials
        `n`. If a share `w` of the points is right, all fail with probability ``(1 − w²)ⁿ``.

    Returns
    -------
    Line
        The fit to the winner's supporters.

    Notes
    -----
    The chapter *Cutting the shadow from the body* explains it.

    Examples
    --------
    >>> points = np.array([[0, 5], [1, 5], [2, 40], [3, 5], [4, 5]], float)
    >>> ransac_line(points, tolerance=1).point.tolist()
    [2.0, 5.0]
    """
    points = points[np.isfinite(points).all(axis=1)]
    distinct = np.unique(points, axis=0)
    if len(distinct) < 2:
        raise UnusableRecording("no feet are found on the body; keep the feet in view, and sharp")
    rng = np.random.default_rng(seed)
    first = rng.integers(len(distinct), size=trials)
    second = (first + rng.integers(1, len(distinct), size=trials)) % len(distinct)
    normals = (distinct[second] - distinct[first])[:, ::-1] * (-1, 1)
    normals = normals / np.linalg.norm(normals, axis=1, keepdims=True)
    offsets = np.sum(normals * distinct[first], axis=1, keepdims=True)
    agree = np.abs(normals @ points.T - offsets) <= tolerance
    return fit_line(points[agree[agree.sum(axis=1).argmax()]])


def peak_line(texture: np.ndarray) -> Line:
    """The paper's baseline (Iwashita et al., 2010), from the (H, W) texture image of a walk.

    Sum the image along its first principal axis, and put the line where the sum is greatest.
    """
    y, x = np.nonzero(texture)
    points, weights = np.column_stack([x, y]), texture[y, x]
    axis = fit_line(points, weights)
    depth = np.rint(axis.depth(points)).astype(int)
    peak = np.bincount(depth - depth.min(), weights).argmax() + depth.min()
    return Line(axis.point + peak * axis.normal, axis.direction)
