"""``bachata``: real video of one couple dancing eight figures, without its music."""

from motionbook.datasets.recording import Recording
from motionbook.datasets.takes import listed_takes
from motionbook.errors import InputError
from motionbook.support.storage import data_dir
from motionbook.video.base import Span, Video
from motionbook.video.prescribed import Muted
from motionbook.video.read import VideoFile

SMOKE_FIGURES, SMOKE_SECONDS = ("basic", "ladyturn", "spin"), 3.0


def load(profile: str, seed: int) -> list[Recording]:
    """The 91 clips, grouped by outfit. ``smoke`` has the start of nine of them."""
    figures = listed_takes("bachata")
    rows = [row for listed in figures.values() for row in listed]
    if profile == "smoke":
        one_of_each = {(row["label"], row["group"]): row for row in rows}
        rows = [row for row in one_of_each.values() if row["label"] in SMOKE_FIGURES]
    recordings = []
    for row in rows:
        path = data_dir() / "bachata" / row["path"]
        if not path.is_file():
            raise InputError(f"{path} is missing; run `motionbook data fetch bachata`")
        video: Video = VideoFile(path)
        if profile == "smoke":
            video = Span(video, 0.0, SMOKE_SECONDS)
        name = f"{row['label']}/{path.stem}"
        recordings.append(Recording(name, Muted(video), row["label"], row["group"], uneven=True))
    return recordings
