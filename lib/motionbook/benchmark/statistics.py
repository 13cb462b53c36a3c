"""Intervals and tests for recognition rates. The unit is always the recording."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats


class Rate(NamedTuple):
    """Decisions that were right, of a total, on so many recordings. It prints as in tables."""

    correct: int
    total: int
    recordings: int

    @property
    def value(self) -> float:
        return self.correct / self.total

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% interval, with each recording as one unit."""
        return wilson_interval(self.value, self.recordings)

    @property
    def span(self) -> str:
        """The interval as text."""
        low, high = self.interval
        return f"{100 * low:.0f}–{high:.0%}"

    def __str__(self) -> str:
        return f"{self.value:.0%} ({self.correct}/{self.total}; {self.span})"


def wilson_interval(rate: float, recordings: int) -> tuple[float, float]:
    """The 95% Wilson interval of a rate measured on so many recordings.

    Several decisions from one recording count as one, which can only widen the interval.

    Parameters
    ----------
    rate : float
        The measured share that was right, from 0 to 1.
    recordings : int
        The n of the standard error.

    Returns
    -------
    low, high : float
        The least and the greatest true rate p within 1.96 standard errors of `rate`.

    Notes
    -----
    The chapter *How to evaluate honestly* explains it.

    Examples
    --------
    >>> [round(end, 2) for end in wilson_interval(5 / 13, 13)]
    [0.18, 0.64]
    """
    z = stats.norm.ppf(0.975)
    weight = z**2 / recordings
    centre = (rate + weight / 2) / (1 + weight)
    half = z * np.sqrt((rate * (1 - rate) + weight / 4) / recordings) / (1 + weight)
    return max(0.0, float(centre - half)), min(1.0, float(centre + half))


def paired_test(first: ArrayLike, second: ArrayLike) -> float:
    """Two-sided exact sign test on two methods' scores for the same recordings.

    Only the recordings on which they differ carry evidence. For scores of 0 and 1 this is
    McNemar's exact test.

    Parameters
    ----------
    first, second : (N,) arrays
        Each method's score on each recording, in the same order.

    Returns
    -------
    p : float
        How often coin tosses would split those recordings at least as unevenly.

    Notes
    -----
    The chapter *How to evaluate honestly* explains it.

    Examples
    --------
    >>> round(paired_test([1, 1, 1, 1, 0], [1, 0, 0, 0, 0]), 6)
    0.25
    """
    difference = np.subtract(first, second, dtype=float)
    wins, losses = int((difference > 0).sum()), int((difference < 0).sum())
    return float(stats.binomtest(wins, wins + losses).pvalue) if wins + losses else 1.0


def above_chance(rate: float, recordings: int, chance: float) -> float:
    """The probability that guessing does at least this well.

    Parameters
    ----------
    rate : float
        The measured share that was right. It is rounded to a whole number of recordings.
    recordings : int
        How many were tested.
    chance : float
        The probability that one guess is right.

    Returns
    -------
    p : float
        The upper tail of the binomial distribution.

    Notes
    -----
    The chapter *How to evaluate honestly* explains it.

    Examples
    --------
    >>> round(above_chance(1.0, recordings=3, chance=0.5), 6)
    0.125
    """
    return float(stats.binom.sf(round(rate * recordings) - 1, recordings, chance))


def holm(p_values: ArrayLike) -> np.ndarray:
    """Holm's correction: p-values that allow for the number of comparisons made.

    Parameters
    ----------
    p_values : (m,) array
        One for each comparison, in any order.

    Returns
    -------
    corrected : (m,) array
        In the same order. The smallest is multiplied by m, the next by m - 1, and so on, and none
        ends below one that was smaller, or above 1.

    Notes
    -----
    The chapter *How to evaluate honestly* explains it.

    Examples
    --------
    >>> holm([0.04, 0.01, 0.3]).round(2).tolist()
    [0.08, 0.03, 0.3]
    """
    p = np.asarray(p_values, dtype=float)
    order = np.argsort(p)
    adjusted = np.empty_like(p)
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(adjusted, 1)
