"""A user's estimator that an older scikit-learn fitted, brought to the one that is installed."""

import inspect
import io
import json
import zipfile
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

from motionbook.models.trust import objects_in


def with_newer_trees(content: bytes) -> bytes:
    """An skops file whose trees scikit-learn 1.10 can build. There, a column may be a category."""
    from sklearn.tree._tree import NODE_DTYPE

    if "split_kind" not in NODE_DTYPE.names:
        return content
    with zipfile.ZipFile(io.BytesIO(content)) as old:
        members = {name: old.read(name) for name in old.namelist()}

    def keep(name: str, array: np.ndarray) -> None:
        np.save(buffer := io.BytesIO(), array)
        members[name] = buffer.getvalue()

    def upgraded(node: dict[str, Any]) -> dict[str, Any]:
        arguments = node["__reduce__"]["args"]["content"] if _is_tree(node) else []
        if len(arguments) == 3:
            nodes = node["content"]["content"]["nodes"]["file"]
            keep(nodes, _numeric_nodes(np.load(io.BytesIO(members[nodes])), NODE_DTYPE))
            keep(f"categories-{nodes}", np.full(int(arguments[0]["content"]), -1, np.intp))
            arguments.append(arguments[1] | {"file": f"categories-{nodes}", "__id__": None})
        return node

    schema = json.loads(members["schema.json"], object_hook=upgraded)
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as new:
        for name, member in (members | {"schema.json": json.dumps(schema).encode()}).items():
            new.writestr(name, member)
    return buffer.getvalue()


def _is_tree(node: dict[str, Any]) -> bool:
    return node.get("__loader__") == "TreeNode"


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
