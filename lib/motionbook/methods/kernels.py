"""Encoders whose row for a recording is its kernel with every training recording.

They let a classifier weigh things that have no vector of their own, such as signals in time.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from sklearn.utils.validation import check_is_fitted

from motionbook.dance.rhythm_matching import similarities
from motionbook.dance.rhythm_signals import SIGNALS, normalise
from motionbook.errors import remark
from motionbook.support.estimators import Encoder, Samples
from motionbook.support.settings import setting


class _Matched(NamedTuple):
    """The kernel (N, N) of some clips, and each one's number by the bytes of its signals."""

    numbers: dict[bytes, int]
    kernel: np.ndarray

    def between(self, first: Samples, second: Samples, match: Callable[..., Any]) -> np.ndarray:
        """What ``match(first, second)`` gives. It is asked only for what is not here."""
        rows, columns = (
            np.array([self.numbers.get(clip.tobytes(), -1) for clip in clips], int)
            for clips in (first, second)
        )
        if (columns < 0).any():
            return match(first, second)
        kernel = self.kernel[np.ix_(rows, columns)]
        if new := [clip for clip, row in zip(first, rows) if row < 0]:
            kernel[rows < 0] = match(new, second)
        return kernel


#: By the window, the stretch and the count of signals.
Matches = dict[tuple[int, float, int], _Matched]
_MATCHES: ContextVar[Matches] = ContextVar("matches")


@contextmanager
def keeping_matches(earlier: Matches) -> Iterator[Matches]:
    """In this block a :class:`RhythmKernel` looks up the clips that it, or `earlier`, has matched.

    A match depends on two clips and the window alone, so a fold may take it from a fit to all the
    clips and learn nothing of those that it holds out. It yields what is known, for other blocks.
    """
    token = _MATCHES.set(matches := dict(earlier))
    try:
        yield matches
    finally:
        _MATCHES.reset(token)


@dataclass(repr=False, eq=False)
class RhythmKernel(Encoder):
    """How well a clip's signals (T, C) match each training clip's, at any tempo: from -1 to 1."""

    window: int = setting(
        100, "Frames that are matched in one piece; at most 0.6 of a typical clip.", 4, 3_000
    )
    stretch: float = setting(1.9, "The largest ratio of tempos that is tried.", 1, 4)

    def signals(self, sample: np.ndarray) -> np.ndarray:
        """The signals (T, C) in a recording's array."""
        return sample

    def learn(self, samples: Samples) -> None:
        clips = [self.encode(sample) for sample in samples]
        self.signals_, self.lengths_ = np.concatenate(clips), np.array([len(c) for c in clips])

    def encode(self, sample: np.ndarray) -> np.ndarray:
        """A clip's signals, normalised. Clips are matched in batches, by :meth:`transform`."""
        return normalise(self.signals(sample))

    def transform(self, X: Samples) -> np.ndarray:
        check_is_fitted(self)
        return self._match([self.encode(sample) for sample in X], self.known())

    def fit_transform(self, X: Samples, y: Any = None) -> np.ndarray:
        """The training clips' kernel, which takes half the work, since it is symmetric."""
        known = self.fit(X).known()
        return self._match(known, known)

    def known(self) -> list[np.ndarray]:
        """The signals (T, C) of each training clip."""
        return np.split(self.signals_, np.cumsum(self.lengths_)[:-1])

    def _match(self, first: list[np.ndarray], second: list[np.ndarray]) -> np.ndarray:
        window = min(self.window, int(0.6 * np.median(self.lengths_)))
        match = partial(similarities, window=window, widest=self.stretch)
        matches, key = _MATCHES.get({}), (window, self.stretch, self.signals_.shape[1])
        if key in matches:
            return matches[key].between(first, second, match)
        kernel = match(first, second)
        if first is second:
            matches[key] = _Matched({c.tobytes(): k for k, c in enumerate(first)}, kernel.copy())
        return kernel


class MotionKernel(RhythmKernel):
    """The kernel of the step signals, in a clip's steps and onsets (T, 8)."""

    def signals(self, sample: np.ndarray) -> np.ndarray:
        return sample[:, : len(SIGNALS)]


class SoundKernel(RhythmKernel):
    """The kernel of the onsets, in a clip's steps and onsets (T, 8). With silence it is 0."""

    def signals(self, sample: np.ndarray) -> np.ndarray:
        return sample[:, len(SIGNALS) :]

    def transform(self, X: Samples) -> np.ndarray:
        kernel = super().transform(X)
        if not self.signals_.any() and any(self.signals(sample).any() for sample in X):
            remark("the training recordings were silent, so motion alone decides")
        return kernel


@dataclass(repr=False, eq=False)
class DotKernel(Encoder):
    """A vector's dot product with each training vector, over the largest square among those."""

    def learn(self, samples: Samples) -> None:
        self.codes_ = np.array(samples)
        self.scale_ = max(float((self.codes_**2).sum(axis=1).max()), 1e-12)

    def encode(self, sample: np.ndarray) -> np.ndarray:
        return (sample @ self.codes_.T).astype(float) / self.scale_

    def transform(self, X: Samples) -> np.ndarray:
        check_is_fitted(self)
        return self.encode(np.asarray(X))  # in one product
