"""Undo fades, and drop the still frames that an editor puts before and after the action.

A fade mixes the picture `p` with black or white, `c`, as ``a p + (1 - a) c``. The mean level tells
the share `a`, and so the picture can be had back for as long as enough of it is left.
"""

from collections.abc import Iterable, Iterator
from itertools import chain, pairwise

import cv2
import numpy as np

FAINTEST = 0.35  # the least share of the picture that is worth amplifying
UNCHANGED = 8  # grey levels by which compression disturbs a frame that is held


def thumbnails(frames: list[np.ndarray]) -> np.ndarray:
    """The green of a few hundred pixels from all over each (H, W, 3) frame: (T, N)."""
    step = max(min(frames[0].shape[:2]) // 16, 1)
    return np.array([frame[step // 2 :: step, step // 2 :: step, 1].ravel() for frame in frames])


def without_fades(frames: list[np.ndarray]) -> list[np.ndarray]:
    """The (H, W, 3) frames at full strength. A blank one, or a title card, repeats the nearest."""
    small = thumbnails(frames)
    levels, (low, high) = small.mean(axis=1), np.percentile(small, [10, 90], axis=1)
    contrast = high - low
    full = contrast >= np.percentile(contrast, 75)
    if not 8 < np.median(small[full]) < 247:  # a mask, whose blank frames are no fade
        return frames
    level = np.median(levels[full])
    shares = np.minimum(levels / level, (255 - levels) / (255 - level))
    faded = (shares < FAINTEST) & (contrast < 0.5 * np.median(contrast[full]))
    cards = (contrast < 0.1 * np.median(contrast[full])) & (abs(levels - level) > 20)
    shown = np.flatnonzero(~(faded | cards))
    if len(shown) in (0, len(frames)):
        return frames
    restored = list(frames)
    for scene in np.split(shown, np.flatnonzero(np.diff(shown) > 1) + 1):
        for inwards in (scene, scene[::-1]):
            if 0 < inwards[0] < len(frames) - 1:
                *fading, whole = inwards[: _rise(shares[inwards])]
                for time in fading:
                    restored[time] = _unmixed(frames[time], levels[time], levels[whole])
    return [restored[shown[abs(shown - time).argmin()]] for time in range(len(frames))]


def _rise(shares: np.ndarray) -> int:
    """For how many frames, at least one, the (T,) share of the picture goes on rising."""
    ahead = np.pad(shares, (0, 3), "edge")[3:]
    return int(np.argmax((shares > 0.98) | (ahead < shares + 0.005))) + 1


def _unmixed(frame: np.ndarray, level: float, whole: float) -> np.ndarray:
    """A frame of this mean `level`, without the black or white that took it from `whole`."""
    colour = 0 if level <= whole else 255
    gain = (whole - colour) / (level - colour)
    return cv2.addWeighted(frame, gain, frame, 0, colour * (1 - gain))


def without_still_ends(frames: Iterable[np.ndarray], fps: float) -> Iterator[np.ndarray]:
    """Cut a picture that is held before or after the action, for a third of a second, to one frame.

    A video that is still throughout is left whole, and so is one that holds every picture.
    """
    before: list[np.ndarray] = []
    for run, after in pairwise(chain(_still_runs(frames, round(60 * fps)), [[]])):
        is_an_end = bool(before) != bool(after)
        is_held = len(run) > max(fps / 3, 2 * len(before or after))
        yield from run[:1] if is_an_end and is_held else run
        before = run


def _still_runs(frames: Iterable[np.ndarray], longest: int) -> Iterator[list[np.ndarray]]:
    """Yield the frames in lists, each of which shows one picture."""
    run: list[np.ndarray] = []
    for frame in frames:
        if run and (cv2.norm(frame, run[0], cv2.NORM_INF) > UNCHANGED or len(run) == longest):
            yield run
            run = []
        run.append(frame)
    if run:
        yield run
