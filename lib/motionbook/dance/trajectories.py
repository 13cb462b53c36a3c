"""Dense trajectories (Wang et al., 2013; section 2.1 of the dance paper), from frames to rows.

A row has the columns of Wang's DenseTrack: ten that say where and when, then the five descriptors.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise, tee
from typing import NamedTuple

import cv2
import numpy as np

from motionbook.dance.descriptors import (
    BINS,
    WINDOW,
    describe_points,
    path_length,
    trajectory_shape,
)
from motionbook.dance.tracking import Tracker, worth_keeping
from motionbook.errors import InputError, UnusableRecording
from motionbook.flow import Flow, flow_pyramids, pyramid_sizes
from motionbook.support.compiled import kernel
from motionbook.support.threads import read_ahead

LAST_FRAME, MEAN_X, MEAN_Y, STD_X, STD_Y, PATH_LENGTH, SCALE, UNIT_X, UNIT_Y, UNIT_T = range(10)
HEADER = 10
TIME_CELLS = 3


def descriptor_columns(length: int = 15) -> dict[str, slice]:
    """Where each descriptor lies in a row, for tracks of `length` steps."""
    edges = [HEADER, *(HEADER + 2 * length + 4 * TIME_CELLS * b for b in BINS)]
    names = ("shape", "HOG", "HOF", "MBHx", "MBHy")
    return {name: slice(*span) for name, span in zip(names, pairwise(edges))}


def track_length(rows: np.ndarray) -> int:
    """The number of steps in the tracks that (N, columns) `rows` describe."""
    return (rows.shape[1] - descriptor_columns(0)["MBHy"].stop) // 2


def track_points(rows: np.ndarray) -> np.ndarray:
    """Undo equation 1: the (N, L + 1, 2) points of the tracks in `rows`, in full-size pixels."""
    length = track_length(rows)
    steps = rows[:, descriptor_columns(length)["shape"]] * rows[:, [PATH_LENGTH]]
    points = np.pad(steps.reshape(-1, length, 2).cumsum(axis=1), ((0, 0), (1, 0), (0, 0)))
    return points - points.mean(axis=1, keepdims=True) + rows[:, None, [MEAN_X, MEAN_Y]]


def tracks_so_far(rows: np.ndarray, frame: int) -> np.ndarray:
    """The points (N, L + 1, 2) of the tracks that are under way in a frame, up to that frame."""
    length = track_length(rows)
    steps = frame - rows[:, LAST_FRAME].astype(int) + length
    live = (steps > 0) & (steps <= length)
    reached = np.minimum(np.arange(length + 1), steps[live, None])
    return np.take_along_axis(track_points(rows[live]), reached[..., None], axis=1)


def dense_trajectories(
    frames: Iterable[np.ndarray],
    length: int = 15,
    flow: Flow = "farneback",
    pyramids: Callable[[Iterable[np.ndarray], Flow], Iterable[list[np.ndarray]]] = flow_pyramids,
) -> Iterator[np.ndarray]:
    """Yield batches of float32 rows, in order of last frame, from (H, W) uint8 grey frames.

    With the default `length` a row has 436 columns. Its ``UNIT_T`` is left at 0, since a stream
    does not know how long it is: see :func:`place_in_time`.

    Most tracks are pruned, so describing runs `length` frames behind tracking and only describes
    those that were kept. Memory holds that many frames, however long the clip.

    Parameters
    ----------
    frames : iterable of (H, W) uint8 arrays
        At least L + 1 frames, of at least 32 pixels a side.
    length : int
        The paper's L: the steps in a track.
    flow : str or function
        The optical flow to follow, as :func:`motionbook.flow.flow_pyramids` takes it.
    pyramids : function
        A stand-in for that function, such as one that has the flows already.

    Yields
    ------
    rows : (N, 406 + 2L) float32 array
        A row for each track. :func:`descriptor_columns` says where each descriptor lies.

    Notes
    -----
    The chapter *Dense trajectories* explains it.

    Examples
    --------
    >>> noise = np.random.default_rng(0).integers(0, 256, (48, 64), np.uint8)
    >>> pan = [np.roll(cv2.blur(noise, (3, 3)), t, axis=1) for t in range(16)]
    >>> rows = np.vstack(list(dense_trajectories(pan)))
    >>> rows.shape[1], round(np.median(rows[:, PATH_LENGTH]))
    (436, 15)
    """
    for_flow, for_tracking = tee(read_ahead(map(check_size, frames)))
    flows = ((pyramid, pyramid) for pyramid in pyramids(for_flow, flow))
    return follow_and_describe(for_tracking, flows, length, Level)


def follow_and_describe(
    frames: Iterable[np.ndarray],
    flows: Iterable[tuple[list[np.ndarray], list[np.ndarray]]],
    length: int,
    kind: type["Level"],
) -> Iterator[np.ndarray]:
    """Yield rows, given for each step a flow pyramid to follow and one to describe."""
    if length < TIME_CELLS:
        raise InputError(f"a track needs at least {TIME_CELLS} steps, not {length}")
    levels: list[Level] = []
    count, waiting = 0, _Waiting(length)
    steps = read_ahead(zip(pairwise(map(grey_pyramid, frames)), flows))
    for count, ((before, after), (followed, described)) in enumerate(steps, 1):
        levels = levels or [kind(k, grey, length) for k, grey in enumerate(before)]
        for k, level in enumerate(levels):
            level.backlog.append((before[k], described[k]))
        finished = [level.track(*step) for level, *step in zip(levels, followed, after)]
        waiting.add(count, finished, after[0].shape[::-1])
        if count >= length:
            yield from waiting.describe(count - length, levels)
    if count < length:
        raise UnusableRecording(f"too short: a trajectory needs {length + 1} frames")
    for frame in range(count - length + 1, count):
        yield from waiting.describe(frame, levels)


def place_in_time(rows: np.ndarray, frame_count: int) -> None:
    """Fill in ``UNIT_T``: the middle of each track as a share of the clip's length."""
    middle = rows[:, LAST_FRAME] - track_length(rows) / 2
    rows[:, UNIT_T] = np.clip(middle / frame_count, 0, 0.999)


