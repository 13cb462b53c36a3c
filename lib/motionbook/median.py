"""The 5x5 median filter that cleans each level's flow, made of comparisons that vectorise."""

import numpy as np
from numpy import int32

from motionbook.support.compiled import inlined, kernel

Five = tuple[int32, int32, int32, int32, int32]


def median_filter(images: np.ndarray) -> np.ndarray:
    """The median of the 5x5 window round each pixel of (C, H, W) float32 images.

    The border repeats outwards, as in OpenCV's ``medianBlur``, which takes twice as long.

    Examples
    --------
    >>> speck = np.full((1, 6, 6), -2, np.float32)
    >>> speck[0, 3, 3] = 100
    >>> np.unique(median_filter(speck)).tolist()
    [-2.0]
    """
    return _medians(np.ascontiguousarray(images, np.float32).view(int32)).view(np.float32)


@kernel()
def _medians(images: np.ndarray) -> np.ndarray:
    """Filter the bits of floats. Five windows share a column of five, so it is sorted just once."""
    channels, height, width = images.shape
    out, columns = np.empty(images.shape, int32), np.empty((5, width + 4), int32)
    for c in range(channels):
        for y in range(height):
            _sort_columns(images[c], y, columns)
            for x in range(width):
                out[c, y, x] = _ordered(_middle(columns, x))
    return out


@inlined()
def _ordered(bits: int32) -> int32:
    """Turn a float's bits into an integer of the same rank, or back. Integers compare faster."""
    return int32(bits ^ ((bits >> 31) & 0x7FFFFFFF))


@inlined()
def _sort_columns(image: np.ndarray, y: int, columns: np.ndarray) -> None:
    """Sort each column's five pixels round row `y` into (5, W + 4) `columns`, least on top."""
    last, width = image.shape[0] - 1, image.shape[1]
    a, b, c = image[max(y - 2, 0)], image[max(y - 1, 0)], image[y]
    d, e = image[min(y + 1, last)], image[min(y + 2, last)]
    for x in range(width):
        ranked = _sorted(
            _ordered(a[x]), _ordered(b[x]), _ordered(c[x]), _ordered(d[x]), _ordered(e[x])
        )
        for rank in range(5):
            columns[rank, x + 2] = ranked[rank]
    for rank in range(5):
        columns[rank, 0] = columns[rank, 1] = columns[rank, 2]
        columns[rank, width + 3] = columns[rank, width + 2] = columns[rank, width + 1]


@inlined()
def _middle(columns: np.ndarray, x: int) -> int32:
    """The median of the five sorted columns from `x` on.

    Once its rows are sorted too, the window rises from its top left to its bottom right, and the
    median lies on one of the three diagonals that cross that slope in the middle.
    """
    a, b, c = _row(columns, 0, x), _row(columns, 1, x), _row(columns, 2, x)
    d, e = _row(columns, 3, x), _row(columns, 4, x)
    low = max(a[3], b[2], c[1], d[0])
    middle = _sorted(a[4], b[3], c[2], d[1], e[0])[2]
    high = min(b[4], c[3], d[2], e[1])
    return max(min(low, middle), min(max(low, middle), high))


@inlined()
def _row(columns: np.ndarray, rank: int, x: int) -> Five:
    row = columns[rank]
    return _sorted(row[x], row[x + 1], row[x + 2], row[x + 3], row[x + 4])


@inlined()
def _sorted(a: int32, b: int32, c: int32, d: int32, e: int32) -> Five:
    """A sorting network: nine exchanges, the same whatever the numbers."""
    a, d = min(a, d), max(a, d)
    b, e = min(b, e), max(b, e)
    a, c = min(a, c), max(a, c)
    b, d = min(b, d), max(b, d)
    a, b = min(a, b), max(a, b)
    c, e = min(c, e), max(c, e)
    b, c = min(b, c), max(b, c)
    d, e = min(d, e), max(d, e)
    c, d = min(c, d), max(c, d)
    return a, b, c, d, e
