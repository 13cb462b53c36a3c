"""Where the feet are: the place at which a body and its shadow join."""

from collections.abc import Sequence

import cv2
import numpy as np

from motionbook.gait.silhouette import Silhouette, typical_size


def lower_contour(silhouette: Silhouette) -> np.ndarray:
    """The bottom pixel of each column, from left to right: (N, 2) points in the frame."""
    crop = silhouette.crop
    x = np.flatnonzero(crop.any(axis=0))
    y = len(crop) - 1 - crop[::-1, x].argmax(axis=0)
    return np.column_stack([x, y]) + silhouette.box[:2]


def contour_feet(walk: Sequence[Silhouette], jump: float = 0.5) -> np.ndarray:
    """The paper's feet finder (section II.A.1): one point a frame, (T, 2).

    The lower contour runs along the shadow and up to the feet, and then jumps to a knee or a hand.
    Cut it at the jumps, keep the piece with the shadow's lowest point, and take that piece's top.
    The paper's jump is 50 pixels; `jump` is a multiple of the figure's size.

    Parameters
    ----------
    walk
        T silhouettes, each with its shadow below the feet.
    jump
        The step in the contour at which it is cut.

    Returns
    -------
    ndarray
        The (x, y) of the feet in each frame: (T, 2).

    Notes
    -----
    The chapter *Cutting the shadow from the body* explains it.

    Examples
    --------
    >>> mask = np.zeros((8, 4), bool)
    >>> mask[7, 0] = mask[6, 1] = mask[:6, 2] = mask[1, 3] = True  # shadow, body and a hand
    >>> contour_feet([Silhouette.of(mask)]).tolist()
    [[2.0, 5.0]]
    """
    feet, limit = [], jump * typical_size(walk)
    for contour in map(lower_contour, walk):
        y = contour[:, 1]
        piece = np.cumsum(np.abs(np.diff(y, prepend=y[0])) > limit)
        shadow = contour[piece == piece[y.argmax()]]
        feet.append(shadow[shadow[:, 1].argmin()])
    return np.array(feet, float)


def outline(silhouette: Silhouette, thickness: int = 1) -> np.ndarray:
    """The pixels within `thickness` of the background: (N, 2) integer points in the frame."""
    crop, square = silhouette.crop, np.ones((2 * thickness + 1,) * 2, np.uint8)
    inner = cv2.erode(crop, square, borderType=cv2.BORDER_CONSTANT, borderValue=0)
    return cv2.findNonZero(crop - inner).reshape(-1, 2) + silhouette.box[:2]


def planted_feet(walk: Sequence[Silhouette], frames: int = 6) -> np.ndarray:
    """Feet found by their stillness: one point a frame, (T, 2), or NaN where there is none.

    A foot on the ground is the one part of a walker, or of the shadow, that does not move. Its
    place is the median of the pixels that have been on the outline for the last `frames` frames.

    Parameters
    ----------
    walk
        T silhouettes from a fixed camera.
    frames
        For how long a pixel must stay on the outline.

    Returns
    -------
    ndarray
        The (x, y) of the planted foot in each frame: (T, 2).

    Notes
    -----
    The chapter *Cutting the shadow from the body* explains it.

    Examples
    --------
    >>> masks = np.zeros((3, 8, 8), bool)
    >>> masks[:, 6, 2] = True  # a foot that stays
    >>> masks[[0, 1, 2], 1, [1, 3, 5]] = True  # a hand that moves
    >>> planted_feet([Silhouette.of(mask) for mask in masks], frames=3)[-1].tolist()
    [2.0, 6.0]
    """
    feet = np.full((len(walk), 2), np.nan)
    thickness = max(1, round(typical_size(walk) / 60))
    last_seen, age = np.zeros((2, *walk[0].frame_shape), np.int32)
    for time, silhouette in enumerate(walk):
        points = outline(silhouette, thickness)
        x, y = points.T
        age[y, x] = np.where(last_seen[y, x] == time - 1, age[y, x] + 1, 1)
        last_seen[y, x] = time
        still = points[age[y, x] >= frames]
        if len(still):
            feet[time] = np.median(still, axis=0)
    return feet
