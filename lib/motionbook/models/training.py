"""Train a model, and learn from held-out folds how good it is and what a stranger looks like."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

import numpy as np

from motionbook.benchmark.cache import Features, extract_all
from motionbook.benchmark.protocols import Fold, dealt_folds, refuse_copies
from motionbook.benchmark.statistics import Rate, above_chance
from motionbook.datasets.recording import Dataset, Recording
from motionbook.errors import InputError
from motionbook.methods.catalogue import CONTROLS, is_named
from motionbook.methods.classifier import gives_distances
from motionbook.methods.kernels import Matches, keeping_matches
from motionbook.methods.method import Method
from motionbook.methods.registry import make_method
from motionbook.models.pieces import MiddleWindow, piece_seconds
from motionbook.models.recogniser import Recogniser
from motionbook.models.rejection import Calibration, Threshold, cues
from motionbook.models.serialisation import check_savable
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
    if not is_named(method.name):
        check_savable(method.estimator)
    recordings = _training_side(dataset)
    features = extract_all([r.video for r in recordings], method.stages, jobs, method.name)
    for recording, each in zip(recordings, features):
        if message := each.cause or each.remark:
            log.warning("%s: %s", recording.name, message)
    usable = [r for r, each in zip(recordings, features) if not each.cause]
    _check_usable(recordings, usable, skip_unusable)
    features = [each for each in features if not each.cause]
    usable = [replace(r, group=group) for r, group in zip(usable, _groups(usable))]
    with one_thread(), keeping_matches({}) as matches:
        arrays, labels = [each.load() for each in features], [r.label for r in usable]
        groups = [r.group for r in usable]
        model = Recogniser.fit(method.name, profile, method, arrays, labels, groups)
    folds = _held_out_folds(usable, gives_distances(method.estimator))
    calibration, answers = _calibrated(method, usable, features, folds, matches, jobs)
    if answers:
        _tell_rate(answers, usable, _control(method, profile, usable, folds, jobs))
    if calibration.whole is None:
        log.warning(
            "There is too little data to set a threshold, so this model will give a stranger a "
            "name. It could hold out %d recordings, and needs 9 whose class has other groups.",
            calibration.total,
        )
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


class _HeldOut(NamedTuple):
    """How a recording, or its middle window, looked to a model of the others."""

    recording: int
    is_window: bool
    right: bool
    cues: np.ndarray


def calibrate(
    method: Method, recordings: Sequence[Recording], features: Sequence[Features]
) -> Calibration:
    """An unfitted method's threshold for whole recordings. Each is held out, with its group."""
    folds = _held_out_folds(recordings, gives_distances(method.estimator))
    return _calibrated(method, recordings, features, folds, {}, None, timeline=False)[0]


def _calibrated(
    method: Method,
    recordings: Sequence[Recording],
    features: Sequence[Features],
    folds: list[Fold],
    matches: Matches,
    jobs: int | None,
    timeline: bool = True,
) -> tuple[Calibration, list[_HeldOut]]:
    """The thresholds, and how each whole recording fared."""
    tested = [index for fold in folds for index in fold.test]
    piece, windows = 0.0, {}
    if timeline and method.stages[0].framing:
        piece = piece_seconds(method.stages, [r.video for r in _spread(recordings)])
        lenders = _spread(tested) if Threshold.can_fit(len(tested)) else []
        stage = MiddleWindow(method.stages, piece)
        made = extract_all([recordings[i].video for i in lenders], [stage], jobs, "windows")
        windows = dict(zip(lenders, made))
    seen = _held_out(method, recordings, features, windows, folds, matches, jobs)
    whole, window = ([each for each in seen if each.is_window == kind] for kind in (False, True))
    largest = max(Counter(recordings[i].label for i in tested).values(), default=0)
    calibration = Calibration(
        correct=sum(each.right for each in whole),
        total=len(whole),
        chance=largest / max(len(tested), 1),
        whole=Threshold.fit(np.array([each.cues for each in whole])),
        window=Threshold.fit(np.array([each.cues for each in window])),
        piece=piece,
        distances=gives_distances(method.estimator),
    )
    return calibration, whole


