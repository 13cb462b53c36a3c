"""The gait energy image (Han and Bhanu, 2006): the mean of a cycle's aligned silhouettes."""

from collections.abc import Sequence

import cv2
import numpy as np

from motionbook.gait.normalise import transform
from motionbook.gait.silhouette import Silhouette

ROWS, COLUMNS = 64, 48
WIDTH = 0.085  # a walker's horizontal standard deviation, as a share of height


def align(
    cycle: Sequence[Silhouette], view: np.ndarray, normalise_width: bool = True
) -> np.ndarray:
    """Warp each silhouette by `view`, scale it to the full height and centre it: (N, 64, 48).

    No homography found from the picture alone knows the true ratio of width to height. With
    `normalise_width`, one stretch for the whole cycle brings the mean width to `WIDTH`.

    Parameters
    ----------
    cycle
        The N silhouettes of one gait cycle.
    view
        A 3x3 homography from the frame to a view with the head on top.

    Returns
    -------
    ndarray
        The paper's ``I_c(x, y, t)``, from 0 to 1.

    Notes
    -----
    The chapter *One picture for a stride* explains it.

    Examples
    --------
    >>> post = Silhouette.of(np.ones((30, 5), bool))
    >>> align([post, post], np.eye(3)).shape
    (2, 64, 48)
    """
    boxes = []
    for silhouette in cycle:
        x, y = transform(silhouette.points(), view).T
        boxes.append((x.mean(), x.std(), (y.min() + y.max()) / 2, np.ptp(y) + 1))
    _, widths, _, heights = np.transpose(boxes)
    stretch = WIDTH / max(np.mean(widths / heights), 1e-3) if normalise_width else 1
    aligned = []
    for silhouette, (x, _, y, height) in zip(cycle, boxes):
        scale = np.diag([stretch * ROWS / height, ROWS / height, 1])
        aligned.append(draw(silhouette, scale @ shift(-x, -y) @ view))
    return np.array(aligned)


def gait_energy_image(aligned: np.ndarray) -> np.ndarray:
    """Equation 5: how much of the cycle each pixel is covered for, from 0 to 1.

    Parameters
    ----------
    aligned
        ``I_c(x, y, t)`` for the `N` frames of one cycle: (N, rows, columns).

    Returns
    -------
    ndarray
        The GEI: (rows, columns).

    Notes
    -----
    The chapter *One picture for a stride* explains it.

    Examples
    --------
    >>> gait_energy_image(np.array([[[1, 1, 0]], [[0, 1, 0]]])).tolist()
    [[0.5, 1.0, 0.0]]
    """
    return aligned.mean(axis=0)


def shift(x: float, y: float) -> np.ndarray:
    """The homography that moves a picture by (x, y)."""
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1]], float)


def draw(silhouette: Silhouette, view: np.ndarray) -> np.ndarray:
    """Draw a view about its origin, at twice the size and then averaged, for smooth edges."""
    to_canvas = shift(COLUMNS - 0.5, ROWS - 0.5) @ np.diag([2, 2, 1]) @ view
    warp = to_canvas @ shift(*silhouette.box[:2])
    fine = cv2.warpPerspective(silhouette.crop.astype(np.float32), warp, (2 * COLUMNS, 2 * ROWS))
    return cv2.resize(fine, (COLUMNS, ROWS), interpolation=cv2.INTER_AREA)
