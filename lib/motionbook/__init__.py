"""Classical recognition of human motion in video: the algorithms behind the book.

The functions of :mod:`motionbook.api` and :mod:`motionbook.recordings` are here too. They load on
first use, so that importing the package is quick.
"""

import gc
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from motionbook.api import (
        cluster,
        compare,
        evaluate,
        features,
        fuse,
        method,
        report,
        results,
        settings,
        train,
    )
    from motionbook.recordings import extract, inspect, load, predict, search

__version__ = "0.3.0"
__all__ = [
    "cluster", "compare", "evaluate", "extract", "features", "fuse", "inspect", "load", "method",
    "predict", "report", "results", "search", "settings", "train",
]  # fmt: skip
_ON_RECORDINGS = ("extract", "inspect", "load", "predict", "search")


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    home = "recordings" if name in _ON_RECORDINGS else "api"
    collecting = gc.isenabled()
    gc.disable()  # a tenth of the import would go on looking for garbage among new modules
    try:
        return getattr(import_module(f"motionbook.{home}"), name)
    finally:
        if collecting:
            gc.enable()


def __dir__() -> list[str]:
    return [*globals(), *__all__]