def grey_pyramid(grey: np.ndarray) -> list[np.ndarray]:
    """An (H, W) frame at each level, each shrunk from the one before."""
    levels = [grey]
    for size in pyramid_sizes(grey.shape[1], grey.shape[0])[1:]:
        levels.append(cv2.resize(levels[-1], size))
    return levels


def check_size(grey: np.ndarray) -> np.ndarray:
    """Return an (H, W) frame if a descriptor's window fits in it."""
    if min(grey.shape) < WINDOW:
        raise UnusableRecording(f"too small: descriptors need {WINDOW} pixels a side")
    return grey


def _header(tracks: np.ndarray, scales: np.ndarray, last: int, size: tuple[int, ...]) -> np.ndarray:
    """The first ten columns for (N, L + 1, 2) tracks, in the pixels of levels of (N,) `scales`.

    The tracks end in frame `last` of a clip whose `size` is (width, height).
    """
    tracks = tracks * scales[:, None, None]
    columns = np.zeros((len(tracks), HEADER), np.float32)
    columns[:, LAST_FRAME], columns[:, SCALE] = last, scales
    by_step = np.ascontiguousarray(tracks.swapaxes(0, 1))  # NumPy sums this way much faster
    columns[:, MEAN_X:STD_X] = centre = by_step.sum(axis=0) / len(by_step)
    columns[:, STD_X:PATH_LENGTH] = np.sqrt(np.square(by_step - centre).sum(axis=0) / len(by_step))
    columns[:, PATH_LENGTH] = path_length(tracks)
    columns[:, UNIT_X:UNIT_T] = np.minimum(centre / size, 0.999)
    return columns


