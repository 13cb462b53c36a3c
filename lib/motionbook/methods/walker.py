"""``walker``, for real people, and ``background-only``, the control that goes with it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from motionbook.gait.background import temporal_median
from motionbook.gait.body import steady_align
from motionbook.gait.classify import FisherCentroids
from motionbook.gait.edges import edge_energy
from motionbook.gait.energy import gait_energy_image
from motionbook.gait.foreground import background_samples
from motionbook.gait.parts import PartVote, signature
from motionbook.gait.passes import FPS
from motionbook.gait.swing import step_rate, swing_images
from motionbook.methods.extractor import Extractor
from motionbook.methods.frames import RESTORE
from motionbook.methods.gait import BodyEnergy, Walk, first_stage, walk_of
from motionbook.methods.gait_panels import frame_at, parts_panel
from motionbook.methods.method import Method
from motionbook.methods.panels import Panel
from motionbook.video.base import Video
from motionbook.video.conform import conform


@dataclass(frozen=True)
class BodySignature(Extractor[np.ndarray]):
    """Packed silhouettes to the body's edges, swing and pace over the whole pass: (17, 16, 12)."""

    def __call__(self, packed: np.ndarray) -> np.ndarray:
        return signature(steady_align(self.bodies(walk_of(packed))))

    def bodies(self, walk: Walk) -> Walk:
        """The whole bodies of the longest pass."""
        return BodyEnergy().bodies(walk)

    def show(self, video: Video, *earlier: Any) -> Iterator[Panel]:
        """The frame, its foreground, the body, and its energy, edges and swing."""
        walk, frames = yield from earlier[0].watch(video)
        bodies = self.bodies(walk)
        body = bodies[len(bodies) // 2]
        yield parts_panel(frame_at(frames, body.time), {"body": body})
        aligned = steady_align(bodies)
        yield Panel("Energy image", gait_energy_image(aligned).clip(0, 1))
        rate, edges = step_rate(aligned), edge_energy(aligned).sum(axis=0)
        yield Panel("Edge energy", edges / edges.max())
        swing = swing_images(aligned, rate)[0]
        yield Panel(f"Swing, at {rate:.2f} steps a second", (0.5 + 0.8 * swing).clip(0, 1))


@dataclass(frozen=True)
class EmptyScene(Extractor[Video]):
    """Video to a grey thumbnail of its temporal median, which has nobody in it: (24, 32)."""

    restore: bool = RESTORE(True)

    def __call__(self, video: Video) -> np.ndarray:
        frames = conform(video, 120, FPS, enlarge=False, restore=self.restore)
        samples = background_samples(frames, "plain-median")
        grey = cv2.cvtColor(temporal_median(samples), cv2.COLOR_RGB2GRAY)
        return cv2.resize(grey / np.float32(255), (32, 24), interpolation=cv2.INTER_AREA)

    def show(self, video: Video, *earlier: Any) -> Iterator[Panel]:
        """The thumbnail."""
        yield Panel("Background", self(video).clip(0, 1))


def walker(profile: str) -> Method:
    """Not from the paper: the body's outline and swing, over every cycle, judged part by part."""
    return Method((first_stage(profile), BodySignature()), PartVote())


def background_only(profile: str) -> Method:
    """A control that never sees the walker. What it scores, the place and the light gave away."""
    return Method((EmptyScene(),), FisherCentroids())
