"""``idt-fisher``, and its two halves apart: ``idt-bow`` and ``dt-fisher``."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np
from sklearn.pipeline import make_pipeline

from motionbook.dance.improved import improved_trajectories
from motionbook.flow import Flow
from motionbook.methods.encoders import FisherVectors
from motionbook.methods.frames import WORKING_SIDE
from motionbook.methods.method import Method
from motionbook.methods.svm import LinearSVM
from motionbook.methods.trajectories import EXAMPLES, KEPT, Trajectories, dt_sum, trajectory_stage
from motionbook.support.settings import setting

COMPONENTS = {"smoke": 4, "quick": 32, "paper": 256}


@dataclass(frozen=True, kw_only=True)
class ImprovedTrajectories(Trajectories):
    """Trajectories with the camera's motion removed."""

    flow: Flow = setting(
        "farneback", "The optical flow, of each pair of frames twice.", choices=("farneback",)
    )

    @property
    def streams(self) -> tuple[Hashable, ...]:
        return (self.framing,)

    def rows(self, frames: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
        return improved_trajectories(frames, self.length)


def idt_bow(profile: str) -> Method:
    """``dt-sum`` on improved trajectories, which the dance paper cites but does not describe."""
    stage = ImprovedTrajectories(side=WORKING_SIDE[profile], tracks=KEPT[profile])
    return replace(dt_sum(profile), stages=(stage,))


def dt_fisher(profile: str) -> Method:
    """Fisher vectors of plain trajectories."""
    fisher = FisherVectors(COMPONENTS[profile], EXAMPLES[profile])
    return Method((trajectory_stage(profile),), make_pipeline(fisher, LinearSVM()))


def idt_fisher(profile: str) -> Method:
    """The method of Wang and Schmid (2013), without SURF matches or a person detector."""
    return replace(dt_fisher(profile), stages=idt_bow(profile).stages)
