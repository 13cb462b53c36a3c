"""Four actions of the Weizmann set, each clip stored as one strip of square frames."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from motionbook.datasets.recording import Recording
from motionbook.errors import InputError
from motionbook.support.fingerprint import fingerprint
from motionbook.support.storage import PROJECT, data_dir, digest, file_digest
from motionbook.video.base import Video
from motionbook.video.read import read_image


@dataclass(frozen=True)
class FilmStrip(Video):
    """An image that holds square frames side by side."""

    path: Path

    def __iter__(self) -> Iterator[np.ndarray]:
        strip = read_image(self.path)
        return map(np.ascontiguousarray, np.hsplit(strip, strip.shape[1] // strip.shape[0]))

    def digest(self) -> str:
        return digest(fingerprint(FilmStrip), file_digest(self.path))


def load(profile: str, seed: int) -> list[Recording]:
    """The 36 clips, grouped by person."""
    manifest = (PROJECT / "data/manifests/weizmann4.csv").read_text("utf-8")
    recordings = []
    for row in csv.DictReader(manifest.splitlines()):
        path, label, person = data_dir() / "weizmann4" / row["path"], row["label"], row["group"]
        if not path.is_file():
            raise InputError(f"{path} is missing; run `motionbook data fetch weizmann4`")
        recordings.append(Recording(f"{label}/{person}", FilmStrip(path), label, person))
    return recordings
