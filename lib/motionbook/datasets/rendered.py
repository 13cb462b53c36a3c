"""A generated scene as a video: rendered once, and then read like any other file."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np

from motionbook.support.fingerprint import dependencies, fingerprint
from motionbook.support.storage import cache_dir, digest, is_intact, sealed
from motionbook.video.base import LazyVideo
from motionbook.video.picture import Picture
from motionbook.video.read import VideoFile
from motionbook.video.write import write_video


class Scene(Protocol):
    """A frozen dataclass whose ``repr`` and code determine its frames."""

    @property
    def fps(self) -> float: ...

    def frames(self) -> Iterator[np.ndarray]: ...


@dataclass(frozen=True)
class Rendered(LazyVideo):
    """A scene, kept in the cache as H.264. Methods therefore meet real compression artefacts."""

    scene: Scene

    @property
    def fps(self) -> float:
        return self.scene.fps

    @property
    def seconds(self) -> float:
        return VideoFile(Rendered(self.scene).file()).seconds

    def pictures(self, start: float = 0.0) -> Iterator[tuple[float, Picture]]:
        return VideoFile(self.file()).pictures(start)

    def digest(self) -> str:
        return digest(self.scene, fingerprint(type(self.scene), Rendered))

    def file(self) -> Path:
        """The rendered video, made now if the cache lacks it."""
        path = self._path()
        if not is_intact(path):
            with sealed(path) as partial:
                write_video(partial, self.scene.frames(), self.fps)
        return path

    def is_made(self) -> bool:
        """Whether the cache has its file."""
        return self._path().exists()

    def _path(self) -> Path:
        return cache_dir() / "rendered" / f"{digest(self.digest(), dependencies())}.mp4"
