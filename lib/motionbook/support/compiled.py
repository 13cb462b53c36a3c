"""Compile a function's loops with numba, when it is first called.

So importing an algorithm costs nothing, and only the first run on a machine waits for the compiler.
"""

import logging
import multiprocessing
import time
from collections.abc import Callable
from functools import cache, update_wrapper, wraps
from types import FunctionType
from typing import Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])

log = logging.getLogger(__name__)
_KERNELS: dict[Any, dict[str, Any]] = {}  # numba's options for each
_COMPILING: list[float] = []  # the CPU seconds of each kernel that was compiled


def kernel(*, fastmath: bool = False) -> Callable[[Function], Function]:
    """Compile a function of arrays and numbers, which then lets other threads run.

    As in NumPy, dividing by zero gives infinity. `fastmath` lets the compiler reorder arithmetic.
    """
    return _deferred(fastmath=fastmath, nogil=True, cache=True)


def inlined(*, fastmath: bool | set[str] = False) -> Callable[[Function], Function]:
    """Compile a helper into each kernel of its module that calls it. Python cannot call it.

    With `fastmath`, a helper that stayed apart would round differently in the process that
    compiles it and in those that load it from numba's cache.
    """
    return _deferred(fastmath=fastmath, forceinline=True, no_cpython_wrapper=True)


def _deferred(**options: Any) -> Callable[[Any], Any]:
    def decorate(function: Any) -> Any:
        @wraps(function)
        def call(*arguments: Any, **keywords: Any) -> Any:
            return _compiled(call)(*arguments, **keywords)

        _KERNELS[call] = options | {"error_model": "numpy", "no_cfunc_wrapper": True}
        return call

    return decorate


@cache
def _compiled(call: Any) -> Any:
    """Numba's version of a kernel, in which the name of a helper means numba's version of that."""
    numba, function = _numba(), call.__wrapped__
    names = dict(function.__globals__)
    for name in function.__code__.co_names:
        if isinstance(names.get(name), FunctionType) and names[name] in _KERNELS:
            names[name] = _compiled(names[name])
    twin = FunctionType(function.__code__, names, argdefs=function.__defaults__)
    update_wrapper(twin, function)
    try:
        return numba.jit(twin, **_KERNELS[call])
    except RuntimeError:  # no folder can be written, so each process compiles for itself
        return numba.jit(twin, **_KERNELS[call] | {"cache": False})


@cache
def _numba() -> Any:
    """Import numba, and have it time its compiling, and say when it first begins."""
    import numba
    from numba.core import event

    class Watcher(event.Listener):
        said, depth, began = False, 0, 0.0  # a kernel's helpers are compiled inside it

        def on_start(self, started: event.Event) -> None:
            function = started.data["dispatcher"].py_func
            if not self.said and function.__module__.startswith("motionbook."):
                self.said = True
                _announce()
            self.began = self.began if self.depth else time.thread_time()
            self.depth += 1

        def on_end(self, ended: event.Event) -> None:
            self.depth -= 1
            if not self.depth:
                _COMPILING.append(time.thread_time() - self.began)

    event.register("numba:compile", Watcher())
    return numba


def seconds_compiling() -> float:
    """The CPU time that this process has spent compiling, which is no part of a method's cost."""
    return sum(_COMPILING)


def _announce() -> None:
    news = "Compiling for this processor, which takes some seconds the first time"
    if multiprocessing.parent_process() is None:
        log.info(news)
    elif multiprocessing.current_process().name.endswith("-1"):  # the first worker speaks for all
        log.warning(news)  # a worker has no log of its own, and prints only warnings
