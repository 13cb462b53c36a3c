"""Dense trajectories, second half: describe a track's shape, and the pixels and flow around it.

HOG, HOF, MBHx and MBHy are one idea on four vector fields: count directions, weighted by size.
"""

import numpy as np
from numba import float32, njit, uint32

WINDOW, CELL = 32, 16  # pixels a side
STILL = 0.4  # pixels a frame; slower flow goes to HOF's ninth bin

#: Where the bins of HOG, HOF, MBHx and MBHy begin, and where the last end.
BINS = (0, 8, 17, 25, 33)

#: (4 x 33, 4): which descriptor each bin of each cell belongs to.
_MEMBERS = np.tile(np.repeat(np.eye(4, dtype=np.float32), np.diff(BINS), axis=0), (4, 1))


def trajectory_shape(tracks: np.ndarray) -> np.ndarray:
    """Equation 1: the steps of (N, L + 1, 2) tracks divided by their path length, as (N, 2L).

    Parameters
    ----------
    tracks : (N, L + 1, 2) array
        The points P(t) to P(t + L) of each track.

    Returns
    -------
    shapes : (N, 2L) array
        The paper's T: each step ΔP as x and then y, over the sum of the steps' lengths.

    Notes
    -----
    The chapter *Dense trajectories* explains it.

    Examples
    --------
    >>> trajectory_shape(np.array([[[0.0, 0], [3, 0], [3, 1]]])).tolist()
    [[0.75, 0.0, 0.0, 0.25]]
    """
    steps = np.diff(tracks, axis=1)
    length = np.maximum(path_length(tracks), np.float32(1e-12))
    return steps.reshape(len(steps), 2 * steps.shape[1]) / length[:, None]


def path_length(tracks: np.ndarray) -> np.ndarray:
    """How far each of (N, L + 1, 2) tracks travels, as (N,)."""
    dx, dy = np.diff(tracks[..., 0]), np.diff(tracks[..., 1])
    return np.sqrt(dx * dx + dy * dy).sum(axis=1)


