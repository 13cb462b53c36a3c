"""What a model's file may hold beside what skops trusts, and the checks that make that safe.

Trees are walked by compiled code that believes their indices, so a file's are checked first.
"""

from pkgutil import resolve_name
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

from motionbook.errors import InputError
from motionbook.support.own_code import Survey

#: Functions that estimators take as settings. Those of other modules could do anything.
_SCORING = ("sklearn.feature_selection.", "sklearn.metrics.", "sklearn.neural_network.")
#: These hand their trees a table unchecked.
_TREE_OWNERS = (
    "sklearn.tree.",
    *(f"sklearn.ensemble.{name}" for name in ("_forest", "_gb", "_hist", "_iforest", "_bagging")),
)
_ALTERED = "it is damaged: one of its trees points outside itself"


def is_trusted(name: str) -> bool:
    """Whether a name is truly a class of scikit-learn's, one of its scores, or our estimator."""
    if name in ("numpy.dtype", "collections.OrderedDict"):
        return True
    if not name.startswith(("sklearn.", "motionbook.")):
        return False
    found = resolve_name(":".join(name.rsplit(".", 1)))
    home = f"{getattr(found, '__module__', '')}."
    if isinstance(found, type):
        return home.startswith("sklearn.") or issubclass(found, BaseEstimator)
    return home.startswith(_SCORING)


def check_indices(estimator: Any) -> None:
    """Refuse an estimator in which a tree's index leads outside the tree or its table."""
    for thing in objects_in(estimator):
        kind = type(thing).__name__
        if kind in ("Tree", "TreePredictor"):
            _check_tree(thing, getattr(thing, "n_features", np.inf))
        elif kind in ("KDTree", "BallTree"):
            _check_search_tree(thing)
    for owner in objects_in(estimator):
        if type(owner).__module__.startswith(_TREE_OWNERS) and hasattr(owner, "n_features_in_"):
            for thing in objects_in(owner):
                if type(thing).__name__ in ("Tree", "TreePredictor"):
                    _check_tree(thing, owner.n_features_in_)


class _Walk(Survey):
    """Gathers scikit-learn's objects. It stops at a tree, whose own pickling believes its size."""

    def __init__(self, thing: object) -> None:
        self.found: dict[int, Any] = {}
        super().__init__(thing)

    def persistent_id(self, thing: object) -> Any:
        if type(thing).__module__.startswith("sklearn."):
            self.found[id(thing)] = thing
        return "tree" if type(thing).__name__ == "Tree" else None


def objects_in(estimator: Any) -> list[Any]:
    """Every object of scikit-learn's in an estimator, at any depth."""
    return list(_Walk(estimator).found.values())


def _check_tree(tree: Any, columns: float) -> None:
    """Each branch leads to later nodes, so that every walk ends, and asks about a real column."""
    if type(tree).__name__ == "Tree":
        if not 0 < tree.node_count <= tree.capacity:
            raise InputError(_ALTERED)
        left, right, column = tree.children_left, tree.children_right, tree.feature
        branch, sound = left != -1, True
    else:
        left, right, column = (tree.nodes[field] for field in ("left", "right", "feature_idx"))
        branch = tree.nodes["is_leaf"] == 0
        sets = tree.nodes["bitset_idx"][branch & (tree.nodes["is_categorical"] != 0)]
        sound = len(left) > 0 and bool(np.all(sets < len(tree.raw_left_cat_bitsets)))
    later = [(np.arange(len(side)) < side) & (side < len(side)) for side in (left, right)]
    if not (sound and np.all((later[0] & later[1] & (column >= 0) & (column < columns))[branch])):
        raise InputError(_ALTERED)


def _check_search_tree(tree: Any) -> None:
    """A k-d or ball tree's nodes are ranges of its points, in a heap."""
    points, order, nodes, bounds, _, _, count, *_ = tree.__getstate__()
    last_parent = np.flatnonzero(nodes["is_leaf"] == 0).max(initial=-1)
    sound = (
        np.array_equal(np.sort(order), np.arange(len(points)))
        and count == len(nodes) > 2 * last_parent + 2
        and bounds.shape[1:] == (count, points.shape[1])
        and len(bounds) == (2 if type(tree).__name__ == "KDTree" else 1)
        and np.all((nodes["idx_start"] >= 0) & (nodes["idx_end"] <= len(points)))
    )
    if not sound:
        raise InputError(_ALTERED)
