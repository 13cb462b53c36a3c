"""Undo a slow zoom, so that the scene keeps one size. Not from the paper.

Corners cannot be followed across a large change of scale. So each frame is first brought to the
scale of the one before, and only what is left is measured. All are then drawn in the widest view.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np

from motionbook.gait.background import sample_frames
from motionbook.gait.steady import Reference, Steadied

LEAST_ZOOM = 1.06  # from the widest view to the closest; a hand-held camera's is less

_BACK = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP


def similarity(reference: Reference, frame: np.ndarray, guess: np.ndarray) -> np.ndarray | None:
    """The (3, 3) scaling, turn and shift from a reference to a frame, if enough corners agree."""
    size = frame.shape[1::-1]
    corners = reference.scale * reference.corners
    there = corners @ guess[:2, :2].T + guess[:2, 2]
    seen = ((there > 0) & (there < size)).all(axis=1)
    if seen.sum() < 20:
        return None
    found = reference.follow(
        cv2.warpPerspective(frame, guess, size, None, _BACK, cv2.BORDER_REPLICATE)
    )
    rest, agree = cv2.estimateAffinePartial2D(
        corners[seen], reference.scale * found[seen], ransacReprojThreshold=0.7 * reference.scale
    )
    return None if rest is None or agree.mean() < 0.3 else guess @ np.vstack([rest, [0, 0, 1]])


def magnification(motions: np.ndarray) -> np.ndarray:
    """How many times larger each of (..., 3, 3) motions makes the scene."""
    return np.sqrt(np.abs(np.linalg.det(motions[..., :2, :2])))


def zoom_range(samples: np.ndarray) -> float:
    """The ratio of the closest view to the widest, in (T, H, W, 3) frames in order of time."""
    some = samples[:: max(len(samples) // 8, 1)]
    steps = (similarity(Reference(a), b, np.eye(3)) for a, b in pairwise(some))
    scales = np.cumprod([1, *(magnification(step) for step in steps if step is not None)])
    return float(scales.max() / scales.min())


def zoom_motions(frames: Iterable[np.ndarray]) -> np.ndarray | None:
    """The (T, 3, 3) motions to each frame from the widest view, or None if too many are lost.

    When the reference no longer matches, the frame before takes its place.
    """
    before = next(iter(frames))
    reference, base, motions, lost = Reference(before), np.eye(3), [np.eye(3)], 0
    for frame in frames:
        motion = similarity(reference, frame, motions[-1] @ np.linalg.inv(base))
        if motion is None:
            reference, base = Reference(before), motions[-1]
            motion = similarity(reference, frame, np.eye(3))
        lost += motion is None
        motions.append(motions[-1] if motion is None else motion @ base)
        before = frame
    found = np.array(motions[1:])
    widest = found[magnification(found).argmin()]
    return None if lost > len(found) / 3 else found @ np.linalg.inv(widest)


@dataclass(frozen=True, eq=False)
class Unzoomed(Steadied):
    """Frames in the widest view. What a closer one leaves out is filled in from `scene`."""

    scene: np.ndarray

    def __iter__(self) -> Iterator[np.ndarray]:
        size = self.scene.shape[1::-1]
        for frame, motion in zip(self.frames, self.motions):
            yield cv2.warpPerspective(
                frame, motion, size, self.scene.copy(), _BACK, cv2.BORDER_TRANSPARENT
            )


def whole_scene(frames: Iterable[np.ndarray], motions: np.ndarray) -> np.ndarray:
    """Each pixel's median in the widest view, over the frames that show it: (H, W, 3)."""
    with_alpha = (cv2.cvtColor(frame, cv2.COLOR_RGB2RGBA) for frame in frames)
    views = sample_frames(
        cv2.warpPerspective(f, m, f.shape[1::-1], flags=_BACK) for f, m in zip(with_alpha, motions)
    )
    unseen = views[..., 3:] < 255
    ordered = np.sort(np.where(unseen, 255, views[..., :3]), axis=0)
    middle = np.maximum((~unseen).sum(axis=0, keepdims=True) - 1, 0) // 2
    return np.take_along_axis(ordered, middle, axis=0)[0]
