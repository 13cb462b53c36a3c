"""Download a real set, and write any set out as videos in class folders."""

import shutil
import sys
from pathlib import Path

import pooch

from motionbook.datasets.labels import COLUMNS
from motionbook.datasets.recording import Dataset, Recording
from motionbook.datasets.rendered import Rendered
from motionbook.errors import InputError
from motionbook.support.sheets import write_csv
from motionbook.support.storage import atomic
from motionbook.video.write import write_video


def fetch(manifest: list[dict[str, str]], folder: Path) -> None:
    """Download the files that `folder` lacks or holds damaged, checking each one's SHA-256.

    A new folder gets its name only when it is complete, so half a set is never scored.
    """
    target = folder if folder.exists() else folder.with_name(f".{folder.name}.partial")
    pooch.get_logger().setLevel("WARNING")
    download = pooch.HTTPDownloader(progressbar=sys.stderr.isatty())
    for row in manifest:
        file = target / row["path"]
        try:
            pooch.retrieve(row["url"], row["sha256"], file.name, file.parent, downloader=download)
        except (OSError, ValueError) as error:
            raise InputError(f"could not fetch {row['path']}: {error}") from error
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
    """Write the ``labels.csv`` of an exported set."""
    rows = [vars(r) | {"path": exported_name(r)} for r in dataset.recordings]
    write_csv(folder / "labels.csv", COLUMNS, rows)
