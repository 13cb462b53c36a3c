"""Let the steps that work on one recording share what they have in common, such as its flow.

The store counts the time that it saves, so that a step can be charged the same in any company.
"""

import time
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np

from motionbook.errors import remark, remarks_made
from motionbook.support.compiled import seconds_compiling

Value = TypeVar("Value")
Arrays = TypeVar("Arrays", np.ndarray, list[np.ndarray])

MOST_BYTES = 2**29  # of all streams together. One that would go over is made again for each step


@dataclass
class _Stream:
    """The items that have been made so far, each with its CPU seconds, and whether they are all."""

    items: list[tuple[Any, float]] = field(default_factory=list)
    size: int = 0
    whole: bool = False


class Store:
    """Keeps each value of :func:`once`, and each stream that is named twice or more in `keys`."""

    def __init__(self, keys: Iterable[Hashable]) -> None:
        self.streams = {key: _Stream() for key, readers in Counter(keys).items() if readers > 1}
        self.values: dict[Hashable, tuple[Any, float, list[str]]] = {}
        self.seconds_saved = 0.0

    @contextmanager
    def open(self, keys: Collection[Hashable]) -> Iterator[None]:
        """Let the block use the values, and the streams that have these keys."""
        token = _OPEN.set((self, keys))
        try:
            yield
        finally:
            _OPEN.reset(token)

    def charged(self, clock: Callable[[], float]) -> float:
        """The seconds on a CPU `clock`, as if nothing had been shared, or had needed compiling."""
        return clock() + self.seconds_saved - seconds_compiling()

    def value(self, function: Callable[..., Value], *arguments: Hashable) -> Value:
        """See :func:`once`."""
        if (key := (function, *arguments)) in self.values:
            self.seconds_saved += self.values[key][1]
        else:
            with remarks_made() as remarks:
                self.values[key] = *self._timed(function, *arguments), remarks
        value, _, remarks = self.values[key]
        for text in remarks:
            remark(text)
        return value

    def replay(self, key: Hashable, make: Callable[[int], Iterable[Any]]) -> Iterator[Any]:
        """See :func:`shared`."""
        stream, count = self.streams.get(key, _Stream()), 0
        for count, (item, seconds) in enumerate(stream.items, 1):  # noqa: B007
            self.seconds_saved += seconds
            yield item
        rest = iter(() if stream.whole else make(count))
        while (made := self._timed(next, rest, None))[0] is not None:
            self._keep(key, count, made)
            count += 1
            yield made[0]
        stream.whole = key in self.streams

    def _keep(self, key: Hashable, index: int, made: tuple[Any, float]) -> None:
        if (stream := self.streams.get(key)) and index == len(stream.items):
            stream.items.append(made)
            stream.size += _bytes(made[0])
            if sum(each.size for each in self.streams.values()) > MOST_BYTES:
                self.streams.pop(key).items.clear()

    def _timed(self, function: Callable[..., Value], *arguments: Any) -> tuple[Value, float]:
        start = self.charged(time.thread_time)
        return function(*arguments), self.charged(time.thread_time) - start


_OPEN: ContextVar[tuple[Store | None, Collection[Hashable]]] = ContextVar(
    "store", default=(None, ())
)


def once(function: Callable[..., Value], *arguments: Hashable) -> Value:
    """``function(*arguments)``, from the open store if another step has asked for it."""
    store, _ = _OPEN.get()
    return store.value(function, *arguments) if store else function(*arguments)


def shared(key: Hashable, make: Callable[[int], Iterable[Arrays]]) -> Iterator[Arrays]:
    """The stream ``make(0)``. The open store replays its first n, and ``make(n)`` is the rest."""
    store, keys = _OPEN.get()
    return store.replay(key, make) if store and key in keys else iter(make(0))


def _bytes(item: np.ndarray | list[np.ndarray]) -> int:
    return sum(map(_bytes, item)) if isinstance(item, list) else item.nbytes
