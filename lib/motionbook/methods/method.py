"""A method: stages that turn a video into an array, and an estimator that classifies arrays."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, clone

from motionbook.errors import InputError
from motionbook.methods.panels import Panel
from motionbook.support.fingerprint import fingerprint
from motionbook.support.storage import digest
from motionbook.video.base import Video


@dataclass(frozen=True)
class Method:
    """The one object behind a method's notebook, ``evaluate`` and ``train``.

    Attributes
    ----------
    stages
        The extractor, as callable frozen dataclasses whose fields are their settings. The first
        takes a video and each later one takes the array before it. Every stage's array is cached,
        so methods that begin alike share the work. A stage raises ``UnusableRecording`` to refuse.
        A first stage with ``parts``, which are first stages too, is given their cached arrays
        through ``join(video, *arrays)``.
    estimator
        Any scikit-learn classifier. Ours take lists of samples, have a ``decision_function`` with
        a column for each of ``classes_``, and keep what they learn in arrays whose names end in
        ``_``.
    views
        With 1, a recording's array is one sample. With more, its first axis holds that many
        samples, such as the first and last cycle of a walk.
    """

    stages: tuple[Any, ...]
    estimator: BaseEstimator
    views: int = 1
    name: str = field(default="", compare=False)

    def extract(self, video: Video) -> np.ndarray:
        """Run every stage, without the cache."""
        value: Any = video
        for stage in self.stages:
            value = stage(value)
        return value

    def samples(self, features: np.ndarray) -> Sequence[np.ndarray]:
        """Split one recording's array into its views."""
        return list(features) if self.views > 1 else [features]

    def show(self, video: Video) -> Iterator[Panel]:
        """A picture of each step in turn. It raises at a step that refuses the recording."""
        *earlier, last = self.stages
        return last.show(video, *earlier) if hasattr(last, "show") else iter(())

    def play(self, video: Video) -> Iterator[list[Panel]]:
        """Each frame's pictures, if what the method sees moves."""
        *earlier, last = self.stages
        return last.play(video, *earlier) if hasattr(last, "play") else iter(())

    def settings(self) -> dict[str, Any]:
        """Every setting of the stages and the estimator that is a plain value, by name."""
        every = {name: value for stage in self.stages for name, value in _of(stage).items()}
        every |= self.estimator.get_params()
        return {name: value for name, value in every.items() if _is_plain(value)}

    def with_settings(self, **settings: Any) -> "Method":
        """A copy in which each named setting is changed wherever it occurs."""
        known = self.settings()
        if unknown := settings.keys() - known.keys():
            raise InputError(
                f"the method has no setting {min(unknown)!r}; it has {', '.join(known)}"
            )
        estimator = clone(self.estimator).set_params(
            **_among(settings, self.estimator.get_params())
        )
        stages = tuple(_changed(stage, settings) for stage in self.stages)
        return replace(self, stages=stages, estimator=estimator)

    def fingerprint(self) -> str:
        """A hash of the method's code and settings."""
        code = fingerprint(*self.stages, clone(self.estimator))
        return digest(code, self.stages, self.settings(), self.views)


def _is_plain(value: Any) -> bool:
    if isinstance(value, tuple | list):
        return all(map(_is_plain, value))
    return isinstance(value, bool | int | float | str | None)


def _among(settings: dict[str, Any], names: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if name in names}


def _of(stage: Any) -> dict[str, Any]:
    """A stage's fields, and the ``keywords`` that it passes on to a user's function."""
    own = {each.name: getattr(stage, each.name) for each in fields(stage)}
    return own | own.get("keywords", {})


def _changed(stage: Any, settings: dict[str, Any]) -> Any:
    changes = _among(settings, {each.name: each for each in fields(stage)})
    if keywords := getattr(stage, "keywords", None):
        changes["keywords"] = keywords | _among(settings, keywords)
    return replace(stage, **changes)
