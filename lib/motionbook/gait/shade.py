"""Mark what looks like shadow, wherever it falls, by how it dims the ground and how it lies.

Not from the paper. A shadow takes away a share of the light and leaves the colour almost alone,
and a body stands upright. A rough rule labels a few frames by those two facts. The labels teach a
pair of colour histograms for this one recording, and the histograms then label every frame.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter

from motionbook.gait.foreground import large_pieces

#: The histogram of a darkening's depth, blueness and greenness.
BINS = (32, 15, 9)
LOWEST, HIGHEST = np.array([[-0.2, -0.3, -0.18], [1.0, 0.45, 0.18]], np.float32)

#: Log odds of shadow: for a pixel that stands, for one that lies, and the most that one can give.
STANDS, LIES, SUREST = -1.0, 0.5, 3.0


def darkening(pixels: np.ndarray, background: np.ndarray) -> np.ndarray:
    """The share of the light that each of (N, 3) pixels has lost: (depth, blueness, greenness).

    Depth is the mean over the channels. The other two are 0 if every channel loses alike.

    Parameters
    ----------
    pixels, background
        RGB from 0 to 255, of the frame and of the empty scene at the same places.

    Returns
    -------
    ndarray
        The depth and the two tints: (N, 3).

    Notes
    -----
    The chapter *Shadows that fall any way* explains it.

    Examples
    --------
    >>> ground = np.array([[200, 180, 150]])
    >>> abs(darkening(0.6 * ground, ground).astype(float)).round(1).tolist()
    [[0.4, 0.0, 0.0]]
    """
    lost = 1 - (pixels + np.float32(4)) / (background + np.float32(4))
    return lost @ np.array([[1 / 3, 1, 0.5], [1 / 3, 0, -1], [1 / 3, -1, 0.5]], np.float32)


def could_be_shadow(colour: np.ndarray) -> np.ndarray:
    """Whether each (N, 3) darkening is one that daylight allows: not black, and grey or bluish."""
    depth, blueness, greenness = colour.T
    return (abs(depth - 0.42) < 0.32) & (abs(blueness - 0.06) < 0.16) & (abs(greenness) < 0.08)


def standing(mask: np.ndarray, length: float) -> np.ndarray:
    """The part of an (H, W) mask that nearly vertical strokes of `length` pixels can paint."""
    half = max(1, round(length / 2))
    rows, painted = np.arange(-half, half + 1), np.zeros(mask.shape, bool)
    for lean in (0, 0.5, -0.5):
        columns = np.rint(lean * rows).astype(int)
        stroke = np.equal.outer(columns, np.unique(columns)).astype(np.uint8)
        painted |= (
            cv2.morphologyEx(mask.astype(np.uint8), cv2.MORPH_OPEN, stroke, borderValue=0) > 0
        )
    return painted


@dataclass(frozen=True, eq=False)
class Cues:
    """What is known of each of the N pixels in a mask.

    Attributes
    ----------
    colour
        Its :func:`darkening`: (N, 3).
    stands
        Whether it is :func:`standing`: (N,).
    size
        The root of N, which every length scales with.
    """

    mask: np.ndarray
    colour: np.ndarray
    stands: np.ndarray
    size: float

    @classmethod
    def of(cls, mask: np.ndarray, frame: np.ndarray, background: np.ndarray) -> "Cues":
        """From an (H, W) boolean mask that is not empty, and two (H, W, 3) pictures."""
        where, size = np.nonzero(mask), float(np.sqrt(np.count_nonzero(mask)))
        colour = darkening(frame[where], background[where])
        return cls(mask, colour, standing(mask, 0.6 * size)[where], size)

    def bins(self) -> np.ndarray:
        """Each pixel's place in the flattened colour histogram: (N,)."""
        index = ((self.colour - LOWEST) * (BINS / (HIGHEST - LOWEST))).astype(int)
        return np.ravel_multi_index(tuple(index.T), BINS, mode="clip")

    def vote(self, evidence: np.ndarray) -> np.ndarray:
        """The (H, W) pixels whose neighbours, mostly above and below, have positive evidence."""
        image = np.zeros(self.mask.shape, np.float32)
        image[self.mask] = evidence
        width, height = (2 * round(share * self.size) + 1 for share in (0.015, 0.045))
        return (cv2.blur(image, (width, height)) > 0) & self.mask


def rough_shade(cues: Cues) -> np.ndarray:
    """A first guess, (H, W). Body is what no shadow's colour explains, whatever lies between two
    such parts, and the upper half of the tallest columns. The rest is shadow."""
    solid = cues.vote(np.where(could_be_shadow(cues.colour), -1, 1))
    between = np.logical_or.accumulate(solid) & np.logical_or.accumulate(solid[::-1])[::-1]
    above = np.cumsum(cues.mask, axis=0)
    tallest = abs(np.arange(above.shape[1]) - above[-1].argmax()) < 0.25 * cues.size
    return cues.mask & ~between & ~(tallest & (above < above[-1] / 2))


def colour_odds(bins: np.ndarray, shadow: np.ndarray) -> np.ndarray:
    """log P(bin | shadow) − log P(bin | body) for every bin, from (N,) labelled pixels."""

    def density(chosen: np.ndarray) -> np.ndarray:
        counts = np.bincount(bins[chosen], minlength=np.prod(BINS)).reshape(BINS)
        return gaussian_filter(counts / max(chosen.sum(), 1), 0.7).ravel() + 0.01 / counts.size

    return np.log(density(shadow) / density(~shadow))


class ShadeModel:
    """The odds of shadow for each colour, and its depth, learned from frames of one recording."""

    def __init__(self, samples: Sequence[Cues]) -> None:
        bins = np.concatenate([cues.bins() for cues in samples])
        depths = np.concatenate([cues.colour[:, 0] for cues in samples])
        for label in (rough_shade, self.shade, self.shade):
            shadow = np.concatenate([label(cues)[cues.mask] for cues in samples])
            self.odds = colour_odds(bins, shadow)
            self.depth = np.percentile(depths[shadow], 75) if shadow.any() else 0.0

    def shade(self, cues: Cues) -> np.ndarray:
        """The (H, W) pixels that look like shadow, out to where its soft edge is half as deep."""
        evidence = self.odds[cues.bins()] + np.where(cues.stands, STANDS, LIES)
        shade = cues.vote(evidence.clip(-SUREST, SUREST))
        shade[cues.mask] &= cues.colour[:, 0] > self.depth / 2
        return large_pieces(shade, 0.12)
