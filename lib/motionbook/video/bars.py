"""Find the plain bars that pad a picture to another shape: a letterbox or a pillarbox."""

from itertools import islice

import numpy as np

from motionbook.video.base import Video
from motionbook.video.picture import Picture, Size

_TOLERANCE = 10  # grey levels by which compression disturbs a plain bar
_BLUR = 2  # pixels over which it smears the bar's edge
_LINES = 128  # looked at across each frame


def find_bars(video: Video, first: Picture) -> Size:
    """The width of the bars at left and right, and the height of those above and below.

    Most videos are cleared by their `first` picture, and nothing more is read.
    """
    grey = first.brightness()
    if not (_plain_sides(grey) or _plain_sides(grey.T)):
        return 0, 0
    frames = np.array([grey, *(picture.brightness() for picture in _glimpses(video))])
    y = _bar_width(frames.swapaxes(1, 2))
    return _bar_width(frames[:, y : len(grey) - y]), y


def _glimpses(video: Video) -> list[Picture]:
    """Pictures from across a video: some early ones, since a clip may have only one key frame."""
    early, seconds = islice(video.pictures(), 8, 17, 8), video.seconds
    later = [next(video.pictures(share * seconds), None) for share in (0.3, 0.6, 0.9)]
    return [timed[1] for timed in (*early, *later) if timed]


def _plain_sides(grey: np.ndarray) -> bool:
    sides = grey[:, [0, -1]]
    return bool(np.mean(np.abs(sides - np.median(sides)) <= _TOLERANCE) > 0.9)


def _bar_width(frames: np.ndarray) -> int:
    """The width of the bars at left and right of (T, H, W) frames, or 0 if there is no such pair.

    They are of one shade and about one width. What lies between is a picture, and not a silhouette.
    """
    lines = frames[:, :: max(frames.shape[1] // _LINES, 1)].astype(np.int16)
    width = lines.shape[2]
    marked = np.abs(lines - int(np.median(lines[..., [0, -1]]))) > _TOLERANCE
    narrow, wide = sorted([_left_edge(marked), _left_edge(marked[..., ::-1])])
    if narrow < 0.02 * width or wide - narrow > 0.05 * width or wide > 0.38 * width:
        return 0
    dark, light = np.percentile(lines[marked], [10, 90])
    return wide if light - dark > _TOLERANCE else 0


def _left_edge(marked: np.ndarray) -> int:
    """Where a clean bar ends in a straight, steady edge, given (T, H, W) pixels unlike the bar."""
    ever = marked.any(axis=0).mean(axis=0)
    edge = int(np.argmax(ever > 0.7))
    if not _BLUR < edge < len(ever) - _BLUR:
        return 0
    bar = ever[: edge - _BLUR]
    clean, straight = bar.mean() < 0.03, bar[-1] < 0.2
    steady = np.median(marked[..., edge + _BLUR].mean(axis=1)) > 0.6
    return edge if clean and straight and steady else 0
