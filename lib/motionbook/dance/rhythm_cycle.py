"""Find the length of a dance's cycle, and cut its signals into cycles."""

import numpy as np


def autocorrelation(signals: np.ndarray) -> np.ndarray:
    """How well normalised signals (T, C) agree with themselves at lags up to 0.6 T: 1 at lag 0."""
    lags = range(int(0.6 * len(signals)))
    products = np.array([np.mean(signals[lag:] * signals[: len(signals) - lag]) for lag in lags])
    return products / (products[0] + 1e-12)


def pattern_period(signals: np.ndarray) -> float:
    """The frames in one cycle of signals (T, C), or T if they do not repeat.

    Twice a period is a period too, so this is the first peak that is nearly as high as any.

    Parameters
    ----------
    signals : (T, C) array
        Normalised signals.

    Returns
    -------
    period : float
        In frames. Only periods under 0.6 T can be found.

    Notes
    -----
    The chapter *Rhythm: the steps, at any tempo* explains it.

    Examples
    --------
    >>> round(pattern_period(np.sin(2 * np.pi * np.arange(200) / 25)[:, None]))
    25
    """
    curve = autocorrelation(signals)
    before, here, after = curve[:-2], curve[1:-1], curve[2:]
    peaks = np.flatnonzero((here > before) & (here >= after) & (here > 0.2))
    if not peaks.size:
        return float(len(signals))
    # The top of the parabola through each peak and its neighbours.
    slope, bend = (after - before)[peaks] / 2, (2 * here - before - after)[peaks]
    lags, heights = peaks + 1 + slope / bend, here[peaks] + slope**2 / bend / 2
    return float(lags[heights >= 0.95 * heights.max()][0])


def split_cycles(signals: np.ndarray, period: float, bins: int = 60) -> np.ndarray:
    """Cut signals (T, C) into whole cycles of `period` frames: (cycles, bins, C)."""
    cycles = np.arange(max(int(len(signals) / period), 1))
    times = period * (cycles[:, None] + np.arange(bins) / bins)
    return np.stack([np.interp(times, np.arange(len(signals)), s) for s in signals.T], axis=-1)
