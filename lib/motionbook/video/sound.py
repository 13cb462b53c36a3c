"""Read a video's sound track, and give a video one."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import Protocol, cast, runtime_checkable

import av
import numpy as np

from motionbook.video.base import Excerpt, Span, Video
from motionbook.video.container import open_container, packets, seek
from motionbook.video.decode import first_stamp
from motionbook.video.read import VideoFile

#: Samples a second. All sound is brought to this rate and to one channel.
RATE = 16_000

_RUN_IN = 1.0  # seconds decoded before a range, for the decoder to settle
_SLACK = 0.05  # seconds by which sound may stray from its stamps


@runtime_checkable
class Filed(Protocol):
    """A video that can make a file of itself, as a generated one does."""

    def file(self) -> Path: ...

    def is_made(self) -> bool: ...


def sound_of(video: Video, seconds: float = 600.0) -> np.ndarray:
    """The samples (N,) of a video's first `seconds`, from -1 to 1, in time with its frames.

    Without a track N is 0. So it is if the track cannot be decoded, and ``video.remarks`` says so.
    """
    return _sound(video, 0.0, seconds)


def _sound(video: Video, start: float, end: float) -> np.ndarray:
    if isinstance(video, Excerpt):
        origin = video.start / video.fps
        last = np.inf if video.stop is None else video.stop / video.fps
        return _sound(video.source, origin + start, min(origin + end, last))
    if isinstance(video, Span):
        origin = video.origin
        return _sound(video.source, origin + start, origin + min(end, video.end - video.start))
    if isinstance(video, Filed):
        return _sound(VideoFile(video.file()), start, end)
    if isinstance(video, VideoFile):
        return _mix(_pieces(video, start), start, end)
    return np.zeros(0, np.float32)


def _mix(pieces: Iterable[tuple[float | None, np.ndarray]], start: float, end: float) -> np.ndarray:
    """Lay pieces of sound, each at its second, on silence that lasts from `start` to `end`."""
    length = max(round((end - start) * RATE), 0)
    laid, filled, position = [np.zeros(0, np.float32)], 0, None
    for second, samples in pieces:
        due = (position or 0) if second is None else round((second - start) * RATE)
        if position is None or abs(due - position) > _SLACK * RATE:
            position = due
        if position >= length:
            break
        silence = np.zeros(max(position - filled, 0), np.float32)
        fresh = samples[max(filled - position, 0) :]
        laid += [silence, fresh]
        filled += len(silence) + len(fresh)
        position += len(samples)
    return np.concatenate(laid)[:length]


def _pieces(video: VideoFile, start: float) -> Iterator[tuple[float | None, np.ndarray]]:
    """Yield samples at :data:`RATE` with their second, from a little before `start`."""
    video.troubles["sound"] = ""
    with open_container(video.path) as container:
        if not container.streams.audio:
            return
        origin = first_stamp(video.path)
        if start > _RUN_IN:
            seek(container, origin + start - _RUN_IN)
        frames = _decoded(video, container, origin + start - _RUN_IN)
        # A broadcast changes between stereo and surround, and a resampler takes one form only.
        for _, run in groupby(frames, lambda f: (f.format.name, f.layout.name, f.sample_rate)):
            resampler = av.AudioResampler("flt", "mono", RATE)
            for frame in run:
                for piece in resampler.resample(frame):
                    second = None if piece.time is None else piece.time - origin
                    yield second, piece.to_ndarray()[0]


def _decoded(
    video: VideoFile, container: av.container.InputContainer, stamp: float
) -> Iterator[av.AudioFrame]:
    """Decode the main sound track from `stamp` on, and remark on what cannot be decoded."""
    track = cast(av.AudioStream, container.streams.best("audio") or container.streams.audio[0])
    if track.codec_context is None:
        video.troubles["sound"] = "FFmpeg has no decoder for the sound's codec"
        return
    for packet in packets(container):
        early = packet.pts is not None and packet.pts * packet.time_base < stamp
        if packet.stream is not track or early:
            continue
        try:
            yield from track.decode(packet)
        except MemoryError:
            raise
        except av.FFmpegError:
            video.troubles["sound"] = "damaged sound could not be decoded, and was left out"


def add_sound(source: Path, samples: np.ndarray, target: Path) -> None:
    """Copy a video file's pictures, as they are, to an MP4 with these samples (N,) as AAC."""
    with av.open(source) as silent, av.open(target, "w", format="mp4") as container:
        pictures = container.add_stream_from_template(silent.streams.video[0])
        track = container.add_stream("aac", RATE, {"aac_coder": "fast"}, layout="mono")
        for packet in silent.demux(video=0):
            if packet.dts is not None:
                packet.stream = pictures
                container.mux(packet)
        frame = av.AudioFrame.from_ndarray(samples[None].astype(np.float32), "fltp", "mono")
        frame.sample_rate, frame.pts = RATE, 0
        container.mux(track.encode(frame) + track.encode())
