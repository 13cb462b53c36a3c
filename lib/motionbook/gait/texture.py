"""The gait texture image: a whole walk in one picture."""

from collections.abc import Sequence

import numpy as np

from motionbook.gait.silhouette import Silhouette


def gait_texture_image(walk: Sequence[Silhouette]) -> np.ndarray:
    """The mean of the masks, each left where it is in the frame (equation 1): (H, W) float32.

    Parameters
    ----------
    walk
        The `K` silhouettes ``I(x, y, t)``.

    Returns
    -------
    ndarray
        The share of the frames in which each pixel is covered.

    Notes
    -----
    The chapter *Standing the shadow up with TILT* explains it.

    Examples
    --------
    >>> masks = np.array([[[1, 1, 0]], [[0, 1, 1]]], bool)
    >>> gait_texture_image([Silhouette.of(mask) for mask in masks]).tolist()
    [[0.5, 1.0, 0.5]]
    """
    total = np.zeros(walk[0].frame_shape, np.float32)
    for silhouette in walk:
        total[silhouette.window] += silhouette.crop
    return total / len(walk)
