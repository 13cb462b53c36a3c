"""What the gait pipeline costs in time and memory."""

import tempfile
from itertools import cycle, islice
from pathlib import Path
from statistics import fmean

import cv2

from motionbook.datasets.registry import load_dataset
from motionbook.gait.cycles import end_cycles
from motionbook.gait.silhouette import unpack
from motionbook.methods.gait import ShadowEnergy, gei_tilt
from motionbook.speed.probe import Row, cpu_seconds, in_fresh_process, row
from motionbook.video.read import VideoFile
from motionbook.video.write import write_video


def _extract(path: Path) -> None:
    gei_tilt("quick").extract(VideoFile(path))


def gait_speed() -> list[Row]:
    """Each normalisation's cost, the rate from H.264 to GEIs, and the memory for a long clip."""
    recordings = load_dataset("shadow-walks", "quick", people=3, walks=1).recordings
    costs: dict[str, list[float]] = {"tilt": [], "deskew": [], "homography": []}
    frame_count, seconds = 0, 0.0
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "walk.mp4"
        for recording in recordings:
            frames = list(recording.video)
            write_video(path, frames)
            frame_count += len(frames)
            seconds += cpu_seconds(_extract, path)
            walk = unpack(gei_tilt("quick").stages[0](recording.video))
            shadows, levelled = ShadowEnergy().shadows(walk)
            cycles = end_cycles(shadows, levelled)
            for name, each in costs.items():
                views = ShadowEnergy(normalisation=name).views
                each.append(cpu_seconds(views, shadows, cycles, levelled))
        to_and_fro = islice(cycle(frames + frames[::-1]), 60 * 25)
        write_video(
            path, (cv2.resize(f, (1920, 1080)) for f in to_and_fro), crf=28, preset="ultrafast"
        )
        _, megabytes = in_fresh_process(_extract, path)
    return [
        *(row(f"normalising a walk: {name}", fmean(each), "CPU s") for name, each in costs.items()),
        row("video to GEI at 640x360", frame_count / seconds, "frames per CPU s"),
        row("peak memory, GEI of a one-minute 1080p clip", megabytes, "MB"),
    ]
