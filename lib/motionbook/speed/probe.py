"""Measure a call's CPU time and peak memory, and a command's time on the clock."""

import multiprocessing
import re
import shlex
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

from motionbook.errors import InputError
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


def command_seconds(*words: str | Path, variables: dict[str, str] | None = None) -> float:
    """How long ``motionbook`` takes with these words, in this environment or with `variables`."""
    command, start = ["motionbook", *map(str, words)], time.monotonic()
    done = subprocess.run([sys.executable, "-m", *command], env=variables, capture_output=True)
    if done.returncode:
        last_line = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise InputError(f"{shlex.join(command)} failed: {last_line}")
    return time.monotonic() - start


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
