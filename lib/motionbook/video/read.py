"""Read video files and folders of frames."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import av
import cv2
import numpy as np

from motionbook.errors import UnusableRecording
from motionbook.fingerprint import fingerprint
from motionbook.storage import digest, file_digest
from motionbook.video.base import Video

IMAGE_SUFFIXES = {".bmp", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp"}
MAX_SIDE = 8192  # pixels: 8K video fits
MAX_SECONDS = 4 * 3600

#: The comment in the videos that we draw over a recording. They are never data.
OVERLAY = "motionbook overlay"


def open_video(path: str | Path) -> Video:
    """A video file, or a folder of frames. Nothing is read until it is iterated."""
    path = Path(path).absolute()
    return FrameFolder(path) if path.is_dir() else VideoFile(path)


def is_overlay(path: Path) -> bool:
    """Whether a file was written with ``made_by=OVERLAY``."""
    try:
        with open_container(path) as container:
            return container.metadata.get("comment") == OVERLAY
    except UnusableRecording:
        return False


def natural_order(path: Path) -> list[int | str]:
    """A sort key under which frame 10 comes after frame 9."""
    pieces = re.split(r"(\d+)", path.as_posix().casefold())
    return [int(piece) if index % 2 else piece for index, piece in enumerate(pieces)]


def images_in(folder: Path) -> list[Path]:
    """A folder's numbered images in natural order, hidden ones aside."""
    images = (p for p in folder.iterdir() if p.suffix.lower() in IMAGE_SUFFIXES)
    return sorted((p for p in images if re.match(r"(?!\.).*\d", p.stem)), key=natural_order)


def read_image(path: Path) -> np.ndarray:
    """An image file as (H, W, 3) RGB."""
    data = np.fromfile(path, np.uint8)
    image = cv2.imdecode(data, cv2.IMREAD_COLOR_RGB) if data.size else None
    if image is None:
        raise UnusableRecording(f"{path.name} is damaged or is not an image")
    return image


def _check_limits(width: int, height: int, seconds: float) -> None:
    if max(width, height) > MAX_SIDE:
        raise UnusableRecording(f"{width}x{height} is over the limit of {MAX_SIDE} pixels a side")
    if seconds > MAX_SECONDS:
        raise UnusableRecording(
            f"{seconds / 3600:.1f} hours is over the limit of {MAX_SECONDS // 3600}; cut it up"
        )


@dataclass(frozen=True)
class FrameFolder(Video):
    """A folder of numbered images, taken to be 25 a second."""

    path: Path

    def __iter__(self) -> Iterator[np.ndarray]:
        files = images_in(self.path)
        if not files:
            raise UnusableRecording("the folder holds no numbered images")
        shape = read_image(files[0]).shape
        _check_limits(shape[1], shape[0], len(files) / self.fps)
        for file in files:
            frame = read_image(file)
            if frame.shape != shape:
                raise UnusableRecording(f"{file.name} differs in size from {files[0].name}")
            yield frame

    def digest(self) -> str:
        return digest(fingerprint(FrameFolder), *map(file_digest, images_in(self.path)))


@dataclass(frozen=True)
class VideoFile(Video):
    """Any video that FFmpeg decodes, as a player shows it: upright, with square pixels."""

    path: Path

    @property
    def fps(self) -> float:
        with open_container(self.path) as container:
            stream = container.streams.video[0]
            return float(stream.average_rate or stream.guessed_rate or super().fps)

    def __iter__(self) -> Iterator[np.ndarray]:
        return (frame for _, frame in self.timed())

    def timed(self) -> Iterator[tuple[float, np.ndarray]]:
        period = 1 / self.fps
        with open_container(self.path) as container:
            stream = container.streams.video[0]
            _check_limits(stream.width, stream.height, _declared_seconds(container))
            width = round(stream.width * (stream.sample_aspect_ratio or 1))
            height, clock, previous = stream.height, 0.0, None
            # AVI stamps frames in the order they are stored, which is not the order shown.
            reordered = container.format.name == "avi" and stream.codec_context.has_b_frames
            for frame in _decode_whole(container):
                stamp = None if reordered else frame.time
                if previous is not None and stamp is not None and stamp > previous:
                    clock += stamp - previous - period
                previous = stamp
                pixels = frame.to_ndarray(format="rgb24", width=width, height=height)
                yield clock, np.ascontiguousarray(np.rot90(pixels, round(frame.rotation / 90)))
                clock += period

    def digest(self) -> str:
        with open_container(self.path) as container:  # refuse before hashing a huge file
            stream = container.streams.video[0]
            _check_limits(stream.width, stream.height, _declared_seconds(container))
        return digest(fingerprint(VideoFile), file_digest(self.path))


@contextmanager
def open_container(path: Path) -> Iterator[av.container.InputContainer]:
    """Open a file that holds video, and put FFmpeg's errors into plain words."""
    try:
        if path.stat().st_size == 0:
            raise UnusableRecording("the file is empty")
        with av.open(
            path, container_options={"protocol_whitelist": "file"}, metadata_errors="ignore"
        ) as container:
            # FFmpeg will gladly draw a text file as video.
            if not container.streams.video or container.format.name == "tty":
                raise UnusableRecording("the file holds no video")
            if container.streams.video[0].codec_context is None:
                raise UnusableRecording("FFmpeg has no decoder for this video's codec")
            yield container
    except OSError as error:
        raise UnusableRecording(str(error.strerror).lower()) from error
    except av.FFmpegError as error:
        raise UnusableRecording("the file is damaged, cut off or not a video") from error


def _declared_seconds(container: av.container.InputContainer) -> float:
    """How long the file's header says that it is: 0 for a bare stream, where FFmpeg guesses."""
    stream = container.streams.video[0]
    if container.format.flags & av.format.Flags.no_timestamps.value:  # type: ignore[operator]
        return 0.0
    if container.format.name == "avi" and stream.time_base:
        return float(stream.frames * stream.time_base)
    return (container.duration or 0) / av.time_base


def _decode_whole(container: av.container.InputContainer) -> Iterator[av.VideoFrame]:
    """Decode the first video stream, and refuse a file that ends before its header says."""
    video, end, count = container.streams.video[0], 0.0, 0
    for packet in container.demux():
        stamp = packet.dts if packet.pts is None else packet.pts
        if stamp is not None and packet.time_base:
            end = max(end, float((stamp + (packet.duration or 0)) * packet.time_base))
        if packet.stream is not video:
            continue
        for frame in video.decode(packet):
            if packet.is_corrupt or frame.is_corrupt:
                raise UnusableRecording(f"the file is damaged or cut off at frame {count}")
            count += 1
            yield frame
    declared = _declared_seconds(container)
    if end < declared - 0.25:
        raise UnusableRecording(f"the file is cut off at {end:.1f} s of {declared:.1f} s")
    if count == 0:
        raise UnusableRecording("the file holds no frames")
