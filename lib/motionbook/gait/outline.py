"""Mend a figure's outline: take away soft shadows, and put back clothes as grey as the ground.

Not from the paper. A body has a sharp edge, and so has the shadow that the sun casts. The shadow
that a window casts on a wall fades out slowly, so it can be counted as part of the lighting.
"""

import cv2
import numpy as np

from motionbook.gait.background import difference, temporal_median
from motionbook.gait.foreground import Subtractor, clean

DEEPEST = 0.5  # the largest share of the light that a soft shadow takes away
SOFTEST = 0.25  # of the figure's size: a shadow that takes this far to reach that depth is soft
FAINT = 0.35  # of the threshold: the least difference that can be clothing
NOISE = 2.5  # times the scene's typical difference, which clothing must also clear
RAGGED = 0.03  # of the foreground: with more of it faint than this, a recording is mended
SOFT = 0.03  # of the foreground: with more soft shadow than this, a recording has soft shadows

_SQUARE = np.ones((3, 3), np.uint8)


def soft_shade(dimming: np.ndarray, distance: float) -> np.ndarray:
    """The part of an (H, W) float32 loss of light that sets in slowly.

    It is the greatest field under `dimming` that needs `distance` pixels to rise to `DEEPEST`.
    So it follows a soft shadow exactly, and lags far behind a sharp edge.
    """
    shade, slope = np.clip(dimming, 0, DEEPEST), np.float32(DEEPEST / distance)
    for _ in range(int(distance)):
        shade = cv2.min(shade, cv2.erode(shade, _SQUARE) + slope)
    return shade


def relit(frame: np.ndarray, behind: np.ndarray, size: float) -> np.ndarray:
    """The (H, W, 3) background with the frame's soft shadows on it, for a figure of `size`."""
    seen, lit = (cv2.cvtColor(i, cv2.COLOR_RGB2GRAY) + np.float32(4) for i in (frame, behind))
    light = 1 - soft_shade(1 - seen / lit, max(SOFTEST * size, 8))
    return cv2.multiply(behind, cv2.merge([light] * 3), dtype=cv2.CV_8U)


def with_faint_parts(sure: np.ndarray, faint: np.ndarray, size: float) -> np.ndarray:
    """An (H, W) mask of `sure` pixels, with the upright patches of `faint` ones that touch it.

    Every sure edge has a faint rim. That is too thin for a patch, and a smudge on the floor is too
    flat for one.
    """
    beyond = faint & ~cv2.dilate(sure.view(np.uint8), _SQUARE).view(bool)
    stroke = np.ones((2 * max(1, round(0.1 * size)) + 1, 3), np.uint8)
    patches = cv2.dilate(
        cv2.morphologyEx(beyond.view(np.uint8), cv2.MORPH_OPEN, stroke), _SQUARE, iterations=2
    )
    both = sure | (faint & patches.view(bool))
    count, pieces = cv2.connectedComponents(both.view(np.uint8))
    return (np.bincount(pieces[sure], minlength=count) > 0).take(pieces)


def surroundings(mask: np.ndarray) -> tuple[tuple[slice, slice], float]:
    """The part of the frame round an (H, W) mask that is not empty, and its figure's size."""
    left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
    size = min(np.sqrt(np.count_nonzero(mask)), 0.42 * height)  # a wall's shadow adds no height
    across, down = round(0.3 * size), round(0.8 * size)
    rows = slice(max(top - down, 0), top + height + down)
    return (rows, slice(max(left - across, 0), left + width + across)), size


def sharp_difference(
    frame: np.ndarray, behind: np.ndarray, threshold: float, size: float
) -> np.ndarray:
    """The (H, W) difference from the :func:`relit` background, except within the trunk.

    Relighting would hollow out a grey shirt and leave its rim. So above the hips, whatever lies
    between two sharp edges a trunk's width apart is still compared with the plain background.
    """
    sharp = difference(frame, relit(frame, behind, size))
    edges = (sharp > threshold).view(np.uint8)
    _, top, _, height = cv2.boundingRect(edges)
    across = np.ones((1, 2 * round(0.25 * size) + 1), np.uint8)
    trunk = cv2.morphologyEx(edges, cv2.MORPH_CLOSE, across, borderValue=0) > 0
    trunk[top + round(0.55 * height) :] = False
    return np.where(trunk, difference(frame, behind), sharp)


def soft_area(mask: np.ndarray, frame: np.ndarray, behind: np.ndarray, threshold: float) -> int:
    """How many pixels of an (H, W) mask are soft shadow, well away from anything sharp."""
    box, size = surroundings(mask)
    soft = sharp_difference(frame[box], behind[box], threshold, size) <= threshold
    away = cv2.distanceTransform(soft.view(np.uint8), cv2.DIST_L2, 3)
    return int(np.count_nonzero(mask[box] & (away > 0.12 * size)))


class OutlineRefiner:
    """Decides each mask again near its figure. It is fitted on the samples that `subtract` was.

    Attributes
    ----------
    faint
        (H, W): the difference, averaged over 3x3 pixels, that the empty scene seldom reaches. It is
        higher along the scene's own edges, which flicker when a camera moves.
    soft, ragged
        Whether the recording has soft shadows, and figures with faint parts. With neither, masks
        are left alone.
    """

    def __init__(self, subtract: Subtractor, samples: np.ndarray) -> None:
        self.threshold = subtract.threshold
        masks, behinds = zip(*map(subtract, samples))
        smooth = np.array([cv2.blur(difference(f, b), (3, 3)) for f, b in zip(samples, behinds)])
        usual = temporal_median(smooth)
        least = max(NOISE * np.median(usual[::4, ::4]), FAINT * self.threshold)
        self.faint = np.maximum(np.float32(NOISE) * cv2.dilate(usual, _SQUARE), np.float32(least))
        area = soft = mended = 0
        for mask, frame, behind, differences in zip(map(clean, masks), samples, behinds, smooth):
            if mask.any():
                box, size = surroundings(mask)
                area += int(mask.sum())
                soft += soft_area(mask, frame, behind, self.threshold)
                faint = differences[box] > self.faint[box]
                mended += int(with_faint_parts(mask[box], faint, size).sum())
        self.soft, self.ragged = soft > SOFT * area, mended > (1 + RAGGED) * area

    def __call__(self, mask: np.ndarray, frame: np.ndarray, behind: np.ndarray) -> np.ndarray:
        """From a cleaned (H, W) mask and two (H, W, 3) pictures, a better mask."""
        if not ((self.soft or self.ragged) and mask.any()):
            return mask
        box, size = surroundings(mask)
        frame, behind = frame[box], behind[box]
        if self.soft:
            differences = sharp_difference(frame, behind, self.threshold, size)
            sure = clean(differences > self.threshold)
        else:
            differences, sure = difference(frame, behind), mask[box]
        faint = cv2.blur(differences, (3, 3)) > self.faint[box]
        mended = np.zeros_like(mask)
        mended[box] = clean(with_faint_parts(sure, faint, size))
        return mended
