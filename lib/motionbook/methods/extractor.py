"""What an extractor is. Only ``__call__`` must be written; the rest lets it do more."""

import re
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, ClassVar, Generic, NamedTuple, Self, TypeVar

import numpy as np

from motionbook.methods.panels import Panel
from motionbook.support.settings import Part
from motionbook.video.base import Video

Source = TypeVar("Source", Video, np.ndarray)

#: Extractors in a row. The first takes a video, and each later one the array before it.
Stages = tuple["Extractor[Any]", ...]


class Framing(NamedTuple):
    """The frames that an extractor wants: their shorter side, their rate, and what is undone."""

    side: int
    fps: float
    bars: bool
    restore: bool


@dataclass(frozen=True)
class Extractor(Part, ABC, Generic[Source]):
    """One recording to an array, with nothing learnt. Its fields are its settings.

    The array is cached, so methods that begin alike share the work. To refuse a recording, raise
    ``UnusableRecording`` with the cause.
    """

    #: With more than 1, the array's first axis holds so many samples, such as two gait cycles.
    view_count: ClassVar[int] = 1
    #: Further packages whose versions decide the array.
    packages: ClassVar[tuple[str, ...]] = ()

    def __post_init__(self) -> None:
        for name, value in self.check().items():
            object.__setattr__(self, name, value)

    @abstractmethod
    def __call__(self, source: Source, /) -> np.ndarray:
        """The array of a video or, for a later stage, of the array before it."""

    @property
    def title(self) -> str:
        """Its name, which begins the full names of its settings."""
        return type(self).__name__.lower()

    def settings(self) -> dict[str, Any]:
        """Each setting's value, by name."""
        return {each.name: getattr(self, each.name) for each in fields(self)}

    def with_settings(self, changes: dict[str, Any]) -> Self:
        """A copy with some of its :meth:`settings` changed."""
        return replace(self, **changes)

    @property
    def parts(self) -> tuple[Stages, ...]:
        """Other extractors of the same video, whose cached arrays :meth:`join` builds on."""
        return ()

    def join(self, video: Video, *arrays: np.ndarray) -> np.ndarray:
        """The array, from those of the `parts`."""
        raise NotImplementedError

    def show(self, video: Video, *earlier: Any) -> Iterator[Panel]:
        """A picture of each step, given the `earlier` stages. It raises at one that refuses."""
        return iter(())

    def play(self, video: Video) -> Iterator[list[Panel]]:
        """Each frame's pictures, if what it sees moves."""
        return iter(())

    @property
    def framing(self) -> Framing | None:
        """The frames that it wants, if it can describe any stretch of a film, as timelines need."""
        return None

    @property
    def streams(self) -> tuple[Hashable, ...]:
        """Keys for the frames and flows that it reads. The library's extractors share those."""
        return ()

    def uncropped(self) -> Self:
        """A copy for frames whose bars are already cut."""
        return self

    @property
    def joins(self) -> bool:
        """Whether it has a :meth:`joined` of its own."""
        return type(self).joined is not Extractor.joined

    def joined(self, arrays: Sequence[np.ndarray], frames: int) -> np.ndarray:
        """The array of consecutive pieces of a film, which start `frames` frames apart."""
        raise NotImplementedError


def run_stages(stages: Stages, video: Video) -> np.ndarray:
    """A video's array after every stage, without the cache."""
    value: Any = video
    for stage in stages:
        value = stage(value)
    return np.asarray(value)


def leaves_of(stages: Stages) -> list["Extractor[Any]"]:
    """The stages, each replaced by those that it builds on if it has any."""
    inner = [[leaf for part in stage.parts for leaf in leaves_of(part)] for stage in stages]
    return [leaf for stage, leaves in zip(stages, inner) for leaf in leaves or [stage]]


def as_text(parts: object) -> str:
    """Parts and their settings, the same in every process."""
    return re.sub(r" at 0x[0-9a-fA-F]+", "", repr(parts))


def bundle(**arrays: np.ndarray) -> np.ndarray:
    """Arrays of any shapes as the named fields of one, which can be saved without pickle."""
    fields = [(name, array.dtype, array.shape) for name, array in arrays.items()]
    return np.array(tuple(arrays.values()), fields)
