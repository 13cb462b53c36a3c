"""Let two steps of one recording's work run side by side."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

import cv2

Item = TypeVar("Item")


def read_ahead(items: Iterable[Item], depth: int = 4) -> Iterator[Item]:
    """Yield `items`, none of them None, while another thread makes up to `depth` of the next.

    A process whose OpenCV is held to one thread, as a worker's is, starts no other.
    """
    source = iter(items)
    if cv2.getNumThreads() == 1:
        yield from source
        return
    context = copy_context()  # so that remarks made in the thread are kept

    def following() -> Item | None:
        return next(source, None)

    with ThreadPoolExecutor(1) as thread:
        coming = deque(thread.submit(context.run, following) for _ in range(depth))
        while (item := coming.popleft().result()) is not None:
            coming.append(thread.submit(context.run, following))
            yield item
