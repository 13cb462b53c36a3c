"""What every source of frames offers, and the sources that live in memory."""

import hashlib
import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import cv2
import numpy as np

from motionbook.errors import UnusableRecording
from motionbook.support.storage import digest
from motionbook.video.picture import ArrayPicture, Picture

_TICK = 0.001  # seconds: some files round their times to this


class Video(ABC):
    """A stream of RGB frames that can be iterated any number of times, one frame in memory."""

    @property
    def fps(self) -> float:
        """Frames a second; 25 where the source does not say."""
        return 25.0

    @property
    def seconds(self) -> float:
        """How long the video lasts."""
        period = 1 / self.fps
        return max((second + period for second, _ in self.pictures()), default=0.0)

    @property
    def start_time(self) -> float:
        """The second that a player shows at the first frame: later than 0 if sound comes first.

        Times from or for a user are on that clock. All others here count from the first frame.
        """
        return 0.0

    @property
    def remarks(self) -> list[str]:
        """What reading has had to work round so far, such as damaged frames."""
        return []

    @property
    def may_be_restored(self) -> bool:
        """Whether fades, captions and the like may be undone before a method sees it."""
        return True

    def working_rate(self, wanted: float) -> float:
        """The frames a second at which a method that wants so many is given this video."""
        return wanted

    def refuse(self, cause: str) -> None:
        """Turn the video down, for a method that finds too little in it to go on."""
        raise UnusableRecording(cause)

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

    def pictures(self, start: float = 0.0) -> Iterator[tuple[float, Picture]]:
        """Like :meth:`timed`, with pixels not yet made, from second `start` or a little before."""
        wanted = ((second, frame) for second, frame in self.timed() if second >= start - _TICK)
        return ((second, ArrayPicture.of(frame)) for second, frame in wanted)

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


class LazyVideo(Video):
    """A video that gives its :meth:`pictures`. Its frames are made from those."""

    @abstractmethod
    def pictures(self, start: float = 0.0) -> Iterator[tuple[float, Picture]]: ...

    def timed(self) -> Iterator[tuple[float, np.ndarray]]:
        return ((second, picture.pixels(picture.size)) for second, picture in self.pictures())

    def __iter__(self) -> Iterator[np.ndarray]:
        return (frame for _, frame in self.timed())


@dataclass(frozen=True)
class Derived(Video):
    """A video that is made from another, and has its rate and remarks."""

    source: Video

    @property
    def fps(self) -> float:
        return self.source.fps

    @property
    def remarks(self) -> list[str]:
        return self.source.remarks

    @property
    def may_be_restored(self) -> bool:
        return self.source.may_be_restored


@dataclass(frozen=True)
class Excerpt(Derived, LazyVideo):
    """Frames `start` to `stop` - 1 of another video, counted from 0."""

    start: int
    stop: int | None

    def pictures(self, start: float = 0.0) -> Iterator[tuple[float, Picture]]:
        fps = self.fps
        skipped = int(start * fps)
        chosen = islice(self.source.pictures(), self.start + skipped, self.stop)
        return ((index / fps, picture) for index, (_, picture) in enumerate(chosen, skipped))

    def digest(self) -> str:
        return digest(self.source.digest(), self.start, self.stop)


@dataclass(frozen=True)
class Span(Derived, LazyVideo):
    """The frames of another video that appear from second `start` until before second `end`.

    A file is decoded from the key frame before `start`, and not from its beginning.
    """

    start: float
    end: float

    @property
    def seconds(self) -> float:
        return max(min(self.end, self.source.seconds) - self.start, 0.0)

    @property
    def origin(self) -> float:
        """The second of the source at which the first frame is due."""
        fps = self.fps
        return math.ceil((self.start - _TICK) * fps) / fps

    def pictures(self, start: float = 0.0) -> Iterator[tuple[float, Picture]]:
        origin, empty = self.origin, True
        for second, picture in self.source.pictures(self.start + start):
            if second >= self.end - _TICK:
                break
            if second >= self.start - _TICK:
                empty = False
                yield max(second - origin, 0.0), picture
        if empty and start == 0:
            raise UnusableRecording(f"it has no frames from {self.start:g} s to {self.end:g} s")

    def digest(self) -> str:
        return digest(self.source.digest(), "seconds", float(self.start), float(self.end))
