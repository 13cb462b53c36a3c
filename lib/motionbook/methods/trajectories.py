"""``dt-sum`` and ``dt-concat``: dense trajectories in a bag of words (section 2.1)."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from motionbook.dance.sampling import sample_stream
from motionbook.dance.trajectories import (
    LAST_FRAME,
    dense_trajectories,
    descriptor_columns,
    track_length,
    tracks_so_far,
)
from motionbook.dance.words import learn_codebook, nearest_word, word_histogram
from motionbook.errors import InputError, UnusableRecording
from motionbook.methods.frames import WORKING_SIDE, Limits, WorkingFrames
from motionbook.methods.method import Method
from motionbook.methods.panels import Panel
from motionbook.methods.svm import HistogramSVM, Samples, pooled_rows
from motionbook.video.base import Video

#: By profile: the descriptors kept of a recording, the words, and the descriptors that teach them.
KEPT = {"smoke": 500, "quick": 4_000, "paper": 16_000}
WORDS = {"smoke": 32, "quick": 500, "paper": 4_000}
EXAMPLES = {"smoke": 2_000, "quick": 25_000, "paper": 100_000}

NO_TRACKS = "nothing moves far enough to leave a trajectory"


@dataclass(frozen=True, kw_only=True)
class Trajectories(WorkingFrames):
    """Video to a seeded sample of its trajectories, a row each.

    Attributes
    ----------
    tracks
        The most trajectories that are kept of a recording.
    length
        The steps in a trajectory.
    """

    tracks: int
    length: int = 15

    limits: ClassVar[Limits] = WorkingFrames.limits | {"length": (3, 300)}

    def rows(self, frames: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
        """Every trajectory, in batches."""
        return dense_trajectories(frames, self.length)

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


class TrajectoryWords(HistogramSVM):
    """A bag of words for each descriptor.

    Parameters
    ----------
    words
        The size of a codebook.
    examples
        How many trajectories of the training set a codebook is learnt from.
    passes
        The most rounds of k-means.
    fusion
        ``sum`` adds the descriptors' kernels; ``concat`` puts their histograms end to end.
    descriptors
        ``all``, or some of shape, HOG, HOF, MBHx and MBHy joined by ``+``.
    seed
        Of the random draws.
    """

    def __init__(
        self,
        words: int = 500,
        examples: int = 25_000,
        passes: int = 8,
        fusion: str = "sum",
        descriptors: str = "all",
        cost: float = 100.0,
        seed: int = 0,
    ) -> None:
        self.words, self.examples, self.passes, self.fusion = words, examples, passes, fusion
        self.descriptors, self.cost, self.seed = descriptors, cost, seed

    def check(self) -> None:
        super().check()
        if self.fusion not in ("sum", "concat"):
            raise InputError(f"fusion must be sum or concat, not {self.fusion!r}")
        known = descriptor_columns()
        if self.descriptors != "all" and not known.keys() >= set(self.descriptors.split("+")):
            raise InputError(f"descriptors must be all, or some of {'+'.join(known)}")

    def learn(self, samples: Samples) -> None:
        rows = pooled_rows(samples, self.examples, self.seed)
        # The codebooks stand side by side, each in its descriptor's columns.
        self.codebook_ = np.zeros((min(self.words, len(rows)), rows.shape[1]), np.float32)
        for columns in self._columns(rows):
            self.codebook_[:, columns] = learn_codebook(
                rows[:, columns], self.words, self.passes, self.seed
            )

    def encode(self, sample: np.ndarray) -> np.ndarray:
        indices = [nearest_word(sample[:, c], self.codebook_[:, c]) for c in self._columns(sample)]
        histograms = np.array([word_histogram(each, len(self.codebook_)) for each in indices])
        return histograms if self.fusion == "sum" else histograms.reshape(1, -1)

    def _columns(self, rows: np.ndarray) -> list[slice]:
        columns = descriptor_columns(track_length(rows))
        names = list(columns) if self.descriptors == "all" else self.descriptors.split("+")
        return [columns[name] for name in names]


def trajectory_stage(profile: str) -> Trajectories:
    """The extractor that the trajectory methods share."""
    return Trajectories(side=WORKING_SIDE[profile], tracks=KEPT[profile])


def dt_sum(profile: str) -> Method:
    """The paper's baseline, with a kernel for each descriptor."""
    return Method((trajectory_stage(profile),), TrajectoryWords(WORDS[profile], EXAMPLES[profile]))


def dt_concat(profile: str) -> Method:
    """The paper's baseline, with one kernel on the five histograms end to end."""
    return dt_sum(profile).with_settings(fusion="concat")
