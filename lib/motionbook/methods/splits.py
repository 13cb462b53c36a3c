"""Splits that keep each group on one side, from any of scikit-learn's splitters."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np

from motionbook.errors import InputError

#: The indices that train, and those that are tested.
Split = tuple[list[int], list[int]]


def deal(cards: Sequence[tuple[object, object]], hands: int) -> list[int]:
    """The hand of each (stratum, key). A new key goes to the hand with fewest of its stratum."""
    hand_of: dict[object, int] = {}
    held: dict[object, list[int]] = {}
    for stratum, key in dict.fromkeys(cards):
        counts = held.setdefault(stratum, [0] * hands)
        if key not in hand_of:
            hand_of[key] = counts.index(min(counts))
        counts[hand_of[key]] += 1
    return [hand_of[key] for _, key in cards]


def grouped_splits(splitter: Any, labels: Sequence[Any], groups: Sequence[Any]) -> list[Split]:
    """A splitter's splits of samples. One that would part a group splits the groups instead.

    A number stands for so many folds, or for as many as there are groups to fill.
    """
    classes, owners = np.asarray(labels), np.asarray(groups)
    if isinstance(splitter, int):
        return _dealt_splits(splitter, classes, owners)
    splits = _splits_of(splitter, classes, owners)
    if any(set(owners[train]) & set(owners[test]) for train, test in splits):
        first = np.sort(np.unique(owners, return_index=True)[1])
        names = owners[first]
        return [
            (_members(owners, names[train]), _members(owners, names[test]))
            for train, test in _splits_of(splitter, classes[first], names)
        ]
    return splits


def _members(groups: np.ndarray, chosen: np.ndarray) -> list[int]:
    return np.flatnonzero(np.isin(groups, chosen)).tolist()


def _splits_of(splitter: Any, labels: np.ndarray, groups: np.ndarray) -> list[Split]:
    try:
        with warnings.catch_warnings(action="ignore"):  # that it has no use for the groups
            splits = splitter.split(np.zeros((len(labels), 1)), labels, groups)
            return [(list(map(int, train)), list(map(int, test))) for train, test in splits]
    except ValueError as error:
        raise InputError(f"{type(splitter).__name__}: {error}") from error


def _dealt_splits(count: int, labels: np.ndarray, groups: np.ndarray) -> list[Split]:
    """With no groups these are scikit-learn's own folds. A class's only group always trains."""
    from sklearn.model_selection import StratifiedKFold  # slow to import, and only fitting needs it

    if len(set(groups)) == len(groups) and np.unique(labels, return_counts=True)[1].min() >= count:
        return _splits_of(StratifiedKFold(count), labels, groups)
    hands = np.array(deal(list(zip(labels, groups)), count))
    for label in np.unique(labels):
        if len(set(hands[labels == label])) == 1:
            hands[_members(groups, groups[labels == label])] = -1
    folds = np.unique(hands[hands >= 0])
    return [(_members(hands, hands[hands != fold]), _members(hands, fold)) for fold in folds]
