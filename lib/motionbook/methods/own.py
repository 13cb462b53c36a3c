"""A user's plain function of frames, as an extractor."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from motionbook.errors import InputError, UnusableRecording
from motionbook.methods.frames import WorkingFrames
from motionbook.video.base import Video


@dataclass(frozen=True, kw_only=True)
class FunctionOfFrames(WorkingFrames):
    """Video to whatever array `function` makes of its (T, H, W) frames and the `keywords`."""

    function: Callable[..., Any] = field(repr=False)
    keywords: dict[str, Any]

    @classmethod
    def of(cls, function: Callable[..., Any], side: int) -> Self:
        """The function's keywords with defaults become settings."""
        _, *others = inspect.signature(function).parameters.values()
        keywords = {each.name: each.default for each in others if each.default is not each.empty}
        return cls(side=side, function=function, keywords=keywords)

    @property
    def title(self) -> str:
        return getattr(self.function, "__name__", "function").strip("<>")

    def settings(self) -> dict[str, Any]:
        """The frames' settings and the function's have prefixes, since both may have ``fps``."""
        frames = {f"frames__{name}": getattr(self, name) for name in self.declared()}
        return frames | {f"{self.title}__{name}": value for name, value in self.keywords.items()}

    def with_settings(self, changes: dict[str, Any]) -> Self:
        now = self.settings() | changes
        frames = {name: now[f"frames__{name}"] for name in self.declared()}
        keywords = {name: now[f"{self.title}__{name}"] for name in self.keywords}
        return replace(self, **frames, keywords=keywords)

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
