"""A benchmark's clips, as its protocol wants them used."""

from collections.abc import Iterator
from dataclasses import dataclass

from motionbook.support.storage import digest
from motionbook.video.base import Derived, LazyVideo
from motionbook.video.picture import Picture


@dataclass(frozen=True)
class StoredFrames(Derived, LazyVideo):
    """Every stored frame of `source`, once, whatever its clock says, and none of its sound.

    A dance method neither retimes such a clip, nor refuses it for being short or still.
    """

    @property
    def fps(self) -> float:
        return 25.0

    @property
    def may_be_restored(self) -> bool:
        return False

    def working_rate(self, wanted: float) -> float:
        return self.fps

    def refuse(self, cause: str) -> None:
        """The benchmark wants an answer for every clip."""

    def pictures(self, start: float = 0.0) -> Iterator[tuple[float, Picture]]:
        numbered = enumerate(self.source.pictures())
        first = int(start * self.fps)
        return ((index / self.fps, picture) for index, (_, picture) in numbered if index >= first)

    def digest(self) -> str:
        return digest(self.source.digest(), "stored frames")


@dataclass(frozen=True)
class Muted(Derived, LazyVideo):
    """The pictures of `source`, and none of its sound."""

    @property
    def seconds(self) -> float:
        return self.source.seconds

    def pictures(self, start: float = 0.0) -> Iterator[tuple[float, Picture]]:
        return self.source.pictures(start)

    def digest(self) -> str:
        return digest(self.source.digest(), "muted")
