"""A user's estimator that an older scikit-learn fitted, brought to the one that is installed."""

import inspect
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

from motionbook.models.archives import Members, Node, as_array, as_bytes, edit_schema
from motionbook.models.trust import objects_in


def with_newer_trees(old: Members) -> Members:
    """An skops file whose trees scikit-learn 1.10 can build. There, a column may be a category."""
    from sklearn.tree._tree import NODE_DTYPE

    if "split_kind" not in NODE_DTYPE.names:
        return old
    members = dict(old)

    def upgraded(node: Node) -> Node:
        is_tree = node.get("__loader__") == "TreeNode"
        arguments = node["__reduce__"]["args"]["content"] if is_tree else []
        if len(arguments) == 3:
            nodes = node["content"]["content"]["nodes"]["file"]
            members[nodes] = as_bytes(_numeric_nodes(as_array(members[nodes]), NODE_DTYPE))
            no_categories = np.full(int(arguments[0]["content"]), -1, np.intp)
            members[f"categories-{nodes}"] = as_bytes(no_categories)
            arguments.append(arguments[1] | {"file": f"categories-{nodes}", "__id__": None})
        return node

    edit_schema(members, upgraded)
    return members


def _numeric_nodes(old: np.ndarray, layout: np.dtype) -> np.ndarray:
    """The same nodes in a wider `layout`. A split's kind is -1 at a leaf, and 0 on a number."""
    new = np.zeros(len(old), layout)
    for field in old.dtype.names or ():
        new[field] = old[field]
    new["split_kind"] = np.where(old["left_child"] == -1, -1, 0)
    return new


def add_newer_attributes(estimator: Any) -> None:
    """Give their defaults to what scikit-learn's parts have gained since they were saved."""
    for part in (each for each in objects_in(estimator) if isinstance(each, BaseEstimator)):
        for name, parameter in inspect.signature(type(part)).parameters.items():
            if parameter.default is not parameter.empty and not hasattr(part, name):
                setattr(part, name, parameter.default)
        if hasattr(part, "categorical_features") and hasattr(part, "n_features_in_"):
            vars(part).setdefault("is_categorical_", None)
