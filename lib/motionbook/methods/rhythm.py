"""``rhythm`` and ``rhythm-audio``: recognise a step pattern at any tempo. Not from the papers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from motionbook.dance.meter import ONSETS, is_silent, onset_signals
from motionbook.dance.rhythm_matching import class_weights, similarities
from motionbook.dance.rhythm_signals import BANDS, SIGNALS, normalise, step_signals, weighted_flows
from motionbook.errors import InputError, remark
from motionbook.methods.frames import Limits, WorkingFrames
from motionbook.methods.method import Method
from motionbook.methods.panels import Panel
from motionbook.methods.svm import Classifier
from motionbook.video.base import Video
from motionbook.video.sound import RATE, sound_of

#: The signals are means over whole dancers, so every profile works on small frames.
SIDE = 72

MOTION, SOUND = slice(len(SIGNALS)), slice(len(SIGNALS), None)
USES = ("both", "motion", "sound")


@dataclass(frozen=True, kw_only=True)
class StepSignals(WorkingFrames):
    """Video to (T - 1, 6): how fast shoulders, hips and legs move sideways and upwards."""

    def __call__(self, video: Video) -> np.ndarray:
        return step_signals(self.grey(video))

    def joined(self, arrays: Sequence[np.ndarray], frames: int) -> np.ndarray:
        """The signals of consecutive pieces, each of which shares a frame with the next."""
        return np.concatenate(arrays)

    def play(self, video: Video) -> Iterator[list[Panel]]:
        """Yield each frame with the dancers' flow, and with the bands that it is averaged in."""
        for (flow, weights), frame in zip(weighted_flows(self.grey(video)), self.working(video)):
            strongest = np.where(weights.sum(axis=0) > 0, weights.argmax(axis=0), -1)
            bands = {name: strongest == index for index, name in enumerate(BANDS)}
            yield [
                Panel("Flow, less the camera's", frame, lines={"4 frames' motion": _arrows(flow)}),
                Panel("Bands", frame, regions=bands),
            ]


def _arrows(flow: np.ndarray) -> np.ndarray:
    """Lines (N, 2, 2) along a (2, H, W) flow, from every third pixel that moves."""
    y, x = 3 * np.argwhere(np.hypot(*flow[:, ::3, ::3]) > 0.15).T
    starts = np.column_stack([x, y])
    return np.stack([starts, starts + 4 * flow[:, y, x].T], axis=1)


@dataclass(frozen=True, kw_only=True)
class StepsAndOnsets(StepSignals):
    """Video to (T - 1, 8): the step signals, then the drum's onsets, which are 0 in silence."""

    @property
    def parts(self) -> tuple[StepSignals]:
        """The stage of ``rhythm``, whose cached signals this one builds on."""
        return (StepSignals(side=self.side, fps=self.fps, bars=self.bars),)

    def __call__(self, video: Video) -> np.ndarray:
        return self.join(video, super().__call__(video))

    def join(self, video: Video, steps: np.ndarray) -> np.ndarray:
        """The step signals, with the onsets of the video's sound beside them."""
        return np.hstack([steps, self._onsets(video, len(steps))], dtype=np.float32)

    def _onsets(self, video: Video, frames: int) -> np.ndarray:
        samples = sound_of(video)
        if not is_silent(samples, RATE):
            return onset_signals(samples, RATE, frames, self.fps)
        cause = next((trouble for trouble in video.remarks if "sound" in trouble), "silent")
        remark(f"{cause}, so motion alone decides")
        return np.zeros((frames, len(ONSETS)))


