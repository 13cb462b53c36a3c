"""Find the frames worth using: someone is in view, whole, and walking one way."""

from collections.abc import Sequence

import cv2
import numpy as np
from scipy.ndimage import binary_closing, median_filter, uniform_filter1d

from motionbook.errors import UnusableRecording
from motionbook.gait.silhouette import Silhouette, typical_size

FPS = 25  # every step counts time in frames at this rate
SHORTEST_CYCLE = 20  # frames
SMALLEST_WALKER = 40  # pixels


def longest_run(flags: np.ndarray) -> slice:
    """The longest stretch of true values."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)
    return slice(*max(edges.tolist(), key=lambda run: run[1] - run[0], default=(0, 0)))


def in_view(walk: Sequence[Silhouette]) -> np.ndarray:
    """For each frame, whether its foreground is large enough to be the walker."""
    areas = np.array([silhouette.area for silhouette in walk])
    largest = median_filter(areas, FPS // 2).max(initial=0)
    return areas >= max(largest / 10, SMALLEST_WALKER)


def centres(walk: Sequence[Silhouette]) -> np.ndarray:
    """The centroid of each silhouette: (T, 2)."""
    moments = [cv2.moments(silhouette.crop) for silhouette in walk]
    within = np.array([(m["m10"] / m["m00"], m["m01"] / m["m00"]) for m in moments])
    return within + [silhouette.box[:2] for silhouette in walk]


def travel(walk: Sequence[Silhouette]) -> float:
    """How far across the picture the figure gets, as a multiple of its own size."""
    return float(np.hypot(*np.ptp(centres(walk), axis=0))) / typical_size(walk)


def longest_pass(walk: Sequence[Silhouette]) -> Sequence[Silhouette]:
    """The longest stretch in which the walker is in view and neither stops nor turns back.

    Someone who stays in one part of the picture may be walking at the camera, and is kept.
    """
    walk = walk[longest_run(in_view(walk))]
    if not walk:
        raise UnusableRecording(
            "nobody is there: nothing large enough moves against the background; "
            "film from closer, against a scene that differs from the clothes"
        )
    if travel(walk) < 1:
        return walk
    path = centres(walk)
    heading = np.linalg.svd(path - path.mean(axis=0), full_matrices=False).Vh[0]
    sizes = np.sqrt([silhouette.area for silhouette in walk])
    speed = median_filter(uniform_filter1d(np.gradient(path @ heading) / sizes, 5), FPS // 2)
    slow = min(np.percentile(np.abs(speed), 95) / 5, 0.015)  # sizes a frame
    return max(walk[longest_run(speed > slow)], walk[longest_run(speed < -slow)], key=len)


def heights(walk: Sequence[Silhouette]) -> np.ndarray:
    """The figure's height in each frame, without the bob of each step: (T,)."""
    return median_filter([float(s.box[3]) for s in walk], FPS // 2, mode="nearest")


def is_head_on(walk: Sequence[Silhouette]) -> bool:
    """Whether the figure comes at the camera or goes from it: it grows far more than it crosses."""
    whole = [silhouette for silhouette in walk if not silhouette.is_cut]
    if len(whole) < SHORTEST_CYCLE:
        return False
    small, large = sorted(np.median(third) for third in np.array_split(heights(whole), 3)[::2])
    return bool(large > 1.2 * small and np.ptp(centres(whole)[:, 0]) < 3 * (large - small))


def any_pass(walk: Sequence[Silhouette]) -> Sequence[Silhouette]:
    """:func:`longest_pass`, or for a head-on walk the stretch from farthest to nearest, or back."""
    shown = walk[longest_run(in_view(walk))]
    if not shown or not is_head_on(shown):
        return longest_pass(walk)
    first, last = sorted([int(heights(shown).argmin()), int(heights(shown).argmax())])
    return shown[first : last + 1]


def whole_frames(walk: Sequence[Silhouette], graze: int = 0) -> Sequence[Silhouette]:
    """The longest stretch in which the figure is clear of the frame's edges.

    Between two clear frames it may touch an edge for `graze` frames, as a bobbing head does.
    """
    clear = np.array([not silhouette.is_cut for silhouette in walk])
    clear = binary_closing(np.pad(clear, graze), np.ones(graze + 1))[graze : graze + len(walk)]
    return walk[longest_run(in_view(walk) & clear)]
