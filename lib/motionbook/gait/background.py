"""Models of the empty scene. Each is fitted on a few frames, and then follows the light."""

from collections.abc import Iterable

import cv2
import numpy as np

from motionbook.gait.robust_pca import fast_pcp

_GRID = np.s_[..., ::7, ::7, :]  # enough pixels to measure the light on


def difference(frame: np.ndarray, background: np.ndarray) -> np.ndarray:
    """How far each pixel is from the background, in its most changed channel: (H, W) uint8."""
    red, green, blue = cv2.split(cv2.absdiff(frame, background))
    return cv2.max(cv2.max(red, green), blue)


def sample_frames(frames: Iterable[np.ndarray], most: int = 32) -> np.ndarray:
    """Evenly spaced frames of a stream of unknown length: from half of `most` to `most`."""
    kept, stride = [], 1
    for index, frame in enumerate(frames):
        if index % stride == 0:
            kept.append(frame)
        if len(kept) > most:
            kept, stride = kept[::2], 2 * stride
    return np.array(kept)


def changing_frames(frames: Iterable[np.ndarray], share: float = 0.002) -> Iterable[np.ndarray]:
    """Skip frames until `share` of the picture has changed, so that a long wait counts once."""
    last = None
    for frame in frames:
        small = cv2.blur(cv2.resize(frame, (160, 90), interpolation=cv2.INTER_LINEAR), (3, 3))
        if last is None or np.mean(cv2.absdiff(small, last) > 20) > share:
            last = small
            yield frame


def temporal_median(samples: np.ndarray) -> np.ndarray:
    """Each pixel's median over (T, ...) uint8 samples; the upper one if T is even.

    The median is found a bit at a time, by counting, which is many times faster than sorting.
    """
    median = np.zeros_like(samples[0])
    for bit in (128, 64, 32, 16, 8, 4, 2, 1):
        trial = median + np.uint8(bit)
        below = np.zeros(median.shape, np.min_scalar_type(len(samples)))
        for sample in samples:
            below += (sample < trial).view(np.uint8)
        median += (below <= len(samples) // 2) * np.uint8(bit)
    return median


def without_ghosts(median: np.ndarray, samples: np.ndarray, tolerance: int = 12) -> np.ndarray:
    """Where under half of the (T, H, W, 3) samples agree with their median, take the commonest.

    Someone who stands for most of a recording wins the median. But people sway and the scene does
    not, so the colour that recurs most exactly is still the scene's.
    """
    agreeing = np.zeros(median.shape[:2], np.min_scalar_type(len(samples)))
    for sample in samples:
        agreeing += difference(sample, median) < tolerance
    disputed = agreeing <= len(samples) // 2
    image = median.copy()
    if disputed.any():
        colours = np.ascontiguousarray(samples[:, disputed])
        votes = [
            np.sum(difference(colours, np.broadcast_to(row, colours.shape)) < tolerance, axis=0)
            for row in colours
        ]
        image[disputed] = colours[np.argmax(votes, axis=0), np.arange(colours.shape[1])]
    return image


def gain(frame: np.ndarray, reference: np.ndarray) -> float:
    """How many times brighter an (H, W, 3) frame is than a reference, at the typical pixel."""
    return float(np.median((frame[_GRID][..., 1] + 1.0) / (reference[_GRID][..., 1] + 1.0)))


def evenly_exposed(samples: np.ndarray) -> np.ndarray:
    """(T, H, W, 3) samples, each brought to the exposure of the typical one."""
    gains = np.array([gain(sample, samples[0]) for sample in samples])
    gains /= np.median(gains)
    if np.ptp(gains) < 0.04:  # within the noise
        return samples
    return np.array([cv2.convertScaleAbs(s, alpha=1 / g) for s, g in zip(samples, gains)])


class MedianBackground:
    """The temporal median of (T, H, W, 3) samples, times one gain for each frame."""

    def __init__(self, samples: np.ndarray, ghosts: bool = False) -> None:
        median = temporal_median(samples)
        self.image = median if ghosts else without_ghosts(median, samples)

    def behind(self, frame: np.ndarray) -> np.ndarray:
        """What `frame` would show with nobody in it: (H, W, 3) uint8."""
        return cv2.convertScaleAbs(self.image, alpha=gain(frame, self.image))


class LowRankBackground:
    """The few images that span the low-rank part of (T, H, W, 3) samples: the paper's model."""

    def __init__(self, samples: np.ndarray) -> None:
        data = samples.reshape(len(samples), -1) / np.float32(255)
        # A loop moves the background by λ at most, so λ is the size of the noise and no less.
        _, basis = fast_pcp(data, weight=5 / 255, loops=5)
        self.images = basis.reshape(-1, *samples.shape[1:])
        self._on_grid = self.images[_GRID].reshape(len(basis), -1)
        self._fit = np.linalg.pinv(self._on_grid)

    def behind(self, frame: np.ndarray) -> np.ndarray:
        """The mixture of those images that best explains `frame`, its sparse part aside."""
        seen = explained = frame[_GRID].ravel().astype(np.float32)
        for _ in range(5):
            mixture = explained @ self._fit
            low_rank = mixture @ self._on_grid
            explained = low_rank + np.clip(seen - low_rank, -5, 5)
        return cv2.convertScaleAbs(np.tensordot(mixture, self.images, 1))