def describe_points(grey: np.ndarray, flow: np.ndarray, points: np.ndarray) -> np.ndarray:
    """The four histograms in a window round each of (N, 2) points, in one frame.

    A window slides inwards at the frame's edge.

    Parameters
    ----------
    grey : (H, W) array
        The frame, at least 32 pixels a side.
    flow : (2, H, W) float32 array
        From this frame to the next.
    points : (N, 2) array
        The windows' centres, as (x, y).

    Returns
    -------
    histograms : (N, 4, 33) float32 array
        For each cell, x slowest: 8 bins of HOG, 9 of HOF, 8 of MBHx and 8 of MBHy, normalised.

    Notes
    -----
    The chapter *Describing a trajectory* explains it.

    Examples
    --------
    >>> downwards = np.float32([np.zeros((32, 32)), np.ones((32, 32))])
    >>> cells = describe_points(np.zeros((32, 32)), downwards, np.array([[16, 16]]))[0]
    >>> int(cells[0, BINS[1] : BINS[2]].argmax()) * 45  # HOF's direction, in degrees
    90
    """
    size = np.array(grey.shape[::-1])
    corners = np.clip(np.rint(points).astype(np.int64) - WINDOW // 2, 0, size - WINDOW)
    return root_normalise(cell_histograms(grey.astype(np.float32), flow, corners))


def root_normalise(sums: np.ndarray) -> np.ndarray:
    """Scale each descriptor's four cells to sum to 1, and take square roots (RootSIFT).

    `sums` is (N, 4, 33). Each bin first gains 0.05, so that an empty window comes out uniform.
    """
    bins = np.maximum(sums, 0).reshape(len(sums), -1)
    bins += 0.05
    bins *= (1 / (bins @ _MEMBERS)) @ _MEMBERS.T
    return np.sqrt(bins, out=bins).reshape(sums.shape)


@njit(cache=True, fastmath=True, nogil=True)
def cell_histograms(grey: np.ndarray, flow: np.ndarray, corners: np.ndarray) -> np.ndarray:
    """Sum the votes in the 2x2 cells of windows with top-left `corners` (N, 2), as (N, 4, 33).

    As in any integral image, a cell's sum is the total above its bottom less that above its top.
    One sweep down the frame keeps those totals for each column, and only under open windows.

    Parameters
    ----------
    grey : (H, W) float32 array
        The frame.
    flow : (2, H, W) float32 array
        From this frame to the next.
    corners : (N, 2) int64 array
        As (x, y). Each window must lie inside the frame.

    Returns
    -------
    sums : (N, 4, 33) float32 array
        The votes h in each bin of each cell, not yet normalised.

    Notes
    -----
    The chapter *Describing a trajectory* explains it.

    Examples
    --------
    >>> still = np.zeros((2, 32, 32), np.float32)
    >>> cell_histograms(still[0], still, np.array([[0, 0]]))[0, :, BINS[2] - 1].tolist()
    [256.0, 256.0, 256.0, 256.0]
    """
    height, width = grey.shape
    order = np.argsort(corners[:, 1])
    columns, scratch = np.zeros((width, BINS[-1]), np.float32), np.empty((4, width), np.float32)
    cells, total = np.zeros((len(corners), 4, BINS[-1]), np.float32), np.empty_like(columns[0])
    served = np.zeros(3, np.int64)  # how many windows have met their top, middle and bottom edge
    covering = np.zeros(width // CELL + 2, np.int64)  # open windows over each strip of columns
    for y in range(height + 1):
        for edge in range(3):
            while served[edge] < len(order) and corners[order[served[edge]], 1] + edge * CELL == y:
                window = order[served[edge]]
                left = corners[window, 0]
                for side in range(2):
                    _sum_columns(columns, left + side * CELL, total)
                    _enter_edge(cells[window], 2 * side, edge, total)
                for strip in range(left // CELL, (left + WINDOW - 1) // CELL + 1):
                    covering[strip] += 1 - edge
                served[edge] += 1
        start = 0
        for strip in range(len(covering)):
            if not covering[strip]:
                if start < strip:
                    _vote_row(
                        grey, flow, y, start * CELL, scratch, columns[start * CELL : strip * CELL]
                    )
                start = strip + 1
    return cells


@njit(cache=True, fastmath=True, inline="always")
def _sum_columns(columns: np.ndarray, left: int, total: np.ndarray) -> None:
    strip = columns[left:]
    for b in range(len(total)):
        votes = float32(0)
        for x in range(CELL):
            votes += strip[x, b]
        total[b] = votes


@njit(cache=True, fastmath=True, inline="always")
def _enter_edge(cells: np.ndarray, upper: int, edge: int, total: np.ndarray) -> None:
    """An edge is the bottom of the cell above it, and the top of the cell below."""
    if edge > 0:
        for b in range(len(total)):
            cells[upper + edge - 1, b] += total[b]
    if edge < 2:
        for b in range(len(total)):
            cells[upper + edge, b] = -total[b]


@njit(cache=True, fastmath=True, forceinline=True)
def _vote_row(
    grey: np.ndarray, flow: np.ndarray, y: int, left: int, scratch: np.ndarray, votes: np.ndarray
) -> None:
    """Add the votes of row `y`, from column `left` on, to (W, 33) `votes`."""
    n = len(votes)
    vx, vy, size, turn = scratch[0, :n], scratch[1, :n], scratch[2, :n], scratch[3, :n]
    for image, first in ((grey, BINS[0]), (flow[0], BINS[2]), (flow[1], BINS[3])):
        _gradient_row(image, y, left, vx, vy)
        _to_polar(vx, vy, size, turn)
        for x in range(n):
            _vote(votes, x, first, size[x], turn[x])
    _to_polar(flow[0, y, left:], flow[1, y, left:], size, turn)
    for x in range(n):
        if size[x] <= STILL:
            votes[x, BINS[2] - 1] += float32(1)
        else:
            _vote(votes, x, BINS[1], size[x], turn[x])


@njit(cache=True, fastmath=True, inline="always")
def _vote(votes: np.ndarray, x: int, first: int, size: float, turn: float) -> None:
    """Share a vector's size between the two bins on either side of its direction."""
    lower = uint32(turn)
    upper_share = size * (turn - float32(lower))
    votes[x, uint32(first + (lower & 7))] += size - upper_share
    votes[x, uint32(first + ((lower + 1) & 7))] += upper_share


@njit(cache=True, fastmath=True, forceinline=True)
def _gradient_row(image: np.ndarray, y: int, left: int, dx: np.ndarray, dy: np.ndarray) -> None:
    """[-1, 0, 1] derivatives along part of a row. A mirrored border makes them 0 at the edges."""
    height, width = image.shape
    reach = 1 if 0 < y < height - 1 else 0
    above, below = image[y - reach, left:], image[y + reach, left:]
    for x in range(len(dy)):
        dy[x] = below[x] - above[x]
    dx[0] = dx[-1] = 0
    start, stop = max(left, 1), min(left + len(dx), width - 1)
    row, inner = image[y, start - 1 :], dx[start - left : stop - left]
    for x in range(len(inner)):
        inner[x] = row[x + 2] - row[x]


@njit(cache=True, fastmath=True, error_model="numpy", forceinline=True)
def _to_polar(vx: np.ndarray, vy: np.ndarray, size: np.ndarray, turn: np.ndarray) -> None:
    """Each vector's length, and its direction in eighths of a turn, from 0 to 8.

    A polynomial gives the arctangent (Abramowitz and Stegun, 4.4.49), so the loop vectorises.
    """
    for i in range(len(size)):
        x, y = vx[i], vy[i]
        t = min(abs(x), abs(y)) / (max(abs(x), abs(y)) + float32(1e-20))
        series = float32(0)
        for coefficient in (0.0208351, -0.0851330, 0.1801410, -0.3302995, 0.9998660):
            series = series * t * t + float32(coefficient * 4 / np.pi)
        angle = series * t
        angle = float32(2) - angle if abs(y) > abs(x) else angle
        angle = float32(4) - angle if x < 0 else angle
        turn[i] = float32(8) - angle if y < 0 else angle
        size[i] = np.sqrt(x * x + y * y)
