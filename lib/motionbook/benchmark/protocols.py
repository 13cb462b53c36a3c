"""Protocols: which recordings train and which test. Folds rotate, so that each is tested."""

import ast
import copy
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

from sklearn import model_selection

from motionbook.datasets.recording import Recording
from motionbook.errors import InputError, UnusableRecording
from motionbook.methods.splits import deal, grouped_splits


@dataclass(frozen=True)
class Fold:
    """Indices of the recordings on each side, and which of their views take part (None: all)."""

    train: tuple[int, ...]
    test: tuple[int, ...]
    train_view: int | None = None
    test_view: int | None = None


def _hold_out(keys: Sequence[object]) -> list[Fold]:
    """One fold for each distinct key, testing the recordings that have it."""
    return [
        Fold(
            tuple(i for i, key in enumerate(keys) if key != held),
            tuple(i for i, key in enumerate(keys) if key == held),
        )
        for held in dict.fromkeys(keys)
    ]


def _fold_of_sides(sides: Sequence[str]) -> Fold:
    """Train on those marked ``train`` and test those marked ``test``. Others take no part."""
    return Fold(
        tuple(i for i, side in enumerate(sides) if side == "train"),
        tuple(i for i, side in enumerate(sides) if side == "test"),
    )


def dealt_folds(recordings: Sequence[Recording], count: int) -> list[Fold]:
    """Deal the groups of each class, and of each session within it, round `count` folds.

    Where no group has two classes, the k-th group of each class goes to fold k.
    """
    return _hold_out(deal([((r.label, r.session), r.group) for r in recordings], count))


def three_fold(recordings: Sequence[Recording]) -> list[Fold]:
    """:func:`dealt_folds`, three of them."""
    return dealt_folds(recordings, 3)


def new_choreography(recordings: Sequence[Recording]) -> list[Fold]:
    """Halve each fold of ``three-fold`` by choreography, and train on none that is tested."""
    pieces = [recording.choreography for recording in recordings]
    if not all(pieces):
        raise InputError("new-choreography needs a set that names each recording's choreography")
    half_of = deal([(r.label, r.choreography) for r in recordings], 2)
    folds = []
    for fold, half in product(three_fold(recordings), range(2)):
        test = tuple(i for i in fold.test if half_of[i] == half)
        tested = {pieces[i] for i in test}
        if test:
            folds.append(Fold(tuple(i for i in fold.train if pieces[i] not in tested), test))
    return folds


def leave_one_out(recordings: Sequence[Recording]) -> list[Fold]:
    """Hold out each group in turn: a person, a walk or a pass."""
    return _hold_out([recording.group for recording in recordings])


def cross_view(recordings: Sequence[Recording]) -> list[Fold]:
    """The folds of ``mixed``, training on first cycles and testing on last ones (Table II)."""
    return [replace(fold, train_view=0, test_view=-1) for fold in three_fold(recordings)]


def cross_session(recordings: Sequence[Recording]) -> list[Fold]:
    """Hold out each session in turn."""
    if len({recording.session for recording in recordings}) < 2:
        raise InputError("cross-session needs recordings from at least two sessions")
    return _hold_out([recording.session for recording in recordings])


def given_split(recordings: Sequence[Recording]) -> list[Fold]:
    """The one split that the set prescribes."""
    unassigned = [recording.name for recording in recordings if not recording.split]
    if unassigned:
        raise InputError(f"{unassigned[0]} has no split; give it train or test in labels.csv")
    fold = _fold_of_sides([recording.split for recording in recordings])
    if not fold.test:
        raise InputError("no recording's split is test")
    return [fold]


def official(recordings: Sequence[Recording]) -> list[Fold]:
    """A benchmark's own splits, pooled. A recording may be tested in several, or in none."""
    if not all(recording.splits for recording in recordings):
        raise InputError("these recordings have no official splits; try the protocol three-fold")
    return [_fold_of_sides(sides) for sides in zip(*(r.splits for r in recordings))]


PROTOCOLS: dict[str, Callable[[Sequence[Recording]], list[Fold]]] = {
    "three-fold": three_fold,
    "leave-one-out": leave_one_out,
    "given-split": given_split,
    "official": official,
    "new-choreography": new_choreography,
    "mixed": three_fold,
    "cross-view": cross_view,
    "cross-session": cross_session,
}


