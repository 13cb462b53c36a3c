"""How well a timeline labels films that are joined from recordings which it has not seen."""

import tempfile
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np

from motionbook.datasets.recording import Recording
from motionbook.datasets.registry import load_dataset
from motionbook.methods.registry import make_method
from motionbook.models.timeline import Segment
from motionbook.models.training import train_on
from motionbook.video.write import write_video

METHODS = ("rhythm", "dancer")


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


def timelines(profile: str, seed: int) -> list[dict[str, Any]]:
    """Train on two recordings of each circle dance, and label a film of the third ones."""
    data = load_dataset("circle-dances", profile, seed)
    unseen = data.recordings[2::3]
    taught = replace(data, recordings=[r for r in data.recordings if r not in unseen])
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        truth = join_film(film := Path(folder, "film.mp4"), unseen, seed)
        for name in METHODS:
            model = train_on(taught, make_method(name, profile, seed), profile)
            found = model.predict(film, timeline=True).segments
            unknown = sum(end - start for start, end, label in found if label is None)
            rows.append(
                {"method": name, "seconds": truth[-1].end, "segments": len(found)}
                | {"right": round(seconds_right(found, truth), 2), "unknown": round(unknown, 2)}
                | {"true segments": len(truth)}
            )
    return rows
