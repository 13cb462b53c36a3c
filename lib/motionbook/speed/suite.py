"""Run the parts of the speed benchmark, and keep their record."""

import re
import shlex
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from pathlib import Path

import cv2
import numpy as np

from motionbook.benchmark.measurements import SPEED, Measurement
from motionbook.benchmark.records import add_to_records, provenance
from motionbook.errors import InputError, UnusableRecording
from motionbook.speed import dance
from motionbook.speed.book import book_speed
from motionbook.speed.commands import command_speed, timeline_speed
from motionbook.speed.gait import gait_speed
from motionbook.speed.one_clip import one_clip_speed, write_avi
from motionbook.speed.probe import Row
from motionbook.support.parallel import environment
from motionbook.video.base import Excerpt
from motionbook.video.read import VideoFile, open_video


def measure_speed(only: str = "", reference: str = "") -> Iterator[Row]:
    """The rows of every part on generated clips, or those of the part called `only`."""
    parts: dict[str, Callable[[Path], Iterable[Row]]] = {
        "trajectories": lambda folder: dance.generated_speed(folder, reference),
        "clip": one_clip_speed,
        "memory": dance.extract_memory,
        "scaling": dance.extraction_scaling,
        "martin": lambda _: dance.martin_speed(),
        "gait": lambda _: gait_speed(),
        "commands": command_speed,
        "timeline": timeline_speed,
        "book": book_speed,
    }
    if only and only not in parts:
        raise InputError(f"no part is called {only!r}; choose from {', '.join(parts)}")
    for name in [only] if only else parts:
        # An empty cache, so that an earlier run flatters no part, and none fills the user's.
        with (
            tempfile.TemporaryDirectory() as folder,
            environment(MOTIONBOOK_CACHE=f"{folder}/cache", MOTIONBOOK_PROFILE="quick"),
        ):
            yield from (row | {"part": name} for row in parts[name](Path(folder)))


def measure_clip(
    path: Path, frames: str = "", size: str = "", reference: str = ""
) -> Iterator[Row]:
    """Time trajectories on a clip: on `frames` FIRST-LAST, counted from 1, at `size` WxH."""
    first, last = _two_numbers(frames, "901-1200") if frames else (1, None)
    pictures: Iterable[np.ndarray] = Excerpt(open_video(path), first - 1, last)
    if size:
        shape = _two_numbers(size, "320x240")
        pictures = (
            cv2.resize(picture, shape, interpolation=cv2.INTER_AREA) for picture in pictures
        )
    name = " ".join(filter(None, ["given clip", frames, size and f"at {size}"]))
    try:
        with tempfile.TemporaryDirectory() as folder:
            changed = frames or size or path.is_dir()
            clip = _write_avi(Path(folder) / "clip.avi", pictures) if changed else VideoFile(path)
            rows = list(dance.trajectory_speed(name, clip, reference))
    except UnusableRecording as error:
        raise InputError(f"{path}: {error}") from None
    yield from (row | {"part": "trajectories"} for row in rows)


def _two_numbers(text: str, example: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"\s*([1-9]\d*)\s*[-xX]\s*([1-9]\d*)\s*", text)):
        raise InputError(f"write {text!r} in the form {example}")
    return int(match[1]), int(match[2])


def _write_avi(path: Path, pictures: Iterable[np.ndarray]) -> VideoFile:
    """Lossless and quick to decode, so that decoding flatters neither side."""
    return write_avi(path, pictures, "huffyuv", "rgb24")


def record_speed(rows: list[Row], given_clip: bool = False) -> None:
    """Put each part's rows into ``data/results``, as a measurement like any other."""
    words = [Path(word).name if Path(word).parent.parts else word for word in sys.argv[1:]]
    made, code = provenance(shlex.join(["motionbook", *words])), SPEED.fingerprint("quick")
    for part, its_rows in groupby(rows, lambda row: "given-clip" if given_clip else row["part"]):
        add_to_records(
            [Measurement(f"speed-{part}", "quick", 0, list(its_rows), code, made).record()]
        )
