"""Loose real clips for the chapters to show. The set's three pictures are read by path."""

from motionbook.datasets.recording import Recording
from motionbook.support.storage import data_dir
from motionbook.video.read import VideoFile


def load(profile: str, seed: int) -> list[Recording]:
    """The clips, each named after its file."""
    paths = sorted((data_dir() / "samples").glob("[!.]*.avi"))
    return [Recording(path.stem, VideoFile(path), path.stem, path.stem) for path in paths]
