"""``streaklines``: streaklines round the flow's critical points, in a bag of words (2.2)."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
from sklearn.pipeline import make_pipeline

from motionbook.dance.sampling import sample_stream
from motionbook.dance.streaklines import ENCODINGS, Release, critical_releases, encode_streaklines
from motionbook.errors import UnusableRecording
from motionbook.flow import Flow
from motionbook.methods.encoders import BagOfWords
from motionbook.methods.frames import FLOW, WORKING_SIDE, WorkingFrames
from motionbook.methods.method import Method
from motionbook.methods.panels import Panel
from motionbook.methods.svm import ChiSquaredSVM
from motionbook.methods.trajectories import EXAMPLES, KEPT, WORDS
from motionbook.support.estimators import Encoder, Samples
from motionbook.support.settings import setting
from motionbook.video.base import Video

NO_POINTS = "its flow has no critical points"


@dataclass(frozen=True, kw_only=True)
class Streaklines(WorkingFrames):
    """Video to a seeded sample of its streaklines, (N, length, 2)."""

    lines: int = setting(4_000, "The most streaklines that are kept of a recording.")
    length: int = setting(20, "The particles in a streakline, one for each frame.", 2, 300)
    points: int = setting(5, "How many of a frame's strongest critical points have streaklines.")
    region: int = setting(
        10, "The side of the square round such a point in which they start, in pixels.", 1, 500
    )
    flow: Flow = FLOW("farneback")

    @property
    def streams(self) -> tuple[Hashable, ...]:
        return self.framing, self.flow_stream(self.flow)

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
        pyramids = self.pyramids(self.grey(video, self.length), self.flow)
        flows = (pyramid[0] for pyramid in pyramids)
        return critical_releases(flows, self.length, self.points, self.region)


@dataclass(repr=False, eq=False)
class StreaklineShapes(Encoder):
    """Each recording's streaklines as descriptors, a row each, for an encoder that follows."""

    encoding: str = setting("differences", "What describes a streakline.", choices=ENCODINGS)

    def learn(self, samples: Samples) -> None:
        self.length_ = samples[0].shape[1]

    def encode(self, sample: np.ndarray) -> np.ndarray:
        return encode_streaklines(sample, self.encoding)


def streaklines(profile: str) -> Method:
    """The paper's second method."""
    stage = Streaklines(side=WORKING_SIDE[profile], lines=KEPT[profile])
    words = BagOfWords(WORDS[profile], EXAMPLES[profile])
    return Method((stage,), make_pipeline(StreaklineShapes(), words, ChiSquaredSVM()))
