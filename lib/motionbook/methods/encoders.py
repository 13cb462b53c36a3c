"""Encoders of a recording's descriptors: a bag of words, and Fisher vectors.

A recording's array has a descriptor in each row. Trajectories have five side by side, and each of
those gets a codebook or a mixture of its own. Any other row is one descriptor.
"""

import math
from dataclasses import dataclass

import numpy as np

from motionbook.dance.fisher import fisher_vector, learn_mixture, learn_projection, power_normalise
from motionbook.dance.sampling import sample_rows
from motionbook.dance.trajectories import LAST_FRAME, SCALE, descriptor_columns, track_length
from motionbook.dance.words import learn_codebook, nearest_word, word_histogram
from motionbook.errors import InputError
from motionbook.support.estimators import Encoder, Samples
from motionbook.support.settings import SEED, Setting, setting

WORDS = Setting("The size of a codebook.", 1, 100_000)
EXAMPLES = Setting("How many descriptors of the training set it is learnt from.")
PASSES = Setting("The most rounds of k-means, or of expectation maximisation.", 1, 10_000)
COMPONENTS = Setting("The Gaussians in each descriptor's mixture.", 1, 4096)


def pooled_rows(samples: Samples, size: int, seed: int) -> np.ndarray:
    """About `size` rows to learn a codebook from, with an equal share for each recording."""
    rng, share = np.random.default_rng(seed), -(-size // len(samples))
    return np.concatenate([sample_rows(sample, share, rng) for sample in samples])


def as_rows(sample: np.ndarray) -> np.ndarray:
    """A recording's array (N, ...) as descriptors (N, D)."""
    sample = np.asarray(sample)
    if sample.ndim < 2:
        raise InputError(f"this encoder needs a descriptor in each row, not shape {sample.shape}")
    return sample.reshape(len(sample), math.prod(sample.shape[1:]))


def descriptor_spans(rows: np.ndarray) -> dict[str, slice]:
    """The columns of each descriptor in (N, D) rows: five if they are trajectories, or else one."""
    if track_length(rows) > 0 and rows.shape[1] % 2 == 0:
        frames, levels = rows[:, LAST_FRAME], 2 * np.log2(rows[:, SCALE].clip(0.8))
        if (frames > 0).all() and np.allclose([frames, levels], np.rint([frames, levels]), 0, 1e-3):
            return descriptor_columns(track_length(rows))
    return {"all": slice(0, rows.shape[1])}


@dataclass(repr=False, eq=False)
class BagOfWords(Encoder):
    """A histogram of k-means words for each descriptor, end to end: (descriptors × words,)."""

    words: int = WORDS(500)
    examples: int = EXAMPLES(25_000)
    passes: int = PASSES(8)
    descriptors: str = setting(
        "all", "Which of a trajectory's descriptors.", choices=descriptor_columns(), separator="+"
    )
    seed: int = SEED(0)

    def learn(self, samples: Samples) -> None:
        rows = pooled_rows([as_rows(sample) for sample in samples], self.examples, self.seed)
        self.spans_ = self.chosen(descriptor_spans(rows))
        # The codebooks stand side by side, each in its descriptor's columns.
        self.codebook_ = np.zeros((min(self.words, len(rows)), rows.shape[1]), np.float32)
        for start, stop in self.spans_:
            self.codebook_[:, start:stop] = learn_codebook(
                rows[:, start:stop], self.words, self.passes, self.seed
            )

    def encode(self, sample: np.ndarray) -> np.ndarray:
        rows, words = as_rows(sample), len(self.codebook_)
        indices = [nearest_word(rows[:, a:b], self.codebook_[:, a:b]) for a, b in self.spans_]
        return np.concatenate([word_histogram(each, words) for each in indices])

    def chosen(self, spans: dict[str, slice]) -> np.ndarray:
        """The first column, and the one after the last, of each of the `descriptors`: (n, 2)."""
        every = self.descriptors == "all"
        names = list(spans) if every else [name.strip() for name in self.descriptors.split("+")]
        if not spans.keys() >= set(names):
            raise InputError("descriptors must be all, since these features are not trajectories")
        return np.array([(spans[name].start, spans[name].stop) for name in names])


@dataclass(repr=False, eq=False)
class FisherVectors(Encoder):
    """A Fisher vector for each descriptor, end to end. Each has its own axes and mixture."""

    components: int = COMPONENTS(32)
    examples: int = EXAMPLES(25_000)
    passes: int = PASSES(10)
    seed: int = SEED(0)

    def learn(self, samples: Samples) -> None:
        rows = self.teaching_rows(samples)
        self.columns_, self.axes_, self.mixtures_ = self.columns(rows), {}, {}
        for name, columns in self.columns_.items():
            descriptors = rows.take(columns, axis=1)
            self.axes_[name] = axes = self.axes(descriptors)
            mixture = learn_mixture(descriptors @ axes, self.components, self.passes, self.seed)
            self.mixtures_[name] = mixture.astype(axes.dtype)

    def encode(self, sample: np.ndarray) -> np.ndarray:
        rows = as_rows(sample)
        vectors = [fisher_vector(self.points(rows, k), self.mixtures_[k]) for k in self.columns_]
        return np.concatenate([power_normalise(each) for each in vectors], dtype=np.float32)

    def points(self, rows: np.ndarray, name: str) -> np.ndarray:
        """One descriptor of a recording's rows, on its axes: (N, d)."""
        return (self.axes_[name].T @ rows.T[self.columns_[name]]).T  # each axis is contiguous

    def teaching_rows(self, samples: Samples) -> np.ndarray:
        """The rows that the axes and the mixtures are learnt from."""
        return pooled_rows([as_rows(sample) for sample in samples], self.examples, self.seed)

    def columns(self, rows: np.ndarray) -> dict[str, np.ndarray]:
        """The indices of each descriptor's columns."""
        return {name: np.r_[span] for name, span in descriptor_spans(rows).items()}

    def axes(self, descriptors: np.ndarray) -> np.ndarray:
        """The projection (D, d) of one descriptor, in which its mixture is fitted."""
        return learn_projection(descriptors) if descriptors.shape[1] > 1 else np.eye(1)


@dataclass(repr=False, eq=False)
class CentredDirection(Encoder):
    """A vector's direction from the training set's mean. Embeddings need it: they nearly agree."""

    def learn(self, samples: Samples) -> None:
        self.mean_ = np.mean(samples, axis=0)

    def encode(self, sample: np.ndarray) -> np.ndarray:
        offset = np.ravel(sample - self.mean_)
        return offset / max(float(np.linalg.norm(offset)), 1e-12)
