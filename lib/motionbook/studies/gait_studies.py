"""Two gait studies that no protocol covers: oracles that know the scene, and 100 people."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.metrics import roc_curve

from motionbook.benchmark.cache import extract_all
from motionbook.benchmark.protocols import make_folds
from motionbook.benchmark.scoring import score_fold
from motionbook.datasets.recording import Recording
from motionbook.datasets.registry import load_dataset
from motionbook.errors import UnusableRecording
from motionbook.gait.cycles import end_cycles
from motionbook.gait.energy import align, gait_energy_image
from motionbook.gait.normalise import face_right
from motionbook.methods.gait import ShadowEnergy
from motionbook.methods.method import Method
from motionbook.methods.registry import make_method
from motionbook.studies.gait_masks import Rows, silhouettes_of

#: What each oracle knows, and whether it still normalises the width.
ORACLES = {"ground": True, "ground and sun": True, "ground and sun, true width": False}

#: How the second session differs from the first, as conditions of ``shadow-walks``.
CHANGES: dict[str, dict[str, Any]] = {
    "other clothes": {},
    "2 hours later": {"hours": 2},
    "path turned 30°": {"turn": 30},
    "coat": {"coat": True},
    "bag": {"bag": True},
}
STUDIED = ("gei-tilt", "gei-deskew", "body-gei")

#: The numbers of people enrolled, and the frame's height, which is low to keep the study cheap.
GALLERIES = {"smoke": ((3,), 180), "quick": ((12, 25, 50, 100), 240), "paper": ((12, 50, 100), 720)}


def oracle_view(truth: Any, sun: bool) -> np.ndarray:
    """The true homography from a shadow's pixels to centimetres, with the head on top.

    Without the `sun` it gives the ground from straight above, where the shadow still leans.
    """
    if sun:
        return np.diag([100.0, -100.0, 1.0]) @ truth.upright
    return np.diag([100.0, 100.0, 1.0]) @ np.linalg.inv(truth.ground)


def _oracle_images(recording: Recording, profile: str) -> dict[str, np.ndarray]:
    """A walk's two GEIs by each oracle, from the same shadows that ``gei-deskew`` finds."""
    try:
        walk = silhouettes_of(recording.video, profile)
        shadows, levelled = ShadowEnergy(split="any").shadows(walk)
        cycles = end_cycles(shadows, levelled)
    except UnusableRecording:
        return {}
    images = {}
    for name, width in ORACLES.items():
        view = face_right(shadows, oracle_view(recording.truth, "sun" in name))
        images[name] = np.array([gait_energy_image(align(c, view, width)) for c in cycles])
    return images


def oracles(profile: str, seed: int) -> Rows:
    """Recognition when the homography comes from the generator: a yardstick, and not a method."""
    data, method = load_dataset("shadow-walks", profile, seed), make_method("gei-deskew", profile)
    images = [_oracle_images(recording, profile) for recording in data.recordings]
    names, labels = [r.name for r in data.recordings], [r.label for r in data.recordings]
    rows = []
    for oracle in ORACLES:
        features = [each.get(oracle) for each in images]
        for protocol in data.protocols:
            right = [
                decision.rank == 1
                for fold in make_folds(data.recordings, protocol)
                for decision in score_fold(method, fold, features, names, labels)[0]
            ]
            counts = {"correct": sum(right), "total": len(right), "walks": len(names)}
            rows.append({"oracle": oracle, "protocol": protocol} | counts)
    return rows


def equal_error_rate(genuine: np.ndarray, scores: np.ndarray) -> float:
    """The error rate at the threshold where false accepts and false rejects are equally common.

    Each score is one claim of identity, higher if it is more credible; `genuine` marks true ones.
    """
    false_accepts, true_accepts, _ = roc_curve(genuine.ravel(), scores.ravel())
    return float(np.interp(0, false_accepts - (1 - true_accepts), false_accepts))


def enrol_and_probe(
    method: Method, gallery: Sequence[Recording], probes: Sequence[Recording]
) -> dict:
    """Enrol the gallery's walks, and score every view of each probe against every person.

    A refused probe names nobody, and all its claims get the lowest score. So do claims to be a
    person whose gallery walks were all refused.
    """
    known, unknown = (extract_all([r.video for r in s], method.stages) for s in (gallery, probes))
    enrolled = [(x, r.label) for r, f in zip(gallery, known) if not f.cause for x in f.load()]
    model = clone(method.estimator).fit(*zip(*enrolled))
    people = np.unique([recording.label for recording in gallery])
    scores = np.full((len(probes), method.views, len(people)), lowest := -1e30)
    for row, features in zip(scores, unknown):
        if not features.cause:
            row[:, np.isin(people, model.classes_)] = model.decision_function(features.load())
    genuine = np.broadcast_to([[people == r.label] for r in probes], scores.shape)
    best = scores.max(axis=-1).ravel()
    return {
        "correct": int(np.sum((scores[genuine] == best) & (best > lowest))),
        "total": len(best),
        "refused": sum(bool(features.cause) for features in unknown),
        "eer": round(equal_error_rate(genuine, scores), 4),
    }


def larger_study(profile: str, seed: int) -> Rows:
    """Rank-1 and equal error rate: two walks of a first session enrol, one of a second tests."""
    sizes, height = GALLERIES[profile]

    def session(number: str, **conditions: Any) -> list[Recording]:
        data = load_dataset("shadow-walks", profile, seed, height=height, **conditions)
        return [recording for recording in data.recordings if recording.session == number]

    plain, *others = CHANGES
    cases = [(size, plain) for size in sizes] + [(sizes[-1], change) for change in others]
    return [
        {"people": people, "change": change, "method": name}
        | enrol_and_probe(
            make_method(name, profile),
            session("1", people=people, walks=2),
            session("2", people=people, walks=1, **CHANGES[change]),
        )
        for people, change in cases
        for name in STUDIED
    ]
