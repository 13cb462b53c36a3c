"""What a user is told: errors that they can put right, and remarks on a recording."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_REMARKS: ContextVar[list[str]] = ContextVar("remarks")


class InputError(ValueError):
    """A name, file, folder or setting is wrong. The message says which, and why."""


class UnusableRecording(InputError):
    """A recording cannot be read, or a method cannot use it. The message gives the cause."""


def remark(text: str) -> None:
    """Say that a step made do with less than it wanted. Answers and results pass that on."""
    _REMARKS.get([]).append(text)


@contextmanager
def remarks_made() -> Iterator[list[str]]:
    """Yield a list that gathers each :func:`remark` made in the block."""
    token = _REMARKS.set([])
    try:
        yield _REMARKS.get()
    finally:
        _REMARKS.reset(token)
