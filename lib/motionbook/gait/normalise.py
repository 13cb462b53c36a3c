"""Homographies that stand a shadow up: from pixels of the frame to a view with the head on top."""

from collections.abc import Sequence

import cv2
import numpy as np

from motionbook.gait.line import Line
from motionbook.gait.passes import centres
from motionbook.gait.silhouette import Silhouette
from motionbook.gait.tilt import box_window, tilt

#: Turns the picture upside down, which is all that the paper does before TILT.
FLIP = np.diag([1.0, -1.0, 1.0])


def transform(points: np.ndarray, homography: np.ndarray) -> np.ndarray:
    """Apply a 3x3 homography to (N, 2) points."""
    return cv2.perspectiveTransform(np.asarray(points, float)[None], homography)[0]


def level(line: Line, shadows: Sequence[Silhouette]) -> np.ndarray:
    """Lay the feet line along y = 0, and flip if need be so that the shadows stand on it.

    Parameters
    ----------
    line
        The feet line.
    shadows
        They only say which side of the line the head is on.

    Returns
    -------
    ndarray
        A 3x3 matrix. The new x runs along the line, and the new y is negative towards the head.

    Notes
    -----
    The chapter *Standing the shadow up with TILT* explains it.

    Examples
    --------
    >>> line = Line(np.array([0.0, 2]), np.array([1.0, 0]))
    >>> shadow = Silhouette.of(np.arange(8)[:, None] > 2)  # hangs from row 3 to row 7
    >>> transform([(0, 2), (0, 7)], level(line, [shadow]))[:, 1].tolist()
    [0.0, -5.0]
    """
    across, down = line.normal
    up = -np.copysign(1, np.median(line.depth(centres(shadows))))
    offset = line.point @ line.normal
    return np.array([[down, -across, 0], [up * across, up * down, -up * offset], [0, 0, 1]])


def face_right(walk: Sequence[Silhouette], view: np.ndarray) -> np.ndarray:
    """The same view, mirrored if need be so that the walk goes from left to right."""
    (start, _), (end, _) = transform(centres([walk[0], walk[-1]]), view)
    return np.diag([np.copysign(1, end - start), 1, 1]) @ view


def rotate_upright(cycle: Sequence[Silhouette], view: np.ndarray) -> np.ndarray:
    """The same view, turned so that the silhouettes' long axis is vertical: rotation alone."""
    pooled = np.mean([np.cov(transform(s.points(), view).T) for s in cycle], axis=0)
    axis = np.linalg.eigh(pooled).eigenvectors[:, -1]
    x, y = axis * np.copysign(1, axis[1])
    return np.array([[y, -x, 0], [x, y, 0], [0, 0, 1]]) @ view


def enclosing_window(texture: np.ndarray, view: np.ndarray, margin: float = 1.2) -> np.ndarray:
    """A window, upright in `view`, that holds the whole smear with a margin round it.

    The pattern that TILT straightens is the smear's outline, so the window must not lie inside it.
    """
    points = transform(np.argwhere(texture)[:, ::-1], view)
    low, high = points.min(axis=0), points.max(axis=0)
    centre, half = (low + high) / 2, margin * (high - low + 1) / 2
    return np.linalg.inv(view) @ box_window(*(centre - half), *(centre + half))


def tilt_view(texture: np.ndarray, start: np.ndarray, projective: bool = True) -> np.ndarray:
    """The view, near `start`, in which a walk's texture image has low rank (section II.B)."""
    window = enclosing_window(texture, start)
    found = tilt(texture, window, projective=projective).window
    return start @ window @ np.linalg.inv(found)
