"""The walking clips of the KTH action set, cut into passes and labelled by person."""

import re
from pathlib import Path

from motionbook.datasets.recording import Recording
from motionbook.errors import InputError
from motionbook.support.storage import data_dir
from motionbook.video.base import Excerpt
from motionbook.video.read import VideoFile


def read_passes(text: str) -> dict[str, list[tuple[int, int]]]:
    """Each clip's passes in ``00sequences.txt``, as (start, stop) counted from 0."""
    return {
        clip: [(int(first) - 1, int(last)) for first, last in re.findall(r"(\d+)-(\d+)", spans)]
        for clip, spans in re.findall(r"^(person\w+)\s+frames(.*)", text, re.MULTILINE)
    }


def load(profile: str, seed: int, *, scenario: str = "d1") -> list[Recording]:
    """The passes of one scenario: d1 is side-on, d2 diagonal, d3 in other clothes, d4 indoors.

    A pass's group is its clip.
    """
    return passes_in(data_dir() / "kth-walking", scenario)


def passes_in(root: Path, scenario: str) -> list[Recording]:
    """The passes of the clips under `root` whose scenario matches a pattern, such as ``d[12]``."""
    index = next(root.rglob("00sequences.txt"), None)
    clips = sorted(root.rglob(f"person*_walking_{scenario}_uncomp.avi"))
    if index is None or not clips:
        raise InputError(f"{root} needs 00sequences.txt and walking clips of scenario {scenario}")
    passes = read_passes(index.read_text(encoding="latin-1"))
    recordings = []
    for path in clips:
        clip = path.stem.removesuffix("_uncomp")
        if clip not in passes:
            raise InputError(f"{index} does not list the passes of {clip}")
        for number, (start, stop) in enumerate(passes[clip], 1):
            name, video = f"{clip}-pass{number}", Excerpt(VideoFile(path), start, stop)
            recordings.append(Recording(name, video, label=clip.split("_")[0], group=clip))
    return recordings