class MatchedRhythm(Classifier):
    """Name a clip by a weighted sum of how well its signals match each training clip's.

    Parameters
    ----------
    window
        Frames that are matched in one piece; at most 0.6 of the typical training clip.
    stretch
        The largest ratio of tempos that is tried.
    """

    limits: ClassVar[Limits] = {"window": (4, 3_000), "stretch": (1, 4), "margin": (0, 2)}

    def __init__(self, window: int = 100, stretch: float = 1.9) -> None:
        self.window, self.stretch = window, stretch

    def fit(self, samples: Sequence[np.ndarray], labels: Sequence[str]) -> Self:
        """Remember every clip's signals (T, C), end to end, and learn what a match is worth."""
        self.check()
        self.classes_, self.labels_ = np.unique(labels, return_inverse=True)
        self.signals_ = np.concatenate(samples)
        self.lengths_ = np.array([len(sample) for sample in samples])
        known = self._known(MOTION)
        self.weights_ = class_weights(self._match(known, known), self.labels_)
        return self

    def decision_function(
        self, samples: Sequence[np.ndarray], alike: np.ndarray | None = None
    ) -> np.ndarray:
        """Scores (clips, classes): near 1 for a perfect match, and near 0 for none."""
        return (self.likeness(samples) if alike is None else alike) @ self.weights_

    def likeness(self, samples: Sequence[np.ndarray], channels: slice = MOTION) -> np.ndarray:
        """How well each clip matches each training clip, from -1 to 1: (clips, training clips)."""
        return self._match([normalise(s[:, channels]) for s in samples], self._known(channels))

    def _known(self, channels: slice) -> list[np.ndarray]:
        clips = np.split(self.signals_, np.cumsum(self.lengths_)[:-1])
        return [normalise(clip[:, channels]) for clip in clips]

    def _match(self, first: list[np.ndarray], second: list[np.ndarray]) -> np.ndarray:
        window = min(self.window, int(0.6 * np.median(self.lengths_)))
        return similarities(first, second, window, self.stretch)


class MatchedRhythmAndMeter(MatchedRhythm):
    """Let the sound rule out classes in the wrong meter, and the motion choose among the rest.

    Parameters
    ----------
    use
        ``both``, ``motion`` or ``sound``. A silent clip is judged on its motion in any case.
    margin
        How far a class may sound worse than the best one before it counts against that class.
    """

    def __init__(
        self, window: int = 100, stretch: float = 1.9, use: str = "both", margin: float = 0.06
    ) -> None:
        super().__init__(window, stretch)
        self.use, self.margin = use, margin

    def check(self) -> None:
        super().check()
        if self.use not in USES:
            raise InputError(f"use must be one of {', '.join(USES)}, not {self.use!r}")

    def fit(self, samples: Sequence[np.ndarray], labels: Sequence[str]) -> Self:
        """Remember the clips, and which classes have been heard."""
        super().fit(samples, labels)
        self.heard_ = np.bincount(self.labels_, [has_sound(sample) for sample in samples]) > 0
        return self

    def decision_function(
        self, samples: Sequence[np.ndarray], alike: np.ndarray | None = None
    ) -> np.ndarray:
        """Scores (clips, classes). Sound never counts against a class that was not heard."""
        motion = super().decision_function(samples, alike)
        if self.use == "motion" or not self.heard_.any():
            return motion
        heard = self.likeness(samples, SOUND).T
        sound = np.column_stack([heard[self.labels_ == k].max(0) for k in np.unique(self.labels_)])
        shortfall = (sound.max(axis=1, keepdims=True) - sound - self.margin).clip(0)
        scores = sound if self.use == "sound" else motion - shortfall * self.heard_
        return np.where([[has_sound(sample)] for sample in samples], scores, motion)

    def remark(self, sample: np.ndarray) -> str:
        """Why a clip's sound plays no part in its answer, if it should have."""
        unheard = hasattr(self, "heard_") and not self.heard_.any()
        if unheard and self.use != "motion" and has_sound(sample):
            return "the training recordings were silent, so motion alone decides"
        return ""


def has_sound(sample: np.ndarray) -> bool:
    """Whether a clip's signals (T, 8) hold any onset."""
    return bool(sample[:, SOUND].any())


def rhythm(profile: str) -> Method:
    """Step signals, matched at every tempo and starting point."""
    return Method((StepSignals(side=SIDE),), MatchedRhythm())


def rhythm_audio(profile: str) -> Method:
    """``rhythm``, with the meter of the sound track."""
    return Method((StepsAndOnsets(side=SIDE),), MatchedRhythmAndMeter())
