"""Execute notebooks with papermill, a few to each kernel."""

import logging
import math
import os
import shutil
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import nbformat
import papermill
from joblib import effective_n_jobs
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from jupyter_core.utils import run_sync
from nbclient import NotebookClient

from motionbook.benchmark.parallel import process_count, run_all
from motionbook.storage import PROJECT, atomic

#: Importing the library costs a kernel seconds, which several notebooks can share.
PER_KERNEL = 5
_FORGET = """
import matplotlib.pyplot
matplotlib.pyplot.close("all")
get_ipython().reset()
"""


class _Manager(AsyncKernelManager):
    """papermill leaves its connection open to a kernel that it did not start, so this closes it."""

    last_client: Any = None

    def client(self, **options: Any) -> Any:
        self.hang_up()
        self.last_client = super().client(**options)
        return self.last_client

    def hang_up(self) -> None:
        if self.last_client is not None:
            self.last_client.stop_channels()
        self.last_client = None


class Kernel:
    """A kernel of this very Python, whatever kernels the user has, with one core."""

    def __init__(self, scratch: Path, variables: dict[str, str]) -> None:
        one_core = dict.fromkeys(
            ("MOTIONBOOK_JOBS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1"
        )
        self.scratch = scratch
        self.manager: Any = None
        self.variables = os.environ | variables | one_core | {"TMPDIR": str(scratch)}

    def execute(self, source: Path, target: Path, parameters: dict[str, Any]) -> str:
        """Run `source` and save it as `target`, even if it fails. Returns why it did, or nothing.

        A user's notebook might leave anything behind, so its kernel is not used again.
        """
        logging.getLogger("papermill").setLevel(logging.ERROR)
        executed, cause = shutil.copyfile(source, self.scratch / "notebook.ipynb"), ""
        try:
            path = str(executed).replace("{", "{{").replace("}", "}}")  # papermill formats paths
            quiet = {"progress_bar": False, "request_save_on_cell_execute": False}
            papermill.execute_notebook(path, path, parameters, km=self._ready(), **quiet)
        except papermill.PapermillExecutionError as error:
            cause = f"{error.ename} in cell {error.exec_count}: {error.evalue}"
        except Exception as error:  # a dead kernel, say: the other notebooks must still run
            cause = f"{type(error).__name__}: {error}"
        if cause or not source.is_relative_to(PROJECT / "notebooks"):
            self.stop()
        with atomic(target) as partial:
            shutil.copyfile(executed, partial)
        return cause

    def stop(self) -> None:
        """End the kernel. The next notebook starts another."""
        if self.manager is not None:
            self.manager.hang_up()
            run_sync(self.manager.shutdown_kernel)(now=True)
        self.manager = None

    def _ready(self) -> Any:
        if self.manager is not None:
            forget = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(_FORGET)])
            NotebookClient(forget, km=self.manager).execute()
            return self.manager
        # Kernels that start together can pick the same TCP port. Local sockets cannot collide.
        local = {"transport": "ipc", "ip": f"{self.scratch}/kernel"} if os.name == "posix" else {}
        specs = KernelSpecManager(kernel_dirs=[])
        self.manager = _Manager(kernel_spec_manager=specs, **local)
        no_history = ["--HistoryManager.hist_file=:memory:"]
        run_sync(self.manager.start_kernel)(env=self.variables, extra_arguments=no_history)
        return self.manager


def execute_all(
    function: Callable[..., str],
    tasks: Sequence[tuple[Any, ...]],
    processes: int | None,
    title: str,
    **variables: str,
) -> list[str]:
    """``function(kernel, *task)`` for each task, in kernels with these environment `variables`."""
    workers = effective_n_jobs(process_count(processes))
    count = min(max(math.ceil(len(tasks) / PER_KERNEL), workers), len(tasks))
    batches = [(function, tasks[first::count], variables) for first in range(count)]
    causes = [""] * len(tasks)
    for first, each in enumerate(
        run_all(_execute_batch, batches, processes, f"batches of {title}")
    ):
        causes[first::count] = each
    return causes


def _execute_batch(
    function: Callable[..., str], tasks: Sequence[tuple[Any, ...]], variables: dict[str, str]
) -> list[str]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        kernel = Kernel(Path(scratch), variables)
        try:
            return [function(kernel, *task) for task in tasks]
        finally:
            kernel.stop()