def splitter_of(protocol: Any, seed: int | None) -> Any:
    """The scikit-learn splitter that a protocol is, or is written as: ``GroupKFold(3)``. Else None.

    One that draws at random, and has no seed of its own, gets `seed`.
    """
    if isinstance(protocol, str):
        if not re.fullmatch(r"\w+\(.*\)", protocol):
            return None
        protocol = _written_splitter(protocol)
    if isinstance(protocol, type) or not hasattr(protocol, "get_n_splits"):
        raise InputError(
            f"a protocol is a name, or a splitter such as GroupKFold(3), not {protocol!r}"
        )
    splitter = copy.copy(protocol)
    if getattr(splitter, "shuffle", True) and getattr(splitter, "random_state", 0) is None:
        splitter.random_state = seed
    return splitter


def _written_splitter(text: str) -> Any:
    try:
        call: Any = ast.parse(text, mode="eval").body
        kind = getattr(model_selection, call.func.id)
        keywords = {each.arg: ast.literal_eval(each.value) for each in call.keywords}
        if hasattr(kind, "get_n_splits"):
            return kind(*map(ast.literal_eval, call.args), **keywords)
    except (AttributeError, SyntaxError, TypeError, ValueError) as error:
        raise InputError(f"{text} is no splitter of scikit-learn's: {error}") from error
    raise InputError(f"{text} is no splitter of scikit-learn's")


def split_by(splitter: Any, recordings: Sequence[Recording]) -> list[Fold]:
    """A scikit-learn splitter's folds. One that would part a group splits the groups instead."""
    splits = grouped_splits(splitter, [r.label for r in recordings], [r.group for r in recordings])
    return [Fold(tuple(train), tuple(test)) for train, test in splits]


def make_folds(recordings: Sequence[Recording], protocol: Any) -> list[Fold]:
    """A protocol's folds, refused if a group leaks or a tested class has nothing to learn from.

    Parameters
    ----------
    recordings : sequence of Recording
        The whole set. No video is read.
    protocol : str or splitter
        A key of ``PROTOCOLS``, such as ``three-fold``, or any of scikit-learn's splitters.

    Returns
    -------
    folds : list of Fold
        Each holds indices into `recordings`.

    Notes
    -----
    The chapter *How to evaluate honestly* explains it.

    Examples
    --------
    >>> six = [Recording(name, None, name[0], name) for name in "a1 a2 a3 b1 b2 b3".split()]
    >>> [fold.test for fold in make_folds(six, "three-fold")]
    [(0, 3), (1, 4), (2, 5)]
    """
    named = isinstance(protocol, str)
    if named and protocol not in PROTOCOLS:
        raise InputError(f"no protocol is called {protocol!r}; choose from {', '.join(PROTOCOLS)}")
    labels = {recording.label for recording in recordings}
    if len(labels) < 2:
        raise InputError(f"recognition needs at least two classes, and there is only {labels}")
    folds = PROTOCOLS[protocol](recordings) if named else split_by(protocol, recordings)
    for fold in folds:
        train, test = [recordings[i] for i in fold.train], [recordings[i] for i in fold.test]
        leaked = {r.group for r in train} & {r.group for r in test}
        # An official split is followed as it was published, so that figures compare.
        if leaked and protocol != "official":
            raise InputError(f"group {min(leaked)!r} is on both sides of a {protocol} split")
        untrained = {r.label for r in test if not r.uneven} - {r.label for r in train}
        if untrained:
            raise InputError(_too_small(min(untrained), recordings, protocol))
    return folds


def _too_small(label: str, recordings: Sequence[Recording], protocol: str) -> str:
    groups = [recording.group for recording in recordings if recording.label == label]
    cause = "when its recordings are tested, none is left to train on"
    if protocol != "given-split" and len(groups) > 1 and len(set(groups)) == 1:
        cause = (
            f"its recordings are all in group {groups[0]!r}, which is never split. Add a film "
            "from another occasion or, if they are independent, give them groups in labels.csv"
        )
    elif len(groups) < 3:
        most = max(Counter(recording.label for recording in recordings).values())
        cause = f"it has only {len(groups)} recording(s), where the largest class has {most}"
    return f"nothing can be scored: class {label!r} is too small for {protocol}, since {cause}"


def refuse_copies(recordings: Sequence[Recording], protocol: str) -> None:
    """Refuse one video under two names, unless they share a class and can never be split up."""
    seen: dict[str, Recording] = {}
    for recording in recordings:
        try:
            first = seen.setdefault(recording.video.digest(), recording)
        except UnusableRecording:
            continue  # it is reported with the features
        pair = f"{first.name} and {recording.name} are the same video"
        if first.label != recording.label:
            raise InputError(f"{pair}, in two classes")
        side = "split" if protocol == "given-split" else "group"
        if protocol and getattr(first, side) != getattr(recording, side):
            raise InputError(f"{pair}, which must not be on both sides of a split")
