"""``dancer``: trajectories, speeds and rhythm of the figure, fused. Not from the papers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import tee

import cv2
import numpy as np
from sklearn.pipeline import make_pipeline

from motionbook.dance.figure import CROP, Step, follow_figure
from motionbook.dance.placed_tracks import place_tracks
from motionbook.dance.rhythm_signals import band_means, weighted_flows
from motionbook.dance.sampling import sample_stream
from motionbook.dance.speeds import BANDS, cell_sums
from motionbook.methods.extractor import Stages, bundle, run_stages
from motionbook.methods.figure_kernels import (
    DirectionKernel,
    FigureKernels,
    PlacedFisherVectors,
    SpeedKernel,
    StepKernel,
    TimingKernel,
)
from motionbook.methods.frames import WORKING_SIDE, WorkingFrames
from motionbook.methods.kernels import DotKernel
from motionbook.methods.method import Method
from motionbook.methods.panels import Panel
from motionbook.methods.rhythm import SMALL_SIDE
from motionbook.methods.ridge import FusedRidge
from motionbook.methods.trajectories import KEPT, Trajectories
from motionbook.video.base import Video

#: By profile: the Gaussians of a mixture, and the trajectories that teach them.
COMPONENTS = {"smoke": 4, "quick": 32, "paper": 128}
EXAMPLES = {"smoke": 2_000, "quick": 12_000, "paper": 50_000}


@dataclass(frozen=True, kw_only=True)
class FigureMotion(WorkingFrames):
    """Video to a bundle with a row for each pair of frames.

    Its fields are the ``cameras`` (T - 1, 2, 3), the figure's ``boxes`` (T - 1, 3) and ``cells``
    (T - 1, 5, 4, 3), and the ``steps`` (T - 1, 6) of ``rhythm``. Those are taken here because
    decoding a large picture again would cost more than they do.
    """

    def __call__(self, video: Video) -> np.ndarray:
        frames, again = tee(self.grey(video))
        both = zip(follow_figure(frames), weighted_flows(map(_shrunk, again)))
        rows = [
            (step.camera, step.box, cell_sums(step.flow, step.moved), band_means(*bands))
            for step, bands in both
        ]
        cameras, boxes, cells, steps = (np.array(field, np.float32) for field in zip(*rows))
        return bundle(cameras=cameras, boxes=boxes, cells=cells, steps=steps)

    def play(self, video: Video) -> Iterator[list[Panel]]:
        """Yield each frame with the figure's box, and the crop with its bands and flow."""
        for step, frame in zip(follow_figure(self.grey(video)), self.working(video)):
            yield [Panel("The figure", frame, lines={"box": _outline(step.box)}), _close_up(step)]


def _shrunk(grey: np.ndarray) -> np.ndarray:
    scale = SMALL_SIDE / min(grey.shape)
    return cv2.resize(grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)


def _outline(box: np.ndarray) -> np.ndarray:
    return box[:2] + box[2] / 2 * np.array([[[-1, -1], [1, -1], [1, 1], [-1, 1], [-1, -1]]])


def _close_up(step: Step) -> Panel:
    y, x = 3 * np.argwhere(step.moved[::3, ::3] > 0.25).T
    starts = np.column_stack([x, y])
    arrows = np.stack([starts, starts + 3 * step.flow[:, y, x].T], axis=1)
    edges = [[(0, y), (CROP - 1, y)] for y in np.linspace(0, CROP, len(BANDS) + 1)[1:-1] - 0.5]
    lines = {"bands": np.array(edges), "3 frames' motion": arrows}
    return Panel("Its flow, less the camera's", step.grey, lines=lines)


@dataclass(frozen=True, kw_only=True)
class TracksAndFigure(Trajectories):
    """Video to a bundle of placed ``tracks``, and the ``cells`` and ``steps`` of its figure."""

    @property
    def parts(self) -> tuple[Stages, ...]:
        """The stage of ``dt-sum``, whose cached trajectories this one shares, and the figure's."""
        figure = FigureMotion(**self.framing._asdict())
        return (Trajectories(**vars(self)),), (figure,)

    def __call__(self, video: Video) -> np.ndarray:
        return self.join(video, *(run_stages(part, video) for part in self.parts))

    def join(self, video: Video, *arrays: np.ndarray) -> np.ndarray:
        """Place the trajectories on the figure."""
        rows, figure = arrays
        tracks = place_tracks(rows, figure["cameras"], figure["boxes"])
        return bundle(tracks=tracks, cells=figure["cells"], steps=figure["steps"])

    def joined(self, arrays: Sequence[np.ndarray], frames: int) -> np.ndarray:
        """The bundle of consecutive pieces, each of which shares a frame with the next."""
        return bundle(
            tracks=sample_stream((piece["tracks"] for piece in arrays), self.tracks),
            cells=np.concatenate([piece["cells"] for piece in arrays]),
            steps=np.concatenate([piece["steps"] for piece in arrays]),
        )

    def play(self, video: Video) -> Iterator[list[Panel]]:
        """Yield each frame's trajectories, beside the figure."""
        for tracks, figure in zip(*(part.play(video) for [part] in self.parts)):
            yield tracks + figure


def dancer(profile: str) -> Method:
    """One method for any dance or action, which learns what to trust from its training set."""
    fisher = PlacedFisherVectors(COMPONENTS[profile], EXAMPLES[profile])
    kernels = FigureKernels(
        tracks=make_pipeline(fisher, DotKernel()),
        speeds=SpeedKernel(),
        directions=DirectionKernel(),
        rhythm=StepKernel(),
        timing=TimingKernel(),
    )
    stage = TracksAndFigure(side=WORKING_SIDE[profile], tracks=KEPT[profile])
    return Method((stage,), make_pipeline(kernels, FusedRidge()))
