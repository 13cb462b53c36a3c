"""Train a model, and learn from held-out folds how good it is and what a stranger looks like."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

import numpy as np

from motionbook.benchmark.cache import Features, extract_all
from motionbook.benchmark.evaluate import refuse_copies, remark_on
from motionbook.benchmark.protocols import Fold, dealt_folds
from motionbook.benchmark.statistics import Rate, above_chance
from motionbook.datasets.recording import Dataset, Recording
from motionbook.errors import InputError
from motionbook.methods.method import Method
from motionbook.models.model import Model
from motionbook.models.recogniser import Recogniser
from motionbook.models.rejection import Calibration, Threshold
from motionbook.models.serialisation import check_savable
from motionbook.models.timeline import MiddleWindow, has_timeline, piece_seconds
from motionbook.support.parallel import one_thread, run_all

T = TypeVar("T")
FOLDS = 5
WALKS_FITTED = 1_000  # in all of a gait model's folds together, which bounds their number
WINDOWS = 29  # recordings that lend a window to the timeline's threshold

log = logging.getLogger(__name__)


def train_on(
    dataset: Dataset,
    method: Method,
    profile: str,
    jobs: int | None = None,
    skip_unusable: bool = False,
) -> Recogniser:
    """Fit a method to the recordings that no given split holds out, and calibrate it."""
    check_savable(method.estimator)
    recordings = _training_side(dataset)
    features = extract_all([r.video for r in recordings], method.stages, jobs, method.name)
    for recording, each in zip(recordings, features):
        if message := each.cause or remark_on(method, each):
            log.warning("%s: %s", recording.name, message)
    usable = [r for r, each in zip(recordings, features) if not each.cause]
    _check_usable(recordings, usable, skip_unusable)
    features = [each for each in features if not each.cause]
    with one_thread():
        arrays, labels = [each.load() for each in features], [r.label for r in usable]
        model = Recogniser.fit(method.name, profile, method, arrays, labels)
    calibration = calibrate(model, usable, features, jobs)
    _tell(calibration)
    return replace(model, calibration=calibration)


def _training_side(dataset: Dataset) -> list[Recording]:
    recordings = [r for r in dataset.recordings if r.split in ("", "train")]
    held_out = Counter(r.split for r in dataset.recordings if r.split not in ("", "train"))
    for split, count in held_out.items():
        log.info("Leaving out %d recordings whose split is %s.", count, split)
    classes = sorted({recording.label for recording in recordings})
    if len(classes) < 2:
        raise InputError(f"training needs at least two classes, and {dataset.name} has {classes}")
    refuse_copies(dataset.recordings, "given-split" if held_out else "")
    return recordings


def _check_usable(every: list[Recording], usable: list[Recording], skip_unusable: bool) -> None:
    if len(usable) < len(every) and not skip_unusable:
        raise InputError(
            f"no model was written: {len(every) - len(usable)} of {len(every)} "
            "recordings cannot be used. Mend or remove them, or pass --skip-unusable. "
            "The work on the others is cached."
        )
    if lost := {r.label for r in every} - {r.label for r in usable}:
        raise InputError(f"class {min(lost)!r} has no usable recording")


def calibrate(
    model: Model,
    recordings: Sequence[Recording],
    features: Sequence[Features],
    jobs: int | None = None,
    timeline: bool = True,
) -> Calibration:
    """Hold each recording out, with its group, and see how it looks to a model of the others."""
    labels, folds = [r.label for r in recordings], _held_out_folds(recordings, model.is_gait)
    tested = [index for fold in folds for index in fold.test]
    piece, windows = 0.0, {}
    if timeline and has_timeline(model.method):
        piece = piece_seconds(model.method, [r.video for r in _spread(recordings)])
        lenders = _spread(tested) if Threshold.can_fit(len(tested)) else []
        stage = MiddleWindow(model.method.stages, piece)
        made = extract_all([recordings[i].video for i in lenders], [stage], jobs, "windows")
        windows = {i: each for i, each in zip(lenders, made) if not each.cause}
    unfitted = replace(model, method=model.method.with_settings())
    tasks = [(unfitted, fold, features, windows, labels) for fold in folds]
    seen = [each for fold in run_all(_held_out, tasks, jobs, "held-out folds") for each in fold]
    whole, window = ([each for each in seen if each.is_window == kind] for kind in (False, True))
    return Calibration(
        correct=sum(each.right for each in whole),
        total=len(whole),
        chance=max(Counter(labels[i] for i in tested).values(), default=0) / max(len(tested), 1),
        whole=Threshold.fit(np.array([each.cues for each in whole])),
        window=Threshold.fit(np.array([each.cues for each in window])),
        piece=piece,
    )


def _spread(items: Sequence[T]) -> list[T]:
    """Up to :data:`WINDOWS` items, from all along the sequence."""
    count = min(len(items), WINDOWS)
    return [items[k * len(items) // count] for k in range(count)]


def _held_out_folds(recordings: Sequence[Recording], singly: bool) -> list[Fold]:
    """Folds that test only recordings whose class is still taught, beside at least one other.

    The less a fold holds out, the more its model is like the final one. Walks can go nearly
    `singly`, since centroids are quick to fit and do not mind uneven classes; a dance method's
    folds take one group of every class. Copies of a video are one group, whatever their names.
    """
    first_of = {r.video.digest(): r.group for r in reversed(recordings)}
    grouped = [replace(r, group=first_of[r.video.digest()]) for r in recordings]
    folds = []
    if singly:  # as one class, so that the groups go round all the folds
        grouped = [replace(r, label="", session="") for r in grouped]
    count = max(WALKS_FITTED // len(grouped), FOLDS) if singly else FOLDS
    for fold in dealt_folds(grouped, count):
        taught = {recordings[i].label for i in fold.train}
        test = tuple(i for i in fold.test if recordings[i].label in taught)
        if test and len(taught) > 1:
            folds.append(Fold(fold.train, test))
    return folds


class _HeldOut(NamedTuple):
    is_window: bool
    right: bool
    cues: np.ndarray


def _held_out(
    model: Model, fold: Fold, whole: list[Features], windows: dict[int, Features], labels: list[str]
) -> list[_HeldOut]:
    """How a fold's test recordings, and then their windows, look to a model of the others."""
    tested = [(i, False, whole[i]) for i in fold.test]
    tested += [(i, True, windows[i]) for i in fold.test if i in windows]
    taught = [whole[i].load() for i in fold.train], [labels[i] for i in fold.train]
    try:
        fitted = Model.fit(model.name, model.profile, model.method, *taught)
        scores, cues = fitted.judge([features.load() for *_, features in tested])
    except InputError:  # as when five neighbours are wanted of four, which the whole set has
        return []
    answers = [fitted.classes[best] for best in scores.argmax(axis=1)]
    return [
        _HeldOut(is_window, answer == labels[index], row)
        for (index, is_window, _), answer, row in zip(tested, answers, cues)
    ]


def _tell(calibration: Calibration) -> None:
    if calibration.total:
        rate = Rate(calibration.correct, calibration.total, calibration.total)
        chance = f"{calibration.chance:.0%}"
        log.info("On held-out folds it names %s rightly, where guessing gets %s.", rate, chance)
        if above_chance(rate.value, rate.total, calibration.chance) > 0.05:
            log.warning(
                "That is near chance, or too few to tell from it. Add recordings, or see which "
                "method suits them with `motionbook methods`."
            )
    if calibration.whole is None:
        log.warning(
            "There is too little data to set a threshold, so this model will give a stranger a "
            "name. It could hold out %d recordings, and needs 9 whose class has other groups.",
            calibration.total,
        )
