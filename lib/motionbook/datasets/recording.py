"""A labelled recording, and a set of them."""

from dataclasses import dataclass
from typing import Any

from motionbook.video.base import Video


@dataclass(frozen=True)
class Recording:
    """One video and what is known about it. Methods are given the video alone.

    Attributes
    ----------
    name
        Unique within its set, and usable as a relative path.
    label
        The class to recognise.
    group
        Recordings that share a group stay on one side of every split.
    session
        For gait: which of a person's sessions this walk belongs to.
    truth
        Masks or geometry, for scoring and figures only.
    split
        ``train``, ``validation`` or ``test``, where the set prescribes one.
    splits
        Where a benchmark has several official splits, the recording's side in each.
    choreography
        The piece that is danced, where several dancers dance the same one.
    uneven
        The set's classes fall unevenly among its groups. A fold with none of this class to train
        on then counts the recording as an error, where otherwise the protocol is refused.
    """

    name: str
    video: Video
    label: str
    group: str
    session: str = ""
    truth: Any = None
    split: str = ""
    splits: tuple[str, ...] = ()
    choreography: str = ""
    uneven: bool = False


@dataclass(frozen=True)
class Dataset:
    """Recordings, with the kind of footage that they are and their protocols, the default first."""

    name: str
    kind: str
    protocols: tuple[str, ...]
    recordings: list[Recording]
    caveat: str = ""
