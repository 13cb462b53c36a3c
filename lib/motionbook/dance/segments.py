"""Smooth a film's windows into segments, by dynamic programming (the Viterbi algorithm)."""

from itertools import pairwise

import numpy as np


def best_path(gains: np.ndarray, penalty: float) -> np.ndarray:
    """The states (T,) that gain most in all from (T, K) `gains`, when a change costs `penalty`.

    The best total that ends in state k is V[t, k] = gains[t, k] + max(V[t-1, k], max V[t-1] - p):
    either it stayed in k, or it came from the best state of all and paid.
    """
    totals = np.array(gains, float)
    for t in range(1, len(totals)):
        totals[t] += np.maximum(totals[t - 1], totals[t - 1].max() - penalty)
    path = np.full(len(totals), totals[-1].argmax())
    for t in range(len(totals) - 1, 0, -1):
        before = totals[t - 1]
        path[t - 1] = path[t] if before[path[t]] >= before.max() - penalty else before.argmax()
    return path


def runs(path: np.ndarray) -> list[tuple[int, int, int]]:
    """Each stretch of one state in a path (T,), as (start, stop, state)."""
    edges = [0, *(np.flatnonzero(np.diff(path)) + 1).tolist(), len(path)]
    return [(start, stop, int(path[start])) for start, stop in pairwise(edges)]
