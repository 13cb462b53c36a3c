"""Intervals and tests for recognition rates.

The unit is the group, since its recordings succeed and fail together.
"""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

MOST_STEPS = 100_000  # on the scale of totals that a paired test counts


class Rate(NamedTuple):
    """Decisions that were right, of a total, worth so many independent recordings.

    It prints as in tables.
    """

    correct: int
    total: int
    recordings: float

    @classmethod
    def of(cls, right: ArrayLike, groups: ArrayLike, recordings: int) -> Self:
        """From whether each decision (N,) was right, its group, and the count of recordings."""
        worth = effective_size(right, groups, recordings)
        return cls(int(np.count_nonzero(right)), int(np.size(right)), worth)

    @property
    def value(self) -> float:
        return self.correct / self.total

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% interval."""
        return wilson_interval(self.value, self.recordings)

    @property
    def span(self) -> str:
        """The interval as text."""
        low, high = self.interval
        return f"{100 * low:.0f}–{high:.0%}"

    def __str__(self) -> str:
        return f"{self.value:.0%} ({self.correct}/{self.total}; {self.span})"


def group_sums(values: ArrayLike, groups: ArrayLike) -> np.ndarray:
    """The sum (G,) of the `values` (N,) of each distinct group, in the order of their names."""
    return np.bincount(np.unique(groups, return_inverse=True)[1], np.asarray(values, float))


def effective_size(right: ArrayLike, groups: ArrayLike, recordings: int) -> float:
    """How many independent recordings would tell as much about a rate as these grouped ones.

    A rate p of n independent recordings has the variance p (1 - p) / n. Here the variance is
    measured, by how far the rate moves as each group is left out, and that is solved for n. Few
    groups measure it poorly, so n shrinks by (z / t)², as Student's t would widen an interval.

    Parameters
    ----------
    right, groups : (N,) arrays
        Whether each decision was right, and its group.
    recordings : int
        How many recordings the decisions are about. If each is its own group, this is the answer.

    Returns
    -------
    n : float
        At most `recordings`. At least what the groups are worth if each is all right or all wrong.

    Notes
    -----
    The chapter *How to evaluate honestly* explains it.

    Examples
    --------
    >>> effective_size([1, 1, 1, 1, 0, 0], ["a", "a", "b", "b", "c", "c"], recordings=6)
    3.0
    """
    correct, sizes = group_sums(right, groups), group_sums(np.ones_like(right), groups)
    count, rate = len(sizes), correct.sum() / sizes.sum()
    least = float(sizes.sum() ** 2 / np.sum(sizes**2))
    if count == recordings:
        return recordings
    if count == 1 or rate in (0, 1):  # nothing shows how far a group's recordings agree
        return least
    without = (correct.sum() - correct) / (sizes.sum() - sizes)
    # A few groups can agree by luck, but are never worth more than independent recordings.
    size = rate * (1 - rate) / max((count - 1) * without.var(), rate * (1 - rate) / recordings)
    # A rare outcome is measured only by the groups in which it occurred.
    freedom = min(least - 1, np.sum(correct > 0), np.sum(correct < sizes))
    doubt = (special.ndtri(0.975) / special.stdtrit(max(freedom, 1), 0.975)) ** 2
    return max(float(doubt * size), least)


def wilson_interval(rate: float, recordings: float) -> tuple[float, float]:
    """The 95% Wilson interval of a rate measured on so many recordings.

    Parameters
    ----------
    rate : float
        The measured share that was right, from 0 to 1.
    recordings : float
        The n of the standard error. For groups, it is their :func:`effective_size`.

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
    z = special.ndtri(0.975)
    weight = z**2 / recordings
    centre = (rate + weight / 2) / (1 + weight)
    half = z * np.sqrt((rate * (1 - rate) + weight / 4) / recordings) / (1 + weight)
    return max(0.0, float(centre - half)), min(1.0, float(centre + half))


def paired_test(first: ArrayLike, second: ArrayLike, groups: ArrayLike | None = None) -> float:
    """Two-sided test of the mean difference between two methods' scores for the same recordings.

    If the methods are equal, each group's summed difference was as likely to have the other sign.
    For scores of 0 and 1 and no groups, this is the sign test, and McNemar's exact test.

    Parameters
    ----------
    first, second : (N,) arrays
        Each method's score on each recording, in the same order.
    groups : (N,) array, optional
        Each recording's group. Without it, each stands alone.

    Returns
    -------
    p : float
        How often signs tossed for the groups would give a total at least as far from 0.

    Notes
    -----
    The chapter *How to evaluate honestly* explains it.

    Examples
    --------
    >>> paired_test([1, 1, 1, 1, 0], [1, 0, 0, 0, 0])
    0.25
    >>> paired_test([1, 1, 1, 1, 0], [1, 0, 0, 0, 0], groups=["a", "a", "a", "b", "b"])
    0.5
    """
    differences = np.asarray(first, float) - np.asarray(second, float)
    sums = _whole_steps(differences if groups is None else group_sums(differences, groups))
    chances = np.ones(1)  # of each total that the groups which fall to `first` can have
    for size in np.abs(sums[sums != 0]):
        chances = (np.pad(chances, (0, size)) + np.pad(chances, (size, 0))) / 2
    lesser = min(sums[sums > 0].sum(), -sums[sums < 0].sum())
    return min(2 * float(chances[: lesser + 1].sum()), 1.0)


def _whole_steps(values: np.ndarray) -> np.ndarray:
    """Values as whole numbers in the same proportions: exactly, if they are simple fractions."""
    smallest = np.abs(values[np.abs(values) > 1e-9]).min(initial=np.inf)
    steps = np.rint(values / smallest * 720_720).astype(int)  # every number to 16 divides that
    steps //= max(np.gcd.reduce(steps), 1)
    return np.rint(steps * min(1, MOST_STEPS / max(np.abs(steps).sum(), 1))).astype(int)


def above_chance(rate: float, recordings: float, chance: float) -> float:
    """The probability that guessing does at least this well.

    Parameters
    ----------
    rate : float
        The measured share that was right. It is rounded to a whole number of recordings.
    recordings : float
        How many were tested. For groups, it is their :func:`effective_size`.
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
    tries = round(recordings)
    return float(special.bdtrc(round(rate * tries) - 1, tries, chance))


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
