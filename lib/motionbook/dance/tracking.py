"""Dense trajectories, first half: sample points, follow them through the flow, prune the tracks.

Points are float32 (x, y). A set of tracks has shape (N, L + 1, 2): L steps join L + 1 points.
"""

import cv2
import numpy as np
from numba import njit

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


@njit(cache=True, nogil=True)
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
                points[count] = x, y
                count += 1
    return points[:count]


@njit(cache=True, nogil=True)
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
        tracks[i, steps[i]] = x, y
        inside[i] = 0 < x < width and 0 < y < height
    return inside


@njit(cache=True, nogil=True)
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
    keep = np.zeros(len(tracks), np.bool_)
    for i, track in enumerate(tracks):
        spread = max(track[:, 0].std(), track[:, 1].std())
        if np.sqrt(3) <= spread <= 50:
            steps = np.hypot(track[1:, 0] - track[:-1, 0], track[1:, 1] - track[:-1, 1])
            keep[i] = steps.max() <= 20 or steps.max() <= 0.7 * steps.sum()
    return keep


class Tracker:
    """The live tracks of one pyramid level. They finish after `length` steps."""

    def __init__(self, grey: np.ndarray, length: int) -> None:
        self.length = length
        self.tracks = np.empty((0, length + 1, 2), np.float32)
        self.steps = np.empty(0, np.int64)
        self._refill(np.empty(0, np.int64), grey)

    def step(self, flow: np.ndarray, grey: np.ndarray) -> np.ndarray:
        """Follow `flow` into the frame `grey`, start tracks in the gaps, return the finished."""
        inside = advance(self.tracks, self.steps, flow)
        finished = self.steps == self.length
        done = self.tracks[inside & finished]
        self._refill(np.flatnonzero(inside & ~finished), grey)
        return done

    def _refill(self, live: np.ndarray, grey: np.ndarray) -> None:
        points = sample_points(grey, _last_points(self.tracks, self.steps, live))
        tracks = np.empty((len(live) + len(points), self.length + 1, 2), np.float32)
        self.tracks.take(live, axis=0, out=tracks[: len(live)], mode="clip")
        tracks[len(live) :, 0] = points
        self.tracks = tracks
        self.steps = np.concatenate([self.steps[live], np.zeros(len(points), np.int64)])


@njit(cache=True, nogil=True)
def _last_points(tracks: np.ndarray, steps: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    points = np.empty((len(chosen), 2), np.float32)
    for k, i in enumerate(chosen):
        points[k] = tracks[i, steps[i], 0], tracks[i, steps[i], 1]
    return points
