"""``dt-sum`` and ``dt-concat``: dense trajectories in a bag of words (section 2.1)."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.pipeline import make_pipeline

from motionbook.dance.sampling import sample_stream
from motionbook.dance.trajectories import (
    LAST_FRAME,
    dense_trajectories,
    descriptor_columns,
    tracks_so_far,
)
from motionbook.errors import UnusableRecording
from motionbook.flow import Flow
from motionbook.methods.encoders import BagOfWords
from motionbook.methods.frames import FLOW, WORKING_SIDE, WorkingFrames
from motionbook.methods.method import Method
from motionbook.methods.panels import Panel
from motionbook.methods.svm import ChiSquaredSVM
from motionbook.support.settings import setting
from motionbook.video.base import Video

#: By profile: the descriptors kept of a recording, the words, and the descriptors that teach them.
KEPT = {"smoke": 500, "quick": 4_000, "paper": 16_000}
WORDS = {"smoke": 32, "quick": 500, "paper": 4_000}
EXAMPLES = {"smoke": 2_000, "quick": 25_000, "paper": 100_000}

NO_TRACKS = "nothing moves far enough to leave a trajectory"


@dataclass(frozen=True, kw_only=True)
class Trajectories(WorkingFrames):
    """Video to a seeded sample of its trajectories, a row each."""

    tracks: int = setting(4_000, "The most trajectories that are kept of a recording.")
    length: int = setting(15, "The steps in a trajectory.", 3, 300)
    flow: Flow = FLOW("farneback")

    @property
    def streams(self) -> tuple[Hashable, ...]:
        return self.framing, self.flow_stream(self.flow)

    def rows(self, frames: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
        """Every trajectory, in batches."""
        return dense_trajectories(frames, self.length, self.flow, self.pyramids)

    def __call__(self, video: Video) -> np.ndarray:
        rows = sample_stream(self.rows(self.grey(video, self.length + 1)), self.tracks)
        if len(rows) == 0:
            video.refuse(NO_TRACKS)
        return rows if len(rows) else self._no_rows()

    def joined(self, arrays: Sequence[np.ndarray], frames: int) -> np.ndarray:
        """A sample of the rows of consecutive pieces, which start `frames` frames apart."""
        pieces = [np.array(rows) for rows in arrays]
        for index, rows in enumerate(pieces):
            rows[:, LAST_FRAME] += index * frames
        return sample_stream(pieces, self.tracks)

    def play(self, video: Video) -> Iterator[list[Panel]]:
        """Yield each frame with the tracks that pass through it, as far as they have come."""
        batches = self.rows(self.grey(video, self.length + 1))
        rows, any_seen = self._no_rows(), False
        for index, frame in enumerate(self.working(video)):
            rows = rows[rows[:, LAST_FRAME] >= index]
            # Tracks come in order of last frame, so read on until one starts at this frame.
            while not (rows[:, LAST_FRAME] >= index + self.length).any():
                batch = next(batches, None)
                if batch is None:
                    break
                rows, any_seen = np.concatenate([rows, batch]), True
            yield [Panel("Trajectories", frame, lines={"tracks": tracks_so_far(rows, index)})]
        if not any_seen:
            raise UnusableRecording(NO_TRACKS)

    def _no_rows(self) -> np.ndarray:
        return np.empty((0, descriptor_columns(self.length)["MBHy"].stop), np.float32)


def trajectory_stage(profile: str) -> Trajectories:
    """The extractor that the trajectory methods share."""
    return Trajectories(side=WORKING_SIDE[profile], tracks=KEPT[profile])


def dt_sum(profile: str) -> Method:
    """The paper's baseline, with a kernel for each descriptor."""
    words = BagOfWords(WORDS[profile], EXAMPLES[profile])
    return Method((trajectory_stage(profile),), make_pipeline(words, ChiSquaredSVM()))


def dt_concat(profile: str) -> Method:
    """The paper's baseline, with one kernel on the five histograms end to end."""
    return dt_sum(profile).with_settings(fusion="concat")
