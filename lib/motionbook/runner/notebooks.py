"""Execute one notebook with papermill."""

import logging
import os
import tempfile
from pathlib import Path
from typing import Any

import papermill
from traitlets.config import Config

from motionbook.benchmark.parallel import environment
from motionbook.storage import atomic


def execute(source: Path, target: Path, parameters: dict[str, Any], **variables: str) -> str:
    """Run `source` in a fresh kernel and save it as `target`, even if it fails.

    The kernel gets the environment `variables` and one core. Returns why it failed, or nothing.
    """
    logging.getLogger("papermill").setLevel(logging.ERROR)
    variables |= {"MOTIONBOOK_JOBS": "1", "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    with (
        tempfile.TemporaryDirectory() as scratch,
        environment(TMPDIR=scratch, **variables),
        atomic(target) as partial,
    ):
        # Kernels that start together can pick the same TCP port. Local sockets cannot collide.
        local = {"transport": "ipc", "ip": f"{scratch}/kernel"} if os.name == "posix" else {}
        partial.write_bytes(source.read_bytes())
        try:
            papermill.execute_notebook(
                source,
                partial,
                parameters,
                progress_bar=False,
                shutdown_kernel="immediate",  # its temporary files go with `scratch`
                request_save_on_cell_execute=False,
                config=Config({"KernelManager": local}),
            )
        except papermill.PapermillExecutionError as error:
            return f"{error.ename} in cell {error.exec_count}: {error.evalue}"
        except Exception as error:  # a dead kernel, say: the other notebooks must still run
            return f"{type(error).__name__}: {error}"
    return ""
