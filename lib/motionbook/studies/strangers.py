"""How often a model names those that it knows, and how often it turns a stranger away."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from motionbook.benchmark.cache import extract_all
from motionbook.benchmark.protocols import dealt_folds
from motionbook.datasets.recording import Recording
from motionbook.datasets.registry import load_dataset
from motionbook.methods.registry import make_method
from motionbook.models.recogniser import Recogniser
from motionbook.models.training import calibrate

Rows = list[dict[str, Any]]
WALKERS, DANCERS = ("walker", "body-gei"), ("dancer", "rhythm", "dt-sum")


def walkers(profile: str, seed: int) -> Rows:
    """Half of the people of ``casia-a`` are enrolled with three walks, and tested on the fourth."""
    return [
        {"method": name, "view": view} | counts
        for view in (0, 45, 90)
        for walks in [load_dataset("casia-a", profile, seed, view=view).recordings]
        for name in WALKERS
        for counts in _open_set(name, profile, seed, walks, folds=4)
    ]


def dances(profile: str, seed: int) -> Rows:
    """Half of the circle dances are taught with two recordings, and tested on the third.

    The other dances are strangers, and so are walks by six people.
    """
    recordings = load_dataset("circle-dances", profile, seed).recordings
    walks = load_dataset("shadow-walks", profile, seed).recordings[:36:6]
    return [
        {"method": name} | counts
        for name in DANCERS
        for counts in _open_set(name, profile, seed, recordings, 3, walks)
    ]


def _open_set(
    name: str,
    profile: str,
    seed: int,
    recordings: Sequence[Recording],
    folds: int,
    outsiders: Sequence[Recording] = (),
) -> Iterator[dict[str, Any]]:
    """Counts for each fold of the enrolled classes, which the seed draws. A refusal is an error."""
    method, every = make_method(name, profile, seed), [*recordings, *outsiders]
    features = dict(
        zip([r.name for r in every], extract_all([r.video for r in every], method.stages))
    )
    classes = np.random.default_rng(seed).permutation(sorted({r.label for r in recordings}))
    enrolled = set(classes[len(classes) // 2 :])
    known = [r for r in recordings if r.label in enrolled]
    strangers = [r for r in recordings if r.label not in enrolled]
    for fold in dealt_folds(known, folds):
        taught = [known[i] for i in fold.train if not features[known[i].name].cause]
        theirs = [features[r.name] for r in taught]
        arrays, labels = [each.load() for each in theirs], [r.label for r in taught]
        model = Recogniser.fit(name, profile, method, arrays, labels)
        model = replace(model, calibration=calibrate(model, taught, theirs, timeline=False))
        tested = [known[i] for i in fold.test]
        answers = {
            r.name: model.answer(r.name, features[r.name])
            for r in [*tested, *strangers, *outsiders]
        }
        outcomes = {
            "known, passed": [answers[r.name].label is not None for r in tested],
            "known, named rightly": [answers[r.name].label == r.label for r in tested],
            "strangers, unknown": [answers[r.name].unknown for r in strangers],
            "walks, unknown": [answers[r.name].unknown for r in outsiders],
        }
        for outcome, each in outcomes.items():
            if each:
                yield {"outcome": outcome, "correct": sum(each), "total": len(each)}
