"""Run a grid: features first, on all cores, and then each job's notebook."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from motionbook.benchmark.cache import features_of
from motionbook.benchmark.parallel import run_all
from motionbook.benchmark.records import RECORDED, read_record, write_record
from motionbook.benchmark.results import fresh_results
from motionbook.datasets.registry import entry_of, is_folder, is_present
from motionbook.errors import InputError, UnusableRecording
from motionbook.runner.grid import Job
from motionbook.runner.notebooks import execute
from motionbook.sheets import write_csv
from motionbook.storage import digest, file_digest, write_text
from motionbook.video.base import Video

log = logging.getLogger(__name__)

COLUMNS = (
    *("dataset", "method", "protocol", "profile", "seed", "changes", "shuffle", "kind"),
    *("accuracy", "correct", "total", "low", "high", "chance", "unusable", "cpu_seconds", "name"),
)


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
    if record and any(is_folder(name) for job in jobs for name in job.datasets):
        raise InputError("--record is for registered sets; a folder's results stay in --out")
    pending = [job for job in jobs if not _is_done(job, out)]
    log.info("%d to run; %d already done.", len(pending), len(jobs) - len(pending))
    run_all(_extract, _extractions(pending), processes, "features")
    causes = run_all(_run, [(job, out) for job in pending], processes, "notebooks")
    failures = {out / f"{job.name}.ipynb": cause for job, cause in zip(pending, causes) if cause}
    for job in jobs if record else []:
        if _is_done(job, out):
            write_record(RECORDED / f"{job.name}.json", read_record(out / f"{job.name}.json"))
    write_table(out)
    return failures


def write_table(out: Path) -> None:
    """Summarise every result in `out` as a row of ``results.csv``."""
    rows = [
        result.record()
        | dict(zip(("low", "high"), result.interval))
        | {
            "changes": " ".join(
                f"{k}={v}" for k, v in (result.settings | result.conditions).items()
            ),
            "unusable": len(result.unusable),
            "cpu_seconds": round(sum(result.seconds.values()), 1),
        }
        for result in fresh_results(out)
    ]
    write_csv(out / "results.csv", COLUMNS, rows)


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


def _stamp(job: Job, out: Path) -> str:
    """A hash of a job's code and of the files that it left."""
    files = (job.notebook, out / f"{job.name}.json", out / f"{job.name}.ipynb")
    return digest(job.fingerprint, *map(file_digest, files))


def _is_done(job: Job, out: Path) -> bool:
    """A folder is never done, since its videos may have changed. Its features are still cached."""
    try:
        stamped = (out / ".done" / job.name).read_bytes() == _stamp(job, out).encode()
    except FileNotFoundError:
        return False
    return stamped and not any(map(is_folder, job.datasets))


def _run(job: Job, out: Path) -> str:
    saved = out / f"{job.name}.json"
    saved.unlink(missing_ok=True)  # an earlier result must not pass for this run's
    executed = out / f"{job.name}.ipynb"
    cause = execute(job.notebook, executed, job.parameters, MOTIONBOOK_RESULTS=str(out))
    if cause or not saved.exists():
        saved.unlink(missing_ok=True)
        return cause or "the notebook saved no result"
    write_text(out / ".done" / job.name, _stamp(job, out))
    return ""
