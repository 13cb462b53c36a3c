"""``streaklines``: streaklines round the flow's critical points, in a bag of words (2.2)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import ClassVar

import numpy as np

from motionbook.dance.sampling import sample_stream
from motionbook.dance.streaklines import ENCODINGS, Release, critical_releases, encode_streaklines
from motionbook.dance.words import learn_codebook, nearest_word, word_histogram
from motionbook.errors import InputError, UnusableRecording
from motionbook.flow import flow_pyramids
from motionbook.methods.frames import WORKING_SIDE, Limits, WorkingFrames
from motionbook.methods.method import Method
from motionbook.methods.panels import Panel
from motionbook.methods.svm import HistogramSVM, Samples, pooled_rows
from motionbook.methods.trajectories import EXAMPLES, KEPT, WORDS
from motionbook.video.base import Video

NO_POINTS = "its flow has no critical points"


@dataclass(frozen=True, kw_only=True)
class Streaklines(WorkingFrames):
    """Video to a seeded sample of its streaklines, (N, length, 2).

    Attributes
    ----------
    lines
        The most streaklines that are kept of a recording.
    length
        The particles in a streakline, one for each frame.
    points
        How many of a frame's strongest critical points have streaklines.
    region
        The side of the square round such a point in which they start, in pixels.
    """

    lines: int
    length: int = 20
    points: int = 5
    region: int = 10

    limits: ClassVar[Limits] = WorkingFrames.limits | {"length": (2, 300), "region": (1, 500)}

    def __call__(self, video: Video) -> np.ndarray:
        lines = sample_stream(self._releases(video), self.lines)
        if len(lines) == 0:
            video.refuse(NO_POINTS)
        return lines

    def joined(self, arrays: Sequence[np.ndarray], frames: int) -> np.ndarray:
        """A sample of the streaklines of consecutive pieces."""
        return sample_stream(arrays, self.lines)

    def play(self, video: Video) -> Iterator[list[Panel]]:
        """Yield each frame that has a streakline's length of flow behind it, with some of them."""
        frames, any_seen = islice(self.working(video), self.length - 1, None), False
        for release, frame in zip(self._releases(video), frames):
            any_seen = any_seen or len(release) > 0
            yield [Panel("Streaklines", frame, lines={"one streakline in seven": release[::7]})]
        if not any_seen:
            raise UnusableRecording(NO_POINTS)

    def _releases(self, video: Video) -> Iterator[Release]:
        flows = (pyramid[0] for pyramid in flow_pyramids(self.grey(video, self.length)))
        return critical_releases(flows, self.length, self.points, self.region)


class StreaklineWords(HistogramSVM):
    """One bag of words, of streaklines.

    Parameters
    ----------
    words
        The size of a codebook.
    examples
        How many streaklines of the training set a codebook is learnt from.
    passes
        The most rounds of k-means.
    encoding
        What describes a streakline: ``positions``, ``offsets``, ``differences`` or ``normalised``.
    seed
        Of the random draws.
    """

    def __init__(
        self,
        words: int = 500,
        examples: int = 25_000,
        passes: int = 8,
        encoding: str = "differences",
        cost: float = 100.0,
        seed: int = 0,
    ) -> None:
        self.words, self.examples, self.passes = words, examples, passes
        self.encoding, self.cost, self.seed = encoding, cost, seed

    def check(self) -> None:
        super().check()
        if self.encoding not in ENCODINGS:
            raise InputError(
                f"encoding must be one of {', '.join(ENCODINGS)}, not {self.encoding!r}"
            )

    def learn(self, samples: Samples) -> None:
        vectors = encode_streaklines(pooled_rows(samples, self.examples, self.seed), self.encoding)
        self.codebook_ = learn_codebook(vectors, self.words, self.passes, self.seed)

    def encode(self, sample: np.ndarray) -> np.ndarray:
        indices = nearest_word(encode_streaklines(sample, self.encoding), self.codebook_)
        return word_histogram(indices, len(self.codebook_))[None]


def streaklines(profile: str) -> Method:
    """The paper's second method."""
    stage = Streaklines(side=WORKING_SIDE[profile], lines=KEPT[profile])
    return Method((stage,), StreaklineWords(WORDS[profile], EXAMPLES[profile]))