def _spread(items: Sequence[T]) -> list[T]:
    """Up to :data:`WINDOWS` items, from all along the sequence."""
    count = min(len(items), WINDOWS)
    return [items[k * len(items) // count] for k in range(count)]


def _groups(recordings: Sequence[Recording]) -> list[str]:
    """Each recording's group. Copies of a video are one group, whatever their names."""
    first_of: dict[str, str] = {}
    return [first_of.setdefault(r.video.digest(), r.group) for r in recordings]


def _held_out_folds(recordings: Sequence[Recording], singly: bool) -> list[Fold]:
    """Folds that test only recordings whose class is still taught, beside at least one other.

    The less a fold holds out, the more its model is like the final one. Walks can go nearly
    `singly`, since centroids are quick to fit and do not mind uneven classes; a dance method's
    folds take one group of every class.
    """
    grouped = list(recordings)
    if singly:  # as one class, so that the groups go round all the folds
        grouped = [replace(r, label="", session="") for r in grouped]
    count = max(WALKS_FITTED // len(grouped), FOLDS) if singly else FOLDS
    folds = []
    for fold in dealt_folds(grouped, count):
        taught = {recordings[i].label for i in fold.train}
        test = tuple(i for i in fold.test if recordings[i].label in taught)
        if test and len(taught) > 1:
            folds.append(Fold(fold.train, test))
    return folds


def _held_out(
    method: Method,
    recordings: Sequence[Recording],
    whole: Sequence[Features],
    windows: dict[int, Features],
    folds: list[Fold],
    matches: Matches,
    jobs: int | None,
) -> list[_HeldOut]:
    labels, groups = [r.label for r in recordings], [r.group for r in recordings]
    tasks = [(method, fold, whole, windows, labels, groups, matches) for fold in folds]
    return [each for fold in run_all(_one_fold, tasks, jobs, "held-out folds") for each in fold]


def _one_fold(
    method: Method,
    fold: Fold,
    whole: Sequence[Features],
    windows: dict[int, Features],
    labels: list[str],
    groups: list[str],
    matches: Matches,
) -> list[_HeldOut]:
    """A fold's test recordings and their windows, of those that the method could use."""
    tested = [(i, False, whole[i]) for i in fold.test]
    tested += [(i, True, windows[i]) for i in fold.test if i in windows]
    tested = [each for each in tested if not each[2].cause]
    arrays = [each.array_or_none() for each in [*whole, *(features for *_, features in tested)]]
    train = [i for i in fold.train if not whole[i].cause]
    if not (train and tested):
        return []
    test = range(len(whole), len(arrays))
    try:
        with keeping_matches(matches):
            fitted, scores = method.hold_out(arrays, labels, groups, train, test)
    except InputError:  # as when five neighbours are wanted of four, which the whole set has
        return []
    answers = [fitted.classes[best] for best in scores.classes.mean(axis=1).argmax(axis=1)]
    rows = cues(scores, gives_distances(method.estimator))
    return [
        _HeldOut(index, is_window, answer == labels[index], row)
        for (index, is_window, _), answer, row in zip(tested, answers, rows)
    ]


def _control(
    method: Method,
    profile: str,
    recordings: Sequence[Recording],
    folds: list[Fold],
    jobs: int | None,
) -> tuple[str, set[int]] | None:
    """The control that suits a method, and the recordings that it names rightly on these folds."""
    name = CONTROLS["dance" if method.stages[0].framing else "gait"]
    if name == method.name:
        return None
    control = make_method(name, profile)
    features = extract_all([r.video for r in recordings], control.stages, jobs, name)
    answers = _held_out(control, recordings, features, {}, folds, {}, jobs)
    return name, {each.recording for each in answers if each.right}


def _tell_rate(
    answers: list[_HeldOut], recordings: Sequence[Recording], control: tuple[str, set[int]] | None
) -> None:
    """Say the held-out rate, beside what guessing and the control get."""
    tested = [recordings[each.recording] for each in answers]
    groups = [recording.group for recording in tested]
    rate = Rate.of([each.right for each in answers], groups, len(tested))
    [(largest, count)] = Counter(recording.label for recording in tested).most_common(1)
    share = count / len(tested)
    log.info("On held-out folds it names %s rightly.", rate)
    log.info("Always naming the largest class gets %s.", f"{share:.0%}")
    if control:
        name, right = control
        its = Rate.of([each.recording in right for each in answers], groups, len(tested))
        log.info("The control %s, which sees no motion, gets %s.", name, its)
        if its.correct >= rate.correct and its.value > share:
            log.warning(
                "The control does as well, so the place or the pose may give the class away."
            )
    if above_chance(rate.value, rate.recordings, share) > 0.05:
        cause = "Add recordings, or see which method suits them with `motionbook methods`."
        if share > 0.7:
            cause = f"The classes are very uneven: {count} of {len(tested)} are {largest!r}."
        log.warning("That is near chance, or too few to tell from it. %s", cause)
