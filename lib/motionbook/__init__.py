"""Classical recognition of human motion in video: the algorithms behind the book.

The six functions of :mod:`motionbook.api` are here too. They load on first use, so that importing
the package is quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from motionbook.api import compare, evaluate, features, load, method, train

__version__ = "0.2.0"
__all__ = ["compare", "evaluate", "features", "load", "method", "train"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("motionbook.api"), name)


def __dir__() -> list[str]:
    return [*globals(), *__all__]
