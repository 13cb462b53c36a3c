"""Masks in any colour, as segmentation programs write them, made white on black."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from motionbook.gait.background import sample_frames

_VISIBLE = 48  # grey levels: a fainter figure is a class's number, and must be stored exactly
_PATCH = np.ones((3, 3), np.uint8)


def whitened(
    frames: Iterable[np.ndarray], samples: np.ndarray
) -> tuple[Iterable[np.ndarray], np.ndarray]:
    """Frames and (T, H, W, 3) samples of them: white on black if they are coloured masks.

    Such a mask has one flat colour on another, or several on black. Other frames are left alone.
    """
    # Samples skip frames that hardly change, which may be all but the first of very faint masks.
    some = samples if len(samples) > 1 else sample_frames(frames)
    some = some[:: max(len(some) // 6, 1)]
    sides = some[:, :, [0, -1]].reshape(-1, 3)
    paper = np.median(sides, axis=0).astype(np.int16)
    if np.mean(_distance(sides, paper) <= 1) < 0.9:
        return frames, samples
    inks = _flat_colours(some, paper)
    if not len(inks) or (np.ptp(inks, axis=1).max() < 8 and _has_black_and_white(paper, inks)):
        return frames, samples
    faintest, strongest = np.percentile(_distance(inks, paper), [5, 95])
    if paper.max() > 1 and faintest < 0.8 * strongest:  # a plain scene, with a figure and a shadow
        return frames, samples
    keyed = _Keyed(samples, paper, faintest / 2)
    return _Keyed(frames, paper, faintest / 2), np.array(list(keyed))


def _distance(pixels: np.ndarray, paper: np.ndarray) -> np.ndarray:
    """How far (..., 3) pixels are from the background's colour, in their furthest channel."""
    return np.maximum.reduce([np.abs(pixels[..., k] - paper[k]) for k in range(3)]).astype(np.uint8)


def _flat_colours(frames: np.ndarray, paper: np.ndarray) -> np.ndarray:
    """The (N, 3) pixels well inside the figure, or none if it is shaded or textured."""
    tall = np.concatenate(frames)
    distance = _distance(tall, paper)
    peak = int(distance.max())
    noise = peak // 16 if peak >= _VISIBLE else 0
    inside = cv2.erode((distance > noise).astype(np.uint8), _PATCH, iterations=2) > 0
    flat = inside & (cv2.morphologyEx(distance, cv2.MORPH_GRADIENT, _PATCH) <= noise)
    drawn = (peak >= _VISIBLE or not paper.any()) and flat.sum() > 0.6 * inside.sum()
    return tall[flat & drawn]


def _has_black_and_white(paper: np.ndarray, inks: np.ndarray) -> bool:
    """Whether a grey mask is of the usual kind, in which any other shade marks a shadow."""
    return bool(max(paper.max(), inks.max()) >= 248 and min(paper.min(), inks.min()) < 8)


@dataclass(frozen=True)
class _Keyed:
    """Frames that are white wherever they are over `threshold` from the colour of the `paper`."""

    frames: Iterable[np.ndarray]
    paper: np.ndarray
    threshold: float

    def __iter__(self) -> Iterator[np.ndarray]:
        for frame in self.frames:
            mask = np.uint8(255) * (_distance(frame, self.paper) > self.threshold)
            yield cv2.cvtColor(mask, cv2.COLOR_GRAY2RGB)
