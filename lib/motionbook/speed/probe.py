"""Measure a call's CPU time and peak memory."""

import multiprocessing
import re
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

from motionbook.support.parallel import one_thread

Row = dict[str, Any]


def row(measure: str, value: float, unit: str) -> Row:
    """One line of the benchmark's report."""
    return {"measure": measure, "value": round(float(value), 4), "unit": unit}


def cpu_seconds(function: Callable[..., Any], *arguments: Any) -> float:
    """The CPU time of one call, on one thread."""
    with one_thread():
        start = time.process_time()
        function(*arguments)
        return time.process_time() - start


def fresh_process() -> ProcessPoolExecutor:
    """One new process, which shares no memory with this one."""
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))


def in_fresh_process(function: Callable[..., Any], *arguments: Any) -> tuple[float, float]:
    """The CPU seconds of a call in a new process, and that process's peak memory in megabytes."""
    with fresh_process() as process:
        return process.submit(_measured, function, arguments).result()


def _measured(function: Callable[..., Any], arguments: tuple[Any, ...]) -> tuple[float, float]:
    return cpu_seconds(function, *arguments), peak_megabytes()


def peak_megabytes() -> float:
    """The most memory that this process has held. Windows does not say, and gives NaN."""
    if sys.platform == "linux":  # getrusage would count the parent's peak as well
        return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 976.6
    elif sys.platform == "darwin":
        import resource

        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    else:
        return float("nan")
