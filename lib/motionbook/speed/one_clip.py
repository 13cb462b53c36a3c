"""What one clip costs a user: reading it at the working size, and ``extract`` on it."""

import time
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import cast

import av
import cv2
import numpy as np

from motionbook.datasets.registry import load_dataset
from motionbook.densetrack import write_trajectories
from motionbook.errors import InputError, UnusableRecording
from motionbook.methods.frames import WORKING_SIDE
from motionbook.speed.dance import generated_clip, yardstick
from motionbook.speed.probe import Row, cpu_seconds, row
from motionbook.support.parallel import one_thread
from motionbook.video.base import Excerpt, Video
from motionbook.video.conform import conform
from motionbook.video.read import VideoFile
from motionbook.video.write import write_video


def one_clip_speed(folder: Path) -> Iterator[Row]:
    """The rows of :func:`reading_speed` and :func:`extract_speed`."""
    yield from reading_speed("1080p at 60 frames a second", _phone_clip(folder / "phone.mp4"))
    name, source = _busy_scene(folder)
    small = (cv2.resize(frame, (320, 240), interpolation=cv2.INTER_AREA) for frame in source)
    clip = write_avi(folder / "clip.avi", small, "mjpeg", "yuvj420p")
    yield from extract_speed(f"{name} as Motion JPEG", clip, folder / "rows.npy")


def reading_speed(name: str, clip: VideoFile) -> Iterator[Row]:
    """Reading at the working size beside bare decoding. They take turns."""
    turns = [[cpu_seconds(read, clip) for read in (_decode, _conform)] for _ in range(3)]
    bare, ours = np.median(turns, axis=0)
    yield row(f"decoding, {name}", 1000 * bare / (clip.seconds * clip.fps), "ms a frame")
    yield row(f"reading at the working size, {name}", ours / bare, "times decoding")


def extract_speed(name: str, clip: VideoFile, output: Path) -> Iterator[Row]:
    """``extract`` beside the yardstick; and how many cores it keeps busy, and to what gain."""
    write_trajectories(Excerpt(clip, 0, 40), output)  # load the compiled code
    turns = [
        (cpu_seconds(yardstick, clip), cpu_seconds(write_trajectories, clip, output))
        for _ in range(2)
    ]
    unit, alone = np.mean(turns, axis=0)
    with one_thread(opencv=False):
        cpu, clock = time.process_time(), time.perf_counter()
        for _ in turns:
            write_trajectories(clip, output)
        cpu, clock = time.process_time() - cpu, time.perf_counter() - clock
    yield row(f"yardstick, {name}", 1000 * unit / (clip.seconds * clip.fps), "ms a frame")
    yield row(f"extract on one core, {name}", alone / unit, "yardsticks")
    yield row(f"extract on all cores, {name}: load", cpu / clock, "cores")
    yield row(
        f"extract on all cores, {name}: speed", alone * len(turns) / clock, "times one core's"
    )


def write_avi(path: Path, frames: Iterable[np.ndarray], codec: str, pixels: str) -> VideoFile:
    """Encode (H, W, 3) RGB frames, 25 a second, at the codec's finest usual quality."""
    with av.open(path, "w") as container:
        options = {"qmin": "2", "qmax": "2"}
        stream = cast(av.VideoStream, container.add_stream(codec, 25, options))
        stream.codec_context.pix_fmt = pixels
        for index, frame in enumerate(frames):
            if index == 0:
                stream.codec_context.height, stream.codec_context.width = frame.shape[:2]
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, format="rgb24")))
    if not path.exists():
        raise UnusableRecording("it has no such frames")
    return VideoFile(path)


def _decode(clip: VideoFile) -> None:
    with av.open(clip.path) as container:
        deque(container.decode(video=0), maxlen=0)


def _conform(clip: VideoFile) -> None:
    deque(conform(clip, WORKING_SIDE["quick"]).grey(), maxlen=0)


def _phone_clip(path: Path) -> VideoFile:
    """Four seconds of a generated dance, enlarged, and compressed about as a phone does."""
    scene = load_dataset("circle-dances", "quick", 100).recordings[0].truth
    frames = replace(scene, height=240, seconds=240 / scene.fps, camera_motion=1.0).frames()
    large = (cv2.resize(frame, (1920, 1080)) for frame in frames)
    write_video(path, large, 60, crf=23, preset="superfast")
    return VideoFile(path)


def _busy_scene(folder: Path) -> tuple[str, Video]:
    """The bus station's frames 901 to 1200 or, where it has not been fetched, a generated dance."""
    try:
        (station,) = load_dataset("cdnet-bus-station", "quick", 0).recordings
    except InputError:
        return "generated dance", generated_clip(folder / "dance.mp4", 240, 300, 0.0)
    return "bus station", Excerpt(station.video, 900, 1200)
