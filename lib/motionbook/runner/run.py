"""Run a grid: features first, on all cores, and then each job's notebook."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from motionbook.benchmark.cache import features_of
from motionbook.benchmark.records import add_to_records, read_record
from motionbook.benchmark.results import Result
from motionbook.benchmark.table import FIGURES, RUN, row_of
from motionbook.datasets.registry import entry_of, files_stamp, is_folder, is_present
from motionbook.errors import InputError, UnusableRecording
from motionbook.methods.registry import METHODS
from motionbook.runner.grid import Job
from motionbook.runner.notebooks import execute
from motionbook.support.fingerprint import dependencies, library_fingerprint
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
    absent = {name for job in jobs for name in job.datasets if not is_present(name)}
    for name in sorted(absent):
        log.warning("Leaving out %s, which is absent: %s.", name, entry_of(name).how_to_get())
    jobs = [job for job in jobs if absent.isdisjoint(job.datasets)]
    if record and any(map(_is_own, jobs)):
        raise InputError("--record is for registered sets and methods; yours stay in --out")
    check_ours(out / "results.csv", ",".join(COLUMNS[:6]), "a table of motionbook's results")
    stamp_of = cache(files_stamp)
    tasks = [(job, out, _state(job, stamp_of)) for job in jobs]
    tasks = [task for task in tasks if not _is_done(*task)]
    pending = [job for job, *_ in tasks]
    log.info("%d to run; %d already done.", len(pending), len(jobs) - len(pending))
    run_all(_extract, _extractions(pending), processes, "features of recordings")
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


def _extractions(jobs: Sequence[Job]) -> list[tuple[Video, list[Any]]]:
    """Each distinct video with the stages wanted of it, so that no two workers do the same."""
    wanted: dict[str, tuple[Video, list[Any]]] = {}
    for config in (job.config for job in jobs if job.config):
        stages = config.make_method().stages
        with suppress(InputError):  # the job's notebook will meet it again, and name it
            for recording in config.load().recordings:
                with suppress(UnusableRecording):
                    _, chains = wanted.setdefault(recording.video.digest(), (recording.video, []))
                    chains += [] if stages in chains else [stages]
    return list(wanted.values())


def _extract(video: Video, chains: list[Any]) -> None:
    for stages in chains:
        with suppress(Exception):  # as above: one method's fault must not stop the others
            features_of(video, stages)


def _is_own(job: Job) -> bool:
    own_method = job.config is not None and job.config.method not in METHODS
    return own_method or any(map(is_folder, job.datasets))


def _state(job: Job, stamp_of: Callable[[str], str]) -> str:
    """A hash of all that a job's result could depend on, or nothing if that cannot be known.

    A folder, or a method of the user's own, is never taken as done. Its features are still cached.
    """
    if _is_own(job):
        return ""
    data = [stamp_of(name) for name in job.datasets]
    return digest(library_fingerprint(), file_digest(job.notebook), dependencies(), data)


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
        job.notebook, executed, job.parameters, _is_own(job), MOTIONBOOK_RESULTS=str(out)
    )
    if cause or not saved.exists():
        saved.unlink(missing_ok=True)
        return cause or "the notebook saved no result"
    # A recording that could not be read may be readable next time.
    if state and not read_record(saved).get("unusable"):
        write_text(out / ".done" / job.name, _stamp(job, out, state))
    return ""


@contextmanager
def log_file(path: Path) -> Iterator[None]:
    """Add what the block says, and how far it has come, to a file, with the time of each line."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(logging.FileHandler(path, encoding="utf-8", errors="replace")) as handler:
        handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
        logging.getLogger("motionbook").addHandler(handler)
        try:
            yield
        finally:
            logging.getLogger("motionbook").removeHandler(handler)
