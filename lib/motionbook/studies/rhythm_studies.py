"""Measurements of ``rhythm`` and ``rhythm-audio`` that one configuration cannot express."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from motionbook.benchmark.cache import extract_all
from motionbook.benchmark.protocols import three_fold
from motionbook.benchmark.scoring import score_fold
from motionbook.datasets.recording import Recording
from motionbook.datasets.registry import load_dataset
from motionbook.methods.method import Method
from motionbook.methods.registry import make_method

Signals = Sequence[np.ndarray | None]

TEMPOS: dict[str, dict[str, float]] = {
    "as in training": {},
    "1.5 times as fast": {"speed": 1.5},
    "rising to 1.5 times": {"acceleration": 0.5},
}


def changed_tempo(profile: str, seed: int) -> list[dict[str, Any]]:
    """Train at the usual tempo, and test the held-out recordings when they are danced faster."""
    method = make_method("rhythm", profile)
    recordings, usual = _dances(method, profile, seed)
    rows = []
    for tempo, conditions in TEMPOS.items():
        _, changed = _dances(method, profile, seed, **conditions)
        for stretch in (1.0, 1.4, method.settings()["stretch"]):
            count = _count(method.with_settings(stretch=stretch), recordings, usual, changed)
            rows.append({"tempo": tempo, "stretch": stretch} | count)
    return rows


def shared_meter(profile: str, seed: int) -> list[dict[str, Any]]:
    """A control: among dances that share a meter, sound alone must score at chance."""
    method = make_method("rhythm-audio", profile, use="sound")
    groups = defaultdict(list)
    for recording, signals in zip(*_dances(method, profile, seed)):
        groups[recording.truth.dance.meter].append((recording, signals))
    rows = []
    for meter, group in groups.items():
        recordings, heard = zip(*group)
        if (dances := len({recording.label for recording in recordings})) > 1:
            count = _count(method, recordings, heard, heard)
            rows.append({"meter": "+".join(map(str, meter)), "dances": dances} | count)
    return rows


def short_clips(profile: str, seed: int) -> list[dict[str, Any]]:
    """Train on whole recordings, and test on their first seconds: by motion, sound and both."""
    method = make_method("rhythm-audio", profile)
    recordings, whole = _dances(method, profile, seed)
    rows = []
    for seconds in (2, 4, 8):
        starts = [None if signals is None else signals[: 25 * seconds] for signals in whole]
        for use in ("motion", "sound", "both"):
            count = _count(method.with_settings(use=use), recordings, whole, starts)
            rows.append({"seconds": seconds, "use": use} | count)
    return rows


def _dances(
    method: Method, profile: str, seed: int, **conditions: float
) -> tuple[list[Recording], Signals]:
    recordings = load_dataset("circle-dances", profile, seed, **conditions).recordings
    features = extract_all([recording.video for recording in recordings], method.stages)
    return recordings, [None if each.cause else each.load() for each in features]


def _count(
    method: Method, recordings: Sequence[Recording], train: Signals, test: Signals
) -> dict[str, int]:
    """Three folds, in which a recording trains with one set of signals and tests with another."""
    names, labels = [r.name for r in recordings] * 2, [r.label for r in recordings] * 2
    decisions = []
    for fold in three_fold(recordings):
        moved = replace(fold, test=tuple(index + len(recordings) for index in fold.test))
        decisions += score_fold(method, moved, [*train, *test], names, labels)[0]
    return {"correct": sum(decision.rank == 1 for decision in decisions), "total": len(decisions)}
