"""``lds`` and ``lds-dt``: a bag of linear dynamic systems, of pixels or of words (section 2.3)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import ClassVar

import numpy as np

from motionbook.dance.bag_of_systems import nearest_system, system_codebook
from motionbook.dance.cuboids import pixel_cuboids, word_cuboids
from motionbook.dance.sampling import keep_best, sample_stream
from motionbook.dance.systems import has_full_rank, identify
from motionbook.dance.trajectories import HEADER
from motionbook.dance.words import learn_codebook, nearest_word, word_histogram
from motionbook.methods.frames import WORKING_SIDE, Limits, WorkingFrames
from motionbook.methods.method import Method
from motionbook.methods.panels import Panel
from motionbook.methods.svm import HistogramSVM, Samples, pooled_rows
from motionbook.methods.trajectories import EXAMPLES, trajectory_stage
from motionbook.video.base import Video

CODEWORDS = {"smoke": 16, "quick": 70, "paper": 70}
EMBEDDED = {"smoke": 100, "quick": 600, "paper": 1_500}

#: The cost of a Martin distance grows as the sixth power of the order.
LIMITS: Limits = {
    "order": (1, 12),
    "cuboid": (1, 10_000),
    "duration": (2, 3_000),
    "embedded": (1, 20_000),
}


@dataclass(frozen=True, kw_only=True)
class PixelSystems(WorkingFrames):
    """Video to the systems (N, order + cuboid², order) of its most varying cuboids.

    Attributes
    ----------
    cuboid
        The side of a cuboid, in pixels.
    duration
        The frames in a cuboid.
    kept
        The most cuboids that are kept of a recording.
    order
        The states of a system.
    """

    cuboid: int
    duration: int
    kept: int
    order: int = 3

    limits: ClassVar[Limits] = WorkingFrames.limits | LIMITS

    def __call__(self, video: Video) -> np.ndarray:
        runs = pixel_cuboids(self.grey(video), self.cuboid, self.duration)
        scored = ((run, run.var(axis=1, dtype=np.float32).mean(axis=1)) for run in runs)
        cuboids = keep_best(scored, self.kept)
        return np.array([identify(cuboid, self.order).astype(np.float32) for cuboid in cuboids])

    def joined(self, arrays: Sequence[np.ndarray], frames: int) -> np.ndarray:
        """A sample of the systems of consecutive pieces."""
        return sample_stream(arrays, self.kept)

    def play(self, video: Video) -> Iterator[list[Panel]]:
        """Yield each frame beside how much its pixels vary during its cuboids."""
        frames = self.grey(video)
        while run := list(islice(frames, self.duration)):
            spread = np.std(run, axis=0)
            variation = Panel("How much each pixel varies", spread / max(spread.max(), 1))
            yield from ([Panel("Working frame", grey), variation] for grey in run)


class SystemWords(HistogramSVM):
    """A bag of systems.

    Parameters
    ----------
    codewords
        The systems in the codebook.
    embedded
        How many systems of the training set MDS places, for k-means to choose the codebook from.
    dimensions
        Of the space in which MDS places them.
    seed
        Of the random draws.
    """

    limits: ClassVar[Limits] = HistogramSVM.limits | LIMITS

    def __init__(
        self,
        codewords: int = 70,
        embedded: int = 600,
        dimensions: int = 10,
        cost: float = 100.0,
        seed: int = 0,
    ) -> None:
        self.codewords, self.embedded, self.dimensions = codewords, embedded, dimensions
        self.cost, self.seed = cost, seed

    def systems(self, sample: np.ndarray) -> np.ndarray:
        """One recording's (N, n + p, n) systems."""
        return sample

    def learn(self, samples: Samples) -> None:
        systems = pooled_rows(samples, self.embedded, self.seed, self.systems)
        self.systems_ = system_codebook(systems, self.codewords, self.dimensions, self.seed)

    def encode(self, sample: np.ndarray) -> np.ndarray:
        indices = nearest_system(self.systems(sample), self.systems_)
        return word_histogram(indices, len(self.systems_))[None]


class TrajectorySystemWords(SystemWords):
    """A bag of systems whose frames are histograms over `words` words of all five descriptors.

    Those words come from the training set, so the systems are fitted here and not by a stage.

    Parameters
    ----------
    words
        The size of a codebook.
    examples
        How many trajectories of the training set a codebook is learnt from.
    passes
        The most rounds of k-means.
    cuboid
        The side of a cuboid, in pixels.
    duration
        The frames in a cuboid.
    stride
        The frames from the start of one cuboid to the start of the next.
    kept
        The most systems that are kept of a recording.
    order
        The states of a system.
    """

    def __init__(
        self,
        words: int = 64,
        examples: int = 25_000,
        passes: int = 8,
        cuboid: int = 120,
        duration: int = 50,
        stride: int = 10,
        kept: int = 300,
        order: int = 3,
        codewords: int = 70,
        embedded: int = 600,
        dimensions: int = 10,
        cost: float = 100.0,
        seed: int = 0,
    ) -> None:
        super().__init__(codewords, embedded, dimensions, cost, seed)
        self.words, self.examples, self.passes, self.order = words, examples, passes, order
        self.cuboid, self.duration, self.stride, self.kept = cuboid, duration, stride, kept

    def learn(self, samples: Samples) -> None:
        descriptors = pooled_rows(samples, self.examples, self.seed)[:, HEADER:]
        self.codebook_ = learn_codebook(descriptors, self.words, self.passes, self.seed)
        super().learn(samples)

    def systems(self, sample: np.ndarray) -> np.ndarray:
        """Up to `kept` systems. Those of nearly empty cuboids go, unless there are no others."""
        if len(sample) == 0:
            return np.empty((0, self.order + len(self.codebook_), self.order), np.float32)
        indices = nearest_word(sample[:, HEADER:], self.codebook_)

        def fitted() -> Iterator[np.ndarray]:
            shape = (len(self.codebook_), self.cuboid, self.duration, self.stride)
            for cuboid in word_cuboids(sample, indices, *shape):
                yield identify(cuboid, self.order).astype(np.float32)[None]

        systems = sample_stream((s for s in fitted() if has_full_rank(s[0])), self.kept)
        return systems if len(systems) else sample_stream(fitted(), self.kept)


def lds(profile: str) -> Method:
    """Systems of pixels. Below the ``paper`` profile, cuboids are small and few, as frames are."""
    sizes = {"smoke": (16, 25, 16), "quick": (16, 25, 160), "paper": (60, 50, 600)}
    cuboid, duration, kept = sizes[profile]
    stage = PixelSystems(side=WORKING_SIDE[profile], cuboid=cuboid, duration=duration, kept=kept)
    return Method((stage,), SystemWords(CODEWORDS[profile], EMBEDDED[profile]))


def lds_dt(profile: str) -> Method:
    """The paper's new variant. Below the ``paper`` profile, a cuboid spans the whole frame."""
    sizes = {"smoke": (16, 192, 25, 10), "quick": (64, 192, 50, 5), "paper": (4_000, 120, 50, 25)}
    words, cuboid, duration, stride = sizes[profile]
    estimator = TrajectorySystemWords(
        words,
        EXAMPLES[profile],
        cuboid=cuboid,
        duration=duration,
        stride=stride,
        codewords=CODEWORDS[profile],
        embedded=EMBEDDED[profile],
    )
    return Method((trajectory_stage(profile),), estimator)
