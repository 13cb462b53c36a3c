"""What an estimator has learnt, as members of a zip archive that hold no pickle.

An estimator like ours is its arrays. A stock one is saved by skops, and comes back only if it is
made of scikit-learn's own parts, or ours.
"""

import io
import warnings
import zipfile
from contextlib import suppress
from pkgutil import resolve_name
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, clone

from motionbook.errors import InputError
from motionbook.methods.classifier import is_stock

STOCK = "estimator.skops"
#: Functions that estimators take as settings. Those of other modules could do anything.
_SCORING = ("sklearn.feature_selection.", "sklearn.metrics.", "sklearn.neural_network.")


def pack_estimator(estimator: Any) -> dict[str, bytes]:
    """The members, by name. What could not be loaded again is refused."""
    if is_stock(estimator):
        import skops.io

        try:
            content = skops.io.dumps(estimator)
        except Exception as error:
            raise InputError(f"the classifier cannot be saved: {error}") from error
        _trusted_types(content)
        return {STOCK: content}
    members = {}
    for name in filter(lambda name: name.endswith("_"), vars(estimator)):
        value = np.asarray(getattr(estimator, name))
        if value.dtype.hasobject:
            raise InputError(f"the classifier cannot be saved: its {name} is not a plain array")
        np.save(buffer := io.BytesIO(), value)
        members[f"{name}.npy"] = buffer.getvalue()
    return members


def unpack_estimator(unfitted: Any, members: dict[str, bytes]) -> Any:
    """Undo :func:`pack_estimator`."""
    if STOCK in members:
        import skops.io

        with zipfile.ZipFile(io.BytesIO(members[STOCK])) as archive:
            check_size(archive, len(members[STOCK]))
        estimator = skops.io.loads(members[STOCK], trusted=_trusted_types(members[STOCK]))
    else:
        estimator = clone(unfitted)
        for name in filter(lambda name: name.endswith("_.npy"), members):
            vars(estimator)[name.removesuffix(".npy")] = np.load(io.BytesIO(members[name]))
    if np.ndim(getattr(estimator, "classes_", 0)) != 1:
        raise InputError("it is damaged: the model has no classes")
    return estimator


def check_savable(estimator: Any) -> None:
    """Refuse, before any long work, a classifier that a model's file could not hold.

    Much of a classifier exists only once it is fitted, so it is tried on a small random table.
    """
    trial = clone(estimator)
    if not type(estimator).__module__.startswith("motionbook."):
        with suppress(Exception), warnings.catch_warnings(action="ignore"):  # it may want others
            trial.fit(np.random.default_rng(0).random((30, 8)), np.repeat(["a", "b", "c"], 10))
    pack_estimator(trial)


def check_size(archive: zipfile.ZipFile, size: int) -> None:
    """Refuse an archive of `size` bytes that is encrypted, or far larger inside."""
    if any(member.flag_bits & 1 for member in archive.infolist()):
        raise InputError("it is encrypted, and a model never is")
    if sum(member.file_size for member in archive.infolist()) > 20 * size + 2**20:
        raise InputError("it unzips to many times its size, and a model never does")


def _trusted_types(content: bytes) -> list[str]:
    import skops.io

    names = skops.io.get_untrusted_types(data=content)
    if foreign := [name for name in names if not _is_trusted(name)]:
        raise InputError(
            f"the classifier holds {foreign[0]}, and a model's file never names code to run. "
            "Move that step into the method's function"
        )
    return names


def _is_trusted(name: str) -> bool:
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
