"""Execute notebooks with papermill. Each worker keeps its kernel, since imports take seconds."""

import logging
import os
import shutil
import tempfile
import threading
from functools import cache
from multiprocessing.util import Finalize
from pathlib import Path
from typing import Any

import nbformat
import papermill
from jupyter_client.asynchronous import AsyncKernelClient
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from jupyter_core.utils import run_sync
from nbclient import NotebookClient
from papermill.translators import PythonTranslator, papermill_translators

from motionbook.support.storage import PROJECT, atomic

_ONE_CORE = dict.fromkeys(("MOTIONBOOK_JOBS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
_START_AFRESH = """
import os, matplotlib.pyplot
os.chdir({folder!r})
os.environ.update({{name: "" for name in os.environ if name.startswith("MOTIONBOOK_")}})
os.environ.update({variables!r})
matplotlib.pyplot.close("all")
matplotlib.rc_file_defaults()
get_ipython().reset()
import gc
gc.freeze()  # what is left is the libraries, which no later collection need search
"""


class _Translator(PythonTranslator):
    """papermill would pass a tuple as the text that it prints as."""

    @classmethod
    def translate(cls, val: Any) -> str:
        if isinstance(val, tuple):
            return f"({''.join(f'{cls.translate(each)}, ' for each in val)})"
        return super().translate(val)


papermill_translators.register("python", _Translator)


def execute(
    source: Path, target: Path, parameters: dict[str, Any], own: bool = False, **variables: str
) -> str:
    """Run `source` and save it as `target`, even if it fails. Returns why it did, or nothing.

    The kernel gets the environment `variables` and one core. After a failure, or a user's `own`
    code, it might hold anything, so it is not used again.
    """
    logging.getLogger("papermill").setLevel(logging.ERROR)
    kernel, cause = _kernel_of(threading.get_ident()), ""
    executed = shutil.copyfile(source, kernel.scratch / "notebook.ipynb")
    path = str(executed).replace("{", "{{").replace("}", "}}")  # papermill formats paths
    try:
        quiet = {"progress_bar": False, "request_save_on_cell_execute": False}
        papermill.execute_notebook(path, path, parameters, km=kernel.ready(variables), **quiet)
    except papermill.PapermillExecutionError as error:
        cause = f"{error.ename} in cell {error.exec_count}: {error.evalue}"
    except Exception as error:  # a dead kernel, say: the other notebooks must still run
        cause = f"{type(error).__name__}: {error}"
    if cause or own or not source.is_relative_to(PROJECT / "notebooks"):
        kernel.stop()
    with atomic(target) as partial:
        shutil.copyfile(executed, partial)
    return cause


class _Client(AsyncKernelClient):
    """papermill connects for each notebook, and then waits for silence. This does both once."""

    connected = False

    def start_channels(self, *channels: bool, **named: bool) -> None:
        if not self.connected:
            super().start_channels(*channels, **named)

    async def wait_for_ready(self, timeout: float | None = None) -> None:
        if not self.connected:
            await super().wait_for_ready(timeout)
        self.connected = True


class _Manager(AsyncKernelManager):
    """Gives every notebook the same client."""

    only_client: Any = None

    def client(self, **options: Any) -> Any:
        self.only_client = self.only_client or super().client(**options)
        return self.only_client


class _Kernel:
    """A kernel of this very Python, whatever kernels the user has. It ends with this process."""

    def __init__(self) -> None:
        self.scratch = Path(tempfile.mkdtemp())
        self.manager: Any = None
        Finalize(self, self._close, exitpriority=0)  # workers do not run atexit

    def ready(self, variables: dict[str, str]) -> Any:
        """Its manager, once it is running and has forgotten the last notebook."""
        if self.manager is None:
            self._start()
        ours = {name: value for name, value in os.environ.items() if name.startswith("MOTIONBOOK_")}
        code = _START_AFRESH.format(folder=str(Path.cwd()), variables=ours | variables | _ONE_CORE)
        cells = [nbformat.v4.new_code_cell(code)]
        NotebookClient(nbformat.v4.new_notebook(cells=cells), km=self.manager).execute()
        return self.manager

    def stop(self) -> None:
        """End the kernel. The next notebook starts another."""
        if self.manager is not None and self.manager.has_kernel:
            self.manager.client().stop_channels()
            run_sync(self.manager.shutdown_kernel)(now=True)
        self.manager = None

    def _start(self) -> None:
        # Kernels that start together can pick the same TCP port. Local sockets cannot collide.
        local = {"transport": "ipc", "ip": f"{self.scratch}/kernel"} if os.name == "posix" else {}
        specs = KernelSpecManager(kernel_dirs=[])
        self.manager = _Manager(kernel_spec_manager=specs, client_factory=_Client, **local)
        run_sync(self.manager.start_kernel)(
            env=os.environ | _ONE_CORE | {"TMPDIR": str(self.scratch)},
            extra_arguments=["--HistoryManager.hist_file=:memory:"],
        )

    def _close(self) -> None:
        self.stop()
        shutil.rmtree(self.scratch, ignore_errors=True)


@cache
def _kernel_of(thread: int) -> _Kernel:
    return _Kernel()
