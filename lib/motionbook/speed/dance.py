"""The cost of the dance methods' steps, and how it grows."""

import os
import subprocess
from collections.abc import Iterator
from dataclasses import replace
from itertools import cycle, islice, pairwise, product
from pathlib import Path

import cv2
import numpy as np

import motionbook as mb
from motionbook.dance.martin import martin_distances
from motionbook.dance.systems import identify
from motionbook.dance.trajectories import dense_trajectories
from motionbook.datasets.registry import load_dataset
from motionbook.densetrack import write_trajectories
from motionbook.errors import InputError
from motionbook.speed.probe import (
    Row,
    cpu_seconds,
    fresh_process,
    in_fresh_process,
    peak_megabytes,
    row,
)
from motionbook.support.parallel import environment
from motionbook.video.base import Excerpt, Video
from motionbook.video.read import VideoFile
from motionbook.video.write import write_video


def generated_clip(path: Path, height: int, frames: int, camera_motion: float) -> VideoFile:
    """Write a circle dance. It plays forwards and backwards, for as many frames as are wanted."""
    scene = load_dataset("circle-dances", "quick", 100).recordings[0].truth
    scene = replace(scene, height=height, seconds=4.0, camera_motion=camera_motion)
    pictures = list(scene.frames())
    write_video(path, islice(cycle(pictures + pictures[-2:0:-1]), frames))
    return VideoFile(path)


def yardstick(video: Video) -> None:
    """The unit of cost: decode a clip, and run OpenCV's Farnebäck flow on each pair of frames."""
    for before, after in pairwise(video.grey()):
        cv2.calcOpticalFlowFarneback(before, after, None, 0.5, 3, 15, 3, 5, 1.2, 0)


def count_trajectories(video: Video) -> int:
    """Decode a clip, and find and describe its trajectories."""
    return sum(map(len, dense_trajectories(video.grey())))


def trajectory_speed(name: str, clip: VideoFile, reference: str = "") -> Iterator[Row]:
    """Our trajectories beside the yardstick. They take turns, so a busy machine slows both."""
    frames = sum(1 for _ in clip)
    count_trajectories(Excerpt(clip, 0, 40))  # load the compiled code
    turns = [[cpu_seconds(f, clip) for f in (yardstick, count_trajectories)] for _ in range(2)]
    unit, ours = np.mean(turns, axis=0)
    yield row(f"yardstick, {name}", 1000 * unit / frames, "ms a frame")
    yield row(f"dense trajectories, {name}", ours / unit, "yardsticks")
    if reference:
        yield row(
            f"DenseTrack, {name}", _program_seconds(reference, clip.path) / unit, "yardsticks"
        )


def _program_seconds(program: str, clip: Path) -> float:
    before = os.times()
    done = subprocess.run([program, clip], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    if done.returncode:
        raise InputError(f"{program} ended with status {done.returncode}")
    after = os.times()
    return (after.children_user + after.children_system) - (
        before.children_user + before.children_system
    )


def generated_speed(folder: Path, reference: str = "") -> Iterator[Row]:
    """:func:`trajectory_speed` on generated dances at the working size, and at 320x240."""
    cameras = {"still camera": 0.0, "panning camera": 2.0}
    for height, (name, camera_motion) in product((144, 240), cameras.items()):
        clip = generated_clip(folder / f"{name}.mp4", height, 150, camera_motion)
        yield from trajectory_speed(f"{name} at {4 * height // 3}x{height}", clip, reference)


def extract_memory(folder: Path) -> Iterator[Row]:
    """The peak memory of ``motionbook extract`` on a pan at 640x480, at two lengths."""
    for frames in (50, 200):
        clip = generated_clip(folder / "large.mp4", 480, frames, 2.0)
        _, megabytes = in_fresh_process(write_trajectories, clip, folder / "rows.npy")
        yield row(f"extract, {frames} frames of a pan at 640x480: peak memory", megabytes, "MB")


def extraction_scaling(folder: Path, method: str = "dt-sum") -> Iterator[Row]:
    """What ten times the recordings, and ten times the length, cost in feature extraction."""
    base = _extraction_cost(folder / "base", method, 2, 100)
    for name, size in (("recordings", (20, 100)), ("length", (2, 1000))):
        seconds, megabytes = np.divide(_extraction_cost(folder / name, method, *size), base)
        yield row(f"{method} features, ten times the {name}: CPU", seconds, "times")
        yield row(f"{method} features, ten times the {name}: peak memory", megabytes, "times")


def _extraction_cost(folder: Path, method: str, clips: int, frames: int) -> tuple[float, float]:
    folder.mkdir()
    source = generated_clip(folder / "source.mp4", 144, frames, 1.0)
    for k in range(clips):  # each differs a little, or the cache would know it
        path = folder / "clips" / f"class {k % 2}" / f"{k}.mp4"
        path.parent.mkdir(parents=True, exist_ok=True)
        write_video(path, (np.roll(frame, k, axis=1) for frame in source))
    with fresh_process() as process:
        return process.submit(_extract_uncached, folder, method).result()


def _extract_uncached(folder: Path, method: str) -> tuple[float, float]:
    def extract(cache: str) -> None:
        with environment(MOTIONBOOK_CACHE=str(folder / cache)):
            mb.features(folder / "clips", method, jobs=1)

    extract("first cache")  # load the compiled code
    return cpu_seconds(extract, "second cache"), peak_megabytes()


def martin_speed() -> Iterator[Row]:
    """Martin distances between 3,000 systems of order 3, with the cuboids of two profiles."""
    rng = np.random.default_rng(0)
    for side in (16, 60):
        systems = np.array([identify(rng.normal(size=(8, side**2))) for _ in range(3000)], "f4")
        martin_distances(systems[:2])  # load the compiled code
        seconds = cpu_seconds(martin_distances, systems)
        yield row(f"Martin distances, 3,000 systems of {side}x{side} pixels", seconds, "CPU s")
