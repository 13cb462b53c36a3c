"""Dense trajectories, first half: sample points, follow them through the flow, prune the tracks.

Points are float32 (x, y). A set of tracks has shape (N, L + 1, 2): L steps join L + 1 points.
"""

import math

import cv2
import numpy as np

from motionbook.support.compiled import inlined, kernel

STRIDE = 5


def sample_points(grey: np.ndarray, live: np.ndarray, quality: float = 0.001) -> np.ndarray:
    """New (N, 2) points: the centre of each 5x5 cell that has texture and no `live` (M, 2) point.

    Texture means that the structure tensor's smaller eigenvalue exceeds `quality` times the largest
    in the (H, W) frame. Flow cannot be trusted where it is lower.

    Parameters
    ----------
    grey : (H, W) uint8 array
        The frame.
    live : (M, 2) float32 array
        Where the tracks that are under way have got to.
    quality : float
        The threshold, as a share of the frame's best texture.

    Returns
    -------
    points : (N, 2) float32 array
        The first point P(t) of each new track, as (x, y).

    Notes
    -----
    The chapter *Dense trajectories* explains it.

    Examples
    --------
    >>> grey = np.zeros((20, 20), np.uint8)
    >>> grey[7, 12] = 255
    >>> sample_points(grey, live=np.empty((0, 2), np.float32)).tolist()
    [[12.0, 7.0]]
    """
    corners = cv2.cornerMinEigenVal(grey, blockSize=3, ksize=3)
    return _free_centres(corners, live, quality * corners.max())


@kernel()
def _free_centres(corners: np.ndarray, live: np.ndarray, threshold: float) -> np.ndarray:
    rows, columns = corners.shape[0] // STRIDE, corners.shape[1] // STRIDE
    taken = np.zeros((rows + 1, columns + 1), np.bool_)
    for i in range(len(live)):
        taken[int(live[i, 1]) // STRIDE, int(live[i, 0]) // STRIDE] = True
    points, count = np.empty((rows * columns, 2), np.float32), 0
    for row in range(rows):
        for column in range(columns):
            x, y = column * STRIDE + STRIDE // 2, row * STRIDE + STRIDE // 2
            if corners[y, x] > threshold and not taken[row, column]:
                points[count, 0], points[count, 1] = x, y
                count += 1
    return points[:count]


@kernel()
def advance(tracks: np.ndarray, steps: np.ndarray, flow: np.ndarray) -> np.ndarray:
    """Extend each track, in place, by the (2, H, W) flow at the pixel nearest its last point.

    Parameters
    ----------
    tracks : (N, L + 1, 2) float32 array
        The points P of each track, with room for those to come.
    steps : (N,) int64 array
        Each track's steps so far, which must be under L. They are raised by one.
    flow : (2, H, W) float32 array
        From the frame that the tracks have reached to the next.

    Returns
    -------
    inside : (N,) bool array
        False for a track that has left the frame.

    Notes
    -----
    The chapter *Dense trajectories* explains it.

    Examples
    --------
    >>> tracks, flow = np.full((1, 2, 2), 3, np.float32), np.ones((2, 8, 8), np.float32)
    >>> advance(tracks, np.zeros(1, np.int64), flow).tolist(), tracks[0, 1].tolist()
    ([True], [4.0, 4.0])
    """
    _, height, width = flow.shape
    inside = np.empty(len(tracks), np.bool_)
    for i in range(len(tracks)):
        x, y = tracks[i, steps[i], 0], tracks[i, steps[i], 1]
        column, row = min(int(np.rint(x)), width - 1), min(int(np.rint(y)), height - 1)
        x, y = x + flow[0, row, column], y + flow[1, row, column]
        steps[i] += 1
        tracks[i, steps[i], 0], tracks[i, steps[i], 1] = x, y
        inside[i] = 0 < x < width and 0 < y < height
    return inside


@kernel()
def worth_keeping(tracks: np.ndarray) -> np.ndarray:
    """Which (N, L + 1, 2) tracks, in full-size pixels, are not static, erratic or one big jump.

    Parameters
    ----------
    tracks : (N, L + 1, 2) array
        The points P of each finished track.

    Returns
    -------
    keep : (N,) bool array
        True where the positions' standard deviation is from √3 to 50 pixels, and no step is both
        over 20 pixels and over 70% of the path.

    Notes
    -----
    The chapter *Dense trajectories* explains it.

    Examples
    --------
    >>> walk = np.column_stack([np.arange(16.0), np.zeros(16)])
    >>> worth_keeping(np.array([walk, 0.1 * walk])).tolist()
    [True, False]
    """
    keep = np.empty(len(tracks), np.bool_)
    for i in range(len(tracks)):
        spread = max(_deviation(tracks[i, :, 0]), _deviation(tracks[i, :, 1]))
        keep[i] = math.sqrt(3) <= spread <= 50 and not _jumps(tracks[i])
    return keep


@inlined()
def _deviation(values: np.ndarray) -> float:
    total = squares = 0.0
    for t in range(len(values)):
        total += values[t]
    for t in range(len(values)):
        squares += (values[t] - total / len(values)) ** 2
    return math.sqrt(squares / len(values))


@inlined()
def _jumps(track: np.ndarray) -> bool:
    longest = path = 0.0
    for t in range(1, len(track)):
        step = math.hypot(track[t, 0] - track[t - 1, 0], track[t, 1] - track[t - 1, 1])
        longest, path = max(longest, step), path + step
    return longest > 20 and longest > 0.7 * path


class Tracker:
    """The live tracks of one pyramid level, oldest first. They finish after `length` steps."""

    def __init__(self, grey: np.ndarray, length: int) -> None:
        self.length = length
        self.tracks = np.empty((0, length + 1, 2), np.float32)
        self.steps = np.empty(0, np.int64)
        self._refill(np.empty(0, np.int64), grey)

    def step(self, flow: np.ndarray, grey: np.ndarray) -> np.ndarray:
        """Follow `flow` into the frame `grey`, start tracks in the gaps, return the finished."""
        inside = advance(self.tracks, self.steps, flow)
        finished = self.steps == self.length
        done = self.tracks.compress(inside & finished, axis=0)
        self._refill((inside & ~finished).nonzero()[0], grey)
        return done

    def _refill(self, live: np.ndarray, grey: np.ndarray) -> None:
        points = sample_points(grey, _last_points(self.tracks, self.steps, live))
        self.tracks, self.steps = _renewed(self.tracks, self.steps, live, points)


@kernel()
def _last_points(tracks: np.ndarray, steps: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    points = np.empty((len(chosen), 2), np.float32)
    for k, i in enumerate(chosen):
        points[k, 0], points[k, 1] = tracks[i, steps[i], 0], tracks[i, steps[i], 1]
    return points


@kernel()
def _renewed(
    tracks: np.ndarray, steps: np.ndarray, live: np.ndarray, points: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The `live` tracks and then a new one from each of `points`, and the steps of each."""
    count = len(live) + len(points)
    new_tracks = np.empty((count, tracks.shape[1], 2), np.float32)
    new_steps = np.empty(count, np.int64)
    for k, i in enumerate(live):
        new_steps[k] = steps[i]
        for t in range(tracks.shape[1]):
            new_tracks[k, t, 0], new_tracks[k, t, 1] = tracks[i, t, 0], tracks[i, t, 1]
    for i, k in enumerate(range(len(live), count)):
        new_steps[k], new_tracks[k, 0, 0], new_tracks[k, 0, 1] = 0, points[i, 0], points[i, 1]
    return new_tracks, new_steps
