"""Dense trajectories, second half: describe a track's shape, and the pixels and flow around it.

HOG, HOF, MBHx and MBHy are one idea on four vector fields: count directions, weighted by size.
"""

import numpy as np
from numpy import float32, uint32

from motionbook.support.compiled import inlined, kernel

WINDOW, CELL = 32, 16  # pixels a side
STILL = 0.4  # pixels a frame; slower flow goes to HOF's ninth bin

#: Where the bins of HOG, HOF, MBHx and MBHy begin, and where the last end.
BINS = (0, 8, 17, 25, 33)
HOF, MBH = 1, 2  # their places among those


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
    steps = tracks[:, 1:] - tracks[:, :-1]
    length = np.maximum(path_length(tracks), np.float32(1e-12))
    return steps.reshape(len(steps), 2 * steps.shape[1]) / length[:, None]


def path_length(tracks: np.ndarray) -> np.ndarray:
    """How far each of (N, L + 1, 2) tracks travels, as (N,)."""
    squares = np.square(tracks[:, 1:] - tracks[:, :-1])
    return np.sqrt(squares[..., 0] + squares[..., 1]).sum(axis=1)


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
    corners = _window_corners(points, *grey.shape)
    return root_normalise(cell_histograms(grey.astype(np.float32), flow, corners))


@kernel()
def _window_corners(points: np.ndarray, height: int, width: int) -> np.ndarray:
    corners = np.empty((len(points), 2), np.int64)
    for i in range(len(points)):
        for axis, size in enumerate((width, height)):
            corner = int(np.rint(points[i, axis])) - WINDOW // 2
            corners[i, axis] = min(max(corner, 0), size - WINDOW)
    return corners


def root_normalise(sums: np.ndarray) -> np.ndarray:
    """Scale each descriptor's four cells to sum to 1, and take square roots (RootSIFT).

    `sums` is (N, 4, 33). Each bin first gains 0.05, so that an empty window comes out uniform.
    """
    roots = np.empty(sums.shape, np.float32)
    _root_normalise(sums, roots)
    return roots


@kernel()
def _root_normalise(sums: np.ndarray, roots: np.ndarray) -> None:
    count, cells, bins = sums.shape
    scales = np.empty(bins, np.float32)
    for i in range(count):
        for cell in range(cells):
            for b in range(bins):
                roots[i, cell, b] = max(sums[i, cell, b], float32(0)) + float32(0.05)
        for descriptor in range(4):
            first, end, total = BINS[descriptor], BINS[descriptor + 1], float32(0)
            for cell in range(4):
                for b in range(first, end):
                    total += roots[i, cell, b]
            for b in range(first, end):
                scales[b] = float32(1) / total
        for cell in range(cells):
            for b in range(bins):
                roots[i, cell, b] = np.sqrt(roots[i, cell, b] * scales[b])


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
    cells = np.empty((len(corners), 4, BINS[-1]), np.float32)
    _sweep(grey, flow, corners, corners[:, 1].argsort(), cells)
    return cells


@kernel(fastmath=True)
def _sweep(
    grey: np.ndarray, flow: np.ndarray, corners: np.ndarray, order: np.ndarray, cells: np.ndarray
) -> None:
    """Go down the frame, meeting the windows in `order`, and fill in their `cells`."""
    height, width = grey.shape
    columns, total = np.zeros((width, BINS[-1]), np.float32), np.empty(cells.shape[2], np.float32)
    scratch = np.empty((4, width), np.float32), np.empty((2, width), np.uint32)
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


@inlined(fastmath=True)
def _sum_columns(columns: np.ndarray, left: int, total: np.ndarray) -> None:
    strip = columns[left:]
    for b in range(BINS[-1]):
        votes = float32(0)
        for x in range(CELL):
            votes += strip[x, b]
        total[b] = votes


@inlined(fastmath=True)
def _enter_edge(cells: np.ndarray, upper: int, edge: int, total: np.ndarray) -> None:
    """An edge is the bottom of the cell above it, and the top of the cell below."""
    if edge > 0:
        for b in range(len(total)):
            cells[upper + edge - 1, b] += total[b]
    if edge < 2:
        for b in range(len(total)):
            cells[upper + edge, b] = -total[b]


@inlined()
def _vote_row(
    grey: np.ndarray,
    flow: np.ndarray,
    y: int,
    left: int,
    scratch: tuple[np.ndarray, np.ndarray],
    votes: np.ndarray,
) -> None:
    """Add the votes of row `y`, from column `left` on, to (W, 33) `votes`."""
    n, (numbers, bins) = len(votes), scratch
    dx, dy, size, turn = numbers[0, :n], numbers[1, :n], numbers[2, :n], numbers[3, :n]
    for descriptor in range(4):
        if descriptor == HOF:
            vx, vy = flow[0, y, left:], flow[1, y, left:]
        else:
            _gradient_row(flow[descriptor - MBH] if descriptor >= MBH else grey, y, left, dx, dy)
            vx, vy = dx, dy
        _to_polar(vx, vy, size, turn)
        _vote(votes, descriptor, size, turn, bins[0], bins[1])


@inlined()
def _vote(
    votes: np.ndarray,
    descriptor: int,
    size: np.ndarray,
    turn: np.ndarray,
    lower: np.ndarray,
    upper: np.ndarray,
) -> None:
    """Share each vector's size between the two bins on either side of its direction.

    The shares are found first, in loops that vectorise. They overwrite `turn`.
    """
    first, upper_share = uint32(BINS[descriptor]), turn
    for x in range(len(size)):
        whole = np.int32(turn[x])
        lower[x], upper[x] = first + uint32(whole & 7), first + uint32((whole + 1) & 7)
        upper_share[x] = size[x] * (turn[x] - float32(whole))
    if descriptor == HOF:
        for x in range(len(size)):
            still = size[x] < float32(STILL)
            lower[x] = uint32(first + 8) if still else lower[x]
            upper_share[x] = float32(0) if still else upper_share[x]
            size[x] = float32(1) if still else size[x]
    for x in range(len(size)):
        below, above, share = lower[x], upper[x], upper_share[x]
        votes[x, below] = votes[x, below] + size[x] - share
        votes[x, above] += share


@inlined(fastmath=True)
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


@inlined(fastmath=True)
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
