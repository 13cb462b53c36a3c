"""Decode a file's frames in time, from any second on, and past damage."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import av
from av.container import InputContainer

from motionbook.errors import UnusableRecording
from motionbook.video.container import (
    check_limits,
    declared_end,
    frame_rate,
    main_stream,
    open_container,
    packets,
    seek,
    stamp_of,
)

_REORDERING = 16  # frames by which the order of storing may differ from that of showing


def first_stamp(path: Path) -> float:
    """The second on a file's clock at which its first frame appears."""
    with open_container(path) as container:
        decoder = Decoder(container)
        next(decoder.frames())
        return decoder.origin or 0.0


def start_time(path: Path) -> float:
    """How long after the file's earliest stream, where a player counts 0, its first frame comes."""
    with open_container(path) as container:
        if container.start_time is None or Decoder(container).reordered:
            return 0.0
        zero = max(container.start_time / av.time_base, 0)  # before 0, a codec only warms up
    return round(max(first_stamp(path) - zero, 0.0), 3)


def on_damage(count: int) -> str:
    """A remark on so many damaged frames, if there were any."""
    frames = "1 damaged frame was" if count == 1 else f"{count} damaged frames were"
    return f"{frames} patched up or skipped" if count else ""


class Decoder:
    """One pass through the main video stream of an open file."""

    def __init__(self, container: InputContainer) -> None:
        self.container, self.stream = container, main_stream(container)
        self.period = 1 / frame_rate(container)
        # AVI stamps frames in the order they are stored, which is not the order shown.
        self.reordered = container.format.name == "avi" and self.stream.codec_context.has_b_frames
        self.origin: float | None = None
        self.damaged: set[int] = set()
        self.count = 0

    def frames(self, start: float = 0.0) -> Iterator[tuple[float, av.VideoFrame]]:
        """Yield frames and their seconds since the file's first, from a key frame by `start`."""
        found, second, shown = self._packets(), -self.period, 0
        if (early := start - _REORDERING * self.period) > 0:
            self.origin = first_stamp(Path(self.container.name))
            if declared_end(self.container):
                self._decode(next(found))  # the first packet may hold what all need, as a palette
                seek(self.container, self.origin + early)
            found = _from_key_frame(found, self.origin + early)
        for packet in chain(found, [None]):
            for frame in self._decode(packet):
                second, shown = self._second(frame, second), shown + 1
                check_limits(frame.width, frame.height, second)
                if second < start:
                    self.damaged.clear()  # these may lean on frames before the key frame
                yield second, frame
        if start == 0 and len(self.damaged) > self.count / 2:
            raise UnusableRecording("most of the file's frames are damaged")
        if start == 0 and not shown:
            raise UnusableRecording("the file holds no frames")

    def _packets(self) -> Iterator[av.Packet]:
        """The stream's packets. A file that ends before its header says is refused."""
        end = 0.0
        for packet in packets(self.container):
            if (stamp := stamp_of(packet)) is not None:
                end = max(end, stamp + float((packet.duration or 0) * packet.time_base))
            if packet.stream is self.stream:
                yield packet
        declared = declared_end(self.container)
        if end < declared - 0.25:
            raise UnusableRecording(f"the file is cut off at {end:.1f} s of {declared:.1f} s")

    def _decode(self, packet: av.Packet | None) -> list[av.VideoFrame]:
        """Decoding reads no file, so whatever its error is called, the data is at fault."""
        self.count += packet is not None
        try:
            frames, broken = self.stream.decode(packet), packet is not None and packet.is_corrupt
        except MemoryError:
            raise
        except av.FFmpegError:
            frames, broken = [], True
        stamps = [frame.pts for frame in frames if frame.is_corrupt]
        if broken and packet is not None:
            stamps.append(packet.pts)
        self.damaged.update(self.count if stamp is None else stamp for stamp in stamps)
        return frames

    def _second(self, frame: av.VideoFrame, previous: float) -> float:
        """When a frame appears: at its stamp, or else one period after the `previous` one."""
        ticks = frame.dts if self.reordered else frame.pts
        if ticks is None or self.stream.time_base is None:
            return previous + self.period
        stamp = float(ticks * self.stream.time_base)
        if self.origin is None:
            self.origin = stamp - (previous + self.period)
        second = stamp - self.origin
        return second if second > previous else previous + self.period


def _from_key_frame(found: Iterator[av.Packet], stamp: float) -> Iterator[av.Packet]:
    """Drop the packets before the last key frame that is due by `stamp`."""
    held: list[av.Packet] = []
    for packet in found:
        due = stamp_of(packet)
        if due is None or due > stamp:
            return chain(held, [packet], found)
        if packet.is_keyframe:
            held.clear()
        held.append(packet)
    return iter(held)