class Finished(NamedTuple):
    """The tracks that one level keeps of those that end in one frame, in its own pixels."""

    tracks: np.ndarray  #: (N, L + 1, 2): where the windows are
    paths: np.ndarray  #: (N, L + 1, 2): the motion whose shape is described
    scale: np.float32


class Level:
    """One pyramid level: its tracker, and the frames and flows that wait to be described."""

    def __init__(self, index: int, grey: np.ndarray, length: int) -> None:
        self.scale = np.float32(2 ** (index / 2))
        self.tracker = Tracker(grey, length)
        self.backlog: deque[tuple[np.ndarray, np.ndarray]] = deque()

    def track(self, flow: np.ndarray, grey: np.ndarray) -> Finished:
        """Follow `flow` into the frame `grey`."""
        tracks = self.tracker.step(flow, grey)
        tracks = tracks.compress(worth_keeping(tracks * self.scale), axis=0)
        return Finished(tracks, tracks, self.scale)


class _Waiting:
    """The finished tracks of every level, oldest first, and their histograms so far."""

    def __init__(self, length: int) -> None:
        self.length, self.time_cell = length, np.arange(length) * TIME_CELLS // length
        self.tracks = np.empty((0, length + 1, 2), np.float32)
        self.fronts = np.empty((0, HEADER + 2 * length), np.float32)  # header and shape
        # The sums are too large to move, so they lie in a ring: track n has slot n % len(sums).
        self.sums, self.oldest = np.zeros((1, TIME_CELLS, 4, BINS[-1]), np.float32), 0
        self.frames_summed = np.bincount(self.time_cell).astype(np.float32)[:, None, None]

    def add(self, frame: int, finished: list[Finished], size: tuple[int, ...]) -> None:
        """Queue the tracks that end in `frame`, whose `size` is (width, height)."""
        by_level, paths, scales = zip(*finished)
        tracks = np.concatenate(by_level)
        if not len(tracks):
            return
        columns = _header(tracks, np.array(scales).repeat(list(map(len, by_level))), frame, size)
        fronts = np.concatenate([columns, trajectory_shape(np.concatenate(paths))], axis=1)
        self.tracks = np.concatenate([self.tracks, tracks])
        self.fronts = np.concatenate([self.fronts, fronts])
        while len(self.sums) < len(self.tracks):
            self.sums = np.concatenate([self.sums, self.sums])  # each slot still holds its track
        self.sums[self._slots()[-len(tracks) :]] = 0

    def describe(self, frame: int, levels: list[Level]) -> Iterator[np.ndarray]:
        """Describe the levels' oldest `frame` round every track; yield the rows that completes."""
        steps = frame + self.length - self.fronts[:, LAST_FRAME].astype(int)
        slots, time_cells = self._slots(), self.time_cell[steps]
        points = self.tracks[np.arange(len(steps)), steps]
        for level in levels:
            grey, flow = level.backlog.popleft()
            here = (self.fronts[:, SCALE] == level.scale).nonzero()[0]
            if len(here):
                histograms = describe_points(grey, flow, points.take(here, axis=0))
                _add_to(self.sums, slots[here], time_cells[here], histograms)
        if done := int(np.count_nonzero(steps == self.length - 1)):
            means = self.sums[slots[:done]] / self.frames_summed
            descriptors = [means[..., a:b].reshape(done, -1) for a, b in pairwise(BINS)]
            yield np.concatenate([self.fronts[:done], *descriptors], axis=1)
            self.tracks, self.fronts = self.tracks[done:], self.fronts[done:]
            self.oldest += done

    def _slots(self) -> np.ndarray:
        return np.arange(self.oldest, self.oldest + len(self.tracks)) % len(self.sums)


@kernel()
def _add_to(
    sums: np.ndarray, slots: np.ndarray, time_cells: np.ndarray, histograms: np.ndarray
) -> None:
    """``sums[slots, time_cells] += histograms``, with no copy."""
    for i in range(len(slots)):
        total = sums[slots[i], time_cells[i]]
        for cell in range(total.shape[0]):
            for b in range(total.shape[1]):
                total[cell, b] += histograms[i, cell, b]
