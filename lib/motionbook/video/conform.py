"""Bring a recording to a method's working size and frame rate."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import repeat

import numpy as np

from motionbook.errors import UnusableRecording
from motionbook.support.storage import digest
from motionbook.video.bars import find_bars
from motionbook.video.base import Derived, Video
from motionbook.video.container import MAX_SIDE
from motionbook.video.picture import Picture, Size

#: Seconds by which a video may fall behind one frame a second. No one pause may be ten times this.
MAX_PAUSE = 60


def conform(
    video: Video, side: int, fps: float = 25.0, *, enlarge: bool = True, bars: bool = True
) -> Video:
    """Crop `video`'s bars, scale its shorter side to `side` pixels, and retime it to `fps`.

    With ``enlarge=False``, a smaller video keeps its size. With ``bars=False``, nothing is cropped.
    """
    return _Conformed(video, side, video.working_rate(fps), enlarge, bars)


@dataclass(frozen=True)
class _Conformed(Derived):
    side: int
    rate: float
    enlarge: bool
    bars: bool

    @property
    def fps(self) -> float:
        return self.rate

    @property
    def seconds(self) -> float:
        return self.source.seconds

    def __iter__(self) -> Iterator[np.ndarray]:
        """Take the frame that is on show in the middle of each new frame's interval."""
        made, layout = 0, None
        for until, picture in _shown_until(self.source):
            layout = layout or self._layout(picture)
            due = math.ceil(until * self.rate - 0.501)
            if due > made:
                yield from repeat(picture.pixels(*layout), due - made)
                made = due

    def _layout(self, first: Picture) -> tuple[Size, Size]:
        """The working size, and the margins that are cropped before scaling to it."""
        x, y = find_bars(self.source, first) if self.bars else (0, 0)
        width, height = first.size[0] - 2 * x, first.size[1] - 2 * y
        scale = self.side / min(width, height)
        if not self.enlarge:
            scale = min(scale, 1)
        size = round(width * scale), round(height * scale)
        if max(size) > MAX_SIDE:
            raise UnusableRecording(
                f"{width}x{height} would be {size[0]}x{size[1]} at the working size, "
                f"which is over the limit of {MAX_SIDE} pixels a side"
            )
        return size, (x, y)

    def digest(self) -> str:
        return digest(self.source.digest(), self.side, self.rate, self.enlarge, self.bars)


def _shown_until(video: Video) -> Iterator[tuple[float, Picture]]:
    """Yield each picture with the second at which the next replaces it."""
    shown, since, period = None, 0.0, 1 / video.fps
    for count, (second, picture) in enumerate(video.pictures()):
        if shown is not None:
            _check_pause(count, since, second)
            yield second, shown
        shown, since = picture, second
    if shown is not None:
        _check_pause(count + 1, since, since + period)
        yield since + period, shown


def _check_pause(count: int, since: float, until: float) -> None:
    """Refuse a video that is nearly all repeats, given when its `count`-th frame is on show."""
    if until > MAX_PAUSE + count or until - since > 10 * MAX_PAUSE:
        raise UnusableRecording(
            f"it stands still for too long: frame {count} stays from {since:.0f} s to {until:.0f} s"
        )
