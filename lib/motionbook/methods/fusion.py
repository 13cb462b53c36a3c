"""Fuse methods: add their scores, each weighed by how well it does on held-out training folds."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from motionbook.dance.fusion import fusion_weights
from motionbook.errors import InputError
from motionbook.methods.extractor import Extractor, Framing, Stages, bundle, run_stages
from motionbook.methods.knobs import Knob, by_name, changes_by_stage
from motionbook.methods.method import Method, Scores
from motionbook.methods.panels import Panel
from motionbook.methods.splits import grouped_splits
from motionbook.support.estimators import Scorer
from motionbook.video.base import Video

FOLDS = 3
#: How firmly the shares start equal. Members differ more than one method's parts, so it is slight.
DOUBT = 0.1


@dataclass(frozen=True)
class Together(Extractor[Video]):
    """Video to a bundle with each member's array. If one refuses the recording, so does this."""

    members: tuple[Stages, ...]

    @property
    def parts(self) -> tuple[Stages, ...]:
        return self.members

    def __call__(self, video: Video) -> np.ndarray:
        return self.join(video, *(run_stages(member, video) for member in self.members))

    def join(self, video: Video, *arrays: np.ndarray) -> np.ndarray:
        return _bundled(arrays)

    def show(self, video: Video, *earlier: Any) -> Iterator[Panel]:
        for *before, last in self.members:
            yield from last.show(video, *before)

    def play(self, video: Video) -> Iterator[list[Panel]]:
        return self.members[0][-1].play(video)

    @property
    def framing(self) -> Framing | None:
        framings = [each for first, *_ in self.members if (each := first.framing)]
        agree = len(framings) == len(self.members) and len({each[1:] for each in framings}) == 1
        return max(framings) if agree else None

    def uncropped(self) -> Self:
        members = tuple((first.uncropped(), *later) for first, *later in self.members)
        return replace(self, members=members)

    @property
    def joins(self) -> bool:
        return all(len(member) == 1 and member[0].joins for member in self.members)

    def joined(self, arrays: Sequence[np.ndarray], frames: int) -> np.ndarray:
        pieces = zip(*map(members_of, arrays))
        return _bundled([first.joined(each, frames) for [first], each in zip(self.members, pieces)])


def _bundled(arrays: Sequence[np.ndarray]) -> np.ndarray:
    return bundle(**{f"member{number}": array for number, array in enumerate(arrays)})


def members_of(array: np.ndarray) -> list[np.ndarray]:
    """Each member's array, out of a fused method's."""
    return [array[name] for name in array.dtype.names or ()]


@dataclass(repr=False, eq=False)
class Fusion(Scorer):
    """Each member's scores, brought to one scale and weighed. ``shares_`` are the weights.

    Parameters
    ----------
    estimators, views, names
        Of the members.
    """

    estimators: list[Any]
    views: list[int]
    names: list[str]

    def __sklearn_tags__(self) -> Any:
        """Most of ``check_estimator`` cannot apply, since its tables are no bundles."""
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        return tags

    def fit(self, X: Any, y: Any, groups: Sequence[Any] | None = None) -> Self:
        """Fit each member to all, and weigh them by folds that keep each of `groups` whole."""
        groups = range(len(X)) if groups is None else groups
        self.classes_, classes = np.unique(y, return_inverse=True)
        arrays = list(zip(*map(members_of, X)))
        members = [Method((), *each) for each in zip(self.estimators, self.views)]
        fitted = [member.fit(each, y, groups) for member, each in zip(members, arrays)]
        self.estimators_ = [member.estimator for member in fitted]
        splits = grouped_splits(FOLDS, y, groups)
        if not splits:
            raise InputError("fused methods are weighed on two training groups of some class")
        held = [
            [member.hold_out(each, y, groups, *split)[1] for split in splits]
            for member, each in zip(members, arrays)
        ]
        scores = np.array([np.concatenate([_centred(fold) for fold in folds]) for folds in held])
        self.spreads_ = scores.std(axis=(1, 2)) + 1e-12
        self.nearness_ = np.array([_usual_nearness(folds) for folds in held])
        tested = np.concatenate([test for _, test in splits])
        scores /= self.spreads_[:, None, None]
        self.shares_ = fusion_weights(scores, classes[tested], DOUBT)
        return self

    @property
    def chosen_(self) -> dict[str, float]:
        """Each member's share, by its name."""
        return {name: round(float(share), 3) for name, share in zip(self.names, self.shares_)}

    def scores_and_similarity(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        """Scores (recordings, classes), and similarities (recordings, training recordings)."""
        members = [Method((), *each) for each in zip(self.estimators_, self.views)]
        found = [member.score(each) for member, each in zip(members, zip(*map(members_of, X)))]
        scores = np.tensordot(self.shares_ / self.spreads_, [_centred(each) for each in found], 1)
        alike = [
            share * (_by_recording(each.similarity) - usual) / spread
            for each, share, (usual, spread) in zip(found, self.shares_, self.nearness_)
            if each.similarity is not None
        ]
        return scores, np.sum(alike, axis=0)


def _centred(scores: Scores) -> np.ndarray:
    """Scores (R, K), with the views averaged and each recording's mean taken off."""
    mean = scores.classes.mean(axis=1)
    return mean - mean.mean(axis=1, keepdims=True)


def _by_recording(similarity: np.ndarray) -> np.ndarray:
    """Similarities (R, V, N × V) of views as those (R, N) of recordings."""
    count, views, _ = similarity.shape
    return similarity.reshape(count, views, -1, views).mean(axis=(1, 3))


def _usual_nearness(folds: list[Scores]) -> tuple[float, float]:
    """The mean and the spread of a member's similarities."""
    found = [fold.similarity.ravel() for fold in folds if fold.similarity is not None]
    values = np.concatenate(found or [np.zeros(1)])
    return values.mean(), values.std() + 1e-12


@dataclass(frozen=True)
class Fused(Method):
    """Methods as one. A member's setting is ``member__setting``, or just its name if clear."""

    members: tuple[Method, ...] = ()

    @classmethod
    def of(cls, members: Sequence[Method]) -> "Fused":
        """Join two or more methods."""
        names = [member.name for member in members]
        unique = [n + f"-{k}" * (names.count(n) > 1) for k, n in enumerate(names, 1)]
        fusion = Fusion([m.estimator for m in members], [m.views for m in members], unique)
        stage = Together(tuple(member.stages for member in members))
        return cls((stage,), fusion, name="+".join(names), members=tuple(members))

    def knobs(self) -> dict[str, list[Knob]]:
        every = [
            replace(knob, short=name, full=f"{title}__{name}", stage=number, parameter=name)
            for number, (title, member) in enumerate(zip(self.estimator.names, self.members))
            for name, [knob, *_] in member.knobs().items()
        ]
        return by_name(every)

    def with_settings(self, /, **settings: Any) -> "Fused":
        changes = changes_by_stage(self.knobs(), settings)
        members = [m.with_settings(**changes.get(k, {})) for k, m in enumerate(self.members)]
        return replace(self.of(members), name=self.name)

    def description(self) -> str:
        return " + ".join(member.description() for member in self.members)
