"""From frames to masks of whatever is not background: the walker and their shadow together."""

from collections.abc import Iterable

import cv2
import numpy as np

from motionbook.errors import UnusableRecording
from motionbook.gait.background import (
    LowRankBackground,
    MedianBackground,
    changing_frames,
    difference,
    sample_frames,
)

BACKGROUNDS = ("median", "plain-median", "robust-pca")
BLACK = 3  # the grey level up to which a camera or an editor has left no detail

TOO_DARK = (
    "it is too dark: part of the walker is lost in the black of the scene; "
    "use a brighter copy, or film in more light"
)


def choose_threshold(differences: np.ndarray) -> float:
    """The difference above which a pixel is foreground.

    It clears the noise by three robust standard deviations. It also rises with the contrast of the
    fainter foreground, so that a shadow's soft edge is cut part of the way up and not at its foot.

    Parameters
    ----------
    differences
        Distances from the background in grey levels, of any shape. Most must be noise.

    Returns
    -------
    float
        The threshold, in grey levels.

    Notes
    -----
    The chapter *Finding the walker* explains it.

    Examples
    --------
    >>> round(choose_threshold(np.full(100, 5)))
    22
    """
    noise = max(3 * 1.4826 * float(np.median(differences)), 10)
    clear = differences[differences > 2 * noise]
    return max(noise, 0.4 * float(np.percentile(clear, 25))) if clear.size else noise


def large_pieces(mask: np.ndarray, share: float) -> np.ndarray:
    """The connected pieces of an (H, W) mask that have at least `share` of the largest's area."""
    count, pieces = cv2.connectedComponents(mask.astype(np.uint8))
    inside = pieces > 0
    if count > 2:
        areas = np.bincount(pieces[inside])
        inside[inside] = (areas >= share * areas.max())[pieces[inside]]
    return inside


def clean(mask: np.ndarray) -> np.ndarray:
    """Close small gaps in an (H, W) mask, and drop pieces under a tenth of the largest.

    The gap that is closed scales with the size of the figure.
    """
    cleaned = np.zeros(mask.shape, bool)
    solid = cv2.medianBlur(mask.astype(np.uint8), 3)
    left, top, width, height = cv2.boundingRect(solid)
    if width:
        radius = max(1, round(0.02 * np.sqrt(cv2.countNonZero(solid))))
        box = np.s_[
            max(top - 2 * radius, 0) : top + height + 2 * radius,
            max(left - 2 * radius, 0) : left + width + 2 * radius,
        ]
        disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius + 1,) * 2)
        cleaned[box] = large_pieces(cv2.morphologyEx(solid[box], cv2.MORPH_CLOSE, disc), 0.1)
    return cleaned


def are_silhouettes(samples: np.ndarray) -> bool:
    """Whether frames are already masks: black and white, but for edges blurred by resizing."""
    some = samples[:, ::4, ::4]
    if np.mean(_is_grey(some)) < 0.03:
        return True
    # In a small crop the edges are much of the picture, but they are still thin.
    grey = _is_grey(samples[len(samples) // 2]).astype(np.uint8)
    return bool(grey.mean() < 0.2 and not cv2.erode(grey, np.ones((5, 5), np.uint8)).any())


def _is_grey(pixels: np.ndarray) -> np.ndarray:
    red, green, blue = np.moveaxis(pixels, -1, 0)
    return ((red >= 8) | (green >= 8) | (blue >= 8)) & ((red < 248) | (green < 248) | (blue < 248))


def background_samples(frames: Iterable[np.ndarray], background: str) -> np.ndarray:
    """The few frames that a background is fitted on: (T, H, W, 3)."""
    samples = sample_frames(changing_frames(frames) if background == "median" else frames)
    if not len(samples):
        raise UnusableRecording("the recording holds no frames")
    return samples


class Subtractor:
    """A background and a threshold, both fitted on (T, H, W, 3) samples from a fixed camera.

    ``robust-pca`` is the paper's background. ``plain-median`` is the median of evenly spaced
    frames. ``median`` also guards against someone who waits, who would otherwise leave a ghost.
    """

    def __init__(self, samples: np.ndarray, background: str = "median") -> None:
        self.model = (
            LowRankBackground(samples)
            if background == "robust-pca"
            else MedianBackground(samples, ghosts=background == "plain-median")
        )
        differences = [difference(f, self.model.behind(f))[::2, ::2] for f in samples[::3]]
        self.threshold = choose_threshold(np.array(differences))

    def __call__(self, frame: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A frame's (H, W) foreground mask, not yet cleaned, and the background behind it."""
        behind = self.model.behind(frame)
        return difference(frame, behind) > int(self.threshold), behind


def check_light(subtract: Subtractor, samples: np.ndarray) -> None:
    """Refuse (T, H, W, 3) samples in which a black figure runs into a black part of the scene.

    Nothing differs there, so the figure would be short of its feet, and look like someone else.
    """
    lost = []
    for frame in samples:
        mask, behind = subtract(frame)
        figure = clean(mask)
        if figure.sum() > figure.size / 500:
            black, unlit = (cv2.inRange(i, (0, 0, 0), (BLACK,) * 3) > 0 for i in (frame, behind))
            rim = cv2.dilate(figure.view(np.uint8), np.ones((5, 5))).view(bool) & ~figure
            lost.append(black[figure].mean() > 0.25 and (black & unlit)[rim].mean() > 0.03)
    if lost and np.mean(lost) > 0.5:
        raise UnusableRecording(TOO_DARK)
