"""What an estimator has learnt, as members of a zip archive that hold no pickle.

The parts of a named method are their arrays. Any other estimator is saved by skops. Its file then
only names a user's classes and functions, and they are taken from the method that is given again.
"""

import io
import sys
import warnings
from collections.abc import Iterator
from contextlib import suppress
from types import ModuleType
from typing import Any

import numpy as np
from sklearn.base import clone

from motionbook.errors import InputError
from motionbook.methods.classifier import estimators_in, settled
from motionbook.methods.fusion import Fusion
from motionbook.models.archives import (
    Members,
    Node,
    as_array,
    as_bytes,
    edit_schema,
    unzipped,
    zipped,
)
from motionbook.models.older_sklearn import add_newer_attributes, with_newer_trees
from motionbook.models.trust import check_indices, is_trusted
from motionbook.support.own_code import definitions_in

SKOPS = "estimator.skops"
_GIVEN = "motionbook_given"  # the module in which a file places whatever the method must supply


def learners_in(estimator: Any) -> Iterator[tuple[str, Any]]:
    """Each part that learns, with the prefix of its members' names."""
    yield from estimators_in(estimator).items()
    if isinstance(estimator, Fusion):
        for number, member in enumerate(estimator.estimators_):
            yield from ((f"member{number}__{name}", part) for name, part in learners_in(member))


def pack_arrays(estimator: Any) -> Members:
    """A member for each array whose name ends in ``_``, and for each in such a dictionary."""
    members: Members = {}
    for prefix, part in learners_in(estimator):
        for name, value in vars(part).items():
            if name.endswith("_") and isinstance(value, dict):
                members |= {f"{prefix}{name}/{k}.npy": as_bytes(v) for k, v in value.items()}
            elif name.endswith("_") and name != "estimators_":
                members[f"{prefix}{name}.npy"] = as_bytes(value)
    return members


def unpack_arrays(unfitted: Any, members: Members) -> Any:
    """Undo :func:`pack_arrays`."""
    estimator = clone(unfitted)
    if isinstance(estimator, Fusion):
        estimator.estimators_ = clone(estimator.estimators)
    parts = dict(learners_in(estimator))
    for member, content in members.items():
        path, _, key = member.removesuffix(".npy").partition("/")
        prefix, joint, name = path.rpartition("__")
        learnt, value = vars(parts[prefix + joint]), as_array(content)
        if key:
            learnt.setdefault(name, {})[key] = value
        elif name.endswith("_"):
            learnt[name] = value if value.ndim else value.item()
    return estimator


def pack_objects(estimator: Any) -> Members:
    """The whole estimator, by skops."""
    import skops.io

    try:
        content = skops.io.dumps(estimator)
    except Exception as error:
        raise InputError(f"the classifier cannot be saved: {error}") from error
    homes = {(each.__module__, name) for name, each in _given_in(clone(estimator)).items()}

    def renamed(node: Node) -> Node:
        home = node.get("__module__"), node.get("__class__")
        given = all(isinstance(word, str) for word in home) and home in homes
        return node | {"__module__": _GIVEN} if given else node

    members = unzipped(io.BytesIO(content))
    edit_schema(members, renamed)
    return {SKOPS: zipped(members)}


def unpack_objects(unfitted: Any, content: bytes) -> Any:
    """Undo :func:`pack_objects`. Only scikit-learn's parts, ours and those of `unfitted` load."""
    import skops.io

    content = zipped(with_newer_trees(unzipped(io.BytesIO(content))))
    supplied = _given_in(unfitted)
    names = skops.io.get_untrusted_types(data=content)
    for name in names:
        home, _, short = name.rpartition(".")
        if not (short in supplied if home == _GIVEN else is_trusted(name)):
            raise InputError(
                f"the classifier holds {short if home == _GIVEN else name}, which the method does "
                "not define, and a model's file never names code to run"
            )
    sys.modules[_GIVEN] = module = ModuleType(_GIVEN)
    vars(module).update(supplied)
    estimator = skops.io.loads(content, trusted=names)
    check_indices(estimator)
    add_newer_attributes(estimator)
    return estimator


def _given_in(estimator: Any) -> dict[str, Any]:
    """The classes and functions in an estimator that are not scikit-learn's, by their names."""
    named: dict[str, list[Any]] = {}
    for each in definitions_in(estimator):
        if not each.__module__.startswith(("sklearn.", "numpy", "scipy.", "builtins")):
            named.setdefault(each.__name__, []).append(each)
    return {name: found[0] for name, found in named.items() if len(found) == 1}


def check_savable(estimator: Any) -> None:
    """Refuse, before any long work, a user's classifier that a model's file could not hold.

    Much of a classifier exists only once it is fitted, so it is tried on a small random table.
    """
    trial = clone(estimator.estimator if hasattr(estimator, "refit") else estimator)  # no search
    with suppress(Exception), warnings.catch_warnings(action="ignore"):  # it may want others
        trial.fit(np.random.default_rng(0).random((30, 8)), np.repeat(["a", "b", "c"], 10))
    unpack_objects(estimator, pack_objects(settled(trial)[0])[SKOPS])
