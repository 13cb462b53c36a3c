"""Write a video's dense trajectories to a file, as they are found."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from motionbook.dance.trajectories import (
    LAST_FRAME,
    dense_trajectories,
    descriptor_columns,
    place_in_time,
)
from motionbook.errors import InputError, UnusableRecording
from motionbook.storage import atomic
from motionbook.video.base import Video

_ROWS_AT_ONCE = 4096


def write_trajectories(video: Video, path: Path) -> int:
    """Write DenseTrack's 436 columns as ``.npy`` or as its own text (``.txt``). Returns the count.

    One column needs the clip's length, so rows wait in a temporary file until that is known.
    """
    suffix, columns = path.suffix.lower(), descriptor_columns()["MBHy"].stop
    if suffix not in (".npy", ".txt"):
        raise InputError(f"the output must end in .npy or .txt, which {path} does not")
    frames = 0

    def counted() -> Iterator[np.ndarray]:
        nonlocal frames
        for grey in video.grey():
            frames += 1
            yield grey

    with atomic(path) as partial, tempfile.TemporaryFile(dir=path.parent) as spool:
        count = sum(spool.write(rows.data) for rows in dense_trajectories(counted())) // (
            4 * columns
        )
        if count == 0:
            raise UnusableRecording("nothing moves, so there are no trajectories")
        spool.seek(0)
        with partial.open("wb") as file:
            if suffix == ".npy":
                header = {"descr": "<f4", "fortran_order": False, "shape": (count, columns)}
                np.lib.format.write_array_header_1_0(file, header)
            while block := spool.read(_ROWS_AT_ONCE * 4 * columns):
                rows = np.frombuffer(block, np.float32).reshape(-1, columns).copy()
                place_in_time(rows, frames)
                if suffix == ".npy":
                    file.write(rows.astype("<f4").data)
                else:
                    formats = ["%d" if c == LAST_FRAME else "%f" for c in range(columns)]
                    np.savetxt(file, rows, formats, delimiter="\t", newline="\t\n")
    return count
