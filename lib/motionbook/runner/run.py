"""Run a grid: features first, on all cores, and then each job's notebook."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from motionbook.benchmark.cache import extract_together
from motionbook.benchmark.records import RECORDED, add_to_records, read_record
from motionbook.benchmark.results import Result
from motionbook.benchmark.table import FIGURES, RUN, row_of
from motionbook.datasets.recording import Dataset
from motionbook.datasets.registry import entry_of, files_stamp, is_folder
from motionbook.errors import InputError, UnusableRecording
from motionbook.methods.catalogue import is_named
from motionbook.runner.grid import Job, runnable
from motionbook.runner.notebooks import execute
from motionbook.support.fingerprint import dependencies, library_fingerprint
from motionbook.support.outputs import check_writable
from motionbook.support.parallel import run_all
from motionbook.support.sheets import write_csv
from motionbook.support.storage import check_ours, digest, file_digest, write_text
from motionbook.video.base import Video

log = logging.getLogger(__name__)

COLUMNS = (*RUN, *FIGURES)


def run_grid(
    jobs: Sequence[Job], out: Path, processes: int | None = None, record: bool = False
) -> dict[Path, str]:
    """Leave a notebook and a JSON file in `out` for each job that is not done, and ``results.csv``.

    Returns the cause of each failure, by executed notebook.
    """
    jobs, absent = runnable(jobs)
    for name in absent:
        log.warning("Leaving out %s, which is absent: %s.", name, entry_of(name).how_to_get())
    if record:
        if any(_has_own_method(job) or any(map(is_folder, job.datasets)) for job in jobs):
            raise InputError("--record is for registered sets and methods; yours stay in --out")
        check_writable(RECORDED / "studies.json")
    check_ours(out / "results.csv", ",".join(COLUMNS[:6]), "a table of motionbook's results")
    tasks = [(job, out, state) for job, state in zip(jobs, _states(jobs))]
    tasks = [task for task in tasks if not _is_done(*task)]
    pending = [job for job, *_ in tasks]
    log.info("%d to run; %d already done.", len(pending), len(jobs) - len(pending))
    extract_features(pending, processes)
    causes = run_all(_run, tasks, processes, "notebooks")
    failures = {out / f"{job.name}.ipynb": cause for job, cause in zip(pending, causes) if cause}
    if record:
        saved = (out / f"{job.name}.json" for job in jobs)
        add_to_records(read_record(path) for path in saved if path.exists())
    write_table(out)
    return failures


def write_table(out: Path) -> None:
    """Summarise every result in `out` as a row of ``results.csv``."""
    write_csv(out / "results.csv", COLUMNS, [row_of(result) for result in Result.fresh(out)])


def extract_features(jobs: Sequence[Job], processes: int | None) -> None:
    """Give each distinct video to one worker, with all the stages that are wanted of it."""
    wanted: dict[str, tuple[Video, list[Any]]] = {}
    for config in (job.config for job in jobs if job.config):
        stages = config.make_method().stages
        with suppress(InputError):  # the job's notebook will meet it again, and name it
            for recording in config.load().recordings:
                with suppress(UnusableRecording):
                    _, chains = wanted.setdefault(recording.video.digest(), (recording.video, []))
                    chains += [] if stages in chains else [stages]
    # Workers that all began with one set would each compile the same kernels, so they start apart.
    tasks = list(wanted.values())
    run_all(extract_together, tasks[:1] + tasks[:0:-1], processes, "features of recordings")


def _has_own_method(job: Job) -> bool:
    return job.config is not None and not is_named(str(job.config.method))


def _states(jobs: Sequence[Job]) -> list[str]:
    """For each job, a hash of all that its result and its notebook could depend on."""
    code, stamps, states = (library_fingerprint(), dependencies()), {}, []
    for job in jobs:
        sets = {repr((name, job.parameters.get("conditions"))): name for name in job.datasets}
        for key, name in sets.items():
            if key not in stamps:
                own = job.config if is_folder(name) else None
                stamps[key] = _contents(own.load()) if own else files_stamp(name)
        method = (
            job.config.make_method().fingerprint() if job.config and _has_own_method(job) else ""
        )
        inputs = job.parameters, file_digest(job.notebook), [stamps[key] for key in sets]
        states.append(digest(code, method, inputs))
    return states


def _contents(dataset: Dataset) -> str:
    """A hash of a folder as it is read, since its labels may name files anywhere."""
    rows = []
    for recording in dataset.recordings:
        rows.append(repr(vars(recording) | {"video": None, "truth": None}))
        with suppress(UnusableRecording):
            rows.append(recording.video.digest())
    return digest(rows)


def _stamp(job: Job, out: Path, state: str) -> str:
    return digest(state, *(file_digest(out / f"{job.name}.{kind}") for kind in ("json", "ipynb")))


def _is_done(job: Job, out: Path, state: str) -> bool:
    try:
        return (out / ".done" / job.name).read_bytes() == _stamp(job, out, state).encode()
    except FileNotFoundError:
        return False


def _run(job: Job, out: Path, state: str) -> str:
    saved = out / f"{job.name}.json"
    saved.unlink(missing_ok=True)  # an earlier result must not pass for this run's
    executed = out / f"{job.name}.ipynb"
    cause = execute(
        job.notebook, executed, job.parameters, _has_own_method(job), MOTIONBOOK_RESULTS=str(out)
    )
    if cause or not saved.exists():
        saved.unlink(missing_ok=True)
        return cause or "the notebook saved no result"
    # A recording that could not be read may be readable next time.
    if not read_record(saved).get("unusable"):
        write_text(out / ".done" / job.name, _stamp(job, out, state))
    return ""


@contextmanager
def log_file(path: Path) -> Iterator[None]:
    """Add what the block says, and how far it has come, to a file, with the time of each line."""
    check_writable(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(logging.FileHandler(path, encoding="utf-8", errors="replace")) as handler:
        handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
        logging.getLogger("motionbook").addHandler(handler)
        try:
            yield
        finally:
            logging.getLogger("motionbook").removeHandler(handler)
