"""Dense trajectories (Wang et al., 2013; section 2.1 of the dance paper), from frames to rows.

A row has the columns of Wang's DenseTrack: ten that say where and when, then the five descriptors.
"""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise, tee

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
    frames: Iterable[np.ndarray], length: int = 15, flow: Flow = "farneback"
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
    flows = ((pyramid, pyramid) for pyramid in flow_pyramids(for_flow, flow))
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
    count = 0
    steps = read_ahead(zip(pairwise(map(grey_pyramid, frames)), flows))
    for count, ((before, after), (followed, described)) in enumerate(steps, 1):
        levels = levels or [kind(k, before, length) for k in range(len(before))]
        for k, level in enumerate(levels):
            level.backlog.append((count - 1, before[k], described[k]))
            level.track(count, followed[k], after[k])
        if count >= length:
            yield from _describe_oldest(levels)
    if count < length:
        raise UnusableRecording(f"too short: a trajectory needs {length + 1} frames")
    while levels[0].backlog:
        yield from _describe_oldest(levels)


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


def _describe_oldest(levels: list["Level"]) -> Iterator[np.ndarray]:
    for level in levels:
        yield from level.describe_oldest()


@dataclass
class _Batch:
    """Tracks that finished together, and their histograms so far."""

    last_frame: int
    tracks: np.ndarray  # (N, L + 1, 2), in the level's pixels
    shapes: np.ndarray  # (N, 2L)
    histograms: np.ndarray  # (3, N, 4, 33): time cell, track, space cell, bin


class Level:
    """One pyramid level: its tracker, and the frames and tracks that wait to be described."""

    def __init__(self, index: int, pyramid: list[np.ndarray], length: int) -> None:
        self.scale, self.length = np.float32(2 ** (index / 2)), length
        self.frame_size = pyramid[0].shape[::-1]
        self.tracker = Tracker(pyramid[index], length)
        self.time_cell = np.arange(length) * TIME_CELLS // length
        self.backlog: deque[tuple[int, np.ndarray, np.ndarray]] = deque()
        self.batches: deque[_Batch] = deque()

    def track(self, frame: int, flow: np.ndarray, grey: np.ndarray) -> None:
        """Take the step that ends in `frame`, and queue the tracks that finish and are kept."""
        tracks = self.tracker.step(flow, grey)
        tracks, shapes = self.shapes(tracks[worth_keeping(tracks * self.scale)])
        if len(tracks):
            histograms = np.zeros((TIME_CELLS, len(tracks), 4, BINS[-1]), np.float32)
            self.batches.append(_Batch(frame, tracks, shapes, histograms))

    def shapes(self, tracks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The finished tracks to describe, and their shape descriptors."""
        return tracks, trajectory_shape(tracks) if len(tracks) else tracks

    def describe_oldest(self) -> Iterator[np.ndarray]:
        """Describe the oldest frame for every track through it; yield the rows that completes."""
        frame, grey, flow = self.backlog.popleft()
        if not self.batches:
            return
        steps = [frame - batch.last_frame + self.length for batch in self.batches]
        points = np.concatenate([b.tracks[:, step] for b, step in zip(self.batches, steps)])
        histograms = describe_points(grey, flow, points)
        for batch, step in zip(self.batches, steps):
            batch.histograms[self.time_cell[step]] += histograms[: len(batch.tracks)]
            histograms = histograms[len(batch.tracks) :]
        if steps[0] == self.length - 1:
            yield self._rows(self.batches.popleft())

    def _rows(self, batch: _Batch) -> np.ndarray:
        tracks = batch.tracks * self.scale
        header = np.zeros((len(tracks), HEADER), np.float32)
        header[:, LAST_FRAME], header[:, SCALE] = batch.last_frame, self.scale
        by_step = np.ascontiguousarray(tracks.swapaxes(0, 1))  # NumPy sums this way much faster
        header[:, MEAN_X:STD_X] = centre = by_step.mean(axis=0)
        header[:, STD_X:PATH_LENGTH] = by_step.std(axis=0)
        header[:, PATH_LENGTH] = path_length(tracks)
        header[:, UNIT_X:UNIT_T] = np.clip(centre / self.frame_size, 0, 0.999)
        frames = np.bincount(self.time_cell).astype(np.float32)
        means = batch.histograms.swapaxes(0, 1) / frames[:, None, None]
        descriptors = [means[..., a:b].reshape(len(tracks), -1) for a, b in pairwise(BINS)]
        return np.hstack([header, batch.shapes, *descriptors])
