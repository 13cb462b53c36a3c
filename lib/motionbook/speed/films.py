"""What a timeline costs beside the features of the same film, and how its memory grows."""

from collections.abc import Iterator
from pathlib import Path

from motionbook.datasets.registry import load_dataset
from motionbook.methods.registry import make_method
from motionbook.models.recogniser import Recogniser
from motionbook.models.timeline import timeline
from motionbook.models.training import train_on
from motionbook.speed.dance import generated_clip
from motionbook.speed.probe import Row, cpu_seconds, fresh_process, peak_megabytes, row
from motionbook.video.base import Span
from motionbook.video.read import VideoFile

MINUTES = (2, 10)


def timeline_speed(folder: Path) -> Iterator[Row]:
    """With ``rhythm``, whose features cost least and so leave least time for all the rest."""
    data = load_dataset("circle-dances", "quick")
    model = train_on(data, make_method("rhythm", "quick"), "quick")
    peaks = []
    for minutes in MINUTES:
        film = generated_clip(folder / "film.mp4", 144, 60 * 25 * minutes, 1.0)
        with fresh_process() as process:
            seconds, megabytes = process.submit(_timed, model, film).result()
        peaks.append(megabytes)
    features = cpu_seconds(model.method.extract, film)
    yield row(f"rhythm's features of a film of {minutes} minutes", features, "CPU s")
    yield row("its timeline, against 39 training recordings", seconds / features, "times")
    yield row(
        f"its timeline's peak memory, beside {MINUTES[0]} minutes'", peaks[1] / peaks[0], "times"
    )


def _timed(model: Recogniser, film: VideoFile) -> tuple[float, float]:
    timeline(model, Span(film, 0, 10), 1)  # load the compiled code
    return cpu_seconds(timeline, model, film, 1), peak_megabytes()
