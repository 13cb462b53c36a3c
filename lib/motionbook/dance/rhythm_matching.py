"""Compare two clips' signals, whatever their tempo and starting point, and weigh the matches."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

STRETCH_STEP = 0.035  # between the logarithms of neighbouring stretches
STRIDE = 2  # frames between the samples of a window; the signals are smooth enough for it
MOST_WINDOWS = 12  # of one clip
_SHIFTS_AT_ONCE = 8192  # enough for a quick matrix product, and few enough to bound its size


def stretch_grid(widest: float) -> np.ndarray:
    """Ratios of tempo (S,) from about 1 / `widest` to `widest`, in equal steps of the logarithm."""
    steps = int(np.log(widest) / STRETCH_STEP)
    return np.exp(STRETCH_STEP * np.arange(-steps, steps + 1))


def _unit(windows: np.ndarray) -> np.ndarray:
    """Windows (..., C, L) as vectors (..., C L) of length one."""
    vectors = windows.reshape(*windows.shape[:-2], -1).astype(np.float32)
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9)


def stretched_windows(signals: np.ndarray, window: int, stretches: np.ndarray) -> np.ndarray:
    """Unit vectors (N, S, D): N windows along signals (T, C), each resampled at every stretch.

    A stretch of 2 squeezes twice `window` frames into the window. Beyond the clip there are zeros.
    """
    count = int(np.clip(1.5 * len(signals) / window, 3, MOST_WINDOWS))
    starts = np.linspace(0, 1, count)[:, None] * (len(signals) - window * stretches).clip(0)
    times = starts[..., None] + stretches[:, None] * np.arange(0, window, STRIDE)
    times[times > len(signals) - 1] = len(signals)
    padded, before = np.vstack([signals, np.zeros((2, signals.shape[1]))]), times.astype(int)
    values = np.diff(padded, axis=0).take(before, axis=0)  # every signal is interpolated at once
    values *= (times - before)[..., None]
    values += padded.take(before, axis=0)
    return _unit(values.swapaxes(-1, -2))


def sliding_windows(signals: np.ndarray, window: int) -> np.ndarray:
    """Unit vectors (shifts, D): the window that starts at each frame of signals (T, C)."""
    padded = np.pad(signals, ((0, max(window - len(signals), 0)), (0, 0)))
    return _unit(sliding_window_view(padded, window, axis=0)[..., ::STRIDE])


def correlations(stretched: np.ndarray, sliding: np.ndarray) -> np.ndarray:
    """The cosine (N, S, shifts) of each window and stretch of one clip at each shift of another."""
    products = stretched.reshape(-1, sliding.shape[1]) @ sliding.T
    return products.reshape(*stretched.shape[:2], -1)


def similarities(
    first: Sequence[np.ndarray], second: Sequence[np.ndarray], window: int, widest: float
) -> np.ndarray:
    """How alike each pair of clips is, from -1 to 1: (len(first), len(second)).

    Every window finds its own best stretch and shift, so the tempo may change within a clip.
    The windows' scores are averaged, and so are the two directions.

    Parameters
    ----------
    first, second : sequences of (T, C) arrays
        Each clip's normalised signals. Clips may differ in length.
    window : int
        The frames in a window.
    widest : float
        The largest stretch s that is tried. The smallest is its reciprocal.

    Returns
    -------
    similarity : (len(first), len(second)) array
        The mean of the windows' highest cosines c(s, τ).

    Notes
    -----
    The chapter *Rhythm: the steps, at any tempo* explains it.

    Examples
    --------
    >>> slow, fast = (np.sin(np.arange(300) / k)[:, None] for k in (6, 4))
    >>> [bool(similarities([slow], [fast], 100, widest) > 0.9) for widest in (1.1, 1.9)]
    [False, True]
    """
    there = _one_way(first, second, window, widest)
    back = there if second is first else _one_way(second, first, window, widest)
    return (there + back.T) / 2


def _one_way(
    queries: Sequence[np.ndarray], targets: Sequence[np.ndarray], window: int, widest: float
) -> np.ndarray:
    """The mean, over each query's windows, of the best match in each target: (queries, targets)."""
    scores, stretches = np.empty((len(queries), len(targets))), stretch_grid(widest)
    done = 0
    for group in _groups(sliding_windows(target, window) for target in targets):
        sliding, starts = np.concatenate(group), np.cumsum([0, *map(len, group[:-1])])
        for query, row in zip(queries, scores[:, done : done + len(group)]):
            cosines = correlations(stretched_windows(query, window, stretches), sliding)
            best = np.maximum.reduceat(cosines.max(axis=1), starts, axis=1)  # (windows, targets)
            row[:] = best.mean(axis=0, dtype=float)
        done += len(group)
    return scores


def _groups(clips: Iterable[np.ndarray]) -> Iterator[list[np.ndarray]]:
    """Gather successive clips' sliding windows, so that one product matches them all."""
    group, shifts = [], 0
    for windows in clips:
        group.append(windows)
        shifts += len(windows)
        if shifts >= _SHIFTS_AT_ONCE:
            yield group
            group, shifts = [], 0
    if group:
        yield group


def class_weights(similarity: np.ndarray, classes: np.ndarray, ridge: float = 0.2) -> np.ndarray:
    """Kernel ridge regression: W = (S + ridge I)⁻¹ Y, (N, K), for N clips of classes 0 to K - 1.

    S is the training clips' (N, N) `similarity`, and Y marks each one's class with a 1. Best
    matches are not quite dot products, so S may have negative eigenvalues. Those are set to 0.

    Parameters
    ----------
    similarity : (N, N) array
        S, which is symmetric.
    classes : (N,) int array
        The class of each training clip.
    ridge : float
        λ, which keeps the weights small.

    Returns
    -------
    weights : (N, K) array
        W. A new clip's scores are its similarities times W.

    Notes
    -----
    The chapter *Rhythm: the steps, at any tempo* explains it.

    Examples
    --------
    >>> class_weights(np.eye(2), np.array([0, 1]), ridge=1).tolist()
    [[0.5, 0.0], [0.0, 0.5]]
    """
    values, vectors = np.linalg.eigh(similarity)
    return vectors / (values.clip(0) + ridge) @ vectors.T @ np.eye(classes.max() + 1)[classes]
