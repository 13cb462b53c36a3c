"""The bus station of CDnet 2014: real video, with bodies and shadows marked in every frame."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from motionbook.datasets.recording import Recording
from motionbook.errors import InputError
from motionbook.support.storage import data_dir
from motionbook.video.read import FrameFolder

BACKGROUND, SHADOW, BODY = 0, 50, 255  # other grey levels mark pixels that are not scored


@dataclass(frozen=True)
class Truth:
    """The folder of label images, and the frames that are scored, counted from 0."""

    folder: Path
    scored: range

    def labels(self) -> Iterator[np.ndarray]:
        """An (H, W) image of CDnet's grey levels for every frame."""
        return FrameFolder(self.folder).grey()


def load(profile: str, seed: int) -> list[Recording]:
    """The one recording. Its folder is the set's own, or a ``busStation`` anywhere inside that."""
    root = data_dir() / "cdnet-bus-station"
    complete = [
        folder
        for folder in [root, *sorted(root.rglob("busStation"))]
        if all((folder / name).exists() for name in ("input", "groundtruth", "temporalROI.txt"))
    ]
    if not complete:
        raise InputError(f"{root} needs busStation's input/, groundtruth/ and temporalROI.txt")
    folder = complete[0]
    first, last = map(int, (folder / "temporalROI.txt").read_text().split())
    truth = Truth(folder / "groundtruth", range(first - 1, last))
    name = "bus-station"
    return [Recording(name, FrameFolder(folder / "input"), label=name, group=name, truth=truth)]
