"""What every source of frames offers, and the sources that live in memory."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import cv2
import numpy as np

from motionbook.storage import digest


class Video(ABC):
    """A stream of RGB frames that can be iterated any number of times, one frame in memory."""

    @property
    def fps(self) -> float:
        """Frames a second; 25 where the source does not say."""
        return 25.0

    @property
    def seconds(self) -> float:
        """How long the video lasts."""
        return max(second for second, _ in self.timed()) + 1 / self.fps

    @property
    def remarks(self) -> list[str]:
        """What reading has had to work round so far, such as damaged frames."""
        return []

    @abstractmethod
    def __iter__(self) -> Iterator[np.ndarray]:
        """Yield upright (H, W, 3) uint8 frames, all of one size."""

    @abstractmethod
    def digest(self) -> str:
        """A hash of the content, whatever its name or place."""

    def timed(self) -> Iterator[tuple[float, np.ndarray]]:
        """Yield each frame with the second at which it appears, counting from the first."""
        fps = self.fps
        return ((index / fps, frame) for index, frame in enumerate(self))

    def grey(self) -> Iterator[np.ndarray]:
        """Yield (H, W) uint8 frames."""
        return (cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY) for frame in self)


class Frames(Video):
    """Frames held in memory: uint8, of shape (T, H, W, 3) or, for grey, (T, H, W)."""

    def __init__(self, frames: np.ndarray | list[np.ndarray], fps: float = 25.0) -> None:
        self._frames, self._fps = np.ascontiguousarray(frames), fps
        if self._frames.dtype != np.uint8 or self._frames.shape[3:] not in [(), (3,)]:
            raise ValueError("frames must be uint8, of shape (T, H, W, 3) or (T, H, W)")

    @property
    def fps(self) -> float:
        return self._fps

    def __iter__(self) -> Iterator[np.ndarray]:
        return (f if f.ndim == 3 else cv2.cvtColor(f, cv2.COLOR_GRAY2RGB) for f in self._frames)

    def digest(self) -> str:
        return digest(hashlib.sha256(self._frames.data).hexdigest(), self._frames.shape, self.fps)


@dataclass(frozen=True)
class Excerpt(Video):
    """Frames `start` to `stop` - 1 of another video, counted from 0."""

    source: Video
    start: int
    stop: int | None

    @property
    def fps(self) -> float:
        return self.source.fps

    def __iter__(self) -> Iterator[np.ndarray]:
        return islice(self.source, self.start, self.stop)

    def digest(self) -> str:
        return digest(self.source.digest(), self.start, self.stop)


@dataclass(frozen=True)
class Span(Video):
    """The frames of another video that appear from second `start` until before second `end`."""

    source: Video
    start: float
    end: float

    @property
    def fps(self) -> float:
        return self.source.fps

    def __iter__(self) -> Iterator[np.ndarray]:
        return (frame for second, frame in self.source.timed() if self.start <= second < self.end)

    def digest(self) -> str:
        return digest(self.source.digest(), "seconds", self.start, self.end)
