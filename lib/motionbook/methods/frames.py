"""What the dance methods' extractors share: a working size and rate, and a check for motion."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice, pairwise, tee
from typing import Any, Self

import cv2
import numpy as np

from motionbook.flow import Flow, flow_pyramids
from motionbook.methods.extractor import Extractor, Framing
from motionbook.methods.panels import Panel
from motionbook.support.settings import Setting, setting
from motionbook.support.sharing import shared
from motionbook.video.base import Video
from motionbook.video.conform import conform

#: The shorter side of a frame, in pixels. Every recording is scaled to it.
WORKING_SIDE = {"smoke": 64, "quick": 144, "paper": 240}
MIN_FRAMES = 16

GLANCE = 250  # frames that ``show`` looks at
HELD_BYTES = 2**27  # of frames that are held, to save decoding them again

SIDE = Setting("The shorter side of a working frame, in pixels.", 16, 2160)
RESTORE = Setting("Whether to undo edits: captions, burnt-in clocks, fades and dark copies.")
FLOW = Setting(
    "The optical flow. A function takes two grey frames, and gives (2, H, W) or (H, W, 2).",
    choices=("farneback", "dis"),
    functions=True,
)


@dataclass(frozen=True, kw_only=True)
class WorkingFrames(Extractor[Video]):
    """The base of an extractor of any motion: it gives the frames at one size and rate."""

    side: int = SIDE(144)
    fps: float = setting(25.0, "Working frames a second.", 1, 240)
    bars: bool = setting(True, "Whether to crop bars. Without that, nothing is restored either.")
    restore: bool = RESTORE(True)

    @property
    def framing(self) -> Framing:
        return Framing(self.side, self.fps, self.bars, self.restore)

    @property
    def streams(self) -> tuple[Hashable, ...]:
        return (self.framing,)

    def uncropped(self) -> Self:
        return replace(self, bars=False)

    def working(self, video: Video) -> Video:
        """The video at the working size and rate, with no check."""
        return conform(video, self.side, self.fps, bars=self.bars, restore=self.restore, trim=True)

    def grey(self, video: Video, least: int = MIN_FRAMES) -> Iterator[np.ndarray]:
        """The (H, W) grey working frames, refused at their end if still, or fewer than `least`."""
        frames = (cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY) for frame in self._decoded(video))
        return require_motion(video, frames, self.fps, max(least, MIN_FRAMES))

    def colour(self, video: Video) -> Iterator[np.ndarray]:
        """Like :meth:`grey`, but (H, W, 3) RGB."""
        return require_motion(video, self._decoded(video), self.fps)

    def _decoded(self, video: Video) -> Iterator[np.ndarray]:
        return shared(self.framing, lambda start: islice(self.working(video), start, None))

    def pyramids(self, frames: Iterable[np.ndarray], flow: Flow) -> Iterator[list[np.ndarray]]:
        """:func:`~motionbook.flow.flow_pyramids` of the :meth:`grey` frames, found once for all."""
        frames, again = tee(frames)
        key = self.flow_stream(flow)
        flows = shared(key, lambda start: flow_pyramids(islice(again, start, None), flow))
        return (pyramid for _, pyramid in zip(pairwise(frames), flows))

    def flow_stream(self, flow: Flow) -> Hashable:
        """The key of :meth:`pyramids`, for :attr:`streams`."""
        return self.framing, flow if isinstance(flow, str) else id(flow)

    def play(self, video: Video) -> Iterator[list[Panel]]:
        """Yield what the stage sees in each frame, and then refuse the recording if it would."""
        return ([Panel("Working frame", frame)] for frame in self.colour(video))

    def show(self, video: Video, *earlier: Any) -> Iterator[Panel]:
        """Yield a working frame, what moved, and one moment of :meth:`play`."""
        frames = list(islice(self.working(video), GLANCE))
        if frames:
            middle = frames[len(frames) // 2]
            yield Panel("A working frame", middle)
            yield Panel("What moved", middle, regions={"changed": _changed_pixels(frames)})
        moments = list(islice(self.play(video), GLANCE))
        if type(self).play is not WorkingFrames.play:
            yield from moments[len(moments) // 2]


def require_motion(
    video: Video, frames: Iterable[np.ndarray], fps: float = 25.0, least: int = MIN_FRAMES
) -> Iterator[np.ndarray]:
    """Pass a video's frames through, and then refuse it if it was too short or nothing moved.

    It needs `least` frames, of which `MIN_FRAMES` are no mere repeat of the one before. A video
    that will not be refused has its last frame repeated until there are enough.
    """
    count, distinct, moved = 0, 0, False
    first = previous = np.empty(0)
    for frame in frames:
        if count == 0:
            first = _blocks(frame)
        if distinct < MIN_FRAMES and not np.array_equal(frame, previous):
            distinct += 1
        moved = moved or bool(_changed(_blocks(frame), first).any())
        count, previous = count + 1, frame
        yield frame
    if count < least:
        video.refuse(f"too short: {count / fps:.2f} s, where {least / fps:.2f} s are needed")
        yield from [previous] * (least - count if count else 0)
    if not moved:
        video.refuse("nothing moves in it")
    if distinct < MIN_FRAMES:
        video.refuse(
            f"too short: its {count / fps:.2f} s hold {distinct} distinct frames, "
            f"where {MIN_FRAMES} are needed"
        )


def counted(read: Callable[[], Iterable[np.ndarray]]) -> tuple[int, Iterable[np.ndarray]]:
    """How many frames `read` yields, and the frames. Only a long film is read twice."""
    count, held = 0, []
    for count, frame in enumerate(read(), 1):
        if count * frame.nbytes <= HELD_BYTES:
            held.append(frame)
    return count, held if len(held) == count else read()


def _blocks(frame: np.ndarray) -> np.ndarray:
    """The mean grey level of each 4x4 block of a grey or RGB frame."""
    grey = cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY) if frame.ndim == 3 else frame
    return cv2.blur(grey, (4, 4))[::4, ::4].astype(np.float32)


def _changed(blocks: np.ndarray, first: np.ndarray) -> np.ndarray:
    """Which blocks changed by 12 grey levels more than the frame as a whole did."""
    return np.abs(blocks - first - np.median(blocks - first)) > 12


def _changed_pixels(frames: list[np.ndarray]) -> np.ndarray:
    """The (H, W) pixels whose block ever changed."""
    first, (height, width) = _blocks(frames[0]), frames[0].shape[:2]
    changed = np.any([_changed(_blocks(frame), first) for frame in frames], axis=0)
    return changed.repeat(4, axis=0).repeat(4, axis=1)[:height, :width]
