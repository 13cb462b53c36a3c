"""Cut a video into cuboids. Each is (F, p): a row of pixels, or of word counts, for each frame."""

from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np

from motionbook.dance.trajectories import LAST_FRAME, track_length, track_points


def pixel_cuboids(frames: Iterable[np.ndarray], side: int, duration: int) -> Iterator[np.ndarray]:
    """Yield (N, F, side²) cuboids that tile the middle of each run of `duration` (H, W) frames.

    A cuboid shrinks to fit a smaller frame, or a clip shorter than one run.

    Parameters
    ----------
    frames : iterable of (H, W) arrays
        Grey frames.
    side, duration : int
        A cuboid's size in pixels and in frames. The paper has 60 and 50.

    Yields
    ------
    cuboids : (N, F, side²) array
        The cuboids of one run, row by row.

    Notes
    -----
    The chapter *Video as a dynamic system* explains it.

    Examples
    --------
    >>> [run.shape for run in pixel_cuboids(np.zeros((10, 8, 12)), side=4, duration=5)]
    [(6, 5, 16), (6, 5, 16)]
    """
    stream, first = iter(frames), True
    while (run := list(islice(stream, duration))) and (first or len(run) == duration):
        volume, first = np.array(run), False
        count, height, width = volume.shape
        side = min(side, height, width)
        rows, columns, top, left = (
            height // side,
            width // side,
            height % side // 2,
            width % side // 2,
        )
        volume = volume[:, top : top + rows * side, left : left + columns * side]
        tiles = volume.reshape(count, rows, side, columns, side).transpose(1, 3, 0, 2, 4)
        yield tiles.reshape(rows * columns, count, side * side)


def word_cuboids(
    rows: np.ndarray, indices: np.ndarray, words: int, side: int, duration: int, stride: int
) -> Iterator[np.ndarray]:
    """Yield (F, words) cuboids whose frames are histograms of trajectory words.

    Track k of `rows` has word ``indices[k]``, and counts where it is in each frame that it spans.
    A cuboid starts every `stride` frames. One that no track enters is left out.

    Parameters
    ----------
    rows : (N, 436) array
        Trajectories. Tracks of another length have another number of columns.
    indices : (N,) int array
        The word of each.
    words : int
        The paper's K.
    side, duration : int
        A cuboid's size in pixels and in frames. The paper has 120 and 50.
    stride : int
        The frames from the start of one cuboid to the start of the next.

    Yields
    ------
    cuboid : (F, K) array
        The histogram h(t) of each frame, or zeros where it has no track.

    Notes
    -----
    The chapter *Systems of words* explains it.

    Examples
    --------
    >>> rows = np.zeros((2, 436))
    >>> rows[:, LAST_FRAME] = 15, 23
    >>> [cuboid] = word_cuboids(rows, np.array([0, 1]), 2, side=120, duration=50, stride=10)
    >>> cuboid[[4, 12, 20]].tolist()
    [[1.0, 0.0], [0.5, 0.5], [0.0, 1.0]]
    """
    if len(rows) == 0:
        return
    length = track_length(rows)
    frames = (rows[:, [LAST_FRAME]].astype(int) + np.arange(-length, 1)).ravel()
    column, row = (np.maximum(track_points(rows), 0) // side).astype(int).reshape(-1, 2).T
    tiles, word = row * (column.max() + 1) + column, np.repeat(indices, length + 1)
    in_time = np.argsort(frames, kind="stable")
    frames, tiles, word = frames[in_time], tiles[in_time], word[in_time]
    duration = min(duration, frames.max() + 1)
    for start in range(0, frames.max() + 2 - duration, stride):
        during = np.arange(*np.searchsorted(frames, [start, start + duration]))
        for tile in np.flatnonzero(np.bincount(tiles[during])):
            inside = during[tiles[during] == tile]
            cells = (frames[inside] - start) * words + word[inside]
            counts = np.bincount(cells, minlength=duration * words).reshape(duration, words)
            yield counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
