"""A video file before it is decoded: its main stream, its length, and its packets in time."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, cast

import av
from av.container import InputContainer
from av.format import Flags

from motionbook.errors import UnusableRecording

MAX_SIDE = 8192  # pixels: 8K video fits
MAX_SECONDS = 4 * 3600

_LONGEST_STEP = 10.0  # seconds: FFmpeg's player takes a longer one in a broadcast for a new clock

# PyAV 18 fails on tags that are not UTF-8 unless it is told not to. Later ones lack the option.
_TAGS: dict[str, Any] = {"metadata_errors": "ignore"} if av.__version__.startswith("18.") else {}


@contextmanager
def open_container(path: Path) -> Iterator[InputContainer]:
    """Open a file that holds video within our limits, and put FFmpeg's errors into plain words."""
    try:
        if path.stat().st_size == 0:
            raise UnusableRecording("the file is empty")
        with av.open(path, "r", container_options={"protocol_whitelist": "file"}, **_TAGS) as file:
            # FFmpeg will gladly draw a text file as video.
            if not file.streams.video or file.format.name == "tty":
                raise UnusableRecording("the file holds no video")
            codec = main_stream(file).codec_context
            if codec is None:
                raise UnusableRecording("FFmpeg has no decoder for this video's codec")
            check_limits(codec.width, codec.height, declared_seconds(file))
            yield file
    except OSError as error:
        raise UnusableRecording(str(error.strerror).lower()) from error
    except MemoryError:
        raise
    except av.FFmpegError as error:
        raise UnusableRecording("the file is damaged, cut off or not a video") from error


def check_limits(width: int, height: int, seconds: float) -> None:
    """Refuse a video that is too large or too long to work on."""
    if max(width, height) > MAX_SIDE:
        raise UnusableRecording(f"{width}x{height} is over the limit of {MAX_SIDE} pixels a side")
    if seconds > MAX_SECONDS:
        raise UnusableRecording(
            f"{seconds / 3600:.1f} hours is over the limit of {MAX_SECONDS // 3600}; cut it up"
        )


def main_stream(container: InputContainer) -> av.VideoStream:
    """The video stream that a player would choose."""
    return cast(av.VideoStream, container.streams.best("video") or container.streams.video[0])


def frame_rate(container: InputContainer) -> float:
    """Frames a second. A file with no index may give its clock's ticks as its average rate."""
    stream = main_stream(container)
    rates = (stream.average_rate, stream.guessed_rate)
    return float(next((rate for rate in rates if rate and rate <= 1000), 25))


def declared_end(container: InputContainer) -> float:
    """The stamp, in seconds, at which the header says that the file ends; 0 if it does not say."""
    stream = main_stream(container)
    if _has(container, Flags.no_timestamps) or _has(container, Flags.ts_discont):
        return 0.0  # there is no header, and FFmpeg guesses
    if container.format.name == "avi" and stream.time_base:
        # A writer that could not go back to fill in the count leaves an impossible one.
        possible = stream.frames < (container.size or 0)
        return float(stream.frames * stream.time_base) if possible else 0.0
    start, duration = (container.start_time or 0), (container.duration or 0)
    # Some formats count their duration from 0, and others from their start.
    return (start + duration if 0 < duration <= start else duration) / av.time_base


def declared_seconds(container: InputContainer) -> float:
    """How long the header says that the video is; 0 if it does not say."""
    stream, end = main_stream(container), declared_end(container)
    if not end or not stream.time_base:
        return 0.0
    rest = end - float((stream.start_time or 0) * stream.time_base)
    own = float((stream.duration or 0) * stream.time_base)
    return own if 0 < own < end else max(rest, 0.0)


def measured_seconds(container: InputContainer) -> float:
    """How long the video is, by its packets. None of them is decoded."""
    stream, period = main_stream(container), 1 / frame_rate(container)
    stamps = [stamp_of(packet) for packet in packets(container) if packet.stream is stream]
    known = [stamp for stamp in stamps if stamp is not None]
    if not stamps or len(known) < len(stamps):
        return len(stamps) * period
    return max(known) - min(known) + period


def stamp_of(packet: av.Packet) -> float | None:
    """The second on the file's clock at which a packet is due, if it says."""
    ticks = packet.dts if packet.pts is None else packet.pts
    return None if ticks is None else float(ticks * packet.time_base)


def seek(container: InputContainer, stamp: float) -> None:
    """Go to the key frame before `stamp`. A file with no steady clock stays where it is."""
    stream = main_stream(container)
    if declared_end(container) and stream.time_base:
        container.seek(int(stamp / stream.time_base), stream=stream)


def packets(container: InputContainer) -> Iterator[av.Packet]:
    """Every stream's packets. Where recordings were joined, their stamps are made to run on."""
    found = (packet for packet in container.demux() if packet.size)
    return _on_one_clock(found) if _has(container, Flags.ts_discont) else found


def _on_one_clock(found: Iterator[av.Packet]) -> Iterator[av.Packet]:
    """Shift each stream where its clock jumps: as far as the last one to jump, if that fits."""
    shifts: dict[int, int] = {}
    due: dict[int, int] = {}
    latest = 0.0
    for packet in found:
        stream = packet.stream
        if packet.dts is not None and stream is not None and stream.type in ("video", "audio"):
            index, tick = stream.index, float(packet.time_base)
            seamless = due.get(index, packet.dts) - packet.dts
            shift = shifts.get(index, 0)
            if not -0.5 < (shift - seamless) * tick < _LONGEST_STEP:
                shift = round(latest / tick) if abs(latest - seamless * tick) < 0.5 else seamless
                shifts[index], latest = shift, shift * tick
            packet.dts += shift
            if packet.pts is not None:
                packet.pts += shift
            due[index] = packet.dts + (packet.duration or 0)
        yield packet


def _has(container: InputContainer, flag: Flags) -> bool:
    flags: Any = container.format.flags  # a number, which some versions' stubs deny
    return bool(flags & flag.value)
