"""``lds`` and ``lds-dt``: a bag of linear dynamic systems, of pixels or of words (section 2.3)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
from sklearn.pipeline import make_pipeline

from motionbook.dance.bag_of_systems import nearest_system, system_codebook
from motionbook.dance.cuboids import pixel_cuboids, word_cuboids
from motionbook.dance.sampling import keep_best, sample_stream
from motionbook.dance.systems import has_full_rank, identify
from motionbook.dance.trajectories import HEADER
from motionbook.dance.words import learn_codebook, nearest_word, word_histogram
from motionbook.methods import encoders
from motionbook.methods.frames import WORKING_SIDE, WorkingFrames
from motionbook.methods.method import Method
from motionbook.methods.panels import Panel
from motionbook.methods.svm import ChiSquaredSVM
from motionbook.methods.trajectories import EXAMPLES, trajectory_stage
from motionbook.support.estimators import Encoder, Samples
from motionbook.support.settings import SEED, Setting, setting
from motionbook.video.base import Video

CODEWORDS = {"smoke": 16, "quick": 70, "paper": 70}
EMBEDDED = {"smoke": 100, "quick": 600, "paper": 1_500}

CUBOID = Setting("The side of a cuboid, in pixels.", 1, 10_000)
DURATION = Setting("The frames in a cuboid.", 2, 3_000)
KEPT = Setting("The most systems that are kept of a recording.")
ORDER = Setting("The states of a system. A Martin distance costs their sixth power.", 1, 12)


@dataclass(frozen=True, kw_only=True)
class PixelSystems(WorkingFrames):
    """Video to the systems (N, order + cuboid², order) of its most varying cuboids."""

    cuboid: int = CUBOID(16)
    duration: int = DURATION(25)
    kept: int = KEPT(160)
    order: int = ORDER(3)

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


@dataclass(repr=False, eq=False)
class BagOfSystems(Encoder):
    """A recording's systems (N, n + p, n) as a histogram over a codebook of systems."""

    codewords: int = setting(70, "The systems in the codebook.")
    embedded: int = setting(
        600, "How many training systems MDS places, for k-means to choose from.", 1, 20_000
    )
    dimensions: int = setting(10, "Of the space in which MDS places them.")
    seed: int = SEED(0)

    def learn(self, samples: Samples) -> None:
        systems = encoders.pooled_rows(samples, self.embedded, self.seed)
        self.systems_ = system_codebook(systems, self.codewords, self.dimensions, self.seed)

    def encode(self, sample: np.ndarray) -> np.ndarray:
        return word_histogram(nearest_system(sample, self.systems_), len(self.systems_))


@dataclass(repr=False, eq=False)
class WordSystems(Encoder):
    """Trajectories to systems whose frames are histograms over words of all five descriptors.

    Those words come from the training set, so this is an encoder and not an extractor.
    """

    words: int = encoders.WORDS(64)
    examples: int = encoders.EXAMPLES(25_000)
    passes: int = encoders.PASSES(8)
    cuboid: int = CUBOID(192)
    duration: int = DURATION(50)
    stride: int = setting(5, "The frames from the start of one cuboid to the start of the next.")
    kept: int = KEPT(300)
    order: int = ORDER(3)
    seed: int = SEED(0)

    def learn(self, samples: Samples) -> None:
        descriptors = encoders.pooled_rows(samples, self.examples, self.seed)[:, HEADER:]
        self.codebook_ = learn_codebook(descriptors, self.words, self.passes, self.seed)

    def encode(self, sample: np.ndarray) -> np.ndarray:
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
    bag = BagOfSystems(CODEWORDS[profile], EMBEDDED[profile])
    return Method((stage,), make_pipeline(bag, ChiSquaredSVM()))


def lds_dt(profile: str) -> Method:
    """The paper's new variant. Below the ``paper`` profile, a cuboid spans the whole frame."""
    sizes = {"smoke": (16, 192, 25, 10), "quick": (64, 192, 50, 5), "paper": (4_000, 120, 50, 25)}
    words, cuboid, duration, stride = sizes[profile]
    systems = WordSystems(words, EXAMPLES[profile], cuboid=cuboid, duration=duration, stride=stride)
    bag = BagOfSystems(CODEWORDS[profile], EMBEDDED[profile])
    return Method((trajectory_stage(profile),), make_pipeline(systems, bag, ChiSquaredSVM()))
