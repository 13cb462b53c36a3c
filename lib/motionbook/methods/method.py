"""A method: stages that turn a video into an array, and an estimator that classifies arrays."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, clone

from motionbook.errors import InputError
from motionbook.fingerprint import fingerprint
from motionbook.storage import digest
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
    estimator
        A scikit-learn classifier over lists of samples. Its ``decision_function`` has a column for
        each of ``classes_``, and all that it learns is in plain arrays whose names end in ``_``.
    views
        With 1, a recording's array is one sample. With more, its first axis holds that many
        samples, such as the first and last cycle of a walk.
    """

    stages: tuple[Any, ...]
    estimator: BaseEstimator
    views: int = 1

    def extract(self, video: Video) -> np.ndarray:
        """Run every stage, without the cache."""
        value: Any = video
        for stage in self.stages:
            value = stage(value)
        return value

    def samples(self, features: np.ndarray) -> Sequence[np.ndarray]:
        """Split one recording's array into its views."""
        return list(features) if self.views > 1 else [features]

    def settings(self) -> dict[str, Any]:
        """Every setting of the stages and the estimator, by name."""
        of_stages = {name: value for stage in self.stages for name, value in asdict(stage).items()}
        return of_stages | self.estimator.get_params(deep=False)

    def with_settings(self, **settings: Any) -> "Method":
        """A copy in which each named setting is changed wherever it occurs."""
        known = self.settings()
        for name in settings.keys() - known.keys():
            raise InputError(f"the method has no setting {name!r}; it has {', '.join(known)}")

        def among(names: dict[str, Any]) -> dict[str, Any]:
            return {name: value for name, value in settings.items() if name in names}

        return replace(
            self,
            stages=tuple(replace(stage, **among(asdict(stage))) for stage in self.stages),
            estimator=clone(self.estimator).set_params(**among(self.estimator.get_params())),
        )

    def fingerprint(self) -> str:
        """A hash of the method's code and settings."""
        parts = [*self.stages, self.estimator]
        return digest(fingerprint(*parts), self.stages, self.settings(), self.views)
