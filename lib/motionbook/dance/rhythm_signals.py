"""Reduce a clip to a few signals that rise and fall with the steps.

The limits on speed are in pixels, and suit frames about 72 pixels high.
"""

from collections.abc import Iterable, Iterator
from itertools import pairwise, tee

import cv2
import numpy as np
import scipy

from motionbook.flow import flow_pyramids

BANDS = ("shoulders", "hips", "legs")
SIGNALS = tuple(f"{band}, {way}" for way in ("sideways", "upwards") for band in BANDS)

MEMORY = 25  # frames for which a pixel remembers that it moved
FASTEST = 3.0  # pixels a frame; faster flow is taken to be a mistake


def steady(flow: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Split a flow (2, H, W) into the dancers' (2, H, W) and the camera's (2,), its median."""
    camera = np.median(flow[:, ::4, ::4].reshape(2, -1), axis=1)
    return np.clip(flow - camera[:, None, None], -FASTEST, FASTEST), camera


def evidence(
    before: np.ndarray, after: np.ndarray, own: np.ndarray, camera: np.ndarray
) -> np.ndarray:
    """How surely each pixel (H, W) moved: it has flow, and a change that the camera did not cause.

    Flow alone is not enough. On a plain or striped floor it can be large where nothing moves.
    """
    shift = np.column_stack([np.eye(2), -camera])
    back = cv2.warpAffine(
        after.astype(np.float32), shift, after.shape[::-1], borderMode=cv2.BORDER_REPLICATE
    )
    change = cv2.blur(np.abs(back - before), (3, 3))
    return np.minimum(cv2.magnitude(*own), 1) * np.minimum(change, 12)


def bands(energy: np.ndarray) -> np.ndarray:
    """Weights (3, H, W) for the top, middle and bottom third of each column's motion energy."""
    energy = np.maximum(energy - 0.15 * energy.max(), 0)
    depth = (np.cumsum(energy, axis=0) - energy / 2) / (energy.sum(axis=0) + 1e-9)
    centres = np.array([0.5, 1.5, 2.5], np.float32)[:, None, None]
    return energy * np.maximum(1 - np.abs(3 * depth - centres), 0)


def weighted_flows(frames: Iterable[np.ndarray]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each pair of grey frames, yield the dancers' flow (2, H, W) and its bands (3, H, W)."""
    frames, again = tee(frames)
    energy = np.zeros((), np.float32)
    for pyramid, (before, after) in zip(flow_pyramids(frames), pairwise(again)):
        own, camera = steady(pyramid[0])
        energy = energy + (evidence(before, after, own, camera) - energy) / MEMORY
        yield own, bands(energy)


def band_means(flow: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The six `SIGNALS` of one frame.

    Sideways speed has no sign, because the near and far sides of a circle travel opposite ways.
    """
    weights = weights.reshape(len(weights), -1)
    velocities = np.array([np.abs(flow[0]).ravel(), -flow[1].ravel()])
    return (velocities @ weights.T / (weights.sum(axis=1) + 1e-12)).ravel()


def step_signals(frames: Iterable[np.ndarray]) -> np.ndarray:
    """The `SIGNALS` (T - 1, 6) of T grey frames, in pixels a frame."""
    return np.array([band_means(*each) for each in weighted_flows(frames)], np.float32)


def normalise(signals: np.ndarray, smoothing: float = 0.8) -> np.ndarray:
    """Signals (T, C) with no slow trend and a local amplitude of 1, so that only timing is left.

    Parameters
    ----------
    signals : (T, C) array
        As from :func:`step_signals`.
    smoothing : float
        The standard deviation, in frames, of a blur that removes noise.

    Returns
    -------
    normalised : (T, C) float32 array
        Its root mean square is about 1 over any few seconds.

    Notes
    -----
    The chapter *Rhythm: the steps, at any tempo* explains it.

    Examples
    --------
    >>> bob = np.sin(np.arange(200) / 2)[:, None]
    >>> np.allclose(normalise(5 * bob + 3), normalise(bob), atol=1e-3)
    True
    """
    smooth = scipy.ndimage.gaussian_filter1d(signals.astype(np.float32), smoothing, axis=0)
    quick = smooth - scipy.ndimage.gaussian_filter1d(smooth, 10, axis=0)
    return quick / np.sqrt(scipy.ndimage.gaussian_filter1d(quick**2, 25, axis=0) + 1e-9)
