"""How long a user waits for a command, from its start to its end, on every core."""

import os
from collections.abc import Iterator
from pathlib import Path

import motionbook as mb
from motionbook.datasets.registry import load_dataset
from motionbook.speed.dance import generated_clip
from motionbook.speed.probe import Row, command_seconds, in_fresh_process, row
from motionbook.video.write import write_video

CORES = f"on {os.cpu_count()} cores"


def command_speed(folder: Path, clips: int = 600) -> Iterator[Row]:
    """``methods``; ``train`` on a tenth of the `clips` and on all; and ``predict`` on one."""
    yield row("motionbook methods", _again("methods"), "s")
    model = folder / "model.npz"
    options = "--method", "dancer", "--skip-unusable", "-o", str(model)
    for count in (clips // 10, clips):
        paths = short_clips(folder / str(count), count)
        seconds = _again("train", folder / str(count), *options)
        yield row(f"train dancer on {count} cached clips, {CORES}", seconds, "s")
        if count < clips:
            seconds = _again("predict", model, paths[0])
            yield row("predict with it, on one cached clip", seconds, "s")


def timeline_speed(folder: Path, minutes: float = 10) -> Iterator[Row]:
    """With ``rhythm``, whose features cost least and so leave least time for all the rest."""
    models = [folder / "first.npz", folder / "second.npz"]
    for model, stretch in zip(models, (1.9, 1.5)):
        mb.train("circle-dances", "rhythm", seed=100, settings={"stretch": stretch}).save(model)
    film, short, long = (  # each differs, or the cache would know it
        generated_clip(folder / f"film{k}.mp4", 144, round(60 * 25 * length), 1.0 + k).path
        for k, length in enumerate((minutes, minutes / 5, minutes))
    )
    first, second = (command_seconds("predict", model, film, "--timeline") for model in models)
    yield row(f"a timeline of {minutes:g} minutes with rhythm, {CORES}", first, "s")
    yield row("another of that film, with another model", second / first, "times")
    less, more = (in_fresh_process(_timeline, models[0], each)[1] for each in (short, long))
    yield row("a timeline's peak memory, at five times the length", more / less, "times")


def short_clips(folder: Path, count: int, frames: int = 40) -> list[Path]:
    """Cut generated dances into `count` clips as short as JHMDB's, in a folder for each class."""
    recordings = load_dataset("circle-dances", "quick", 100).recordings
    paths = [folder / recordings[k % len(recordings)].label / f"{k}.mp4" for k in range(count)]
    for first, recording in enumerate(recordings[:count]):
        (folder / recording.label).mkdir(parents=True, exist_ok=True)
        pictures, own = list(recording.video), paths[first :: len(recordings)]
        for start, path in zip(range(0, len(pictures), frames // 2), own):
            write_video(path, pictures[start : start + frames])
    return paths


def _again(*words: str | Path) -> float:
    """The seconds of a command's second run, when the first has filled the cache."""
    command_seconds(*words)
    return command_seconds(*words)


def _timeline(model: Path, film: Path) -> None:
    mb.load(model).predict(film, timeline=True, jobs=1)
