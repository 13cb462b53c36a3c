"""Give trajectories back what their descriptors leave out: place on the figure, and speed.

A placed row is a row of :mod:`motionbook.dance.trajectories` with `PLACES` after it.
"""

import numpy as np

from motionbook.dance.descriptors import WINDOW
from motionbook.dance.trajectories import (
    LAST_FRAME,
    MEAN_X,
    MEAN_Y,
    SCALE,
    TIME_CELLS,
    descriptor_columns,
    track_length,
    track_points,
)

#: Each is measured in sides of the figure's box. The last three are logarithms.
PLACES = ("across", "down", "sideways speed", "vertical speed", "window")
FEWEST = 10  # tracks that are kept of a clip, however little they move

# Where each of the 8 directions goes when a vector's x, or its y, changes sign.
_FLIP_X, _FLIP_Y = (4 - np.arange(8)) % 8, -np.arange(8) % 8
# A mirror turns u into -u as well as x into -x. So in MBHx, the gradient of u, it is y that flips.
_MIRRORED_BINS = {"HOG": _FLIP_X, "HOF": np.append(_FLIP_X, 8), "MBHx": _FLIP_Y, "MBHy": _FLIP_X}


def own_steps(points: np.ndarray, cameras: np.ndarray) -> np.ndarray:
    """The steps (N, L, 2) of tracks (N, L + 1, 2), less those of their `cameras` (N, L, 2, 3)."""
    carried = np.einsum("nlij,nlj->nli", cameras[..., :2], points[:, :-1]) + cameras[..., 2]
    return points[:, 1:] - carried


def place_tracks(rows: np.ndarray, cameras: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """Placed rows, given each frame's camera (T, 2, 3) and box (T, 3).

    The shape becomes that of a track's own steps. Tracks that only the camera moved are dropped.
    """
    length = track_length(rows)
    frames = (rows[:, [LAST_FRAME]].astype(int) + np.arange(-length, 0)).clip(0, len(boxes) - 1)
    steps = own_steps(track_points(rows), cameras[frames])
    sizes = np.linalg.norm(steps, axis=2)
    centre, side = np.hsplit(boxes[frames[:, length // 2]], [2])
    places = [
        np.clip((rows[:, [MEAN_X, MEAN_Y]] - centre) / side, -1, 1),
        np.log(np.abs(steps).mean(axis=1) / side + 0.001),
        np.log(rows[:, [SCALE]] * WINDOW / side),
    ]
    placed = np.hstack([rows, *places], dtype=np.float32)
    shapes = steps.reshape(-1, 2 * length) / (sizes.sum(axis=1, keepdims=True) + 1e-6)
    placed[:, descriptor_columns(length)["shape"]] = shapes
    longest = sizes.max(axis=1)
    return placed[longest >= np.sort(longest)[-FEWEST:].min(initial=1)]


def placed_columns(placed: np.ndarray, places: bool = True) -> dict[str, np.ndarray]:
    """The indices of each descriptor's columns in placed rows, and then those of the `places`."""
    rows, index = placed[:, : -len(PLACES)], np.arange(placed.shape[1])
    tail = index[-len(PLACES) :] if places else index[:0]
    columns = descriptor_columns(track_length(rows))
    return {name: np.concatenate([index[span], tail]) for name, span in columns.items()}


def mirrored_tracks(placed: np.ndarray) -> np.ndarray:
    """The descriptors and places of the clip's mirror image, without tracking it again.

    Left and right cells change places, and so do the bins of mirrored directions.
    """
    columns = placed_columns(placed, places=False)
    source, sign = np.arange(placed.shape[1]), np.ones(placed.shape[1], np.float32)
    for name, bins in _MIRRORED_BINS.items():
        cells = columns[name].reshape(TIME_CELLS, 2, 2, len(bins))  # time, x, y, direction
        source[columns[name]] = cells[:, ::-1, :, bins].ravel()
    sign[columns["shape"][::2]] = sign[-len(PLACES)] = -1
    return placed.take(source, axis=1) * sign
