"""Films joined from recordings, so that their true timeline is known, and a timeline's score."""

from collections.abc import Sequence
from itertools import chain, islice
from pathlib import Path

import numpy as np

from motionbook.datasets.recording import Recording
from motionbook.models.timeline import Segment
from motionbook.video.write import write_video


def join_film(path: Path, recordings: Sequence[Recording], seed: int) -> list[Segment]:
    """Write recordings end to end in a random order, and return the film's true timeline.

    Each loses up to a third of its length, so that no change of dance need fall between pieces.
    """
    rng = np.random.default_rng(seed)
    order = [recordings[index] for index in rng.permutation(len(recordings))]
    lengths = [round(25 * each.video.seconds * rng.uniform(2 / 3, 1)) for each in order]
    write_video(path, chain.from_iterable(map(islice, (each.video for each in order), lengths)))
    edges = (np.cumsum([0, *lengths]) / 25).tolist()
    return [Segment(start, end, each.label) for start, end, each in zip(edges, edges[1:], order)]


def seconds_right(found: Sequence[Segment], truth: Sequence[Segment]) -> float:
    """For how long two timelines give the same label."""
    return sum(
        max(min(ours.end, true.end) - max(ours.start, true.start), 0)
        for ours in found
        for true in truth
        if ours.label == true.label
    )
