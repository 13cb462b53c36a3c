"""``rhythm`` and ``rhythm-audio``: recognise a step pattern at any tempo. Not from the papers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.pipeline import make_pipeline, make_union

from motionbook.dance.meter import ONSETS, is_silent, onset_signals
from motionbook.dance.rhythm_signals import BANDS, step_signals, weighted_flows
from motionbook.errors import remark
from motionbook.methods.extractor import Stages
from motionbook.methods.frames import SIDE, WorkingFrames
from motionbook.methods.kernels import MotionKernel, RhythmKernel, SoundKernel
from motionbook.methods.method import Method
from motionbook.methods.panels import Panel
from motionbook.methods.ridge import KernelRidge, MeterRidge
from motionbook.video.base import Video
from motionbook.video.sound import RATE, sound_of

#: The signals are means over whole dancers, so every profile works on small frames.
SMALL_SIDE = 72


@dataclass(frozen=True, kw_only=True)
class StepSignals(WorkingFrames):
    """Video to (T - 1, 6): how fast shoulders, hips and legs move sideways and upwards."""

    side: int = SIDE(SMALL_SIDE)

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
    def parts(self) -> tuple[Stages, ...]:
        """The stage of ``rhythm``, whose cached signals this one builds on."""
        return ((StepSignals(**self.framing._asdict()),),)

    def __call__(self, video: Video) -> np.ndarray:
        return self.join(video, super().__call__(video))

    def join(self, video: Video, *arrays: np.ndarray) -> np.ndarray:
        """The step signals, with the onsets of the video's sound beside them."""
        [steps] = arrays
        return np.hstack([steps, self._onsets(video, len(steps))], dtype=np.float32)

    def _onsets(self, video: Video, frames: int) -> np.ndarray:
        samples = sound_of(video)
        if not is_silent(samples, RATE):
            return onset_signals(samples, RATE, frames, self.fps)
        cause = next((trouble for trouble in video.remarks if "sound" in trouble), "silent")
        remark(f"{cause}, so motion alone decides")
        return np.zeros((frames, len(ONSETS)))


def rhythm(profile: str) -> Method:
    """Step signals, matched at every tempo and starting point."""
    return Method((StepSignals(),), make_pipeline(RhythmKernel(), KernelRidge()))


def rhythm_audio(profile: str) -> Method:
    """``rhythm``, with the meter of the sound track."""
    kernels = make_union(MotionKernel(), SoundKernel())
    return Method((StepsAndOnsets(),), make_pipeline(kernels, MeterRidge()))
