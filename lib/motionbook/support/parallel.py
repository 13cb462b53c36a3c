"""Run independent tasks on all cores, or on a Dask cluster, through joblib."""

import logging
import os
import pickle
import threading
import time
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

import cv2
import psutil
from joblib import Parallel, delayed, parallel_config
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from motionbook.errors import InputError
from motionbook.support.fingerprint import dependencies, library_fingerprint
from motionbook.support.own_code import pickled

T = TypeVar("T")
QUIET_SECONDS = 15  # the longest that a log goes without word of progress, if tasks finish
_ON_CLUSTER = ContextVar("on_cluster", default=False)

log = logging.getLogger(__name__)


@contextmanager
def one_thread(opencv: bool = True) -> Iterator[None]:
    """Hold BLAS and OpenMP to one thread, so that sums add up in the same order; OpenCV too."""
    threads = cv2.getNumThreads()
    cv2.setNumThreads(1 if opencv else threads)
    try:
        with threadpool_limits(1):
            yield
    finally:
        cv2.setNumThreads(threads)


@contextmanager
def environment(**variables: str) -> Iterator[None]:
    """Set environment variables for the length of a block."""
    before = {name: os.environ.get(name) for name in variables}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                del os.environ[name]
            else:
                os.environ[name] = value


def process_count(jobs: int | None) -> int:
    """`jobs`, or else ``MOTIONBOOK_JOBS``, or else -1, which is joblib's word for every core."""
    name = "MOTIONBOOK_JOBS" if jobs is None else "jobs"
    text = (os.environ.get(name, "").strip() or "-1") if jobs is None else str(jobs)
    if text != "-1" and not (text.isdecimal() and int(text) > 0):
        raise InputError(f"{name} must be 1 or more, or unset for one process a core, not {text!r}")
    return int(text)


def progress(items: Iterable[T], title: str, total: int) -> Iterator[T]:
    """Pass items through, with a bar on a terminal and a line in the log now and then."""
    told = time.monotonic()
    bar = tqdm(items, title, total, leave=False, disable=None)
    level = logging.INFO if bar.disable else logging.DEBUG  # a log file takes both
    for done, item in enumerate(bar, 1):
        if done < total and time.monotonic() - told > QUIET_SECONDS:
            log.log(level, "%s: %d of %d", title, done, total)
            told = time.monotonic()
        yield item


def run_all(
    function: Callable[..., T], tasks: Sequence[tuple[Any, ...]], jobs: int | None, title: str
) -> list[T]:
    """Return ``function(*task)`` for each task, in order, and report :func:`progress`.

    `jobs` is the number of processes: by default ``MOTIONBOOK_JOBS``, or else one a core.
    """
    jobs = process_count(jobs)
    if not tasks:
        return []
    if not _ON_CLUSTER.get() and (jobs == 1 or len(tasks) == 1):
        with one_thread(opencv=jobs == 1):  # a lone clip may use the other cores
            return list(progress((function(*task) for task in tasks), title, len(tasks)))
    caller = _Caller.here()
    calls = (delayed(_run)(k, pickled((function, task)), caller) for k, task in enumerate(tasks))
    try:
        with warnings.catch_warnings():  # joblib replaces a worker that has grown; no work is lost
            warnings.filterwarnings("ignore", "A worker stopped while")
            finished = Parallel(jobs, return_as="generator_unordered", batch_size=1)(calls)
            results = dict(progress(finished, title, len(tasks)))
    except BrokenExecutor:
        raise InputError(
            "a worker was killed, as happens when memory runs out. Finished work is cached: "
            "run again, with fewer --jobs"
        ) from None
    return [results[k] for k in range(len(tasks))]


@dataclass(frozen=True)
class _Caller:
    """What a worker must know, since it may be older than its caller, or on another machine."""

    pid: int
    code: tuple[str, dict[str, str]]
    settings: dict[str, str]

    @classmethod
    def here(cls) -> "_Caller":
        settings = {k: v for k, v in os.environ.items() if k.startswith("MOTIONBOOK_")}
        return cls(os.getpid(), (library_fingerprint(), dependencies()), settings)


def _run(index: int, call: bytes, caller: _Caller) -> tuple[int, Any]:
    worker = _Caller.here()
    if worker.code != caller.code:
        raise InputError(
            "a worker has another version of motionbook or of its dependencies: "
            "restart the kernel or the command, and install the same on every machine"
        )
    _end_with(caller.pid)
    os.environ.update(dict.fromkeys(worker.settings, "") | caller.settings)
    function, task = pickle.loads(call)
    with one_thread():
        return index, function(*task)


@cache
def _end_with(pid: int) -> None:
    """If that process started this one, watch it: a killed caller cannot dismiss its workers."""

    def watch(parent: psutil.Process) -> None:
        while parent in psutil.Process().parents():
            time.sleep(1)
        os._exit(1)

    for parent in psutil.Process().parents():
        if parent.pid == pid:
            threading.Thread(target=watch, args=[parent], daemon=True).start()


@contextmanager
def cluster(address: str | None) -> Iterator[None]:
    """Send the block's :func:`run_all` tasks to the Dask scheduler at `address`, if any."""
    if address is None:
        yield
        return
    try:
        from distributed import Client
    except ImportError:
        raise InputError("--scheduler needs Dask: install motionbook's `cluster` extra") from None
    try:
        client = Client(address, timeout=10)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address}: {error}") from error
    token = _ON_CLUSTER.set(True)
    try:
        with client, parallel_config(backend="dask"):
            yield
    finally:
        _ON_CLUSTER.reset(token)
