"""How often a model names those that it knows, and how often it turns a stranger away."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from motionbook.benchmark.cache import extract_all
from motionbook.benchmark.protocols import dealt_folds
from motionbook.datasets.recording import Recording
from motionbook.methods.registry import make_method
from motionbook.models.recogniser import Recogniser
from motionbook.models.training import calibrate


def open_set_counts(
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
        model = replace(model, calibration=calibrate(method, taught, theirs))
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
