"""A user's own method: a plain function of frames, and any scikit-learn classifier."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from motionbook.errors import InputError, UnusableRecording
from motionbook.methods.frames import WORKING_SIDE, WorkingFrames
from motionbook.methods.method import Method
from motionbook.video.base import Video


@dataclass(frozen=True, kw_only=True)
class FunctionOfFrames(WorkingFrames):
    """Video to whatever array `function` makes of its (T, H, W) frames and the `keywords`."""

    function: Callable[..., Any] = field(repr=False)
    keywords: dict[str, Any]

    def __call__(self, video: Video) -> np.ndarray:
        made = self.function(np.array(list(self.grey(video))), **self.keywords)
        try:
            values = np.atleast_1d(made)
        except ValueError:  # rows of different lengths
            values = np.array([None])
        if values.dtype.kind not in "biuf":
            raise InputError(f"the function must return an array of numbers, not {made!r:.60}")
        if not np.isfinite(values).all():
            raise UnusableRecording("the function returned NaN or infinity for it")
        return values


@dataclass(frozen=True)
class Recipe:
    """What ``motionbook.method`` returns. Like any method's factory, it is given a profile."""

    function: Callable[..., Any]
    classifier: Any
    side: int | None
    name: str

    def __post_init__(self) -> None:
        if not callable(self.function):
            raise InputError(f"a method needs a function of frames, not {self.function!r:.60}")
        able = all(hasattr(self.classifier, name) for name in ("fit", "predict", "get_params"))
        if isinstance(self.classifier, type) or not able:
            raise InputError("a method needs a scikit-learn classifier, such as SVC()")

    def __call__(self, profile: str) -> Method:
        _, *others = inspect.signature(self.function).parameters.values()
        keywords = {each.name: each.default for each in others if each.default is not each.empty}
        side = self.side or WORKING_SIDE[profile]
        stage = FunctionOfFrames(side=side, function=self.function, keywords=keywords)
        return Method((stage,), self.classifier, name=self.name)
