"""``idt-fisher``, and its two halves apart: ``idt-bow`` and ``dt-fisher``."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from motionbook.dance.fisher import fisher_vector, learn_mixture, learn_projection, power_normalise
from motionbook.dance.improved import improved_trajectories
from motionbook.dance.trajectories import descriptor_columns, track_length
from motionbook.methods.frames import WORKING_SIDE, Limits
from motionbook.methods.method import Method
from motionbook.methods.svm import LinearSVM, Samples, pooled_rows
from motionbook.methods.trajectories import EXAMPLES, KEPT, Trajectories, dt_sum

COMPONENTS = {"smoke": 4, "quick": 32, "paper": 256}


@dataclass(frozen=True, kw_only=True)
class ImprovedTrajectories(Trajectories):
    """Trajectories with the camera's motion removed."""

    def rows(self, frames: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
        return improved_trajectories(frames, self.length)


class FisherSVM(LinearSVM):
    """A Fisher vector for each descriptor, end to end. Each has its own axes and mixture.

    Parameters
    ----------
    components
        The Gaussians in a mixture.
    examples
        How many trajectories of the training set a mixture is learnt from.
    passes
        The most rounds of expectation maximisation.
    seed
        Of the random draws.
    """

    limits: ClassVar[Limits] = LinearSVM.limits | {"components": (1, 4096)}

    def __init__(
        self,
        components: int = 32,
        examples: int = 25_000,
        passes: int = 10,
        cost: float = 100.0,
        seed: int = 0,
    ) -> None:
        self.components, self.examples, self.passes = components, examples, passes
        self.cost, self.seed = cost, seed

    def learn(self, samples: Samples) -> None:
        rows = pooled_rows(samples, self.examples, self.seed)
        for name, columns in descriptor_columns(track_length(rows)).items():
            axes = learn_projection(rows[:, columns])
            mixture = learn_mixture(
                rows[:, columns] @ axes, self.components, self.passes, self.seed
            )
            setattr(self, f"{name}_axes_", axes)
            setattr(self, f"{name}_mixture_", mixture)

    def encode(self, sample: np.ndarray) -> np.ndarray:
        vectors = []
        for name, columns in descriptor_columns(track_length(sample)).items():
            axes, mixture = getattr(self, f"{name}_axes_"), getattr(self, f"{name}_mixture_")
            vectors.append(power_normalise(fisher_vector(sample[:, columns] @ axes, mixture)))
        return np.concatenate(vectors).astype(np.float32)


def idt_bow(profile: str) -> Method:
    """``dt-sum`` on improved trajectories, which the dance paper cites but does not describe."""
    stage = ImprovedTrajectories(side=WORKING_SIDE[profile], tracks=KEPT[profile])
    return replace(dt_sum(profile), stages=(stage,))


def dt_fisher(profile: str) -> Method:
    """Fisher vectors of plain trajectories."""
    return replace(dt_sum(profile), estimator=FisherSVM(COMPONENTS[profile], EXAMPLES[profile]))


def idt_fisher(profile: str) -> Method:
    """The method of Wang and Schmid (2013), without SURF matches or a person detector."""
    return replace(dt_fisher(profile), stages=idt_bow(profile).stages)
