"""Protocols: which recordings train and which test. Folds rotate, so that each is tested."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import product

from motionbook.datasets.recording import Recording
from motionbook.errors import InputError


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


def _deal(cards: Sequence[tuple[object, str]], hands: int) -> list[int]:
    """The hand of each (stratum, key). A new key goes to the hand with fewest of its stratum."""
    hand_of: dict[str, int] = {}
    held: dict[object, list[int]] = defaultdict(lambda: [0] * hands)
    for stratum, key in dict.fromkeys(cards):
        counts = held[stratum]
        if key not in hand_of:
            hand_of[key] = counts.index(min(counts))
        counts[hand_of[key]] += 1
    return [hand_of[key] for _, key in cards]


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
    return _hold_out(_deal([((r.label, r.session), r.group) for r in recordings], count))


def three_fold(recordings: Sequence[Recording]) -> list[Fold]:
    """:func:`dealt_folds`, three of them."""
    return dealt_folds(recordings, 3)


def new_choreography(recordings: Sequence[Recording]) -> list[Fold]:
    """Halve each fold of ``three-fold`` by choreography, and train on none that is tested."""
    pieces = [recording.choreography for recording in recordings]
    if not all(pieces):
        raise InputError("new-choreography needs a set that names each recording's choreography")
    half_of = _deal([(r.label, r.choreography) for r in recordings], 2)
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


def make_folds(recordings: Sequence[Recording], protocol: str) -> list[Fold]:
    """A protocol's folds, refused if a group leaks or a tested class has nothing to learn from.

    Parameters
    ----------
    recordings : sequence of Recording
        The whole set. No video is read.
    protocol : str
        A key of ``PROTOCOLS``, such as ``three-fold``.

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
    if protocol not in PROTOCOLS:
        raise InputError(f"no protocol is called {protocol!r}; choose from {', '.join(PROTOCOLS)}")
    labels = {recording.label for recording in recordings}
    if len(labels) < 2:
        raise InputError(f"recognition needs at least two classes, and there is only {labels}")
    folds = PROTOCOLS[protocol](recordings)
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
    return f"nothing can be scored: class {label!r} is too small for {protocol}, since {cause}"
