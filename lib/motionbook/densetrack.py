"""Write a video's dense trajectories to a file, as they are found."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO

import numpy as np

from motionbook.dance.trajectories import (
    LAST_FRAME,
    dense_trajectories,
    descriptor_columns,
    place_in_time,
)
from motionbook.errors import InputError, UnusableRecording
from motionbook.support.storage import atomic
from motionbook.video.base import Video

_COLUMNS = descriptor_columns()["MBHy"].stop
_ROW_BYTES = 4 * _COLUMNS
_ROWS_AT_ONCE = 4096


def write_trajectories(video: Video, path: Path) -> int:
    """Write DenseTrack's 436 columns as ``.npy`` or as its own text (``.txt``). Returns the count.

    One column needs the clip's length, so rows wait in a temporary file until that is known.
    A file that is already there is replaced only if it holds such rows.
    """
    suffix = path.suffix.lower()
    if suffix not in (".npy", ".txt"):
        raise InputError(f"the output must end in .npy or .txt, which {path} does not")
    if path.exists() and not _holds_trajectories(path):
        raise InputError(f"{path} is not a file of trajectories, so it will not be replaced")
    with atomic(path) as partial, tempfile.TemporaryFile(dir=path.parent) as spool:
        frames = _spool_rows(video, spool)
        count = spool.tell() // _ROW_BYTES
        if count == 0:
            raise UnusableRecording("nothing moves, so there are no trajectories")
        with partial.open("wb") as file:
            if suffix == ".npy":
                _write_array(file, _finished_rows(spool, frames), count)
            else:
                _write_text(file, _finished_rows(spool, frames))
    return count


def _holds_trajectories(path: Path) -> bool:
    """Whether a file begins as ours do."""
    if not path.is_file():
        return False
    try:
        if path.suffix.lower() == ".npy":
            rows = np.lib.format.open_memmap(path, "r")
            return rows.dtype == "<f4" and rows.shape[1:] == (_COLUMNS,)
        with path.open("rb") as file:
            line = file.readline(32 * _COLUMNS)
        return np.array(line.removesuffix(b"\t\n").split(b"\t"), float).size == _COLUMNS
    except ValueError:
        return False


def _spool_rows(video: Video, spool: IO[bytes]) -> int:
    """Write the video's rows to `spool` as raw float32. Returns its number of frames."""
    frames = 0

    def counted() -> Iterator[np.ndarray]:
        nonlocal frames
        for grey in video.grey():
            frames += 1
            yield grey

    for rows in dense_trajectories(counted()):
        spool.write(rows.data)
    return frames


def _finished_rows(spool: IO[bytes], frames: int) -> Iterator[np.ndarray]:
    """Read the rows back in batches, each placed in a clip of that many `frames`."""
    spool.seek(0)
    while block := spool.read(_ROWS_AT_ONCE * _ROW_BYTES):
        rows = np.frombuffer(block, np.float32).reshape(-1, _COLUMNS).copy()
        place_in_time(rows, frames)
        yield rows


def _write_array(file: IO[bytes], batches: Iterator[np.ndarray], count: int) -> None:
    header = {"descr": "<f4", "fortran_order": False, "shape": (count, _COLUMNS)}
    np.lib.format.write_array_header_1_0(file, header)
    for rows in batches:
        file.write(rows.astype("<f4", copy=False).data)


def _write_text(file: IO[bytes], batches: Iterator[np.ndarray]) -> None:
    formats = ["%d" if column == LAST_FRAME else "%f" for column in range(_COLUMNS)]
    for rows in batches:
        np.savetxt(file, rows, formats, delimiter="\t", newline="\t\n")
