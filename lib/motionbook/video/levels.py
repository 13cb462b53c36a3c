"""Stretch the grey levels of a copy that is far too dark, or washed out.

Every threshold on a difference or a corner is in grey levels, and supposes an ordinary exposure.
"""

from collections.abc import Iterable

import cv2
import numpy as np

DARK, DIM = 65, 150  # a picture is too dark if its median is below one, its highlights the other
PALE = 100  # a picture whose deepest shadow is above this level is washed out
#: The levels that those are brought to. More gain would make compression's smudges into figures.
BLACK, WHITE = 15, 130
MOST_GAIN = 10


def tone_curve(samples: Iterable[np.ndarray]) -> np.ndarray | None:
    """The (256,) level to give each level, or None if the (H, W, 3) samples need no change."""
    shadows, middles, highlights = np.transpose([_levels(frame) for frame in samples])
    black, middle, white = shadows.min(), np.median(middles), np.percentile(highlights, 75)
    if middle < 4 or middle > 251 or white - black < 8:  # a mask, or a blank
        return None
    levels = np.arange(256)
    if middle < DARK and white < DIM:
        # A copy that was darkened by a power law has lost more of its shadows than its highlights.
        power = np.clip(np.log(BLACK / WHITE) / np.log((black + 1) / white), 0.5, 1)
        curve = np.clip(WHITE, white, MOST_GAIN * white) * (levels / white) ** power
    elif black > PALE:
        curve = white + (levels - white) * min((white - BLACK) / (white - black), 3)
    else:
        return None
    return curve.clip(0, 255).round().astype(np.uint8)


def _levels(frame: np.ndarray) -> tuple[float, float, float]:
    """A frame's deepest shadow, its median and its highlights."""
    step = max(min(frame.shape[:2]) // 100, 1)
    red, green, blue = cv2.split(frame[::step, ::step])
    darkest, lightest = cv2.min(cv2.min(red, green), blue), cv2.max(cv2.max(red, green), blue)
    middle, highlights = np.percentile(lightest[::2, ::2], [50, 99])
    return cv2.medianBlur(darkest, 3).min(), middle, highlights
