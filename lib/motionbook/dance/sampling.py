"""Keep a bounded part of a stream of rows: a random sample, or the best."""

from collections.abc import Iterable
from typing import Protocol

import numpy as np


class Batch(Protocol):
    """An array of rows, or anything that gives one when it is indexed by a mask."""

    def __len__(self) -> int: ...

    def __getitem__(self, mask: np.ndarray, /) -> np.ndarray: ...


def keep_best(batches: Iterable[tuple[Batch, np.ndarray]], size: int) -> np.ndarray:
    """The `size` rows with the highest scores, in the order they came, from (rows, scores) batches.

    At most twice that many are held at once.
    """
    rows: list[np.ndarray] = []
    scores: list[np.ndarray] = []
    held, bar = 0, -np.inf
    for batch, score in batches:
        rows.append(batch[score > bar])
        scores.append(score[score > bar])
        held += len(rows[-1])
        if held > 2 * size:
            best_rows, best_scores = _best(rows, scores, size)
            rows, scores, held, bar = [best_rows], [best_scores], size, best_scores.min()
    return _best(rows, scores, size)[0] if rows else np.empty(0, np.float32)


def _best(rows: list[np.ndarray], scores: list[np.ndarray], size: int) -> tuple[np.ndarray, ...]:
    score = np.concatenate(scores)
    chosen = np.sort(np.argsort(-score, kind="stable")[:size])
    return np.concatenate(rows)[chosen], score[chosen]


def sample_stream(batches: Iterable[Batch], size: int, seed: int = 0) -> np.ndarray:
    """A uniform sample of `size` rows from a stream of any length: the best of random scores."""
    rng = np.random.default_rng(seed)
    return keep_best(((batch, rng.random(len(batch))) for batch in batches), size)


def sample_rows(rows: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
    """Up to `size` of an array's rows, drawn without replacement."""
    return rows[np.sort(rng.permutation(len(rows))[:size])]
