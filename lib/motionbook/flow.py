"""Dense optical flow by polynomial expansion (Farnebäck, 2003), at every level of a pyramid.

A flow field has shape (2, H, W): u, to the right, and then v, downwards, in pixels a frame.
The settings are those of dense trajectories, which keep every level's flow and pass each through
a median filter before it seeds the next. No single OpenCV call does that.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise

import cv2
import numpy as np

from motionbook.errors import InputError
from motionbook.farneback import polynomial_expansion, refine_flow
from motionbook.median import median_filter

SCALE_STEP = 2**0.5

#: ``farneback``, ``dis``, or a function that gives the flow between two (H, W) uint8 frames.
Flow = str | Callable[[np.ndarray, np.ndarray], np.ndarray]


def pyramid_sizes(width: int, height: int, levels: int = 8) -> list[tuple[int, int]]:
    """(width, height) of each level: steps of √2, while the shorter side has 32 pixels or more."""
    scales = [2 ** (level / 2) for level in range(levels)]
    fitting = [s for s in scales if s == 1 or min(width, height) / s >= 32]
    return [(round(width / s), round(height / s)) for s in fitting]


def flow_pyramids(
    frames: Iterable[np.ndarray], flow: Flow = "farneback"
) -> Iterator[list[np.ndarray]]:
    """For each pair of successive (H, W) grey frames, yield each level's flow, finest first.

    Parameters
    ----------
    frames : iterable of (H, W) arrays
        Grey levels from 0 to 255. Each is expanded only once.
    flow : str or function
        Any but ``farneback`` is found at full size, and shrunk to each level. A function may
        return (2, H, W) or, as OpenCV's do, (H, W, 2).

    Yields
    ------
    flows : list of (2, h, w) float32 arrays
        A level's flow is in that level's own pixels.

    Notes
    -----
    The chapter *Optical flow* explains it.

    Examples
    --------
    >>> [flow.shape for flow in next(flow_pyramids(np.zeros((2, 48, 64))))]
    [(2, 48, 64), (2, 34, 45)]
    """
    if flow == "farneback":
        return (coarse_to_fine(*pair) for pair in pairwise(map(expand_pyramid, frames)))
    between = flow if callable(flow) else {"dis": inverse_search}[flow]
    return (shrunk_flows(between(*pair), pair[0].shape) for pair in pairwise(frames))


def inverse_search(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """The (H, W, 2) flow between two uint8 frames, by OpenCV's dense inverse search (DIS)."""
    search = cv2.DISOpticalFlow_create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    search.setFinestScale(0)  # working frames are small, and the preset would halve them
    return search.calc(before, after, None)


def shrunk_flows(flow: np.ndarray, shape: tuple[int, ...]) -> list[np.ndarray]:
    """The flow of a frame of that `shape` at each level, (2, h, w), through a median filter."""
    if np.shape(flow) not in [(2, *shape), (*shape, 2)] or not np.isfinite(flow).all():
        raise InputError(
            f"a flow must be finite numbers of shape {(2, *shape)} or {(*shape, 2)}, "
            f"and this one has shape {np.shape(flow)}"
        )
    u, v = np.asarray(flow if len(flow) == 2 else np.moveaxis(flow, 2, 0), np.float32)
    height, width = shape
    levels = []
    for size in pyramid_sizes(width, height):
        shrunk = [cv2.resize(part, size, interpolation=cv2.INTER_AREA) for part in (u, v)]
        levels.append(median_filter(np.array(shrunk)) * (size[0] / width))
    return levels


def optical_flow(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """The (2, H, W) flow between two (H, W) grey frames with values from 0 to 255.

    Parameters
    ----------
    before, after : (H, W) array
        The two frames.

    Returns
    -------
    flow : (2, H, W) float32 array
        The displacement d = (u, v) of each pixel of `before`.

    Notes
    -----
    The chapter *Optical flow* explains it.

    Examples
    --------
    >>> before = cv2.GaussianBlur(np.random.default_rng(0).uniform(0, 255, (64, 64)), (0, 0), 1.5)
    >>> flow = optical_flow(before, np.roll(before, 2, axis=1))
    >>> round(np.median(flow[0])), round(np.median(flow[1]))
    (2, 0)
    """
    if before.shape != after.shape or before.ndim != 2:
        raise ValueError(f"need two grey frames of one size, not {before.shape}, {after.shape}")
    return coarse_to_fine(expand_pyramid(before), expand_pyramid(after))[0]


def expand_pyramid(grey: np.ndarray) -> list[np.ndarray]:
    """Blur and shrink an (H, W) frame to each level, and fit its polynomials there."""
    image, levels = grey.astype(np.float32), []
    for level, size in enumerate(pyramid_sizes(grey.shape[1], grey.shape[0])):
        sigma = (2 ** (level / 2) - 1) / 2
        taps = max(round(5 * sigma) | 1, 3)
        blurred = cv2.GaussianBlur(image, (taps, taps), sigma)
        levels.append(polynomial_expansion(cv2.resize(blurred, size) if level else blurred))
    return levels


def coarse_to_fine(before: list[np.ndarray], after: list[np.ndarray]) -> list[np.ndarray]:
    """Flow at each level of two expanded pyramids, each starting from the next coarser one."""
    flows: list[np.ndarray] = []
    for first, second in zip(before[::-1], after[::-1]):
        size = first.shape[1:]
        flow = _enlarged(flows[-1], *size) if flows else np.zeros((2, *size), np.float32)
        for _ in range(2):
            flow = refine_flow(first, second, flow)
        flows.append(median_filter(flow))
    return flows[::-1]


def _enlarged(flow: np.ndarray, height: int, width: int) -> np.ndarray:
    """A level's flow in the pixels of the next finer level, (2, `height`, `width`)."""
    longer, larger = flow * SCALE_STEP, np.empty((2, height, width), np.float32)
    for axis in range(2):
        cv2.resize(longer[axis], (width, height), dst=larger[axis])
    return larger
