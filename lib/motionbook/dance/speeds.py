"""How fast each part of a figure moves, which way, and how abruptly.

The figure's crop is cut into 4 bands from head to feet, and 3 columns. Speeds are in pixels of the
crop a frame, so they do not depend on how far away the figure is.
"""

from itertools import pairwise

import numpy as np
import scipy

BANDS = ("head", "chest", "hips", "shins")
#: What :func:`cell_sums` adds up, after the weight itself: u, v, ``|u|`` and ``|v|``.
MOTIONS = ("rightwards", "downwards", "sideways speed", "vertical speed")
#: In frames: the blurs whose differences split a signal into octaves, from jerks to slow sways.
BLURS = (1, 2, 4, 8)

FASTEST = 8.0  # pixels a frame; faster flow is taken to be a mistake

# Matrices that add up the 64 rows of a crop by band, and its 64 columns by left, middle and right.
_BAND_OF_ROW = np.repeat(np.eye(4, dtype=np.float32), 16, axis=1) / 8
_COLUMN_OF_PIXEL = np.repeat(np.eye(3, dtype=np.float32), [24, 16, 24], axis=0) / 8


def cell_sums(flow: np.ndarray, moved: np.ndarray) -> np.ndarray:
    """Sums (5, 4, 3) over each cell of a crop: of a weight w, and of w times each of `MOTIONS`.

    `flow` is (2, 64, 64). The weight grows with how surely a pixel `moved` (64, 64), since flow
    on a plain background means nothing. A patch of 8 by 8 pixels that surely moved weighs 1.
    """
    weight, (u, v) = np.sqrt(moved), np.clip(flow, -FASTEST, FASTEST)
    maps = weight * np.stack([np.ones_like(u), u, v, np.abs(u), np.abs(v)])
    return _BAND_OF_ROW @ maps @ _COLUMN_OF_PIXEL


def mean_motions(sums: np.ndarray) -> np.ndarray:
    """Sums (T, 5, ...) as weighted means (T, 4, ...), which fade to 0 where little moved."""
    return sums[:, 1:] / (sums[:, :1] + 0.3)


def band_signals(cells: np.ndarray) -> np.ndarray:
    """The `MOTIONS` of each of the `BANDS` (T, 4, 4), from a clip's cells (T, 5, 4, 3)."""
    return mean_motions(cells.sum(axis=-1))


def octaves(signals: np.ndarray) -> np.ndarray:
    """The mean size (5, ...) of signals (T, ...): as they are, then in each octave, fast first."""
    blurred = [signals, *(scipy.ndimage.gaussian_filter1d(signals, blur, axis=0) for blur in BLURS)]
    details = [sharp - smooth for sharp, smooth in pairwise(blurred)]
    return np.abs([signals, *details]).mean(axis=1)


def speed_profile(cells: np.ndarray) -> np.ndarray:
    """Logarithms (85,) of each band's :func:`octaves`, and of how much of it moves.

    Their mean is taken out and put last. So dancing everything harder changes one number, and the
    rest say how the effort is shared. The profile of a mirror image is the same.
    """
    sizes = octaves(band_signals(cells))
    areas = cells[:, 0].sum(axis=-1).mean(axis=0) / 10
    logarithms = np.log(np.append(sizes, areas) + 0.003)
    return np.append(logarithms - logarithms.mean(), logarithms.mean())


def direction_profile(cells: np.ndarray) -> np.ndarray:
    """Logarithms (84,) of each cell's mean motion right, down, left and up, speeds and area.

    Unlike the speed profile, it tells sitting down from standing up.
    """
    means = mean_motions(cells)
    velocity, speed, area = means[:, :2], means[:, 2:], cells[:, :1] / 8
    amounts = np.concatenate([velocity.clip(0), (-velocity).clip(0), speed, area], axis=1)
    return np.log(amounts.mean(axis=0) + 0.02).ravel()


def mirrored_cells(cells: np.ndarray) -> np.ndarray:
    """The cells (T, 5, 4, 3) of the clip's mirror image."""
    return cells[..., ::-1] * np.array([1, -1, 1, 1, 1], np.float32)[:, None, None]
