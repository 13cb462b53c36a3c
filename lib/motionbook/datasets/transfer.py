"""Download a real set, and write any set out as videos in class folders."""

import os
import shutil
import sys
from pathlib import Path

import pooch

from motionbook.datasets.recording import Dataset, Recording
from motionbook.datasets.rendered import Rendered
from motionbook.errors import InputError
from motionbook.support.sheets import write_csv
from motionbook.support.storage import atomic, file_digest
from motionbook.video.write import write_video

COLUMNS = ("path", "label", "group", "split", "session")
RETRIES = 4  # pooch waits a second longer before each


def fetch(manifest: list[dict[str, str]], folder: Path) -> None:
    """Download the files that `folder` lacks, checking each one's SHA-256. None is overwritten.

    A new folder gets its name only when it is complete, so half a set is never scored.
    """
    for row in manifest:
        file = folder / row["path"]
        if os.path.lexists(file) and not (file.is_file() and file_digest(file) == row["sha256"]):
            raise InputError(
                f"{file} differs from the set's, so it is left alone; move it away and fetch again"
            )
    target = folder if folder.exists() else folder.with_name(f".{folder.name}.partial")
    hashes, urls = ({row["path"]: row[key] for row in manifest} for key in ("sha256", "url"))
    source = pooch.Pooch(target, "", hashes, urls, retry_if_failed=RETRIES)
    pooch.get_logger().setLevel("WARNING")
    for path in urls:
        try:
            source.fetch(path, progressbar=sys.stderr.isatty())
        except (OSError, ValueError) as error:
            raise InputError(f"could not fetch {path}: {error}") from error
    target.rename(folder)


def exported_name(recording: Recording) -> str:
    """Where a recording goes within an exported folder."""
    stem = recording.name.removeprefix(f"{recording.label}/").replace("/", "-")
    return f"{recording.label}/{stem}.mp4"


def export_video(recording: Recording, folder: Path) -> None:
    """Write one recording as H.264 in its class's folder."""
    with atomic(folder / exported_name(recording)) as partial:
        if isinstance(recording.video, Rendered):
            shutil.copyfile(recording.video.file(), partial)
        else:
            write_video(partial, recording.video, recording.video.fps, crf=10)


def export_labels(dataset: Dataset, folder: Path) -> None:
    """Write the ``labels.csv`` of an exported set, with all that its folds depend on."""
    rows = [_row(recording, dataset) for recording in dataset.recordings]
    used = [column for column in rows[0] if column in COLUMNS or any(row[column] for row in rows)]
    write_csv(folder / "labels.csv", used, rows)


def _row(recording: Recording, dataset: Dataset) -> dict[str, str]:
    row = {"path": exported_name(recording)}
    row |= {column: getattr(recording, column) for column in (*COLUMNS[1:], "choreography")}
    row |= {f"split{number}": side for number, side in enumerate(recording.splits, 1)}
    return row | {"protocol": "".join(dataset.protocols[:1]), "uneven": "yes" * recording.uneven}
