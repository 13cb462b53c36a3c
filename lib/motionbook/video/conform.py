"""Bring a recording to a method's working size and frame rate, as it was before editing."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, repeat

import cv2
import numpy as np

from motionbook.errors import UnusableRecording
from motionbook.support.storage import digest
from motionbook.video.bars import picture_area
from motionbook.video.base import Derived, Video
from motionbook.video.captions import without_captions
from motionbook.video.container import MAX_SIDE
from motionbook.video.fades import without_fades, without_still_ends
from motionbook.video.levels import tone_curve
from motionbook.video.picture import Picture, Size

#: Seconds by which a video may fall behind one frame a second. No one pause may be ten times this.
MAX_PAUSE = 60

STRETCH, STRETCH_BYTES = 200, 2**26  # the frames that are restored together, and their most bytes
GLANCE = 12  # frames between those whose exposure is measured


def conform(
    video: Video,
    side: int,
    fps: float = 25.0,
    *,
    enlarge: bool = True,
    bars: bool = True,
    restore: bool = True,
    trim: bool = False,
) -> Video:
    """Undo `video`'s edits, scale its shorter side to `side` pixels, and retime it to `fps`.

    Bars are cropped, captions painted out, and fades and dark copies restored. Footage with none of
    those is only scaled and retimed, and so is all footage with ``bars=False``. With
    ``restore=False`` only plain bars are cropped, and with ``enlarge=False`` a smaller video keeps
    its size. With `trim`, a still picture at the start or the end is dropped too, and so the clock
    is no longer the source's.
    """
    restore = bars and restore and video.may_be_restored
    scaled = _Scaled(video, side, video.working_rate(fps), enlarge, bars, restore)
    return _Restored(scaled, trim) if restore else scaled


@dataclass(frozen=True)
class _Restored(Derived):
    """Working frames without fades and captions, and at an ordinary exposure."""

    trim: bool

    @property
    def seconds(self) -> float:
        return self.source.seconds

    def __iter__(self) -> Iterator[np.ndarray]:
        return without_still_ends(self._frames(), self.fps) if self.trim else self._frames()

    def _frames(self) -> Iterator[np.ndarray]:
        curve = None
        for index, (frames, is_last) in enumerate(_stretches(self.source)):
            frames = without_captions(without_fades(frames))
            if index == 0:
                curve = tone_curve(frames[::GLANCE])
                if curve is not None and not is_last:  # one curve must suit the whole film
                    curve = tone_curve(islice(self.source, 0, None, GLANCE))
            yield from (frame if curve is None else cv2.LUT(frame, curve) for frame in frames)

    def digest(self) -> str:
        return digest(self.source.digest(), "restored", self.trim)


def _stretches(video: Video) -> Iterator[tuple[list[np.ndarray], bool]]:
    """Yield lists of frames, which bound the memory used, and whether each is the last.

    The last takes the remainder too, so that none is too short to judge.
    """
    held = []
    for frame in video:
        held.append(frame)
        length = min(STRETCH, max(STRETCH_BYTES // frame.nbytes, 50))
        if len(held) > 1.5 * length:
            yield held[:length], False
            held = held[length:]
    if held:
        yield held, True


@dataclass(frozen=True)
class _Scaled(Derived):
    """Frames at the working size and rate, without their bars."""

    side: int
    rate: float
    enlarge: bool
    bars: bool
    filled_bars: bool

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
            size, margins, rows = layout = layout or self._layout(picture)
            due = math.ceil(until * self.rate - 0.501)
            if due > made:
                yield from repeat(picture.pixels(size, margins)[rows], due - made)
                made = due

    def _layout(self, first: Picture) -> tuple[Size, Size, slice]:
        """The size to scale to, the margins that are cropped before that, and the rows to keep."""
        x, top, bottom = (
            picture_area(self.source, first, self.filled_bars) if self.bars else (0, 0, 0)
        )
        width, height = first.size[0] - 2 * x, first.size[1] - top - bottom
        scale = self.side / min(width, height)
        if not self.enlarge:
            scale = min(scale, 1)
        size = round(width * scale), round(height * scale)
        if max(size) > MAX_SIDE:
            raise UnusableRecording(
                f"{width}x{height} would be {size[0]}x{size[1]} at the working size, "
                f"which is over the limit of {MAX_SIDE} pixels a side"
            )
        y = min(top, bottom)
        above, below = (math.ceil((bar - y) * scale) for bar in (top, bottom))
        return (size[0], above + size[1] + below), (x, y), slice(above, above + size[1])

    def digest(self) -> str:
        return digest(
            self.source.digest(), self.side, self.rate, self.enlarge, self.bars, self.filled_bars
        )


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
